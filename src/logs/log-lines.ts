import { type Entry, readEntries } from './entries.js'
import { decisiveIncident, type Incident } from './incidents.js'
import { READ_LENGTH } from './levels.js'

export { looksLikeTrouble } from './trouble.js'

const MOST_LINES = 6
const A_FEW = 3
/** A warning further from the end than this many different lines is old news. */
const RECENT = 10

/** The few whole lines of a log that best explain why the program crashed or isn't ready. */
export function explainingLines(log: string): string[] {
  const lines = log.split(/\r?\n/).filter((line) => line.trim())
  const picked = springDescription(lines) ?? errorLines(readEntries(lines)) ?? lastDistinct(lines, String).slice(-A_FEW)
  return [...new Set(picked)].slice(0, MOST_LINES).sort((a, b) => lines.lastIndexOf(a) - lines.lastIndexOf(b))
}

/** Spring Boot has already worked out the cause, and prints it between two headings. */
function springDescription(lines: string[]): string[] | undefined {
  const banner = lines.findLastIndex((line) => line.trim() === 'APPLICATION FAILED TO START')
  const heading = banner < 0 ? -1 : lines.indexOf('Description:', banner)
  if (heading < 0) return undefined
  const action = lines.indexOf('Action:', heading)
  const description = lines.slice(heading + 1, action < 0 ? heading + 1 + A_FEW : action)
  return description.length ? description : undefined
}

function errorLines(entries: Entry[]): string[] | undefined {
  const incident = decisiveIncident(entries)
  if (incident && (incident.isFatal || !incident.wasSurvived)) return linesOf(essenceOf(incident))

  // What the program outlived may not be the cause, so it counts only if recent, and the last line goes with it.
  const recent = lastDistinct(entries, lineOf).slice(-RECENT)
  const errors = incident ? essenceOf(incident).filter((entry) => recent.includes(entry)) : []
  const suspects = recent.filter((entry) => errors.includes(entry) || entry.severity === 'warning')
  const chosen = [...errors, ...suspects.slice(1 - A_FEW), ...recent.slice(-1)]
  return suspects.length ? linesOf(recent.filter((entry) => chosen.includes(entry))) : undefined
}

function essenceOf({ entries, isFatal }: Incident): Entry[] {
  const end = entries.findLastIndex(({ severity }) => !isFatal || severity === 'fatal') + 1
  const final = entries[end - 1]
  // An exception that another follows was caught, or is being printed again.
  const caught = entries
    .slice(0, end)
    .filter(({ isException }) => isException)
    .at(-2)
  const isRepeatedByFinal = (entry: Entry): boolean =>
    entry !== final && entry.details.some((detail) => final?.text.includes(detail.trim()))
  const told = entries.slice(caught ? entries.indexOf(caught) + 1 : 0, end).filter((entry) => !isRepeatedByFinal(entry))
  const distinct = lastDistinct(told, lineOf)
  return distinct.length > A_FEW ? [...distinct.slice(0, 1), ...distinct.slice(-A_FEW)] : distinct
}

/** Most telling first, since only the first few are kept. */
function linesOf(entries: Entry[]): string[] {
  return entries
    .toReversed()
    .flatMap(({ line, rootCause, details }) => [line, ...(rootCause ? [rootCause] : []), ...details])
}

const lineOf = ({ line }: Entry): string => line

/** Lines that differ only in times, counts and ids are one line, and the latest stands for all. */
function lastDistinct<Item>(items: readonly Item[], textOf: (item: Item) => string): Item[] {
  const latest = new Map<string, Item>()
  for (const item of items) {
    const shape = textOf(item)
      .slice(0, READ_LENGTH)
      .replace(/\b[\da-f-]{8,}\b|[\d.]+(?:[nµm]?s\b)?/gi, '#')
    latest.delete(shape)
    latest.set(shape, item)
  }
  return [...latest.values()]
}
