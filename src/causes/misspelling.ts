import { distance } from 'fastest-levenshtein'

const SHORTEST_WORD_WITH_A_TYPO = 4
/** Words that are one letter apart on purpose. */
const RELATED = [/^x*(?:small|large)$/, /^https?$/, /^grpcs?$/]

/**
 * Sure enough to patch: another case or separator, or one slip in a word.
 * `DB_PORT` and `DB_HOST`, `data-0` and `data-1`, or `large` and `xlarge` are as close, and name different things.
 */
export function isMisspelling(wrong: string, right: string): boolean {
  if (wrong === right) return false
  const [typed, meant] = [wordsOf(wrong), wordsOf(right)]
  if (typed.join('') === meant.join('')) return true
  const differing = meant
    .map((word, index): [string, string] => [typed[index] ?? '', word])
    .filter(([one, other]) => one !== other)
  return typed.length === meant.length && differing.length === 1 && differing.every((pair) => isSlip(...pair))
}

function wordsOf(name: string): string[] {
  return name.toLowerCase().match(/[a-z]+|\d+/g) ?? []
}

function isSlip(typed: string, meant: string): boolean {
  if (meant.length < SHORTEST_WORD_WITH_A_TYPO || /\d/.test(typed + meant)) return false
  if (RELATED.some((words) => words.test(typed) && words.test(meant))) return false
  const sameLetters = [...typed].sort().join('') === [...meant].sort().join('')
  return distance(typed, meant) <= (sameLetters ? 2 : 1)
}
