import type { Rollout } from '../kinds/rollout.js'
import { count, duration, type Prose, say } from '../prose.js'
import type { Policy } from '../settings/settings.js'
import { MINUTE } from '../time.js'
import { stablePeriod } from './stability.js'
import { statedWaits } from './waits.js'

export function autoTimeout(rollout: Rollout, policy: Policy): number {
  return (
    rollout.waves * (rollout.progressDeadline + statedWaits(rollout)) + stablePeriod(rollout, policy) + policy.grace
  )
}

export function deadlineName({ kind }: Rollout): Prose {
  return kind === 'Deployment'
    ? say`${'progressDeadlineSeconds'}`
    : say`the default for kinds without ${'progressDeadlineSeconds'}`
}

export function explainDeadline(rollout: Rollout, policy: Policy): Prose {
  const stall = rollout.job
    ? say`It may take ${duration(rollout.progressDeadline)} to start, and run for ${rollout.job.deadline ? say`its ${'activeDeadlineSeconds'}` : say`an hour`}.`
    : say`It has stalled after ${duration(rollout.progressDeadline)} without progress (${deadlineName(rollout)}).`
  if (policy.timeout !== undefined) return say`${stall} The deadline is ${'timeout'}: ${duration(policy.timeout)}.`
  if (rollout.job) return stall
  const sum = say`${count(rollout.waves, 'wave')} × (${duration(rollout.progressDeadline)} + ${duration(statedWaits(rollout))} of stated waits) + ${duration(stablePeriod(rollout, policy))} ${'stable-for'} + ${duration(policy.grace)} ${'grace'}`
  return say`${stall} The deadline is ${duration(autoTimeout(rollout, policy))} = ${sum}.`
}

/** The least that the spec itself allows a healthy rollout to take. */
export function neededBySpec(rollout: Rollout, policy: Policy): number {
  return rollout.waves * statedWaits(rollout) + stablePeriod(rollout, policy)
}

export function wholeMinutes(milliseconds: number): number {
  return Math.max(1, Math.ceil(milliseconds / MINUTE))
}
