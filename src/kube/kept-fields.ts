import { createHash } from 'node:crypto'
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

/**
 * The values may be private, so each becomes a hash, which says whether it changed. A recording hides the hashes too.
 * `managedFields` holds names and times, and no value.
 */
export function configMapFields({ kind, metadata, data, binaryData }: Objects['ConfigMap']): Objects['ConfigMap'] {
  const hashes = Object.entries({ ...data, ...binaryData }).map(([key, value]) => [
    key,
    createHash('sha256').update(value).digest('base64')
  ])
  const managedFields = metadata.managedFields
    ?.filter(({ fieldsV1 = {} }) => 'f:data' in fieldsV1 || 'f:binaryData' in fieldsV1)
    .map(({ manager, time, fieldsV1 }) => ({ manager, time, fieldsV1 }))
  return {
    kind,
    metadata: { ...identityOf(metadata), labels: metadata.labels, managedFields },
    data: Object.fromEntries(hashes)
  }
}

/** Its annotations can hold a proxy's configuration, credentials included. */
export function ingressFields({ kind, metadata, spec }: Objects['Ingress']): Objects['Ingress'] {
  const rules = spec?.rules?.map(({ http }) => ({
    http: http && { paths: http.paths.map(({ backend, pathType }) => ({ backend, pathType })) }
  }))
  return { kind, metadata: identityOf(metadata), spec: { defaultBackend: spec?.defaultBackend, rules } }
}
