import { duration, type Prose, say, words } from '../../prose.js'
import { type Failure, USUAL_RATE_LIMIT_WAIT } from '../http/failure.js'
import type { Forge, Platform } from '../platform.js'

const UNKNOWN_AUTHORITY = /SELF_SIGNED_CERT|UNABLE_TO_(VERIFY_LEAF|GET_ISSUER_CERT)/

/** What went wrong at the forge, and what to do about it. */
export function explainFailure(failure: Failure, forge: Forge, { option }: Platform): Prose {
  const name = words(forge.name)
  if (failure.kind === 'no-answer') {
    const reason = failure.code && say` (${failure.code})`
    if (UNKNOWN_AUTHORITY.test(failure.code ?? ''))
      return say`${name}'s certificate is not trusted${reason}. Set ${'NODE_EXTRA_CA_CERTS'} to the file of its certificate authority.`
    return say`${name} did not answer${reason}. Check that the runner can reach ${forge.apiUrl}, then re-run the job.`
  }
  if (failure.kind === 'rate-limit') {
    return say`the token hit ${name}'s rate limit. Re-run the job in ${duration(failure.wait ?? USUAL_RATE_LIMIT_WAIT)}.${failure.message && say` ${name} said: ${failure.message}`}`
  }
  const answer = say`${name} answered ${failure.status}${failure.message && say` (${failure.message})`}.`
  if (failure.kind === 'outage') return say`${answer} Re-run the job once ${name} has recovered.`
  if (failure.kind === 'rejected')
    return say`${answer} If a re-run gets the same answer, set ${option('comment', 'never')}.`
  if (/\blocked\b/i.test(failure.message ?? ''))
    return say`${answer} Unlock the ${words(forge.requestName)}'s conversation.`
  if (failure.kind === 'not-found') return say`${answer} Check ${option('pr-number')}. ${forge.help.forbidden}`
  return say`${answer} ${forge.help[failure.kind]}`
}
