import { type FieldPath, itemKey, locate, valueAt } from '../kube/template.js'
import type { Edit } from './edit.js'

export interface Operation {
  op: 'test' | 'add' | 'replace' | 'remove' | 'move' | 'copy'
  from?: string
  path: string
  value?: unknown
}

type Branch = Record<string, unknown>

/** As far down a path as the object goes. */
interface Place {
  parent: Branch
  parentPointer: string
  /** The step that is the path's last, or the first that the object lacks. */
  step: string
  /** The key or index of that step, if it is there. */
  key?: string
  /** The steps after it. */
  rest: FieldPath
  tests: Operation[]
}

/**
 * One JSON Patch for all the edits of an object. It can address a list's item only by its position, so each position
 * comes with a `test`: on an object that has changed since, the patch is refused and never hits another item.
 */
export function jsonPatch(object: object, edits: readonly Edit[]): Operation[] {
  // Each edit is also made to a copy, so that the next finds what it added or moved.
  const draft = JSON.parse(JSON.stringify(object)) as Branch
  const tested = new Set<string>()
  return edits
    .flatMap((edit) => operationsOf(draft, edit))
    .filter((operation) => {
      const text = JSON.stringify(operation)
      return operation.op !== 'test' || (!tested.has(text) && tested.add(text))
    })
}

function operationsOf(draft: Branch, { path, change }: Edit): Operation[] {
  const place = placeOf(draft, path)
  if (change?.type === 'set') return [...place.tests, put(place, change.value)]
  if (change?.type === 'copy') return copy(draft, place, change.from)
  const { parent, parentPointer, key, tests } = place
  if (!change || key === undefined) return []
  if (change.type === 'rename' && Array.isArray(parent))
    return [...tests, put(placeOf(draft, [...path, 'name']), change.key)]
  const pointer = pointerTo(parentPointer, key)
  const value = parent[key]
  if (Array.isArray(parent)) parent.splice(Number(key), 1)
  else delete parent[key]
  if (change.type === 'remove') return [...tests, { op: 'remove', path: pointer }]
  const to = change.type === 'rename' ? change.key : undefined
  parent[to ?? String(parent.length)] = value
  return [...tests, { op: 'move', from: pointer, path: pointerTo(parentPointer, to ?? '-') }]
}

function copy(draft: Branch, place: Place, from: FieldPath): Operation[] {
  const source = placeOf(draft, from)
  if (source.key === undefined) return []
  const added = put(place, valueAt(draft, from))
  const operation = { op: 'copy', from: pointerTo(source.parentPointer, source.key) } as const
  const tests = [...source.tests, ...place.tests]
  return place.rest.length
    ? [...tests, { ...added, value: [] }, { ...operation, path: `${added.path}/-` }]
    : [...tests, { ...operation, path: added.path }]
}

function put({ parent, parentPointer, step, key, rest }: Place, value: unknown): Operation {
  const nested = rest.reduceRight(
    (inner: unknown, name) => (itemKey(inner)?.value === name ? [inner] : { [name]: inner }),
    value
  )
  const isAppended = key === undefined && Array.isArray(parent)
  parent[key ?? (isAppended ? String(parent.length) : step)] = structuredClone(nested)
  const path = pointerTo(parentPointer, key ?? (isAppended ? '-' : step))
  return { op: key === undefined ? 'add' : 'replace', path, value: nested }
}

function placeOf(root: Branch, path: FieldPath): Place {
  const tests: Operation[] = []
  let [parent, parentPointer, hasUnnamedItem] = [root, '', false]
  for (let depth = 0; ; depth++) {
    const step = path[depth] ?? ''
    const key = locate(parent, step)
    const place = { parent, parentPointer, step, key, rest: path.slice(depth + 1), tests }
    if (key === undefined) return place
    const [child, pointer] = [parent[key], pointerTo(parentPointer, key)]
    if (Array.isArray(parent)) {
      const identity = itemKey(child)
      if (identity) tests.push({ op: 'test', path: `${pointer}/${identity.field}`, value: identity.value })
      hasUnnamedItem = !identity
    }
    if (!place.rest.length) {
      if (hasUnnamedItem) tests.push({ op: 'test', path: pointer, value: structuredClone(child) })
      return place
    }
    if (typeof child !== 'object' || child === null) return { ...place, key: undefined }
    parent = child as Branch
    parentPointer = pointer
  }
}

function pointerTo(parent: string, key: string): string {
  return `${parent}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`
}
