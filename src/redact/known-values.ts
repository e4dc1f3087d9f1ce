import { spellingsOf } from './encodings.js'
import type { Span } from './spans.js'

export const KNOWN_VALUE_PATTERNS = {
  /** A long value is looked for in overlapping pieces, which bounds each comparison and finds a copy that was cut. */
  piece: /(?=(.{25,1024})).{1,1000}/gsu,
  endsInEscape: /(?:\\[nrt]|%[\dA-F]{2})$/
}

/** Anything shorter turns up inside ordinary words by chance. */
const SHORTEST_ANYWHERE = 6

/** Finds given values in a text, in one pass however many there are. */
export class KnownValues {
  private readonly values = new Set<string>()
  private readonly words = new Spellings(1)
  private readonly anywhere = new Spellings(SHORTEST_ANYWHERE)

  /** A value that matches `wordLike` is found only as a whole word, as a short one always is. */
  constructor(private readonly wordLike?: RegExp) {}

  get size(): number {
    return this.values.size
  }

  add(value: string, spell = spellingsOf): void {
    if (!value || this.values.has(value)) return
    this.values.add(value)
    const pieces =
      value.length > 2048 ? Array.from(value.matchAll(KNOWN_VALUE_PATTERNS.piece), ([, piece = '']) => piece) : [value]
    for (const spelling of pieces.flatMap(spell)) {
      const isWord = spelling.length < SHORTEST_ANYWHERE || this.wordLike?.test(spelling)
      const index = isWord ? this.words : this.anywhere
      index.add(spelling)
    }
  }

  find(text: string): Span[] {
    return [...this.anywhere.find(text), ...this.words.find(text).filter((span) => isWholeWord(text, span))]
  }
}

class Spellings {
  private readonly all = new Set<string>()
  private readonly lengthsByPrefix = new Map<string, number[]>()

  constructor(private readonly prefixLength: number) {}

  add(spelling: string): void {
    this.all.add(spelling)
    const prefix = spelling.slice(0, this.prefixLength)
    const lengths = this.lengthsByPrefix.get(prefix)
    if (!lengths) this.lengthsByPrefix.set(prefix, [spelling.length])
    else if (!lengths.includes(spelling.length)) lengths.push(spelling.length)
  }

  find(text: string): Span[] {
    const spans: Span[] = []
    if (!this.all.size) return spans
    for (let start = 0; start + this.prefixLength <= text.length; start++) {
      for (const length of this.lengthsByPrefix.get(text.slice(start, start + this.prefixLength)) ?? []) {
        const end = start + length
        if (end <= text.length && this.all.has(text.slice(start, end))) spans.push([start, end])
      }
    }
    return spans
  }
}

function isWholeWord(text: string, [start, end]: Span): boolean {
  const before = text.slice(Math.max(0, start - 3), start)
  const startsWord = !/[a-z\d]$/i.test(before) || KNOWN_VALUE_PATTERNS.endsInEscape.test(before)
  return startsWord && !/[a-z\d]/i.test(text.charAt(end))
}

/** The value, and each of its lines. One that is only a brace says nothing, and hiding it would riddle every JSON log. */
export function withLines(value: string): string[] {
  const lines = value.split(/[\r\n]+/).map((line) => line.trim())
  return [value.trim(), ...lines.filter((line) => /[\p{L}\p{N}]/u.test(line))]
}
