import type { Rollout } from '../../kinds/workload.js'
import { createdAt, specWrittenAt } from '../../kube/objects.js'
import { isLive, readinessChangedAt } from '../../kube/pods.js'
import { greatest } from '../../lists.js'
import { CLOCK_ALLOWANCE, MINUTE } from '../../time.js'
import type { Observation } from '../observation.js'
import type { Verdict } from '../state.js'

/** Longer than an earlier step is likely to have waited for the rollout. */
const SURELY_OLD = 60 * MINUTE

type Times = Pick<Observation, 'startedAt' | 'runStartedAt'>

function surelyPredates(moment: number, { startedAt, runStartedAt }: Times): boolean {
  return moment < (runStartedAt === undefined ? startedAt - SURELY_OLD : runStartedAt - CLOCK_ALLOWANCE)
}

/** A reused revision has no start time of its own, but its pods have. */
export function revisionPredatesRun(rollout: Rollout, verdict: Verdict, times: Times): boolean {
  return Boolean(unchangedDeploy(rollout, verdict, times)?.sure) || podsPredateRun(rollout, times)
}

function podsPredateRun({ newPods }: Rollout, times: Times): boolean {
  return newPods.some((pod) => isLive(pod) && surelyPredates(createdAt(pod), times))
}

/** The same before any verdict. What such a revision broke, an earlier deploy broke. */
export function predatesDeploy(rollout: Rollout, times: Times): boolean {
  const { startedAt } = rollout
  return (startedAt !== undefined && surelyPredates(startedAt, times)) || podsPredateRun(rollout, times)
}

/** If the revision, as first seen, is older than this run. A deploy that changes nothing leaves no trace, so this goes by time. */
export function unchangedDeploy(
  rollout: Rollout,
  verdict: Verdict,
  times: Times,
  /** Where the deploy command was watched. */
  changed?: boolean
): { age: number; sure: boolean } | undefined {
  const began = rollout.target && (rollout.target.startedAt ?? specWrittenAt(rollout.object))
  if (!began || !rollout.observed || changed) return undefined
  const age = verdict.at - began
  if (changed === false && rollout.complete && rollout.desired) return { age, sure: true }
  const old = surelyPredates(began, times)
  if (times.runStartedAt !== undefined) return old ? { age, sure: true } : undefined
  if (old && rollout.desired && verdict.status !== 'succeeded') return { age, sure: true }
  const { startedAt } = times
  const { deadline = 'running', since = 0 } = rollout.controller ?? {}
  const readyAt = greatest(rollout.newPods.filter(isLive).map(readinessChangedAt))
  const endedBeforeTheStep = rollout.complete
    ? readyAt <= startedAt
    : deadline !== 'running' &&
      since >= began &&
      since <= startedAt &&
      rollout.oldPods.length + rollout.newPods.length > 0
  if (!endedBeforeTheStep || !rollout.desired) return undefined
  return { age, sure: age > SURELY_OLD }
}
