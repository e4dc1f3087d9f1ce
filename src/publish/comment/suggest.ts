import type { Prose } from '../../prose.js'
import { renderSuggestion } from '../../report/markdown.js'
import type { Forge, LineRange, Requests, Review, Run } from '../platform.js'
import { shortHash } from './marker.js'

/** One fix. It was proven as a whole, so either all of its changes are suggested, or none. */
export interface Suggestion {
  title: Prose
  changes: (LineRange & { before: string[]; after: string[] })[]
}

type Change = Suggestion['changes'][number]

const MOST_SUGGESTED = 10

/** Suggests each fix that a click could apply, once. The comment has the diff in any case. */
export async function suggestFixes(
  forge: Forge,
  requests: Requests,
  request: number,
  { commit, request: named }: Run,
  suggestions: readonly Suggestion[]
): Promise<undefined> {
  if (!suggestions.length || !requests.review || !commit || named?.isMerged) return
  const { state, head, isFromFork } = await requests.get(request)
  if (state !== 'open' || isFromFork || head !== commit.sha) return
  const review = await requests.review(request, head)
  const bodies = await review.bodies()
  for (const { title, changes } of suggestions.slice(0, MOST_SUGGESTED)) {
    const fits = await Promise.all(changes.map((change) => canBeSuggested(change, review, forge)))
    if (!fits.every(Boolean)) continue
    for (const [index, change] of changes.entries()) {
      const { path, startLine, before, after } = change
      const marker = `<!-- rollout-doctor:v1 suggestion=${shortHash(JSON.stringify([path, startLine, before, after]))} -->`
      if (bodies.some((body) => body.startsWith(marker))) continue
      const part = { number: index + 1, of: changes.length }
      await review.suggest(change, (fence) => `${marker}\n${renderSuggestion(title, part, fence, after)}`)
      bodies.push(marker)
    }
  }
}

/** The job may have checked out a merge with the base branch, in which the lines are elsewhere or differ. */
async function canBeSuggested(
  { path, startLine, before, after }: Change,
  review: Review,
  forge: Forge
): Promise<boolean> {
  const lines = await review.lines(path)
  const text = after.join('\n')
  return (
    (forge.inert?.(text) ?? text) === text &&
    before.length > 0 &&
    before.length <= (review.mostLines ?? Infinity) &&
    before.every((line, index) => lines.get(startLine + index)?.text === line)
  )
}
