import { AUTOSCALER_KEY } from './autoscaler-keys.js'
import type { Event, KubeObject, Metadata, Objects, Pod } from './objects.js'

function identityOf({ name, namespace, uid, resourceVersion, creationTimestamp }: Metadata): Metadata {
  return { name, namespace, uid, resourceVersion, creationTimestamp }
}

/** Without the two large parts of the metadata, of which only the times of writes to the spec are read. */
export function mostFields<Subject extends KubeObject>(object: Subject): Subject {
  const { metadata } = object
  const { 'kubectl.kubernetes.io/last-applied-configuration': _, ...annotations } = metadata.annotations ?? {}
  const managedFields = metadata.managedFields
    ?.filter(({ fieldsV1 }) => fieldsV1 && 'f:spec' in fieldsV1)
    .map(({ manager, time }) => ({ manager, time, fieldsV1: { 'f:spec': {} } }))
  return { ...object, metadata: { ...metadata, annotations, managedFields } }
}

/** Of the annotations, only the keys that show an autoscaler are read. */
export function podFields(pod: Pod): Pod {
  const keys = Object.keys(pod.metadata.annotations ?? {}).filter((key) => AUTOSCALER_KEY.test(key))
  const annotations = keys.length ? Object.fromEntries(keys.map((key) => [key, ''])) : undefined
  return { ...pod, metadata: { ...pod.metadata, managedFields: undefined, annotations } }
}

export function eventFields(event: Event): Event {
  const { kind, type, reason, message, count, series, firstTimestamp, lastTimestamp, eventTime } = event
  const about = event.involvedObject
  return {
    kind,
    metadata: identityOf(event.metadata),
    involvedObject: { kind: about.kind, name: about.name, uid: about.uid, fieldPath: about.fieldPath },
    type,
    reason,
    message,
    count,
    series,
    firstTimestamp,
    lastTimestamp,
    eventTime
  }
}

/** The values may be private, so only the keys are kept. */
export function configMapFields({ kind, metadata, data, binaryData }: Objects['ConfigMap']): Objects['ConfigMap'] {
  const keys = Object.keys({ ...data, ...binaryData })
  return { kind, metadata: identityOf(metadata), data: Object.fromEntries(keys.map((key) => [key, ''])) }
}
