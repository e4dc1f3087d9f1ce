import { assignedSecrets, mayBeManifest } from './assignments.js'
import { argumentSecrets } from './calls.js'
import { DECODINGS, findDecoded } from './decodings.js'
import { insideStrings } from './escapes.js'
import { behindLinePrefixes } from './line-prefixes.js'
import { hasCredentialWord } from './names.js'
import { nearbySecrets } from './nearby.js'
import { commandSecrets } from './patterns/commands.js'
import { FORMATS } from './patterns/formats.js'
import { LOGINS } from './patterns/logins.js'
import { findPatterns } from './patterns/pattern.js'
import { REFUSALS } from './patterns/refusals.js'
import { SENTENCES } from './patterns/sentences.js'
import { TOOL_ERRORS } from './patterns/tool-errors.js'
import { vendorSecrets } from './patterns/vendors.js'
import { privateKeys } from './private-keys.js'
import type { Span } from './spans.js'
import { tableSecrets } from './tables.js'
import { hasLetterAndDigit } from './values.js'

export const SHAPE_PATTERNS = { sqlLogin: /identified /i }

/** A name, a path or an id. Most strings of a report are one, and only a prefix or its alphabet can give it away. */
const ONE_WORD = /^[\w./+-]*$/
const DEEPEST_ESCAPING = 4
/** Each is one more pass over the text. */
const MOST_REPEATED = 32

/** Where the text has something shaped like a credential, whatever its value. */
export function shapedSecrets(text: string): Span[] {
  if (ONE_WORD.test(text)) return [...vendorSecrets(text), ...privateKeys(text)]
  const spans = findShapes(text, DEEPEST_ESCAPING)
  return spans.length ? [...spans, ...repeatsOf(text, spans)] : spans
}

function findShapes(text: string, escapings: number): Span[] {
  const hasName = hasCredentialWord(text)
  return ([] as Span[]).concat(
    vendorSecrets(text),
    privateKeys(text),
    commandSecrets(text),
    text.includes('[') ? findDecoded(text, DECODINGS.listSeparators, commandSecrets) : [],
    findPatterns(text, REFUSALS),
    findPatterns(text, TOOL_ERRORS),
    findPatterns(text, LOGINS),
    findPatterns(text, FORMATS),
    argumentSecrets(text),
    hasName || mayBeManifest(text) ? assignedSecrets(text) : [],
    hasName ? behindLinePrefixes(text, assignedSecrets) : [],
    hasName ? findDecoded(text, DECODINGS.quotes, assignedSecrets) : [],
    findDecoded(text, DECODINGS.percentMarks, (decoded) => [
      ...findPatterns(decoded, LOGINS),
      ...assignedSecrets(decoded)
    ]),
    hasName ? tableSecrets(text) : [],
    nearbySecrets(text),
    hasName || SHAPE_PATTERNS.sqlLogin.test(text) ? findPatterns(text, SENTENCES) : [],
    escapings ? insideStrings(text, (decoded) => findShapes(decoded, escapings - 1)) : []
  )
}

/** A password that one line gives away is often printed again without its name. */
export function repeatableValues(text: string, spans: readonly Span[]): string[] {
  const values = spans
    .filter(([start, end]) => end - start <= 200)
    .map((span) => text.slice(...span).replace(/^\W+/, ''))
  return [...new Set(values)].filter(hasLetterAndDigit).slice(0, MOST_REPEATED)
}

function repeatsOf(text: string, spans: readonly Span[]): Span[] {
  return repeatableValues(text, spans).flatMap((value) => {
    const repeats: Span[] = []
    for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length))
      repeats.push([start, start + value.length])
    return repeats
  })
}
