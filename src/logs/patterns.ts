/** Patterns read no more of a line than this, which bounds their cost on any line. */
export const READ_LENGTH = 1000

/** Keeps both ends, since a long chain of wrapped messages has its root last. */
export function clipped(text: string, length = READ_LENGTH): string {
  return text.length > length ? `${text.slice(0, length / 2)} … ${text.slice(3 - length / 2)}` : text
}

export function anyOf(patterns: RegExp[], flags = 'i'): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), flags)
}

export type Groups = Partial<Record<string, string>>

/** The first row of a table whose pattern matches, with the named groups. */
export function firstMatch<Row extends { pattern: RegExp }>(
  rows: readonly Row[],
  text: string
): { row: Row; groups: Groups } | undefined {
  for (const row of rows) {
    const match = row.pattern.exec(text)
    if (match) return { row, groups: match.groups ?? {} }
  }
  return undefined
}

/** Equal for texts that differ only in times, counts and ids. A server's port stays: it tells dependencies apart. */
export function shapeOf(text: string): string {
  return text.replace(
    /(?<=[a-z\]]|\.\d{1,3}\.\d{1,3})(:\d{2,4})\b(?![:.]\d)|\b(?:0x[\da-f]+|[\da-f-]{8,64})\b|\d[\d.]*(?:[nµm]?s\b)?/gi,
    (_, port?: string) => port ?? '#'
  )
}

/** The latest item of each key, in order. */
export function lastDistinct<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] {
  const latest = new Map<string, Item>()
  for (const item of items) {
    const key = keyOf(item)
    latest.delete(key)
    latest.set(key, item)
  }
  return [...latest.values()]
}
