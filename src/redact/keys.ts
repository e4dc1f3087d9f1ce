import { isCredentialName } from './names.js'
import { isOrdinaryWord, looksRandom } from './values.js'

// A tool takes each line of an env file for a key. So a key that it refuses can be a line of a long value, or a whole
// pair with the wrong sign in it.

export const KEY_PATTERNS = {
  /** Words, in one case or in camel case. Base64 changes its case too often to fit. */
  word: /^(?:[A-Z]+|[A-Z]?[a-z]{2,}(?:[A-Z][a-z]{2,})*(?:[A-Z]{2,4})?|[a-z]|[a-z]\d[a-z]|[A-Z]\d[A-Z])?\d{0,2}$/,
  pair: /^(?<name>(?:export )?[\w.-]+)(?<sign> ?[:=] ?| )(?=.)/,
  variable: /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)*$/,
  base64: /^[A-Za-z\d+/]+$/
}

const LONGEST_NAME = 63

function isName(text: string): boolean {
  return text.length <= LONGEST_NAME && text.split(/[ /._-]/).every((word) => KEY_PATTERNS.word.test(word))
}

/** How much of the start of a refused key is a name, and so may be shown. */
export function shownOfKey(key: string): number {
  const pair = KEY_PATTERNS.pair.exec(key)
  const { name = '', sign } = pair?.groups ?? {}
  if (pair && isName(name) && (sign !== ' ' || isValueOf(name, key.slice(pair[0].length)))) return pair[0].length
  return isName(key) ? key.length : 0
}

/** Tells `DB_PASSWORD otter` from `my key`. */
function isValueOf(name: string, rest: string): boolean {
  if (isOrdinaryWord(rest)) return false
  return isCredentialName(name) || (KEY_PATTERNS.variable.test(name) && !KEY_PATTERNS.variable.test(rest))
}

/** The same for what stands in the place of `KEY=value`. A word alone may be the value, unless it is in capitals. */
export function shownOfPair(text: string): number {
  const shown = shownOfKey(text)
  return shown < text.length || KEY_PATTERNS.variable.test(text) ? shown : 0
}

/** A line of a PEM block that became a key. The server takes one that has no `+` or `/`. */
export function isLineOfValue(key: string): boolean {
  return KEY_PATTERNS.base64.test(key) && looksRandom(key)
}
