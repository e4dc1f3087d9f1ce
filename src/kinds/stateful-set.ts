import { type Pod, refOf, type StatefulSet } from '../kube/objects.js'
import { isLive, isReady } from '../kube/pods.js'
import { count, say } from '../prose.js'
import { SECOND } from '../time.js'
import {
  allReady,
  controllerRevisions,
  DEFAULT_PROGRESS_DEADLINE,
  isObserved,
  mostReady,
  type Owned,
  type Rollout
} from './rollout.js'

function partitionOf({ spec }: StatefulSet): number {
  return Math.min(spec.updateStrategy?.rollingUpdate?.partition ?? 0, spec.replicas ?? 1)
}

export function statefulSetLooksDone(set: StatefulSet): boolean {
  const { replicas = 0, availableReplicas = 0, updatedReplicas = 0 } = set.status ?? {}
  const wanted = set.spec.replicas ?? 1
  return (
    isObserved(set) &&
    replicas === wanted &&
    availableReplicas === wanted &&
    updatedReplicas >= wanted - partitionOf(set)
  )
}

export function statefulSetRollout(set: StatefulSet, owned: Owned): Rollout {
  const { spec, status, metadata } = set
  const partition = partitionOf(set)
  const desired = (spec.replicas ?? 1) - partition
  const revisions = controllerRevisions(set, owned)
  const target = isObserved(set) ? revisions.find(({ name }) => name === status?.updateRevision) : undefined
  const older = revisions.filter((revision) => revision !== target)
  const pods = owned.pods(metadata.uid)
  const newPods = target?.pods ?? []
  const oldPods = pods.filter((pod) => !newPods.includes(pod))
  return {
    ...refOf(set),
    workload: set,
    template: spec.template,
    observed: isObserved(set),
    complete: statefulSetLooksDone(set) && allReady(newPods, desired) && allReady(pods, spec.replicas ?? 1),
    paused: false,
    desired,
    target,
    older,
    // A first deploy is the current revision whether it worked or not.
    proven:
      older.find(
        ({ name, number, pods: own }) => name === status?.currentRevision && (number > 1 || own.some(isReady))
      ) ?? mostReady(older),
    newPods,
    oldPods,
    creator: { uid: metadata.uid, name: metadata.name },
    waves: Math.max(1, desired),
    progressDeadline: DEFAULT_PROGRESS_DEADLINE,
    minReady: (spec.minReadySeconds ?? 0) * SECOND,
    needsSurge: false,
    waitsForOldPods: true,
    stalePods: target && stalePodsOf(set, oldPods, pods),
    remark: partition
      ? say`${'partition'} is ${partition}, which keeps ${count(partition, 'pod')} on the earlier revision.`
      : undefined
  }
}

function stalePodsOf(set: StatefulSet, oldPods: readonly Pod[], all: readonly Pod[]): Rollout['stalePods'] {
  const { spec } = set
  const live = oldPods.filter(isLive)
  // While a pod is on its way out or in, whoever deletes them is at work.
  if (spec.updateStrategy?.type === 'OnDelete') return all.every(isLive) ? { pods: live, why: 'on-delete' } : undefined
  const unready = live.filter((pod) => !isReady(pod))
  const ordinalOf = ({ metadata }: Pod): number => Number(metadata.name.split('-').at(-1)) - (spec.ordinals?.start ?? 0)
  const replaceable = unready.filter((pod) => ordinalOf(pod) >= partitionOf(set))
  return replaceable.length ? { pods: replaceable, why: 'unready' } : { pods: unready, why: 'partition' }
}
