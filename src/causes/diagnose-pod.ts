import { conditionOf } from '../kube/objects.js'
import { statusesOf } from '../kube/pods.js'
import { configFault, memoryUnitFault, volumeConfigFault } from './config/rules.js'
import { type ContainerEvidence, containerEvidence, type PodEvidence } from './evidence.js'
import type { Fault } from './fault.js'
import { imageFault } from './image/rules.js'
import { notReadyFault, sandboxFault } from './node/rules.js'
import { schedulingFault } from './scheduling/rules.js'
import { mountFault } from './volume/rules.js'

/** The pod's own fault, or else one for each container. `whenStarted` judges a container that could be started. */
export function podFaults(
  evidence: PodEvidence,
  whenStarted: (container: ContainerEvidence) => Fault | undefined
): Fault[] {
  const pods = [evidence.pod.metadata.name]
  const whole =
    memoryUnitFault(evidence) ?? schedulingFault(evidence) ?? notReadyFault(evidence) ?? preparationFault(evidence)
  if (whole) return [{ ...whole, pods }]
  return containerEvidence(evidence).flatMap((container): Fault[] => {
    const fault = imageFault(container) ?? configFault(container) ?? whenStarted(container)
    return fault ? [{ ...fault, container: container.status.name, pods }] : []
  })
}

/** Events don't say when a fault has passed, so these count only until the pod's sandbox is up. */
function preparationFault(evidence: PodEvidence): Fault | undefined {
  const { pod, podEvents } = evidence
  const begun =
    conditionOf(pod, 'PodReadyToStartContainers')?.status === 'True' ||
    podEvents.some(({ reason }) => reason === 'Pulling' || reason === 'Pulled') ||
    statusesOf(pod).some(
      ({ state, lastState }) =>
        lastState?.terminated || !/^(ContainerCreating|PodInitializing)$/.test(state?.waiting?.reason ?? '')
    )
  return begun ? undefined : (sandboxFault(evidence) ?? volumeConfigFault(evidence) ?? mountFault(evidence))
}
