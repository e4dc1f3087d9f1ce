import { spellingsOf } from './encodings.js'
import type { Span } from './spans.js'

/** Anything shorter turns up inside ordinary words by chance. */
const SHORTEST_ANYWHERE = 6

/** Finds given values in a text, in one pass however many there are. */
export class KnownValues {
  private readonly values = new Set<string>()
  private readonly short = new Set<string>()
  private readonly long = new Set<string>()
  private readonly lengthsByPrefix = new Map<string, Set<number>>()

  add(value: string): void {
    if (this.values.has(value)) return
    this.values.add(value)
    const lines = value.split(/[\r\n]+/).map((line) => line.trim())
    // A line that is only a brace says nothing, and hiding it would riddle every JSON log.
    const parts = [value.trim(), ...lines.filter((line) => /[\p{L}\p{N}]/u.test(line))]
    for (const part of new Set(parts)) {
      if (part) for (const spelling of spellingsOf(part)) this.index(spelling)
    }
  }

  find(text: string): Span[] {
    return [...this.findLong(text), ...[...this.short].flatMap((word) => findWord(text, word))]
  }

  private index(spelling: string): void {
    if (spelling.length < SHORTEST_ANYWHERE) {
      this.short.add(spelling)
      return
    }
    this.long.add(spelling)
    const prefix = spelling.slice(0, SHORTEST_ANYWHERE)
    this.lengthsByPrefix.set(prefix, (this.lengthsByPrefix.get(prefix) ?? new Set<number>()).add(spelling.length))
  }

  private findLong(text: string): Span[] {
    const spans: Span[] = []
    if (!this.long.size) return spans
    for (let start = 0; start + SHORTEST_ANYWHERE <= text.length; start++) {
      for (const length of this.lengthsByPrefix.get(text.slice(start, start + SHORTEST_ANYWHERE)) ?? []) {
        const end = start + length
        if (end <= text.length && this.long.has(text.slice(start, end))) spans.push([start, end])
      }
    }
    return spans
  }
}

function findWord(text: string, word: string): Span[] {
  const spans: Span[] = []
  for (let start = text.indexOf(word); start >= 0; start = text.indexOf(word, start + 1)) {
    const end = start + word.length
    const before = text.slice(Math.max(0, start - 3), start)
    const startsWord = !/[a-z\d]$/i.test(before) || /(?:\\[nrt]|%[\dA-F]{2})$/.test(before)
    if (startsWord && !/[a-z\d]/i.test(text.charAt(end))) spans.push([start, end])
  }
  return spans
}
