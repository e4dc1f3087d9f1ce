import { distance } from 'fastest-levenshtein'

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>()
  for (const item of items) {
    const key = keyOf(item)
    const group = groups.get(key)
    if (group) group.push(item)
    else groups.set(key, [item])
  }
  return groups
}

export function unique<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)]
}

/** The first of the items that have one key. */
export function uniqueBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => unknown): Item[] {
  return Array.from(groupBy(items, keyOf).values(), ([first]) => first)
}

/** The greatest value, or 0. Spreading a large list into Math.max would overflow the stack. */
export function greatest(values: readonly number[]): number {
  return values.reduce((most, value) => Math.max(most, value), 0)
}

/** Candidates that could be a typo of `wanted`, the closest first. */
export function nearMisses(wanted: string, candidates: readonly string[], edits = 2): string[] {
  const plain = (name: string): string => name.toLowerCase().replace(/[-_.]/g, '')
  return candidates
    .map((name) => ({ name, apart: distance(plain(name), plain(wanted)) }))
    .filter(({ name, apart }) => name !== wanted && apart <= edits)
    .sort((one, other) => one.apart - other.apart)
    .map(({ name }) => name)
}

/** The first of the times that are set. */
export function earliest(times: readonly (number | undefined)[]): number | undefined {
  return times.reduce((first, time) => (time && (!first || time < first) ? time : first), undefined)
}
