import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT } from './process.js'

export const recorded = (name) => JSON.parse(readFileSync(join(ROOT, 'test', 'recordings', `${name}.json`), 'utf8'))

export const objectsOf = (recording, kind) =>
  recording.frames.flatMap(({ put = [] }) => put).filter((object) => object.kind === kind)

/** A constructed variant of a recording: `edit` sees every version of every object of that kind. */
export function edited(recording, kind, edit) {
  const copy = structuredClone(recording)
  objectsOf(copy, kind).forEach(edit)
  return copy
}

/** A constructed variant in which every string that matches is replaced. */
export const reworded = (recording, pattern, text) =>
  JSON.parse(JSON.stringify(recording), (_, value) =>
    typeof value === 'string' ? value.replace(pattern, () => text) : value
  )

export const withLog = (recording, text) => ({
  ...recording,
  frames: recording.frames.map((frame) => ({
    ...frame,
    logs: frame.logs && Object.fromEntries(Object.keys(frame.logs).map((key) => [key, text]))
  }))
})

/** As if the step had started at that frame. */
export function startingAt(recording, index) {
  const merged = recording.frames.slice(0, index + 1).reduce(
    (sum, { at, put = [], remove = [], reads, logs }) => ({
      at,
      put: [...(sum.put ?? []).filter(({ metadata }) => !remove.includes(metadata.uid)), ...put],
      reads: { ...sum.reads, ...reads },
      logs: { ...sum.logs, ...logs }
    }),
    {}
  )
  return { ...recording, startedAt: merged.at - 300, frames: [merged, ...recording.frames.slice(index + 1)] }
}
