// Whether a misspelt Helm value is this change's business, or came with an earlier one.

import { isWithin } from '../../fix/edit.js'
import type { FieldPath } from '../../kube/template.js'
import { uniqueBy } from '../../lists.js'
import type { RenderInput } from '../renderer.js'
import { isUsers } from './helm-values.js'
import type { RenderedObject } from './objects.js'
import { type Scalar, scalarsOf } from './scalars.js'
import { fieldAt, isBranch, isLeaf, isSameAt, type Mismatch } from './values.js'
import { readYaml } from './yaml.js'

/** The revision of a release that an upgrade replaces. It may hold secrets. */
export interface LastRelease {
  /** The user's, without the chart's defaults. */
  values: unknown
  objects: readonly RenderedObject[]
}

/** What the right key would do. */
interface KeyEffect {
  added: readonly RenderedObject[]
  changes: readonly (Mismatch & { object: RenderedObject })[]
}

/** The key can be older and its fault new, since a chart may rename a key that worked. */
export function isOlderMistake(
  key: FieldPath,
  inputs: readonly RenderInput[],
  effect: KeyEffect,
  last: LastRelease
): boolean {
  return hasSameValues(key, inputs, last.values) && !hadEffect(effect, last.objects)
}

function hasSameValues(key: FieldPath, inputs: readonly RenderInput[], earlier: unknown): boolean {
  const stated = inputs
    .filter(isUsers)
    .flatMap(scalarsOf)
    .filter(({ path }) => isWithin(path, key))
  // The first input overrides the others.
  return uniqueBy(stated, ({ path, isKey }) => JSON.stringify([path, isKey])).every((each) => wasSo(each, earlier))
}

function wasSo({ input, path: written, text, isKey }: Scalar, earlier: unknown): boolean {
  const path = input.type === 'flag' ? written.map((step) => step.replace(/\\(.)/g, '$1')) : written
  // Helm keeps a key such as `n` or `010` as YAML reads it.
  const asRead = path.map((step) => String(readYaml(step)))
  const value = fieldAt(earlier, fieldAt(earlier, path) === undefined ? asRead : path)
  // A scalar can also be a part of a longer text.
  if (value === undefined) return path.length > 1 && isLeaf(fieldAt(earlier, path.slice(0, -1)))
  if (isKey || isBranch(value) || input.name === '--set-file') return true
  return [text, String(readYaml(text))].includes(String(value))
}

function hadEffect({ added, changes }: KeyEffect, earlier: readonly RenderedObject[]): boolean {
  const find = ({ kind, name }: RenderedObject): RenderedObject | undefined =>
    earlier.find((each) => each.kind === kind && each.name === name)
  return (
    added.some(find) ||
    changes.some(({ object, path, after }) => find(object) && isSameAt(path, fieldAt(find(object)?.value, path), after))
  )
}
