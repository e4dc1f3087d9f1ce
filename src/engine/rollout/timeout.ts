import type { Rollout } from '../../kinds/workload.js'
import type { Policy } from '../../settings/settings.js'
import { SECOND } from '../../time.js'
import { statedStart } from '../waits.js'
import { stablePeriod } from './stability.js'

/** What the spec says that one batch of pods may spend waiting. */
export function statedWaits({ template, minReady, waitsForOldPods }: Rollout): number {
  return (
    minReady +
    statedStart(template) +
    (waitsForOldPods ? (template.spec.terminationGracePeriodSeconds ?? 30) * SECOND : 0)
  )
}

export function autoTimeout(rollout: Rollout, policy: Policy): number {
  return (
    rollout.batches * (rollout.progressDeadline + statedWaits(rollout)) +
    (rollout.plannedPauses ?? 0) +
    stablePeriod(rollout, policy) +
    policy.grace
  )
}
