import { groupBy, unique } from '../../lists.js'
import type { Call, Effect } from '../call.js'
import type { Manifest } from './manifests.js'

/** What the deploy command did, as its calls show. Like them, it is never stored or published whole. */
export interface Release {
  /** In the order in which they started. */
  calls: readonly CallResult[]
  /** Each object once, with the outcome of all calls. */
  objects: readonly ReleaseObject[]
  /** Each Helm release once, as its last call left it. */
  helm: readonly HelmRelease[]
}

/** Where a call goes. */
export interface Destination {
  /** The API server's address, which tells clusters apart. Empty if the kubeconfig could not be read. */
  server: string
  /** Names the cluster in a report. */
  context?: string
  namespace: string
}

/** `changed` also stands where neither the tool nor the cluster shows whether a write created or changed anything. */
export type ObjectAction = 'created' | 'changed' | 'unchanged' | 'deleted' | 'refused'

export interface ObjectIdentity {
  /** As in a manifest. With no manifest, a kind that is not built in is in lower case, as kubectl prints it. */
  kind: string
  /** Empty for the core group, and where it is not known. */
  group: string
  name: string
}

/** For a kind that has no namespace, `namespace` is the call's. */
export interface ReleaseObject extends ObjectIdentity, Destination {
  action: ObjectAction
  /** The `id` of the last call that wrote it, or tried to. */
  call: number
  /** As that call sent it. Absent where the call had none, as with `kubectl set image`, and for a very large one. */
  manifest?: Manifest
  /** The events of a Helm hook, such as `pre-upgrade`. Helm may not have reached it. */
  hook?: string
  /** Of a Secret in a Helm release: those whose values differ from the revision before. */
  changedKeys?: readonly string[]
}

export interface HelmRelease extends Destination {
  name: string
  /** The `id` of the call. */
  call: number
  /** The one that the call made. Absent if it failed before that, or Helm could not be asked. */
  revision?: number
  /** Oldest first, as the call left it. Empty if Helm could not be asked. */
  history: readonly HelmRevision[]
}

export interface HelmRevision {
  revision: number
  /** By the clock of the machine that ran Helm. */
  updatedAt: number
  status: string
  description: string
}

export interface CallResult {
  call: Call
  verb: string
  /** A plugin or an alias that printed a write counts as one. */
  effect: Effect
  /** Absent for a call that only reads or renders. */
  destination?: Destination
  /** What it wrote or tried to. A call that only waited for an object has it as `unchanged`. */
  objects: readonly ReleaseObject[]
  helm?: HelmRelease
  /** A hash of the manifests that it read, which tells a retry from another call with the same arguments. */
  input?: string
  /** The same for the other files of a write, such as a chart, values or a patch. Absent if one could not be read. */
  files?: string
  /** It failed only because the cluster was already as it wanted, as with `create` of what exists. */
  expected?: boolean
  /** The step sent it SIGTERM, since the rollout that it waited for had failed. */
  stopped?: boolean
}

export function hasSucceeded({ call }: CallResult): boolean {
  return call.end?.exitCode === 0
}

export function isWrite({ effect }: CallResult): boolean {
  return effect === 'write'
}

export function wasWritten({ action }: Pick<ReleaseObject, 'action'>): boolean {
  return action === 'created' || action === 'changed'
}

export function releaseKey({ server, namespace, name }: Destination & { name: string }): string {
  return `${server} ${namespace}/${name}`
}

export function objectKey(object: ReleaseObject): string {
  return `${releaseKey(object)} ${object.kind.toLowerCase()}.${object.group}`
}

export function releaseOf(calls: readonly CallResult[]): Release {
  const writes = calls.filter(isWrite)
  const objects = groupBy(
    writes.flatMap(({ objects }) => objects),
    objectKey
  )
  const helm = groupBy(
    writes.flatMap((each) => each.helm ?? []),
    releaseKey
  )
  return {
    calls,
    objects: [...objects.values()].map((same) => same.reduce(followedBy)),
    helm: [...helm.values()].flatMap((same) => same.slice(-1))
  }
}

function followedBy(earlier: ReleaseObject, later: ReleaseObject): ReleaseObject {
  const keepsAction =
    (later.action === 'unchanged' && wasWritten(earlier)) ||
    (later.action === 'changed' && earlier.action === 'created')
  const changedKeys = earlier.changedKeys && later.changedKeys && unique([...earlier.changedKeys, ...later.changedKeys])
  return { ...later, action: keepsAction ? earlier.action : later.action, changedKeys }
}
