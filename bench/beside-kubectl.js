import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { FAULTS, nextRevision, rolloutStatus, seconds, step, whileServing } from './deployment.js'

/** So that the races don't start up at the same time. After that they only wait. */
const APART_MS = 10_000

/** Both builds and kubectl start at the same moment, just after the deploy. */
function race({ current, release }, { name, times, before, change, cause }) {
  return whileServing(async (space) => {
    await before?.(space)
    await space.apply(nextRevision(change))
    const began = performance.now()
    const ended = await Promise.all([step(current, space), step(release, space), rolloutStatus(space)])
    assert.deepEqual([ended[0].report.cause, ended[1].report.cause, ended[2].code], [cause, cause, 1])
    const [now, earlier, kubectl] = ended.map(({ endedAt }) => endedAt - began)
    return {
      measure: name,
      target: `${times} times sooner`,
      result: `${seconds(now, 1)} against ${seconds(kubectl, 0)}: ${(kubectl / now).toFixed(1)} times`,
      release: seconds(earlier, 1),
      met: kubectl / now >= times
    }
  })
}

export const besideKubectl = (builds) =>
  Promise.all(FAULTS.map((fault, index) => sleep(index * APART_MS).then(() => race(builds, fault))))
