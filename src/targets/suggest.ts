import { nearMisses } from '../lists.js'
import { join, type Prose, say } from '../prose.js'

export const MOST_SUGGESTIONS = 8

export function suggest(wanted: string, existing: readonly string[], nameOf = (entry: string): string => entry): Prose {
  const near = nearMisses(wanted, existing.map(nameOf))
  const likely = existing.filter(
    (entry) => near.includes(nameOf(entry)) || nameOf(entry).includes(wanted) || wanted.includes(nameOf(entry))
  )
  if (likely.length) return say`Did you mean ${join(likely.slice(0, MOST_SUGGESTIONS), ' or ')}?`
  return existing.length
    ? say`It has ${join(existing.slice(0, MOST_SUGGESTIONS))}.`
    : say`It has none; check the namespace and the context.`
}
