import type { Event, Kind, KubeObject, Metadata, Objects } from '../kube/objects.js'

/** Drops what is large and never read, and the values of ConfigMaps, which are none of our business. */
export function slim<Name extends Kind>(kind: Name, item: Objects[Name]): Objects[Name] {
  // Items of a list come without their kind.
  return slimmed({ ...item, kind } as KubeObject) as Objects[Name]
}

function slimmed(object: KubeObject): KubeObject {
  const { name, namespace, uid, resourceVersion, creationTimestamp } = object.metadata
  const identity: Metadata = { name, namespace, uid, resourceVersion, creationTimestamp }
  switch (object.kind) {
    case 'Event':
      return slimEvent(object, identity)
    case 'ConfigMap': {
      const keys = Object.keys({ ...object.data, ...object.binaryData })
      return { kind: object.kind, metadata: identity, data: Object.fromEntries(keys.map((key) => [key, ''])) }
    }
    case 'Pod':
      return { ...object, metadata: { ...object.metadata, managedFields: undefined, annotations: undefined } }
    default:
      return { ...object, metadata: slimMetadata(object.metadata) }
  }
}

function slimEvent(event: Event, metadata: Metadata): Event {
  const { kind, type, reason, message, count, series, firstTimestamp, lastTimestamp, eventTime } = event
  const about = event.involvedObject
  const involvedObject = { kind: about.kind, name: about.name, uid: about.uid, fieldPath: about.fieldPath }
  return {
    kind,
    metadata,
    involvedObject,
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

function slimMetadata(metadata: Metadata): Metadata {
  const { 'kubectl.kubernetes.io/last-applied-configuration': _, ...annotations } = metadata.annotations ?? {}
  const managedFields = metadata.managedFields
    ?.filter(({ fieldsV1 }) => fieldsV1 && 'f:spec' in fieldsV1)
    .map(({ manager, time }) => ({ manager, time, fieldsV1: { 'f:spec': {} } }))
  return { ...metadata, annotations, managedFields }
}
