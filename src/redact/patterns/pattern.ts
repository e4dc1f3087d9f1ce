import { type Accepts, type Span, spansOf } from '../spans.js'
import { isStandIn } from '../values.js'

export type MatchedGroups = Parameters<Accepts>[1]

/** By id. Each has a sample in test/redact/patterns/ that leaks without it. */
export type Patterns = Record<string, Row>

interface Row {
  pattern: RegExp
  accepts?: Accepts
  /** How many characters at the start of the match stay readable. */
  shown?(secret: string): number
}

/** A mask or a variable is no secret, whatever pattern it fits. */
export function findPatterns(text: string, patterns: Patterns): Span[] {
  return Object.values(patterns).flatMap(({ pattern, accepts, shown }) =>
    text.search(pattern) < 0
      ? []
      : spansOf(text, pattern, accepts)
          .map(([start, end]): Span => [start + (shown?.(text.slice(start, end)) ?? 0), end])
          .filter((span) => !isStandIn(text.slice(...span)))
  )
}
