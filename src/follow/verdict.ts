import { type Fault, patienceOf } from '../causes/fault.js'
import type { Rollout } from '../kinds/rollout.js'
import { isLive, isReady } from '../kube/pods.js'
import type { Policy } from '../settings/settings.js'
import { SECOND } from '../time.js'

const RETRY_ALLOWANCE = 4 * SECOND

export type Ending = 'complete' | 'certain' | 'grace' | 'stalled' | 'timeout' | 'once'

/** A fault, and when its first sign was. */
export type DatedFault = Fault & { firstSign: number }

/** All that a verdict depends on. Times are the cluster's. */
export interface Standing {
  rollout: Rollout
  faults: readonly DatedFault[]
  policy: Policy
  now: number
  startedAt: number
  /** The later of the last progress and the last write to the spec. */
  movedAt: number
  /** Bounded waits put off the stall until then. */
  excusedUntil: number
  /** Ready pods are serving out minReadySeconds until then. */
  availableBy: number
  /** When an old pod was last seen stopping within its grace period. */
  freeingRoomAt: number
  othersStartingAt: number
  stableAt: number
  timeoutAt: number
  /** Adds a length of watched time. */
  after(start: number, length: number): number
}

export interface Judgement {
  ending?: Ending
  /** The fault that ended the wait. */
  decisive?: Fault
  stallAt: number
  /** When the wait ends if nothing changes. */
  endsAt: number
}

export function judge(standing: Standing): Judgement {
  const { rollout, faults, policy, now, stableAt, timeoutAt } = standing
  const stallAt = stallTime(standing)
  const end = (ending: Ending, decisive?: Fault): Judgement => ({ ending, decisive, stallAt, endsAt: now })
  if (rollout.job?.failure) return end('certain')
  const done = rollout.complete && faults.every(({ pods }) => pods?.length)
  if (done && (now >= stableAt || (!policy.wait && !faults.length))) return end('complete')
  if (!policy.wait)
    return end(
      'once',
      faults.find((fault) => patienceOf(fault) !== 'deadline')
    )

  const moving = movingUntil(standing)
  const ripening = policy.failFast ? faults.map((fault) => ({ fault, at: ripeAt(standing, fault, moving) })) : []
  const ripe = ripening.find(({ at }) => at <= now)?.fault
  if (ripe) return end(patienceOf(ripe) === 'none' ? 'certain' : 'grace', ripe)
  if (!done && now >= stallAt) return end('stalled')
  if (now >= timeoutAt) return end('timeout')
  return {
    stallAt,
    endsAt: ripening.reduce((first, { at }) => Math.min(first, at), Math.min(done ? stableAt : stallAt, timeoutAt))
  }
}

function ripeAt(
  { policy, after, freeingRoomAt, othersStartingAt }: Standing,
  fault: DatedFault,
  moving: number
): number {
  const patience = patienceOf(fault)
  if (patience === 'none') return 0
  if (patience === 'deadline') return Number.POSITIVE_INFINITY
  const notBefore = fault.notBefore ?? 0
  if (policy.grace === 0) return notBefore
  if (fault.needsRepeat || (fault.missedDependencyAt ?? Number.POSITIVE_INFINITY) <= othersStartingAt)
    return Number.POSITIVE_INFINITY
  const since = fault.needsRoom ? Math.max(fault.firstSign, freeingRoomAt) : fault.firstSign
  const graceEnds = after(since, policy.grace)
  // Its tries come at doubling intervals, and what arrived within `grace` must get one.
  const { lastTriedAt = graceEnds } = fault
  const nextTryOver = lastTriedAt < graceEnds ? 2 * lastTriedAt - since + RETRY_ALLOWANCE : 0
  return Math.max(graceEnds, nextTryOver, notBefore, moving)
}

/** Some new pod is on its way up, with no fault of its own. */
export function isStarting(rollout: Rollout, faults: readonly Fault[]): boolean {
  const maySettle = ({ looksLikeStart, confidence, cause }: Fault): boolean =>
    looksLikeStart || (confidence === 'low' && cause.startsWith('readiness/'))
  const faulty = new Set(faults.flatMap((fault) => (maySettle(fault) ? [] : (fault.pods ?? []))))
  return rollout.newPods.some((pod) => isLive(pod) && (rollout.job || !isReady(pod)) && !faulty.has(pod.metadata.name))
}

function movingUntil({ rollout, faults, policy, movedAt, availableBy, after }: Standing): number {
  return isStarting(rollout, faults) ? Number.POSITIVE_INFINITY : Math.max(after(movedAt, policy.grace), availableBy)
}

export function stallTime({ rollout, faults, policy, startedAt, movedAt, excusedUntil, after }: Standing): number {
  // An old workload that has only just run into trouble has not been stalled all the while.
  const real = faults.filter(({ looksLikeStart }) => !looksLikeStart)
  const troubleBegan = real.reduce(
    (first, { since = 0 }) => Math.min(first, since),
    real.length ? Number.POSITIVE_INFINITY : startedAt
  )
  const benefit = after(troubleBegan, Math.min(policy.grace, rollout.progressDeadline))
  return Math.max(
    after(movedAt, rollout.progressDeadline),
    excusedUntil,
    Math.min(benefit, after(startedAt, rollout.progressDeadline))
  )
}
