import { DECODINGS, findDecoded } from './decodings.js'
import { matchesOf, type Span, shifted } from './spans.js'

export const ESCAPE_PATTERNS = { mark: /\\.|["'\n]|$/g }

/** Searches each string as a text of its own, with its escapes decoded: a JSON log line can hold any other format. */
export function insideStrings(text: string, find: (decoded: string) => Span[]): Span[] {
  if (!/["\\]/.test(text)) return []
  return stringsIn(text).flatMap(([start, end]) => {
    const string = text.slice(start, end)
    if (string.search(DECODINGS.backslashes.pattern) >= 0)
      return shifted(findDecoded(string, DECODINGS.backslashes, find), start)
    return string === text ? [] : shifted(find(string), start)
  })
}

/** A stretch with escapes counts whatever quotes come before it, so a line that was cut off reads the same. */
function stringsIn(text: string): Span[] {
  const strings: Span[] = []
  let start = 0
  let quote = ''
  let isInside = false
  let hasEscape = false
  for (const { 0: mark, index } of matchesOf(text, ESCAPE_PATTERNS.mark)) {
    if (mark.length === 2) {
      hasEscape = true
      if (mark === '\\"') quote = '"'
      continue
    }
    // Python puts its strings in single quotes. An apostrophe opens none.
    if (!quote && (mark === '"' || !/\w/.test(text.charAt(index - 1)))) quote = mark
    const endsLine = mark === '\n' || mark === ''
    if (mark !== quote && !endsLine) continue
    if (hasEscape || (isInside && /[ =]/.test(text.slice(start, index)))) strings.push([start, index])
    isInside = !isInside && !endsLine
    if (endsLine || (mark === "'" && !isInside)) quote = ''
    start = index + 1
    hasEscape = false
  }
  return strings
}
