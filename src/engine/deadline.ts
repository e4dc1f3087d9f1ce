import { rulesOf } from '../kinds/kinds.js'
import type { Workload } from '../kinds/workload.js'
import { duration, type Prose, say } from '../prose.js'
import type { Policy } from '../settings/settings.js'
import { MINUTE } from '../time.js'

export function setsDeadline(workload: Workload): boolean {
  return rulesOf(workload).hasProgressDeadline && !workload.deadlineIsOff
}

/** Where the workload has no deadline of its own, a longer `timeout` is the only way to give it more time. */
export function withDeadline(workload: Workload, { timeout = 0 }: Policy): Workload {
  return setsDeadline(workload) || timeout <= workload.progressDeadline
    ? workload
    : { ...workload, progressDeadline: timeout }
}

export function deadlineName(workload: Workload): Prose {
  return setsDeadline(workload) ? say`${'progressDeadlineSeconds'}` : say`a longer ${'timeout'} allows more`
}

export function timeoutSentence(timeout: number): Prose {
  return say`The deadline is ${'timeout'}: ${duration(timeout)}.`
}

export function wholeMinutes(milliseconds: number): number {
  return Math.max(1, Math.ceil(milliseconds / MINUTE))
}
