import type { Entry } from './entries.js'

/** Errors in a row, with no ordinary line between them. */
export interface Incident {
  entries: Entry[]
  isFatal: boolean
  /** The program went on to say that it is up. */
  wasSurvived: boolean
}

const UP = /\b(?:listening|started|ready (?:to|for|on|in)|connected|serving|accepting|succe(?:ss|ssfully|eded))\b/i
const GOING_DOWN = /\b(?:shut(?:ting)? ?down|stopping|closing|draining|terminating|cleaning up|SIGTERM)\b/i

/** The latest incident, unless it merely follows from an earlier one that the program never got over. */
export function decisiveIncident(entries: readonly Entry[]): Incident | undefined {
  let decisive: Incident | undefined
  let current: Incident | undefined
  let isGoingDown = false
  for (const entry of entries) {
    if (entry.severity === 'error' || entry.severity === 'fatal') {
      current ??= { entries: [], isFatal: false, wasSurvived: false }
      current.entries.push(entry)
      current.isFatal ||= entry.severity === 'fatal'
      const followsFromEarlier = decisive && !decisive.wasSurvived && (decisive.isFatal || isGoingDown)
      if (current.isFatal || !followsFromEarlier) decisive = current
      continue
    }
    current = undefined
    if (GOING_DOWN.test(entry.text)) isGoingDown = true
    else if (entry.severity === 'info' && UP.test(entry.text) && !/\b(?:stopped|closed)\b/i.test(entry.text)) {
      isGoingDown = false
      if (decisive) decisive.wasSurvived = true
    }
  }
  return decisive
}
