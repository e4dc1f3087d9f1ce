import { rulesOf } from '../kinds/kinds.js'
import type { Workload } from '../kinds/workload.js'
import { duration, type Prose, say } from '../prose.js'
import { MINUTE } from '../time.js'

export function deadlineName(workload: Workload): Prose {
  return rulesOf(workload).hasProgressDeadline
    ? say`${'progressDeadlineSeconds'}`
    : say`the default for kinds without ${'progressDeadlineSeconds'}`
}

export function timeoutSentence(timeout: number): Prose {
  return say`The deadline is ${'timeout'}: ${duration(timeout)}.`
}

export function wholeMinutes(milliseconds: number): number {
  return Math.max(1, Math.ceil(milliseconds / MINUTE))
}
