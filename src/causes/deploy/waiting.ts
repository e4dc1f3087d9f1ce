import { anyOf } from '../../logs/patterns.js'

const WAITED = anyOf([
  /timed out waiting for the condition|context deadline exceeded|would exceed context deadline/,
  /exceeded its progress deadline|resource (?:\S+ )?not ready|\b(?:job|pod) (?:\S+ )?failed|status: Failed/
])
/** A request that timed out says the same as a wait that did. */
const REQUEST_FAILED =
  /\b(?:Get|Post|Put|Patch|Head) "\w+:\/\/|unreachable|Unable to connect|failed to (?:download|fetch)/

/** The command gave up on a rollout, a Job or a hook. */
export function isWaitError(text: string): boolean {
  return WAITED.test(text) && !REQUEST_FAILED.test(text)
}

/** Helm 3 does not name a hook that timed out. */
export function failedHook(text: string): string | undefined {
  if (!/(?:pre|post)-(?:install|upgrade|rollback)/.test(text)) return undefined
  const match =
    /\bjob ([a-z\d][a-z\d.-]*) failed|\bJob\/[a-z\d-]+\/([a-z\d][a-z\d.-]*) not ready|name: ([a-z\d][a-z\d.-]*), kind: Job/.exec(
      text
    )
  return match?.slice(1).find(Boolean)
}
