import { conditionOf, type Pod } from '../kube/objects.js'
import { hasEnded, isReady, isTerminating, restartsOf, statusesOf } from '../kube/pods.js'
import { groupBy, unique } from '../lists.js'
import { HOUR } from '../time.js'
import { configFault, memoryUnitFault, volumeConfigFault } from './config/rules.js'
import { crashFault } from './crash/rules.js'
import { creationFault } from './create/rules.js'
import { containerScenes, type PodScene, podScene, type Scene } from './evidence.js'
import { type Fault, patienceOf } from './fault.js'
import { imageFault } from './image/rules.js'
import { lostPodsFault, notReadyFault, sandboxFault } from './node/rules.js'
import { gateFault, readinessFault } from './readiness/rules.js'
import { pausedFault, sidecarFault, stalePodFault, terminatingFault } from './rollout/rules.js'
import { nodeSelector, schedulingFault } from './scheduling/rules.js'
import { mountFault } from './volume/rules.js'

/** An earlier stage of a pod's life is more likely the root. */
const STAGES = ['rollout', 'create', 'scheduling', 'volume', 'node', 'config', 'image', 'crash', 'readiness']
const PATIENCES = ['none', 'grace', 'deadline']

/** One fault for each pod and container that has one, the most likely root first. */
export function diagnose(scene: Scene): Fault[] {
  const { rollout } = scene
  // Until the controller has seen the spec, its pods and conditions may be about the one before.
  // It never marks as seen a spec for which it can't create a ReplicaSet.
  if (!rollout.observed) return rollout.controller?.replicaSetError ? [creationFault(scene) ?? []].flat() : []
  const whole = rollout.complete
    ? [noNodeFault(scene)]
    : [
        pausedFault(scene),
        creationFault(scene),
        lostPodsFault(scene),
        terminatingFault(scene),
        stalePodFault(scene, (pod) =>
          podFaults(podScene({ ...scene, good: { template: rollout.template, timeToReady: 0 } }, pod))
        )
      ]
  const suspects = rollout.complete && rollout.job ? [] : rollout.newPods.filter((pod) => isSuspect(scene, pod))
  return [
    ...whole.filter((fault) => fault !== undefined),
    ...suspects.flatMap((pod) => podFaults(podScene(scene, pod)))
  ].sort(byLikelihood)
}

function isSuspect({ rollout }: Scene, pod: Pod): boolean {
  if (rollout.job)
    return (
      pod.status?.phase !== 'Succeeded' &&
      pod.status?.reason === undefined &&
      (!isTerminating(pod) || Boolean(rollout.job.failure))
    )
  return !hasEnded(pod) && !isTerminating(pod) && (!isReady(pod) || restartsOf(pod) > 0)
}

export function podFaults(scene: PodScene): Fault[] {
  const pods = [scene.pod.metadata.name]
  const whole = memoryUnitFault(scene) ?? schedulingFault(scene) ?? notReadyFault(scene) ?? preparationFault(scene)
  if (whole) return [{ ...whole, pods }]
  const faults = containerScenes(scene).flatMap((container): Fault[] => {
    const fault =
      imageFault(container) ??
      configFault(container) ??
      crashFault(container) ??
      (scene.rollout.job ? undefined : readinessFault(container))
    return fault ? [{ ...fault, container: container.status.name, pods }] : []
  })
  const last = gateFault(scene) ?? sidecarFault(scene)
  // A Job whose pod never ends neither fails nor retries, so its one crash is the verdict.
  const final = last?.cause === 'rollout/sidecar-holds-job' && last.patience === 'grace'
  if (faults.length && final)
    return [
      ...faults.map(
        (fault): Fault => ({ ...fault, patience: 'grace', needsRepeat: false, missedDependencyAt: undefined })
      ),
      { ...last, pods, patience: 'deadline' }
    ]
  return last && !faults.length ? [{ ...last, pods }] : faults
}

/** Events don't say when a fault has passed, so these count only until the pod's sandbox is up. */
function preparationFault(scene: PodScene): Fault | undefined {
  const { pod, podEvents } = scene
  const begun =
    conditionOf(pod, 'PodReadyToStartContainers')?.status === 'True' ||
    podEvents.some(({ reason }) => reason === 'Pulling' || reason === 'Pulled') ||
    statusesOf(pod).some(
      ({ state, lastState }) =>
        lastState?.terminated || !/^(ContainerCreating|PodInitializing)$/.test(state?.waiting?.reason ?? '')
    )
  return begun ? undefined : (sandboxFault(scene) ?? volumeConfigFault(scene) ?? mountFault(scene))
}

/** kubectl passes a DaemonSet that a typo in its selector has just taken off every node. */
function noNodeFault(scene: Scene): Fault | undefined {
  const { kind, desired, target } = scene.rollout
  if (kind !== 'DaemonSet' || desired > 0 || scene.now - (target?.startedAt ?? 0) > HOUR) return undefined
  const fault = nodeSelector(scene)
  return scene.good && !fault.outside ? fault : undefined
}

function byLikelihood(one: Fault, other: Fault): number {
  const ranks = (fault: Fault): number[] => [
    Number(Boolean(fault.looksLikeStart)),
    Number(fault.cause === 'rollout/unknown'),
    PATIENCES.indexOf(patienceOf(fault)),
    Number(Boolean(fault.needsRepeat)),
    STAGES.indexOf(fault.cause.split('/')[0] ?? ''),
    fault.since ?? Number.MAX_SAFE_INTEGER
  ]
  const theirs = ranks(other)
  return (
    ranks(one)
      .map((rank, index) => rank - (theirs[index] ?? 0))
      .find(Boolean) ?? 0
  )
}

/** Twenty pods with one fault are one finding. */
export function mergeFaults(faults: readonly Fault[]): Fault[] {
  return [...groupBy(faults, ({ cause, container }) => `${cause} ${container}`).values()].map((same) => ({
    ...same[0],
    pods: unique(same.flatMap(({ pods = [] }) => pods))
  }))
}
