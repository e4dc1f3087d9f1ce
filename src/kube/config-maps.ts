import { unique } from '../lists.js'
import { type ConfigMap, type Container, type Labels, type Metadata, type PodSpec, timeOf } from './objects.js'
import type { SourceKind } from './references.js'

/** One way in which a container reads a ConfigMap. */
export interface ConfigMapUse {
  name: string
  /** Absent where it reads all of them. */
  keys?: string[]
  /** Only the files of a plain `volume` follow a change. The others are read when the container starts. */
  through: 'env' | 'subPath' | 'volume'
}

export interface KeyChange {
  key: string
  change: 'added' | 'removed' | 'changed'
}

/** The last write of one field manager that holds some of the data. */
export interface DataWrite {
  at: number
  keys: string[]
  /** The labels and annotations that it holds too. A write of only those has the same trace. */
  labels: string[]
  annotations: string[]
  /** Its manager and operation. */
  writer: string
  /** It holds all that it sent, and not only what it changed. */
  isApply: boolean
  /** What it holds besides the data, as text to compare. */
  rest: string
}

export function configMapUses(container: Container, spec: PodSpec): ConfigMapUse[] {
  return sourceUses('ConfigMap', container, spec)
}

/** A container reads a Secret in the same ways. */
export function sourceUses(
  store: SourceKind,
  { env = [], envFrom = [], volumeMounts = [] }: Container,
  { volumes = [] }: PodSpec
): ConfigMapUse[] {
  const field = store === 'Secret' ? 'secret' : 'configMap'
  const fromEnv = [
    ...envFrom.map((source) => ({ name: source[`${field}Ref`]?.name })),
    ...env.flatMap(({ valueFrom: { [`${field}KeyRef` as const]: ref } = {} }) =>
      ref ? [{ name: ref.name, keys: [ref.key] }] : []
    )
  ].map((use) => ({ ...use, through: 'env' as const }))
  const fromFiles = volumeMounts.flatMap(({ name, subPath, subPathExpr }) => {
    const volume = volumes.find((each) => each.name === name)
    const whole = store === 'Secret' ? { ...volume?.secret, name: volume?.secret?.secretName } : volume?.configMap
    const sources = [whole, ...(volume?.projected?.sources ?? []).map((source) => source[field])]
    return sources.map((source) => {
      const mounted = source?.items?.filter(({ path }) => !subPath || `${path}/`.startsWith(`${subPath}/`))
      const keys = mounted?.map(({ key }) => key) ?? (subPath ? [subPath] : undefined)
      return { name: source?.name, keys, through: subPath || subPathExpr ? ('subPath' as const) : ('volume' as const) }
    })
  })
  return [...fromEnv, ...fromFiles].flatMap(({ name, ...use }) => (name ? [{ name, ...use }] : []))
}

export function keyChanges(
  { data: before }: Pick<ConfigMap, 'data'>,
  { data: after }: Pick<ConfigMap, 'data'>
): KeyChange[] {
  if (!before || !after) return []
  const kindOf = (key: string): KeyChange['change'] =>
    !Object.hasOwn(before, key) ? 'added' : Object.hasOwn(after, key) ? 'changed' : 'removed'
  return unique([...Object.keys(before), ...Object.keys(after)])
    .filter((key) => before[key] !== after[key])
    .sort()
    .map((key) => ({ key, change: kindOf(key) }))
}

const DATA_FIELDS = ['data', 'binaryData', 'stringData']

export function dataWrites({ metadata }: { metadata: Metadata }): DataWrite[] {
  return (metadata.managedFields ?? []).map(({ time, manager, operation, fieldsV1 }) => ({
    at: timeOf(time),
    writer: `${manager} ${operation}`,
    isApply: operation === 'Apply',
    rest: JSON.stringify(
      Object.entries(fieldsV1 ?? {}).filter(([name]) => !DATA_FIELDS.includes(name.slice('f:'.length)))
    ),
    keys: DATA_FIELDS.flatMap((field) => namesAt(fieldsV1, field)),
    labels: namesAt(fieldsV1, 'metadata', 'labels'),
    annotations: namesAt(fieldsV1, 'metadata', 'annotations')
  }))
}

/** The keys that an entry of `managedFields` holds under a path. */
export function namesAt(fields: object | undefined, ...path: string[]): string[] {
  const held = path.reduce((parent, step) => (parent as Record<string, object> | undefined)?.[`f:${step}`], fields)
  return Object.keys(held ?? {}).flatMap((name) => (name.startsWith('f:') ? [name.slice(2)] : []))
}

const UNCHANGING_METADATA =
  /^(kubectl\.kubernetes\.io\/last-applied-configuration|meta\.helm\.sh\/.*|app\.kubernetes\.io\/managed-by|argocd\.argoproj\.io\/tracking-id|(kustomize|helm)\.toolkit\.fluxcd\.io\/name(space)?)$/

/** Whether its metadata can't be what was written: it is a tool's own, or labels that an older pod has just the same. */
export function wroteData(
  { labels, annotations }: DataWrite,
  { metadata }: { metadata: Metadata },
  olderLabels: Labels = {}
): boolean {
  const changeable = [...annotations, ...labels.filter((key) => metadata.labels?.[key] !== olderLabels[key])]
  return changeable.every((key) => UNCHANGING_METADATA.test(key))
}

/** The same where the metadata before the write is known: nothing else that differs explains the write. */
export function changedData(
  write: DataWrite,
  object: { metadata: Metadata },
  earlier: { metadata: Metadata }
): boolean {
  const last = dataWrites(earlier).find(({ writer }) => writer === write.writer)
  if (!last) return !write.isApply
  return last.rest === write.rest && wroteData(write, object, earlier.metadata.labels)
}
