import { type Prose, say } from '../../prose.js'
import type { ContainerEvidence } from '../evidence.js'
import type { Fault } from '../fault.js'
import { checkError } from './checks.js'
import type { AppEvidence } from './evidence.js'
import { adviceOf, isWorded, problemOf, quotedError, quotedProblemOf } from './wording.js'

/** It has nothing that bears on the wait, which a guess from log text must not shorten. */
export interface AppExplanation extends Pick<Fault, 'reason' | 'advice' | 'commands' | 'fields' | 'frames'> {
  /** Completes "the app …". */
  problem: Prose
  /** It is more than a reading of the log. */
  sure: boolean
}

/** "the app", unless the pod has several containers. */
export function appName({ role, pod, subject }: ContainerEvidence): Prose {
  return role === 'container' && pod.spec.containers.length === 1 ? say`the app` : subject
}

/** `verb` goes before an error that is only quoted: "crashes with". */
export function explainError(evidence: AppEvidence, verb: Prose): AppExplanation {
  const { error } = evidence
  const { reason, frames } = error
  const check = checkError(evidence)
  const quoted = say`${verb} ${quotedError(error)}`
  if (check) {
    const { detail, problem = isWorded(error) ? problemOf(error) : quoted, unsure, ...fix } = check
    const advice = fix.advice ?? (isWorded(error) ? adviceOf(error) : undefined)
    return { ...fix, advice, reason, sure: !unsure, problem: say`${unsure && say`probably `}${problem}${detail}` }
  }
  if (isWorded(error))
    return { reason, sure: false, problem: say`probably ${quotedProblemOf(error)}`, advice: adviceOf(error) }
  return {
    reason,
    frames,
    sure: true,
    problem: quoted,
    advice: say`Fix the error that the log shows, and deploy again.`
  }
}
