import { AUTOSCALER_KEY } from '../../kube/autoscaler-keys.js'
import { lastSeen, messageOf } from '../../kube/events.js'
import { conditionOf, createdAt, type Event, type Pod, timeOf } from '../../kube/objects.js'
import { MINUTE } from '../../time.js'
import type { PodEvidence } from '../evidence.js'

/** How long cluster-autoscaler and Karpenter wait for a node that they asked for. */
const NODE_ARRIVAL = 15 * MINUTE
/** GKE Autopilot can say nothing for four minutes, and then add a node. */
const DECISION_TIME = 6 * MINUTE

const PROMISES = ['TriggeredScaleUp', 'Nominated']
const REFUSALS = ['NotTriggerScaleUp', 'FailedScaleUp']
const AUTOSCALER_REASONS = [...PROMISES, ...REFUSALS, 'ScaleDown']

const AUTOSCALER_SCHEDULER = /^(gke\.io\/|fargate-scheduler$)/
/** Nodes of GKE Autopilot, GKE's node auto-provisioning, EKS Auto Mode and Fargate. */
const AUTOSCALED_NODE = /^(gk3-|gke-.*-nap-|i-[\da-f]{17}$|fargate-)/

/** The latest that an autoscaler said of a pod. Karpenter's refusal shares the scheduler's reason. */
export function autoscalerEvent(events: readonly Event[]): Event | undefined {
  return events.findLast(
    (event) =>
      [...PROMISES, ...REFUSALS].includes(event.reason ?? '') || messageOf(event).startsWith('Failed to schedule pod')
  )
}

/** Until when a node that an autoscaler has promised this pod may still arrive. */
export function nodeComingUntil(events: readonly Event[]): number | undefined {
  const event = autoscalerEvent(events)
  return event && PROMISES.includes(event.reason ?? '') ? lastSeen(event) + NODE_ARRIVAL : undefined
}

/** Until when an autoscaler may still give this pod a node. One that has refused can decide otherwise on its next pass. */
export function autoscalerMayActUntil(evidence: PodEvidence): number | undefined {
  const { pod, podEvents } = evidence
  const since = timeOf(conditionOf(pod, 'PodScheduled')?.lastTransitionTime) || createdAt(pod)
  return nodeComingUntil(podEvents) ?? (hasAutoscaler(evidence) ? since + DECISION_TIME : undefined)
}

/** Nodes are not read, so the signs are in the workload, its pods, and the namespace's events. */
function hasAutoscaler({ pod, podEvents, events, workload }: PodEvidence): boolean {
  const { nodeSelector, affinity, tolerations, schedulerName = '' } = pod.spec
  const keys = [workload.object, workload.template, pod].flatMap(({ metadata }) =>
    Object.keys(metadata?.annotations ?? {})
  )
  const refusal = conditionOf(pod, 'PodScheduled')?.message
  return (
    Boolean(autoscalerEvent(podEvents)) ||
    AUTOSCALER_SCHEDULER.test(schedulerName) ||
    AUTOSCALER_KEY.test(JSON.stringify([keys, nodeSelector, affinity?.nodeAffinity, tolerations, refusal])) ||
    [workload.oldPods, workload.newPods].some((pods) => pods.some(ranUnderAutoscaler)) ||
    AUTOSCALER_REASONS.some((reason) => events.hasReason(reason))
  )
}

function ranUnderAutoscaler({ metadata, spec }: Pod): boolean {
  if (!spec.nodeName) return false
  return (
    AUTOSCALED_NODE.test(spec.nodeName) ||
    Object.keys(metadata.annotations ?? {}).some((key) => AUTOSCALER_KEY.test(key))
  )
}
