import { FILE_HEADERS_ONLY, formatPatch, structuredPatch } from 'diff'
import type { Replacement } from '../../fix/place.js'
import { isCredentialName, isShowableEnv } from '../../redact/names.js'
import type { RenderInput, Sources } from '../renderer.js'
import { editedTexts, type TextEdit } from './rendering.js'

/** A proven change to a file that may be quoted. */
export interface FileChange {
  inRepository: string
  text: string
  lines: Replacement[]
}

/** A longer line is cut in a comment. */
const LONGEST_LINE = 500
const MOST_LINES = 40
/** What a line holds may show only in those around it, such as the name above a value. */
const LINES_AROUND = 5
const ENV_NAME = /^ *- name: (["']?)([\w.-]+)\1 *$/
const ENV_VALUE = /^ *value: (["']?)(.*?)\1 *$/

function linesOf(text: string): string[] {
  return text.replace(/^\uFEFF/, '').split(/\r?\n/)
}

/** Whether the line is in the file as it was deployed. A pipe may have rewritten it on the way. */
export function isSavedLine({ text, saved = text }: RenderInput, line: number): boolean {
  return linesOf(text)[line - 1] === linesOf(saved)[line - 1]
}

/** Undefined unless every line of every file may be shown. */
export async function fileChanges(edits: readonly TextEdit[], sources: Sources): Promise<FileChange[] | undefined> {
  const changes: FileChange[] = []
  for (const [input, edited] of editedTexts(edits)) {
    const text = input.saved ?? input.text
    const known = input.type === 'flag' ? undefined : await sources.lookUp(input.name, text)
    if (!known?.inRepository) return undefined
    const lines = lineChanges(known.file, input.text, edited)
    const saved = linesOf(text)
    const mayShow = ({ startLine, before, after }: Replacement): boolean => {
      const isOneValue = before.length === 1 && after.length === 1
      const isHarmless = isOneValue ? looksHarmless(sources) : isShowableEnv
      return (
        before.length + after.length <= MOST_LINES &&
        before.every((line, index) => line === saved[startLine - 1 + index]) &&
        [before, after].every((shown) =>
          holdsNoSecret(saved, { startLine, count: before.length, shown }, sources, isHarmless)
        )
      )
    }
    if (!lines.every(mayShow)) return undefined
    changes.push({ inRepository: known.inRepository, text, lines })
  }
  return changes
}

function lineChanges(file: string, text: string, edited: string): Replacement[] {
  const old = linesOf(text)
  const whole = (each: string): string => `${linesOf(each).join('\n')}\n`
  return structuredPatch(file, file, whole(text), whole(edited), '', '', { context: 0 }).hunks.map(
    ({ oldStart, lines }) => {
      const [before = [], after = []] = ['-', '+'].map((sign) =>
        lines.flatMap((line) => (line.startsWith(sign) ? [line.slice(1)] : []))
      )
      if (before.length) return { file, startLine: oldStart, endLine: oldStart + before.length - 1, before, after }
      // A suggested change needs a line to replace.
      const above = old.slice(oldStart - 2, oldStart - 1)
      return { file, startLine: oldStart - 1, endLine: oldStart - 1, before: above, after: [...above, ...after] }
    }
  )
}

/**
 * For `shown` in the place of `count` lines. The redactor hides every value under `env`, so `isHarmless` judges those.
 */
function holdsNoSecret(
  lines: readonly string[],
  { startLine, count, shown }: { startLine: number; count: number; shown: readonly string[] },
  { redact }: Pick<Sources, 'redact'>,
  isHarmless: (name: string, value: string) => boolean
): boolean {
  const above = lines.slice(Math.max(0, startLine - 1 - LINES_AROUND), startLine - 1)
  const all = [...above, ...shown, ...lines.slice(startLine - 1 + count, startLine - 1 + count + LINES_AROUND)]
  const redacted = redact(all.join('\n')).split('\n')
  return shown.every((line, index) => {
    const at = above.length + index
    const [name, value] = [ENV_NAME.exec(all[at - 1] ?? '')?.[2], ENV_VALUE.exec(line)?.[2]]
    const isClear = redacted[at] === line || (name !== undefined && value !== undefined && isHarmless(name, value))
    return isClear && line.length <= LONGEST_LINE && redact(line) === line
  })
}

/** Enough for a variable's committed value that is itself at fault, or that only the patch has, which is in no report. */
function looksHarmless({ redact }: Pick<Sources, 'redact'>): (name: string, value: string) => boolean {
  return (name, value) => !isCredentialName(name) && redact(`${name}=${value}`) === `${name}=${value}`
}

/** For `git apply`, which needs a line of context. A file is left out if that line may not be shown. */
export function patchOf(changes: readonly FileChange[], sources: Pick<Sources, 'redact'>): string | undefined {
  const files = new Map<string, FileChange>()
  for (const change of changes) {
    const taken = files.get(change.inRepository)?.lines ?? []
    const overlaps = (one: Replacement): boolean =>
      taken.some(({ startLine, endLine }) => one.startLine <= endLine && one.endLine >= startLine)
    files.set(change.inRepository, { ...change, lines: [...taken, ...change.lines.filter((each) => !overlaps(each))] })
  }
  return [...files.values()].map((change) => filePatch(change, sources)).join('') || undefined
}

function filePatch({ inRepository: path, text, lines }: FileChange, sources: Pick<Sources, 'redact'>): string {
  const old = linesOf(text)
  const context = lines.flatMap(({ startLine, endLine }) => [startLine - 1, endLine + 1])
  const mayShow = (startLine: number): boolean =>
    startLine < 1 ||
    holdsNoSecret(
      old,
      { startLine, count: 1, shown: old.slice(startLine - 1, startLine) },
      sources,
      looksHarmless(sources)
    )
  if (!context.every(mayShow) || /["\\\p{Cc}]/u.test(path)) return ''
  const patch = structuredPatch(`a/${path}`, `b/${path}`, text, withLines(text, lines), undefined, undefined, {
    context: 1
  })
  return `diff --git a/${path} b/${path}\n${formatPatch(patch, FILE_HEADERS_ONLY)}`
}

/** Keeps the byte order mark and the line ends. */
function withLines(text: string, changes: readonly Replacement[]): string {
  const mark = text.startsWith('\uFEFF') ? '\uFEFF' : ''
  const lines = text.slice(mark.length).split(/(?<=\n)/)
  const endOf = (line: string | undefined): string => /\r?\n$/.exec(line ?? '')?.[0] ?? ''
  for (const { startLine, endLine, after } of changes.toSorted((one, other) => other.startLine - one.startLine)) {
    const last = endOf(lines[endLine - 1])
    const replacement = after.length ? after.join(last || endOf(lines[0]) || '\n') + last : ''
    lines.splice(startLine - 1, endLine - startLine + 1, replacement)
  }
  return mark + lines.join('')
}
