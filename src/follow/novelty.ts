import { createdAt, specWrittenAt } from '../kube/objects.js'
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

function surelyPredates(moment: number, { stepStartedAt, runStartedAt }: Times): boolean {
  return moment < (runStartedAt === undefined ? stepStartedAt - SURELY_OLD : runStartedAt - CLOCK_ALLOWANCE)
}

/** A reused revision has no start time of its own, but its pods have. */
export function revisionPredatesRun(outcome: Outcome, times: Times): boolean {
  const pods = outcome.course?.first.rollout.newPods.filter(isLive) ?? []
  return Boolean(unchangedDeploy(outcome, times)?.sure) || pods.some((pod) => surelyPredates(createdAt(pod), times))
}

/** If the revision is older than this run. A deploy that changes nothing leaves no trace, so this goes by time. */
export function unchangedDeploy(
  { course, verdict }: Outcome,
  times: Times
): { age: number; sure: boolean } | undefined {
  if (!course || course.rollout.job) return undefined
  const { rollout } = course.first
  const began = rollout.target && (rollout.target.startedAt ?? specWrittenAt(rollout.workload))
  if (!began || !rollout.observed) return undefined
  const age = verdict.at - began
  const old = surelyPredates(began, times)
  if (times.runStartedAt !== undefined) return old ? { age, sure: true } : undefined
  if (old && rollout.desired && verdict.status !== 'succeeded') return { age, sure: true }
  const { stepStartedAt } = times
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
