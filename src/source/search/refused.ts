import { isPrintedAs } from '../../causes/deploy/built-in-kinds.js'
import { meantField } from '../../causes/deploy/field-names.js'
import type { FailedObject } from '../../causes/deploy/object.js'
import type { Change } from '../../fix/edit.js'
import type { FieldPath } from '../../kube/template.js'
import { uniqueBy } from '../../lists.js'
import { QUANTITY } from '../../redact/echoed-object.js'
import type { RenderInput } from '../renderer.js'
import type { RenderedObject } from './objects.js'
import type { Suspect } from './suspect.js'
import { fieldAt, keyIn, leavesOf } from './values.js'
import { documentsToParse, lineAt, parseYaml, splitDocuments } from './yaml.js'

const UNITS: Record<string, string> = { k: 'Ki', m: 'Mi', g: 'Gi', t: 'Ti' }

/** The fields that an error of the deploy command is about. None, unless it is clear which are meant. */
export function refusedFields(failed: FailedObject, objects: readonly RenderedObject[]): Suspect[] {
  const { kind, name, field, wrongValue } = failed
  if (!field && wrongValue !== 'quantity') return []
  const suspects = objects
    .filter((object) => (!kind || isPrintedAs(object.kind, kind)) && (!name || object.name === name))
    .flatMap((object) =>
      pathsTo(object.value, field ?? [])
        .flatMap((path) => faultsAt(object, path, wrongValue))
        .map((each) => ({
          ...each,
          current: fieldAt(object.value, each.path),
          object: { kind: object.kind, name: object.name, namespace: object.namespace ?? '' }
        }))
    )
  // A call that was tried again gives the same objects again.
  const distinct = uniqueBy(suspects, (each) => JSON.stringify(each))
  // Where the value itself shows the fault, each one is wrong.
  return wrongValue || distinct.length === 1 ? distinct : []
}

/** An error may leave out a list's index, or give it as `[port=80]`. */
function pathsTo(value: unknown, [step, ...rest]: FieldPath, above: FieldPath = []): FieldPath[] {
  if (step === undefined) return [above]
  const key = keyIn(value, step)
  if (key !== undefined) return pathsTo(fieldAt(value, [key]), rest, [...above, key])
  if (!Array.isArray(value)) return []
  const below = step.includes('=') ? rest : [step, ...rest]
  return value.flatMap((item, index) => pathsTo(item, below, [...above, String(index)]))
}

function faultsAt(
  { kind, value }: RenderedObject,
  path: FieldPath,
  how: FailedObject['wrongValue']
): Omit<Suspect, 'object'>[] {
  if (!how) return [{ path }]
  if (how === 'unknown-key') {
    const { spelling } = meantField(kind, path)
    const isFree = spelling && fieldAt(value, [...path.slice(0, -1), spelling]) === undefined
    return [{ path, isKey: true, change: isFree ? { type: 'rename', key: spelling } : undefined }]
  }
  return leavesOf(fieldAt(value, path), path).flatMap((leaf): Omit<Suspect, 'object'>[] => {
    const now = fieldAt(value, leaf)
    if (how === 'not-a-string') {
      const isWrong = typeof now !== 'string' && leaf.length <= path.length + 1
      return isWrong ? [{ path: leaf, change: { type: 'set', value: String(now) } }] : []
    }
    if (how === 'is-a-string') {
      if (typeof now !== 'string') return []
      const isQuoted = /^(?:0|[1-9]\d*|true|false)$/.test(now)
      return [{ path: leaf, change: isQuoted ? { type: 'set', value: JSON.parse(now) } : undefined }]
    }
    const isAmount = /^(limits|requests|hard)$/.test(leaf.at(-2) ?? '') || leaf.at(-1) === 'sizeLimit'
    return isAmount && !QUANTITY.test(String(now)) ? [{ path: leaf, change: meantAmount(String(now), leaf) }] : []
  })
}

/** `64MB`, `64mi` and `64 MiB` all mean `64Mi`. */
function meantAmount(written: string, path: FieldPath): Change | undefined {
  const [, number, unit = ''] = /^(\d+(?:\.\d+)?) ?([kmgt])(?:i|i?b)$/i.exec(written) ?? []
  return number && path.at(-1) !== 'cpu' ? { type: 'set', value: number + UNITS[unit.toLowerCase()] } : undefined
}

/** The line that an error about a file's text is about. Undefined unless only one can be meant. */
export function refusedLine(
  { file, line, lineInDocument }: FailedObject,
  inputs: readonly RenderInput[]
): { input: RenderInput; line: number } | undefined {
  if (!file) return undefined
  // Each tool prints the path from another folder.
  const ending = `/${file.replaceAll('\\', '/').replace(/^(\.*\/)+/, '')}`
  const isNamed = ({ name, printedAs }: RenderInput): boolean =>
    printedAs === file || name.replaceAll('\\', '/').endsWith(ending)
  const [first, ...others] = inputs.filter(isNamed).flatMap((input) => {
    const found = line ?? (lineInDocument && lineOfBadYaml(input.text, lineInDocument))
    return found && found <= lineAt(input.text, input.text.length) ? [{ input, line: found }] : []
  })
  return others.every(({ input }) => input.name === first?.input.name) ? first : undefined
}

/** kubectl counts from the start of a document. In a template, the count is of the rendered lines. */
function lineOfBadYaml(text: string, lineInDocument: number): number | undefined {
  if (text.includes('{{') || !documentsToParse(text).length) return undefined
  for (const [index, document] of splitDocuments(text).entries()) {
    const [error] = parseYaml(document.text).errors
    if (!error) continue
    // The `---` of a file's first line belongs to its first document.
    const before = index && text.slice(0, document.start - '---'.length).trim() ? lineAt(text, document.start) : 0
    // Go's parser sometimes names the start of the block, so a second parser must agree.
    const offBy = before + lineInDocument - lineAt(text, document.start + error.pos[0])
    return offBy === 0 || offBy === 1 ? before + lineInDocument : undefined
  }
  return undefined
}
