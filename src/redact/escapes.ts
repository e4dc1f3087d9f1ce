import { matchesOf, type Span } from './spans.js'

const ESCAPE = /\\(?:u00[\da-fA-F]{2}|["'\\/nrt])/g
const CONTROLS: Record<string, string> = { n: '\n', r: '\r', t: '\t' }

/** Searches each string as a text of its own, with its escapes decoded: a JSON log line can hold any other format. */
export function insideStrings(text: string, find: (decoded: string) => Span[]): Span[] {
  if (!/["\\]/.test(text)) return []
  return stringsIn(text).flatMap(([start, end]) => {
    const { decoded, offsets } = decode(text.slice(start, end))
    if (decoded === text) return []
    return find(decoded).map(([from, to]): Span => [start + (offsets[from] ?? 0), start + (offsets[to] ?? 0)])
  })
}

/** A stretch with escapes counts whatever quotes come before it, so a line that was cut off reads the same. */
function stringsIn(text: string): Span[] {
  const strings: Span[] = []
  let start = 0
  let quote = ''
  let isInside = false
  let hasEscape = false
  for (const { 0: mark, index } of matchesOf(text, /\\.|["'\n]|$/g)) {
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

/** `offsets` says where each decoded character, and the end, lies in the escaped text. */
function decode(escaped: string): { decoded: string; offsets: number[] } {
  const offsets: number[] = []
  let position = 0
  const decoded = escaped.replace(ESCAPE, (sequence: string, index: number) => {
    while (position <= index) offsets.push(position++)
    position = index + sequence.length
    const letter = sequence.charAt(1)
    return letter === 'u' ? String.fromCharCode(Number.parseInt(sequence.slice(2), 16)) : (CONTROLS[letter] ?? letter)
  })
  while (position <= escaped.length) offsets.push(position++)
  return { decoded, offsets }
}
