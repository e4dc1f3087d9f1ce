import {
  type ControllerRevision,
  createdAt,
  type Pod,
  type ReplicaSet,
  type Template,
  type Workload,
  type WorkloadRef
} from '../kube/objects.js'
import { isLive, isReady } from '../kube/pods.js'
import type { Prose } from '../prose.js'
import { MINUTE } from '../time.js'

export const DEFAULT_PROGRESS_DEADLINE = 10 * MINUTE

/** What an object controls, by its UID. Labels and names prove nothing, since selectors may overlap. */
export interface Owned {
  replicaSets(uid: string): ReplicaSet[]
  controllerRevisions(uid: string): ControllerRevision[]
  pods(uid: string): Pod[]
}

export interface Revision {
  number: number
  name: string
  uid: string
  template: Template
  createdAt: number
  /** Unknown where the revision was used before, since its object is then older than this rollout. */
  startedAt?: number
  /** Terminating and ended ones too. */
  pods: Pod[]
}

/** One moment of a rollout, in terms that all kinds share. */
export interface Rollout extends WorkloadRef {
  workload: Workload
  template: Template
  /** The controller has seen the current spec, so the status describes it. */
  observed: boolean
  complete: boolean
  paused: boolean
  /** How many pods of the target revision there should be. */
  desired: number
  target?: Revision
  /** Newest first. */
  older: Revision[]
  /** An older revision that the cluster shows to have worked. */
  proven?: Revision
  newPods: Pod[]
  oldPods: Pod[]
  /** The object on which refusals to create a pod are recorded. */
  creator?: { uid: string; name: string; refusal?: string; refusing?: boolean }
  waves: number
  progressDeadline: number
  minReady: number
  /** No old pod goes before a new one is available. */
  needsSurge: boolean
  /** No new pod comes before an old one has gone. */
  waitsForOldPods: boolean
  /** Old pods that the controller will not replace by itself. */
  stalePods?: { pods: Pod[]; why: 'unready' | 'on-delete' | 'partition' }
  controller?: { deadline: 'running' | 'exceeded' | 'disarmed'; since: number; replicaSetError?: string }
  job?: { deadline?: number; failure?: { reason: string; message: string } }
  /** What a reader should know about a pass. */
  remark?: Prose
}

export function isObserved(workload: Exclude<Workload, { kind: 'Job' }>): boolean {
  return (workload.status?.observedGeneration ?? 0) >= (workload.metadata.generation ?? 1)
}

export function resolvePercent(value: number | string, total: number, round: (share: number) => number): number {
  return typeof value === 'number' ? value : round((Number.parseInt(value, 10) * total) / 100)
}

export function readyCount(pods: readonly Pod[]): number {
  return pods.filter(isReady).length
}

/** The controller's counters trail the pods, so a pass needs both to agree. */
export function allReady(pods: readonly Pod[], desired: number): boolean {
  const live = pods.filter(isLive)
  return live.length >= desired && live.every(isReady)
}

/** The one with the most ready pods, and the newer of equals. */
export function mostReady(revisions: readonly Revision[]): Revision | undefined {
  const [best] = revisions.toSorted((one, other) => readyCount(other.pods) - readyCount(one.pods))
  return best && readyCount(best.pods) ? best : undefined
}

/** The history of a StatefulSet or DaemonSet, newest first. */
export function controllerRevisions(workload: Workload, owned: Owned): Revision[] {
  const pods = owned.pods(workload.metadata.uid)
  const history = owned.controllerRevisions(workload.metadata.uid)
  const newest = Math.max(...history.map(createdAt))
  return history
    .map(({ metadata, revision, data }): Revision => {
      const hash = metadata.labels?.['controller-revision-hash'] ?? metadata.name
      const { metadata: podMetadata, spec } = data.spec.template
      return {
        number: revision,
        name: metadata.name,
        uid: metadata.uid,
        template: { metadata: podMetadata, spec },
        createdAt: createdAt({ metadata }),
        startedAt: createdAt({ metadata }) === newest ? newest : undefined,
        pods: pods.filter((pod) => pod.metadata.labels?.['controller-revision-hash'] === hash)
      }
    })
    .sort((one, other) => other.number - one.number)
}
