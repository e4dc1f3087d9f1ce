import type { Replacement } from '../fix/place.js'
import { groupBy } from '../lists.js'
import { say } from '../prose.js'
import type { Block } from './blocks.js'
import type { Finding } from './model.js'

/** The line of the repository that is at fault, the change there, and what that line is. */
export function placeBlocks({ location, origin, diff = [], confidence }: Finding): Block[] {
  const label = !diff.length ? 'Set in' : confidence === 'high' ? 'Fix in' : 'Likely fix in'
  const files = [...groupBy(diff, ({ file }) => file)].flatMap(([file, own]): Block[] => [
    ...(file === location?.file ? [] : [{ type: 'paragraph', label: 'And in', text: say`${file}` } satisfies Block]),
    { type: 'code', language: 'diff', lines: diffLines(own) }
  ])
  return [
    ...(location
      ? [{ type: 'source', label, place: `${location.file}:${location.line}`, url: location.url } satisfies Block]
      : []),
    ...files,
    ...(origin ? [{ type: 'paragraph', text: origin } satisfies Block] : [])
  ]
}

function diffLines(replacements: readonly Replacement[]): string[] {
  // A fence doesn't wrap on a phone, so the indentation that all lines share is left out.
  const all = replacements.flatMap(({ before, after }) => [...before, ...after]).filter((line) => line.trim())
  const shared = Math.min(...all.map((line) => line.search(/[^ ]/)))
  // A list's dash would look like a second sign.
  const indent = all.some((line) => line[shared] === '-') ? Math.max(0, shared - 2) : shared
  const marked = (sign: string, lines: readonly string[]): string[] =>
    lines.map((line) => `${sign} ${line.slice(indent)}`)
  return replacements.flatMap(({ startLine, before, after }, index) => {
    const kept = Number(before[0] === after[0])
    return [
      ...(index ? [`@@ line ${startLine} @@`] : []),
      ...marked(' ', before.slice(0, kept)),
      ...marked('-', before.slice(kept)),
      ...marked('+', after.slice(kept))
    ]
  })
}
