import type { Entry } from './entries.js'
import { rootOf } from './entries.js'
import { isComplaint, isError, isProgress, isRecovery, isRetry, RECENT, shapeOfEntry, textOf } from './incidents.js'
import { anyOf, lastDistinct } from './patterns.js'
import { type Reading, readReason } from './read-reason.js'
import type { Reason } from './reasons.js'
import { isAftermath, isHandled } from './trouble.js'

export interface Explanation {
  /** The entry that tells why. */
  entry: Entry
  reading?: Reading
}

/** How far back to look for what an error sums up. */
const MOST_ENTRIES = 60

/** Says that the program gave up, and leaves the reason to an earlier line. */
const SUMMARY = anyOf([
  /\b(?:giv(?:ing|e) up|gave up|(?:after|in) \d+ (?:attempts|tries|retries)|(?:retries|attempts) (?:exhausted|exceeded|reached)|(?:max(?:imum)?|too many|out of) (?:\w+ ){0,2}(?:retries|attempts)|max retries)\b/,
  /\b(?:(?:failed|unable|refusing) to|could not|cannot|can't) (?:start|boot|initiali[sz]e|init|continue|run|bind|listen|create (?:any|the Java)|load (?:the )?config\w*(?: file)?$)/,
  /\b(?:start-?up|start|boot(?:strap)?|initiali[sz]ation|init|application|app|run|job|command|setup|checks?|server|process) (?:has )?(?:failed|error|aborted|crashed)\b/,
  /\b(?:exiting|aborting|shutting down|will exit|terminating|see (?:the )?(?:\w+ )?above|non-zero exit|exit (?:status|code) \d|fatal error$)/,
  /\b(?:timed out waiting for (?:\w+ ){0,4}(?:sync|condition)|refusing to (?:execute|run)|(?:did not|could not) (?:complete|finish)\W?$|finally failed|\d+ failed\W?$)/
])

/** An exception that the program raises on purpose, often just after it has logged why. */
const GIVES_UP = /^\S+: (?:unable to|failed to|could not|cannot|can't) [^:]+$/i

/** What "could not connect" can turn out to be. */
const CONNECTION_REASONS: (Reason | undefined)[] = [
  'unknown-host',
  'dependency-unreachable',
  'auth-refused',
  'tls',
  'database-missing',
  'port-in-use'
]

/** Finds the entry that tells why `last` happened: itself, or one near it. */
export function explain(last: Entry, entries: readonly Entry[]): Explanation {
  const own: Explanation = { entry: last, reading: readReason(last) }
  if (isFirm(own)) return own
  const at = entries.lastIndexOf(last)
  const earlier = relatedBefore(own, entries.slice(Math.max(0, at - MOST_ENTRIES), at))
  const later = last.isException ? undefined : knownMessage(entries.slice(at + 1, at + 1 + RECENT))
  const all = [...earlier, own]
  return (
    earlier.find(isFirm) ??
    later ??
    (own.reading ? own : undefined) ??
    earlier.find(({ reading }) => reading) ??
    all.find(({ entry }) => entry.isException && !isSummary(entry)) ??
    (isSummary(last) ? all.find(({ entry }) => isError(entry) && !isSummary(entry)) : undefined) ??
    own
  )
}

/** Some failures are worded without a level or any word of trouble, and only the table knows them. */
export function knownMessage(entries: readonly Entry[]): Explanation | undefined {
  const tail = entries.slice(-RECENT)
  const wentOn = tail.findLastIndex((entry) => isRecovery(entry) || (isProgress(entry) && entry !== tail.at(-1)))
  return tail
    .slice(wentOn + 1)
    .filter((entry) => !entry.chain[0].head.level && !entry.isException && !isHandled(textOf(entry)))
    .filter((entry) => isBare(entry) || entry === tail.at(-1))
    .map((entry) => ({ entry, reading: readReason(entry) }))
    .filter(({ entry, reading }) => entry.severity !== 'info' || !reading?.row.also)
    .find(isFirm)
}

const isBare = (entry: Entry): boolean => !entry.chain[0].head.hasPrefix

function isFirm({ reading }: Explanation): boolean {
  return reading !== undefined && reading.row.rank !== 'last'
}

/** "Failed to start: the ledger is corrupt" has a reason of its own. */
function isSummary(entry: Entry): boolean {
  const { text } = rootOf(entry)
  return text === '' || SUMMARY.test(text.split(': ').at(-1) ?? '') || isAftermath(text)
}

/** The earlier complaints that are about the same failure, the nearest first. */
function relatedBefore({ entry: last, reading }: Explanation, before: Entry[]): Explanation[] {
  const since = before.slice(
    before.findLastIndex((entry) => isRecovery(entry) && !last.isException && !isSummary(last)) + 1
  )
  const adjacent = since.slice(
    since.findLastIndex((entry) => entry.severity === 'info' && entry.chain[0].head.hasPrefix) + 1
  )
  const recovered = since.findLastIndex(isRecovery)
  const sumsUp = isSummary(last)

  const isRelated = ({ entry, reading: other }: Explanation): boolean => {
    const isNear = adjacent.includes(entry)
    if (since.indexOf(entry) < recovered && !(sumsUp && entry.isException)) return false
    if (reading?.row.reason === 'dependency-unreachable') return CONNECTION_REASONS.includes(other?.row.reason)
    if (sumsUp) return isError(entry) || isNear || isRetry(entry)
    if (reading && reading.row.reason === other?.row.reason) return isNear
    if (isNear && textOf(entry).includes(rootOf(last).text)) return true
    if (last.isException) return entry === before.at(-1) && isError(entry) && GIVES_UP.test(rootOf(last).text)
    if (!isNear) return false
    return isError(entry) && (entry.isException || reading !== undefined || (isBare(entry) && isBare(last)))
  }
  return lastDistinct(since.filter(isComplaint), shapeOfEntry)
    .slice(-RECENT)
    .reverse()
    .map((entry) => ({ entry, reading: readReason(entry) }))
    .filter(isRelated)
}
