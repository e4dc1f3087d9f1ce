import { groupBy } from './lists.js'

export type Phrase = ({ words: string } | { code: string }) & {
  /** Set if the phrase comes from the app's log: our words that take its place where the log may not be shown. */
  replacement?: string
}

/** A sentence that keeps our own words apart from text that came from a cluster or a user. */
export class Prose {
  constructor(readonly phrases: readonly Phrase[]) {}

  toString(): string {
    return this.phrases.map((phrase) => ('code' in phrase ? phrase.code : phrase.words)).join('')
  }

  toJSON(): string {
    return this.toString()
  }
}

type Insert = Prose | string | number | false | undefined

/** Every inserted string counts as foreign text, so forgetting to mark one is not possible. */
export function say(literals: TemplateStringsArray, ...inserts: Insert[]): Prose {
  if (!inserts.length) return new Prose(wordsOf(literals))
  const phrases: Phrase[] = []
  for (const [index, own] of wordsOf(literals).entries()) {
    phrases.push(own)
    for (const phrase of phrasesOf(inserts[index])) phrases.push(phrase)
  }
  // A copy has no spare room.
  return new Prose(phrases.slice())
}

const WORDS = new WeakMap<TemplateStringsArray, readonly Phrase[]>()

/** Every rule builds its sentences for every pod, so those from one place in the code share their own words. */
function wordsOf(literals: TemplateStringsArray): readonly Phrase[] {
  const known = WORDS.get(literals)
  if (known) return known
  const phrases = literals.map((literal) => ({ words: literal }))
  WORDS.set(literals, phrases)
  return phrases
}

function phrasesOf(insert: Insert): readonly Phrase[] {
  if (insert instanceof Prose) return insert.phrases
  if (typeof insert === 'number') return [{ words: String(insert) }]
  return insert ? [{ code: insert }] : []
}

/** Only for text written in this project. */
export function words(ours: string): Prose {
  return new Prose([{ words: ours }])
}

/** Marks text as taken from the app's log. The mark stays through every sentence that it is put into. */
export function fromLog(text: Prose | string, replacement = ''): Prose {
  return new Prose(phrasesOf(text).map((phrase, index) => ({ ...phrase, replacement: index ? '' : replacement })))
}

export function withoutLogText(prose: Prose): Prose {
  const { phrases } = prose
  if (phrases.every(({ replacement }) => replacement === undefined)) return prose
  return new Prose(phrases.map((phrase) => (phrase.replacement === undefined ? phrase : { words: phrase.replacement })))
}

export function join(items: readonly (Prose | string)[], separator = ', '): Prose {
  return new Prose(items.flatMap((item, index) => [...(index ? [{ words: separator }] : []), ...phrasesOf(item)]))
}

export function count(amount: number, noun: string): Prose {
  return words(`${amount} ${noun}${amount === 1 ? '' : 's'}`)
}

export function duration(milliseconds: number): Prose {
  const seconds = Math.max(0, Math.round(milliseconds / 1000))
  if (seconds <= 120) return words(`${seconds} s`)
  if (seconds < 600 && seconds % 60) return words(`${Math.floor(seconds / 60)} min ${seconds % 60} s`)
  if (seconds < 7200) return words(`${Math.round(seconds / 60)} min`)
  return seconds < 172_800 ? words(`${Math.round(seconds / 3600)} h`) : count(Math.round(seconds / 86_400), 'day')
}

/** "2 Pending, 1 Running". */
export function tally(items: readonly string[]): Prose {
  return join([...groupBy(items, (item) => item)].map(([item, same]) => say`${same.length} ${item}`))
}

/** For a sentence that `part` was inserted into. Any other comes back as it is. */
export function replacePart(whole: Prose, part: Prose, replacement: Prose): Prose {
  const { phrases } = whole
  const start = phrases.findIndex((_, at) => part.phrases.every((phrase, index) => phrase === phrases[at + index]))
  return start < 0 ? whole : new Prose(phrases.toSpliced(start, part.phrases.length, ...replacement.phrases))
}
