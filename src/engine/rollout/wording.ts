import type { Rollout } from '../../kinds/workload.js'
import { podState, readyCount } from '../../kube/pods.js'
import { duration, say, tally, words } from '../../prose.js'
import { SECOND } from '../../time.js'
import { deadlineName, timeoutSentence } from '../deadline.js'
import type { Wording } from '../goal.js'
import { stablePeriod } from './stability.js'
import { autoTimeout, statedWaits } from './timeout.js'

/** A shorter wait is not worth a mention. */
const LONG_WAIT = 30 * SECOND

export const ROLLOUT_WORDING: Wording<Rollout> = {
  failed: say`did not roll out`,

  deadline(rollout, policy) {
    const stall = say`It counts as stalled after ${duration(rollout.progressDeadline)} without progress (${deadlineName(rollout)}).`
    if (policy.timeout !== undefined) return say`${stall} ${timeoutSentence(policy.timeout)}`
    const pauses = rollout.plannedPauses ? say` + ${duration(rollout.plannedPauses)} of pauses` : undefined
    const sum = say`${rollout.batches} ${words(rollout.batches === 1 ? 'batch' : 'batches')} × (${duration(rollout.progressDeadline)} + ${duration(statedWaits(rollout))} of waits in the spec)${pauses} + ${duration(stablePeriod(rollout, policy))} ${'stable-for'} + ${duration(policy.grace)} ${'grace'}`
    return say`${stall} The deadline is ${duration(autoTimeout(rollout, policy))} = ${sum}.`
  },

  progress({ workload: { complete, newPods, oldPods, desired }, analysis }, now) {
    if (complete) return desired ? say`all pods are ready; making sure that they stay up` : say`no new pod runs`
    const others = newPods.map(podState).filter((state) => state !== 'Ready')
    const reason = analysis.waits.find(({ until }) => until - now > LONG_WAIT)?.reason
    return say`${readyCount(newPods)} of ${desired} new pods ready${others.length > 0 && say` (${tally(others)})`}, ${readyCount(oldPods)} old${reason && say`; waiting for ${reason}`}`
  },

  unfinished: ({ complete, waits }) =>
    complete
      ? say`the new pods were ready, but had not yet run for ${'stable-for'}`
      : waits?.length
        ? say`it was between the steps of its strategy, with no fault`
        : say`the new pods were still starting, with no fault`,

  stalled: ({ observed }) =>
    observed
      ? say`it stopped making progress, and the cluster shows no reason`
      : say`its controller has not seen the new spec`
}
