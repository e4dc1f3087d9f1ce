import type { DaemonSet } from '../kube/objects.js'
import { isLive, readyCount } from '../kube/pods.js'
import { refOf } from '../kube/resources.js'
import { sameTemplate } from '../kube/template.js'
import { SECOND } from '../time.js'
import { controllerRevisions, isObserved, mostReady, resolvePercent, rolloutCommands } from './rollout.js'
import { DEFAULT_PROGRESS_DEADLINE, type KindRules, type Owned, type Rollout } from './workload.js'

export const DAEMON_SET: KindRules<DaemonSet, Rollout> = {
  goal: 'rollout',
  history: 'ControllerRevision',
  hasProgressDeadline: false,
  looksDone,
  read,
  commands: (_, rollout) => rolloutCommands(rollout, 'updateStrategy')
}

function looksDone(set: DaemonSet): boolean {
  const { desiredNumberScheduled = 0, updatedNumberScheduled = 0, numberAvailable = 0 } = set.status ?? {}
  return isObserved(set) && Math.min(updatedNumberScheduled, numberAvailable) >= desiredNumberScheduled
}

function read(set: DaemonSet, owned: Owned): Rollout {
  const { spec, status, metadata } = set
  const desired = status?.desiredNumberScheduled ?? 0
  const revisions = controllerRevisions(set, owned)
  // The status names no revision. Once the spec is observed, the highest is the target.
  const target = isObserved(set)
    ? revisions[0]
    : revisions.find(({ template }) => sameTemplate(template, spec.template))
  const older = revisions.filter((revision) => revision !== target)
  const pods = owned.pods(metadata.uid)
  const newPods = target?.pods ?? []
  const isNew = new Set(newPods)
  const oldPods = pods.filter((pod) => !isNew.has(pod))
  const { maxSurge = 0, maxUnavailable = 1 } = spec.updateStrategy?.rollingUpdate ?? {}
  const surge = resolvePercent(maxSurge, desired, Math.ceil)
  const unavailable = resolvePercent(maxUnavailable, desired, Math.ceil)
  const waitsForDeletion = spec.updateStrategy?.type === 'OnDelete' && target && pods.every(isLive)
  return {
    ...refOf(set),
    goal: 'rollout',
    object: set,
    template: spec.template,
    observed: isObserved(set),
    complete: looksDone(set) && readyCount(newPods) >= desired,
    paused: false,
    desired,
    replicas: desired,
    countedByController: true,
    startedAt: target?.startedAt,
    target,
    older,
    proven: mostReady(older),
    newPods,
    oldPods,
    creator: { uid: metadata.uid, name: metadata.name },
    batches: Math.max(1, Math.ceil(desired / (surge + unavailable || 1))),
    progressDeadline: DEFAULT_PROGRESS_DEADLINE,
    minReady: (spec.minReadySeconds ?? 0) * SECOND,
    needsSurge: surge > 0,
    waitsForOldPods: surge === 0,
    stalePods: waitsForDeletion ? { pods: oldPods, why: 'on-delete' } : undefined
  }
}
