import { specWrittenAt } from '../kube/objects.js'
import { isLive, readinessChangedAt } from '../kube/pods.js'
import { greatest } from '../lists.js'
import { MINUTE, SECOND } from '../time.js'
import type { Outcome } from './outcome.js'

/** Between GitHub's clock and the cluster's. */
const CLOCK_ALLOWANCE = 30 * SECOND
/** Longer than an earlier step is likely to have waited for the rollout. */
const SURELY_OLD = 60 * MINUTE

export interface Times {
  stepStartedAt: number
  runStartedAt?: number
}

/** If the revision is older than this run. A deploy that changes nothing leaves no trace, so this goes by time. */
export function unchangedDeploy(
  { course, verdict }: Outcome,
  { stepStartedAt, runStartedAt }: Times
): { age: number; sure: boolean } | undefined {
  if (!course || course.rollout.job) return undefined
  const { rollout } = course.first
  const began = rollout.target && (rollout.target.startedAt ?? specWrittenAt(rollout.workload))
  if (!began || !rollout.observed) return undefined
  const age = verdict.at - began
  if (runStartedAt !== undefined) return began < runStartedAt - CLOCK_ALLOWANCE ? { age, sure: true } : undefined
  const { deadline = 'running', since = 0 } = rollout.controller ?? {}
  const readyAt = greatest(rollout.newPods.filter(isLive).map(readinessChangedAt))
  const overBeforeTheStep = rollout.complete
    ? readyAt <= stepStartedAt
    : deadline !== 'running' &&
      since >= began &&
      since <= stepStartedAt &&
      rollout.oldPods.length + rollout.newPods.length > 0
  if (!overBeforeTheStep || !rollout.desired) return undefined
  return { age, sure: age > SURELY_OLD }
}
