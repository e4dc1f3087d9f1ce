import { type Invocation, kubectl } from '../kube/kubectl.js'
import type { Pod, StatefulSet } from '../kube/objects.js'
import { isLive, isReady } from '../kube/pods.js'
import { refOf } from '../kube/resources.js'
import { count, say } from '../prose.js'
import { SECOND } from '../time.js'
import { allReady, controllerRevisions, isObserved, mostReady, rolloutCommands } from './rollout.js'
import { DEFAULT_PROGRESS_DEADLINE, type KindRules, type Owned, type Rollout } from './workload.js'

export const STATEFUL_SET: KindRules<StatefulSet, Rollout> = {
  goal: 'rollout',
  history: 'ControllerRevision',
  hasProgressDeadline: false,
  looksDone,
  read,
  commands: (set, rollout) => rolloutCommands(rollout, 'updateStrategy', deleteBrokenPods(set, rollout))
}

function partitionOf({ spec }: StatefulSet): number {
  return Math.min(spec.updateStrategy?.rollingUpdate?.partition ?? 0, spec.replicas ?? 1)
}

function looksDone(set: StatefulSet): boolean {
  const { replicas = 0, availableReplicas = 0, updatedReplicas = 0 } = set.status ?? {}
  const wanted = set.spec.replicas ?? 1
  return (
    isObserved(set) &&
    replicas === wanted &&
    availableReplicas === wanted &&
    updatedReplicas >= wanted - partitionOf(set)
  )
}

function read(set: StatefulSet, owned: Owned): Rollout {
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
    goal: 'rollout',
    object: set,
    template: spec.template,
    observed: isObserved(set),
    complete: looksDone(set) && allReady(newPods, desired) && allReady(pods, spec.replicas ?? 1),
    paused: false,
    desired,
    replicas: spec.replicas ?? 1,
    startedAt: target?.startedAt,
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
    batches: Math.max(1, desired),
    progressDeadline: DEFAULT_PROGRESS_DEADLINE,
    minReady: (spec.minReadySeconds ?? 0) * SECOND,
    needsSurge: false,
    waitsForOldPods: true,
    stalePods: target && stalePodsOf(set, oldPods, pods),
    remark: partition
      ? say`${'partition'} is ${spec.updateStrategy?.rollingUpdate?.partition}, which keeps ${count(partition, 'pod')} on the earlier revision.`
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

/** A StatefulSet waits for a broken pod for ever, even after its template is fixed. */
function deleteBrokenPods({ spec }: StatefulSet, rollout: Rollout): Invocation[] {
  if (spec.podManagementPolicy === 'Parallel' && spec.updateStrategy?.type !== 'OnDelete') return []
  const broken = rollout.newPods.filter((pod) => isLive(pod) && !isReady(pod)).map((pod) => pod.metadata.name)
  return broken.length ? [kubectl(rollout, 'delete', 'pod', ...broken)] : []
}
