import { isMisspelling } from '../../causes/misspelling.js'
import type { FieldPath } from '../../kube/template.js'
import { nearMisses } from '../../lists.js'
import type { Renderer, RenderInput } from '../renderer.js'
import { changesField, type Field, otherText, renderedValue, valueAfter } from './find.js'
import type { Rendering, TextEdit } from './rendering.js'
import { type Scalar, scalarsOf } from './scalars.js'
import { rewrite } from './write.js'
import { readYaml } from './yaml.js'

/** A mistake in a chart's values that Helm accepts without a word. */
export interface ValuesMistake {
  type: 'misspelt-key' | 'read-as-number'
  scalar: Scalar
  /** The key that was meant, or the number as Helm prints it. */
  other: string
  /** Any other number may be a password, which the redactor knows only as Helm prints it. */
  isTag?: boolean
  edit: TextEdit
}

const MOST_KEYS_TRIED = 6

export function isUsers({ type }: RenderInput): boolean {
  return type === 'values' || type === 'flag'
}

export function isValues(input: RenderInput): boolean {
  return isUsers(input) || input.type === 'defaults'
}

export function valuesKey({ input, path }: Pick<Scalar, 'input' | 'path'>): string {
  return [...(input.under ?? []), ...path].join('.')
}

/** The one that gives the field its value, if there is one. */
export async function mistakeBehind(field: Field): Promise<ValuesMistake | undefined> {
  if (field.rendering.renderer.tool !== 'helm') return undefined
  for (const mistake of nearMissKeys(field.rendering.renderer).slice(0, MOST_KEYS_TRIED)) {
    if ((await changesField(field, [mistake.edit])) && (await isUnused(field.rendering, mistake.scalar))) return mistake
  }
  return readAsNumber(field)
}

/** The user's keys that the chart never names, each with a key beside it that the chart does name. */
export function nearMissKeys({ inputs }: Renderer): ValuesMistake[] {
  const known = keysOfChart(inputs)
  return inputs.filter(isUsers).flatMap((input) => {
    const keys = scalarsOf(input).filter(({ isKey }) => isKey)
    const stated = new Set(keys.map(valuesKey))
    return keys.flatMap((scalar): ValuesMistake[] => {
      const parent = scalar.path.slice(0, -1)
      const beside = known.get(parent.join('.'))
      if (!beside || beside.has(scalar.text)) return []
      const free = [...beside].filter((key) => !stated.has([...parent, key].join('.')))
      const other =
        free.find((key) => isMisspelling(scalar.text, key)) ??
        nearMisses(scalar.text, free, scalar.text.length > 5 ? 2 : 1)[0]
      return other ? [{ type: 'misspelt-key', scalar, other, edit: rewrite(scalar, other, true) }] : []
    })
  })
}

/** The keys under each parent, from the defaults and from what the templates ask for. */
function keysOfChart(inputs: readonly RenderInput[]): Map<string, Set<string>> {
  const known = new Map<string, Set<string>>()
  const add = (path: FieldPath): void => {
    for (const [depth, key] of path.entries()) {
      const parent = path.slice(0, depth).join('.')
      known.set(parent, (known.get(parent) ?? new Set()).add(key))
    }
  }
  for (const input of inputs) {
    const { type, text, under = [] } = input
    if (type === 'defaults') for (const { path } of scalarsOf(input)) add([...under, ...path])
    if (type === 'template')
      for (const [, path = ''] of text.matchAll(/\.Values\.(\w+(?:\.\w+)*)/g)) add([...under, ...path.split('.')])
  }
  return known
}

/** Whether nothing that is rendered depends on the key. */
export async function isUnused(rendering: Rendering, key: Scalar): Promise<boolean> {
  const effects = await rendering.effects([rewrite(key, otherText(key.text), false)])
  return effects !== undefined && !(await rendering.withoutRandom(effects)).length
}

/** Helm reads every number of a file as a float, so `1.10` is printed as `1.1`, and `4417093` as `4.417093e+06`. */
async function readAsNumber(field: Field): Promise<ValuesMistake | undefined> {
  const value = renderedValue(field)
  if (typeof value !== 'string') return undefined
  const isTag = field.path.at(-1) === 'image'
  for (const scalar of field.rendering.renderer.inputs.filter(isValues).flatMap(scalarsOf)) {
    if (scalar.isKey || scalar.style !== 'plain' || !/^\d/.test(scalar.text)) continue
    const number = readYaml(scalar.text)
    const other = typeof number === 'number' ? asGoPrints(number) : scalar.text
    // Elsewhere than in a tag, 0.5 does as well as 0.50.
    const matters = other !== scalar.text && (isTag || other.includes('e'))
    const at = matters ? value.lastIndexOf(other) : -1
    if (at < 0) continue
    const edit = rewrite({ ...scalar, style: 'double' }, scalar.text, true)
    const meant = value.slice(0, at) + scalar.text + value.slice(at + other.length)
    if ((await valueAfter(field, [edit])) === meant) return { type: 'read-as-number', scalar, other, isTag, edit }
  }
  return undefined
}

function asGoPrints(number: number): string {
  return number < 1e6 ? String(number) : number.toExponential().replace(/e\+(\d)$/, 'e+0$1')
}

/** Another value that the user gave to the same key, and that has no effect. */
export function overriddenBy(scalar: Scalar, { inputs }: Renderer): Scalar | undefined {
  if (!isUsers(scalar.input) || scalar.isKey) return undefined
  const key = valuesKey(scalar)
  return inputs
    .slice(inputs.indexOf(scalar.input))
    .filter(isUsers)
    .flatMap(scalarsOf)
    .find((other) => !other.isKey && other.text !== scalar.text && valuesKey(other) === key)
}
