import { findDecoded } from './decodings.js'
import { hasCredentialWord } from './names.js'
import { matchesOf, type Span, shifted } from './spans.js'

export const LINE_PREFIXE_PATTERNS = { wholeWords: /^.*\S[ \t]/ }

const LONGEST_PREFIX = 200

/**
 * A logger that writes a dump line by line puts its prefix before each, which breaks up lists and indentation.
 * Around each line that names a credential, this searches the lines that start alike, without that start.
 */
export function behindLinePrefixes(text: string, find: (dump: string) => Span[]): Span[] {
  if (!text.includes('\n')) return []
  const lines = matchesOf(text, /.+/g)
  // Times and counters differ from line to line.
  const startOf = (number: number): string => lines[number]?.[0].slice(0, LONGEST_PREFIX).replace(/\d/g, '0') ?? ''
  const found: Span[][] = []
  let next = 0
  lines.forEach(({ 0: line }, number) => {
    if (number < next || !hasCredentialWord(line)) return
    const own = startOf(number)
    const prefix = sharedWords(own, startOf(number + 1)) || sharedWords(own, startOf(number - 1))
    if (!/\w/.test(prefix)) return
    // A value can stand above its name.
    const start = lines[startOf(number - 1).startsWith(prefix) ? number - 1 : number]?.index ?? 0
    next = number + 1
    while (startOf(next).startsWith(prefix)) next++
    const withoutPrefix = { pattern: new RegExp(`^.{${prefix.length}}`, 'gm'), decode: () => '' }
    found.push(shifted(findDecoded(text.slice(start, lines[next]?.index), withoutPrefix, find), start))
  })
  return found.flat()
}

/** With one space after them. Further spaces are indentation. */
function sharedWords(first: string, second: string): string {
  let length = 0
  while (length < first.length && first[length] === second[length]) length++
  return LINE_PREFIXE_PATTERNS.wholeWords.exec(first.slice(0, length))?.[0] ?? ''
}
