import { type Entry, rootOf } from './entries.js'
import { anyOf, shapeOf } from './patterns.js'
import { isAftermath, isHandled, saysGoingDown, saysUp } from './trouble.js'

/** After this many different ordinary lines, the program has got past an error that was not fatal. */
const ORDINARY_LINES = 2
/** A warning further from the end than this many different lines is old news. */
export const RECENT = 10

const RETRYING =
  /\b(?:retry(?:ing)?|retries|reconnect(?:ing)?|trying again|try again|attempt|waiting|backing off|sleeping)\b/i
const REQUEST = anyOf([/\b(?:GET|HEAD|POST) +"?\//, /kube-probe|^(?:incoming request|request completed)$/], '')

export const textOf = ({ chain: [{ text, details }] }: Entry): string =>
  details[0] ? `${text} ${details[0].text}` : text
export const shapeOfEntry = (entry: Entry): string =>
  shapeOf(`${rootOf(entry).text} ${rootOf(entry).details[0]?.text ?? ''}`)
export const isError = ({ severity }: Entry): boolean => severity === 'error' || severity === 'fatal'
export const isRetry = (entry: Entry): boolean => RETRYING.test(textOf(entry))

/** A warning or error that tells what is wrong. */
export function isComplaint(entry: Entry): boolean {
  if (entry.severity !== 'warning') return isError(entry)
  return !isHandled(textOf(entry)) && !isAftermath(textOf(entry))
}

/** The program says that it is up, or has got what it waited for. */
export function isRecovery(entry: Entry): boolean {
  return entry.severity === 'info' && saysUp(entry.chain[0].text)
}

/** Shows that the program went on with its work. */
function isOrdinary(entry: Entry): boolean {
  const [{ text, head }] = entry.chain
  if (entry.severity !== 'info' || head.isIndented) return false
  return !saysGoingDown(text) && !isAftermath(text) && !isRetry(entry) && !REQUEST.test(text)
}

/** The latest error, unless it merely follows from an earlier one that the program never got over. */
export function lastError(entries: readonly Entry[]): { entry: Entry; wasSurvived: boolean } | undefined {
  let last: { entry: Entry; wasSurvived: boolean } | undefined
  let isGoingDown = false
  const ordinary = new Set<string>()
  for (const entry of entries) {
    const [{ text, head }] = entry.chain
    if (isError(entry)) {
      const followsFromEarlier = last && !last.wasSurvived && (last.entry.severity === 'fatal' || isGoingDown)
      if (followsFromEarlier && entry.severity !== 'fatal' && !(entry.isException && !last?.entry.isException)) continue
      last = { entry, wasSurvived: false }
      isGoingDown = false
      ordinary.clear()
    } else if (!last) continue
    else if (entry.severity === 'warning' && isAftermath(text)) {
      // A supervisor can say that it is up between its child's error and its own last words.
      if (last.entry.isException && ordinary.size <= ORDINARY_LINES) last.wasSurvived = false
    } else if (saysGoingDown(text)) isGoingDown = true
    else if (isHandled(text) && !ordinary.size && !isGoingDown)
      last.wasSurvived ||= mayGetPast(last.entry, entry) && last.entry.severity !== 'fatal'
    else if (isOrdinary(entry) && mayGetPast(last.entry, entry)) {
      // Lines without a prefix may be the rest of a message without one.
      if (head.hasPrefix || last.entry.chain[0].head.hasPrefix) ordinary.add(shapeOf(text))
      const wentOn = ordinary.size >= ORDINARY_LINES && last.entry.severity !== 'fatal' && !isGoingDown
      if (isRecovery(entry)) isGoingDown = false
      last.wasSurvived ||= wentOn || isRecovery(entry)
    }
  }
  return last
}

/** Output that was still in a buffer when the program died comes after its error. */
function mayGetPast(error: Entry, later: Entry): boolean {
  if (error.isException && error.severity === 'fatal') return false
  return !error.mayPrecedeOutput || later.chain[0].head.hasPrefix
}

/** The complaint after which the program did nothing more. */
export function lastWords(entries: readonly Entry[]): Entry | undefined {
  const last = entries.findLast((entry) => isComplaint(entry) || isOrdinary(entry))
  return last && isComplaint(last) ? last : undefined
}

/** The recent complaints that the program has made more than once, and not recovered from. The latest comes first. */
export function repeatedComplaints(entries: readonly Entry[]): Entry[] {
  const latest = new Map<string, Entry>()
  const repeated = new Set<string>()
  for (const entry of entries.slice(entries.findLastIndex(isRecovery) + 1).toReversed()) {
    const shape = shapeOfEntry(entry)
    if (latest.has(shape)) repeated.add(shape)
    else if (latest.size < RECENT) latest.set(shape, entry)
  }
  return [...latest].filter(([shape, entry]) => repeated.has(shape) && isComplaint(entry)).map(([, entry]) => entry)
}
