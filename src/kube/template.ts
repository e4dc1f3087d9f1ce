import { isDeepStrictEqual } from 'node:util'
import type { Template } from './objects.js'

/** From the template's root. A list's item goes by its `itemKey` where it has one, else by its index. */
export type FieldPath = readonly string[]

export interface Difference {
  path: FieldPath
  before: unknown
  after: unknown
}

const HASH_LABEL = 'pod-template-hash'
/** So that a revision's template stays the same object while its pods change. */
const OWN_TEMPLATES = new WeakMap<Template, Template>()
const WHOLE_LISTS = new Set(['command', 'args'])

function isBranch(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null
}

/** What tells a list's item from the others. One volume can be mounted twice, so a mount goes by its path. */
export function itemKey(item: unknown): { field: string; value: string } | undefined {
  if (!isBranch(item)) return undefined
  const field = 'mountPath' in item ? 'mountPath' : 'name'
  const value = item[field]
  return typeof value === 'string' ? { field, value } : undefined
}

export function stepOf(item: unknown, index: number): string {
  return itemKey(item)?.value ?? String(index)
}

/** The key or index that `step` stands for in `parent`, if it is there. */
export function locate(parent: unknown, step: string): string | undefined {
  if (!Array.isArray(parent)) return isBranch(parent) && Object.hasOwn(parent, step) ? step : undefined
  const index = parent.findLastIndex((item, position) => stepOf(item, position) === step)
  if (index >= 0) return String(index)
  return /^\d+$/.test(step) && step in parent ? step : undefined
}

export function valueAt(root: unknown, path: FieldPath): unknown {
  return path.reduce((parent: unknown, step) => {
    const key = locate(parent, step)
    return key === undefined ? undefined : (parent as Record<string, unknown>)[key]
  }, root)
}

/** The template as its workload states it, without what controllers add to their copies. */
export function ownTemplate(template: Template): Template {
  const known = OWN_TEMPLATES.get(template)
  if (known) return known
  const { [HASH_LABEL]: _, ...labels } = template.metadata?.labels ?? {}
  const own = { metadata: { labels, annotations: template.metadata?.annotations ?? {} }, spec: template.spec }
  OWN_TEMPLATES.set(template, own)
  return own
}

/** To a reader, empty and absent are the same. */
export function sameValue(one: unknown, other: unknown): boolean {
  if (one === other) return true
  if (!isBranch(one) || !isBranch(other) || Array.isArray(one) !== Array.isArray(other))
    return isEmpty(one) && isEmpty(other)
  if (Array.isArray(one) && one.length !== other.length) return false
  return (
    Object.keys(one).every((key) => sameValue(one[key], Object.hasOwn(other, key) ? other[key] : undefined)) &&
    Object.keys(other).every((key) => Object.hasOwn(one, key) || isEmpty(other[key]))
  )
}

/** To the controller they are not: `securityContext: {}` starts a rollout. */
export function sameTemplate(one: Template, other: Template): boolean {
  return one === other || areEqual(one, other)
}

function isEmpty(value: unknown): boolean {
  if (!isBranch(value)) return value === undefined || value === null
  return Array.isArray(value) ? !value.length : Object.values(value).every(isEmpty)
}

/** Works it out once for each pair. The same two templates are compared whenever one of their pods or events changes. */
function remembered<Result>(work: (one: Template, other: Template) => Result): typeof work {
  const results = new WeakMap<Template, WeakMap<Template, Result>>()
  return (one, other) => {
    const known = results.get(one)?.get(other)
    if (known !== undefined) return known
    const result = work(one, other)
    results.set(one, (results.get(one) ?? new WeakMap<Template, Result>()).set(other, result))
    return result
  }
}

const areEqual = remembered((one, other) => isDeepStrictEqual(ownTemplate(one), ownTemplate(other)))

export const differences = remembered((before, after): readonly Difference[] => [
  ...compare(ownTemplate(before).metadata, ownTemplate(after).metadata, ['metadata']),
  ...compare(before.spec, after.spec, ['spec'])
])

function compare(before: unknown, after: unknown, path: FieldPath): Difference[] {
  if (sameValue(before, after)) return []
  const leaf = WHOLE_LISTS.has(path.at(-1) ?? '') || ![before, after].every((side) => side == null || isBranch(side))
  if (leaf) return [{ path, before, after }]
  const [old, current] = [childrenOf(before), childrenOf(after)]
  // An item's name is in the path already, unless it is all that the item holds.
  for (const children of [old, current]) {
    const field = children.has('mountPath') ? 'mountPath' : 'name'
    if (children.size > 1 && children.get(field) === path.at(-1)) children.delete(field)
  }
  const steps = new Set([...old.keys(), ...current.keys()])
  return [...steps].flatMap((step) => compare(old.get(step), current.get(step), [...path, step]))
}

function childrenOf(value: unknown): Map<string, unknown> {
  if (Array.isArray(value)) return new Map(value.map((item, index) => [stepOf(item, index), item]))
  return new Map(isBranch(value) ? Object.entries(value) : [])
}

export function accountOf({ spec }: Template): string {
  return spec.serviceAccountName || 'default'
}
