import { lastSeen, messageOf } from '../../kube/events.js'
import type { Event } from '../../kube/objects.js'
import { MINUTE } from '../../time.js'
import type { PodEvidence } from '../evidence.js'

/** How long cluster-autoscaler and Karpenter wait for a node that they asked for. */
const NODE_ARRIVAL = 15 * MINUTE
export const AUTOSCALER_DECISION_TIME = 3 * MINUTE

const PROMISES = ['TriggeredScaleUp', 'Nominated']
const REFUSALS = ['NotTriggerScaleUp', 'FailedScaleUp']

/** The latest that an autoscaler said of a pod. Karpenter's refusal shares the scheduler's reason. */
export function autoscalerEvent(events: readonly Event[]): Event | undefined {
  return events.findLast(
    (event) =>
      [...PROMISES, ...REFUSALS].includes(event.reason ?? '') || messageOf(event).startsWith('Failed to schedule pod')
  )
}

/** Until when a node that an autoscaler has promised this pod may still arrive. */
export function nodeComingUntil(events: readonly Event[]): number | undefined {
  const word = autoscalerEvent(events)
  return word && PROMISES.includes(word.reason ?? '') ? lastSeen(word) + NODE_ARRIVAL : undefined
}

/** It has said no for now only, or has helped other pods: its events are rate-limited, so silence proves nothing. */
export function autoscalerMayAct({ podEvents, events }: PodEvidence): boolean {
  const word = autoscalerEvent(podEvents)
  if (!word) return PROMISES.some((reason) => events.hasReason(reason))
  return word.reason === 'FailedScaleUp' || /backoff after failed|not ready for scale-up/.test(messageOf(word))
}
