import { matchesOf, type Span, shifted, spansOf } from './spans.js'
import { looksRandom } from './values.js'

export const PRIVATE_KEY_PATTERNS = {
  marker: /-{4,5} ?(?:BEGIN|END) [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}/dg,
  base64Run: /[A-Za-z\d+/]{16,}={0,2}/dg,
  fullBodyLine: /^[ \t]{0,40}(?<secret>[A-Za-z\d+/]{64}|[A-Za-z\d+/]{70})\r?$/dgm,
  /** A key's last line, or one that the log's edge cut: alone on its line, or padded. */
  shortRun: /^[A-Za-z\d+/]{4,15}$|(?<![A-Za-z\d+/])[A-Za-z\d+/]+={1,2}(?![^\s"\\])/dgm,
  /** A line of a key, alone or after a logger's prefix. */
  bodyLine: /^[ \t]*(?<alone>[A-Za-z\d+/]+=*)$|(?<![A-Za-z\d+/])[A-Za-z\d+/]+=*(?=["',]{0,2}$)/d,
  word: /^[A-Za-z]?[a-z]*=?$|^[A-Z_]+=$/
}

const LONGEST_KEY = 16_384

/** PEM blocks, also when the text starts or ends inside one, or a logger put a prefix on each line. */
export function privateKeys(text: string): Span[] {
  if (text.length < 64 && !text.includes('PRIVATE KEY')) return []
  const markers = spansOf(text, PRIVATE_KEY_PATTERNS.marker)
  const isBegin = (marker: Span): boolean => text.slice(...marker).includes('BEGIN')
  const isBlock = (first: Span | undefined, second: Span | undefined): boolean =>
    Boolean(first && second && isBegin(first) && !isBegin(second) && second[0] - first[1] < LONGEST_KEY)

  const blocks = markers.flatMap((marker, index): Span[] => {
    const previous = markers[index - 1]
    const next = markers[index + 1]
    if (next && isBlock(marker, next)) return [[marker[0], next[1]]]
    if (isBlock(previous, marker)) return []
    const body = isBegin(marker)
      ? bodyWithin(text, marker[1], Math.min(next?.[0] ?? text.length, marker[1] + LONGEST_KEY))
      : bodyWithin(text, Math.max(previous?.[1] ?? 0, marker[0] - LONGEST_KEY), marker[0])
    return body.length ? [marker, ...body] : []
  })
  return [...blocks, ...spansOf(text, PRIVATE_KEY_PATTERNS.fullBodyLine, isBody)]
}

/** Follows a key that is printed line by line. Its END may never come, so sentences stay readable meanwhile. */
export class OpenPrivateKey {
  /** How many more characters can belong to it. */
  private room = 0

  find(lines: string): Span[] {
    if (this.room <= 0 && !lines.includes('PRIVATE KEY')) return []
    return matchesOf(lines, /.+/g).flatMap(({ 0: line, index }): Span[] => {
      const marker = line.match(PRIVATE_KEY_PATTERNS.marker)?.at(-1)
      this.room = marker ? (marker.includes('BEGIN') ? LONGEST_KEY : 0) : this.room - line.length
      const body = this.room > 0 && PRIVATE_KEY_PATTERNS.bodyLine.exec(line.trimEnd())
      if (!body || !(body.groups?.alone || body[0].length >= 16 || isNoWord(body[0]))) return []
      return [[index + body.index, index + body.index + body[0].length]]
    })
  }
}

const isNoWord = (run: string): boolean => !PRIVATE_KEY_PATTERNS.word.test(run)

function bodyWithin(text: string, start: number, end: number): Span[] {
  const stretch = text.slice(start, end)
  const runs = [
    ...spansOf(stretch, PRIVATE_KEY_PATTERNS.base64Run, isBody),
    ...spansOf(stretch, PRIVATE_KEY_PATTERNS.shortRun, isNoWord)
  ]
  return shifted(runs, start)
}

function isBody(run: string): boolean {
  const isDigest = /^[\da-f]+$/i.test(run)
  return !isDigest && (looksRandom(run) || run.includes('AAAA') || run.length === 64)
}
