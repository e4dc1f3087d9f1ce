import type { KubeObject } from '../kube/object-kinds.js'

type Branch = Record<string, unknown>

/** Their texts recur in objects that are far apart in a list. */
const RECURRING_FIELDS = new Set([
  'creationTimestamp',
  'firstTimestamp',
  'lastTimestamp',
  'lastTransitionTime',
  'startTime',
  'startedAt',
  'message',
  'fieldPath',
  'reason'
])
const MOST_RECENT_TEXTS = 10_000
const recentTexts = new Map<string, string>()

/**
 * Makes a value that was just parsed use the parts of `like` that are equal to its own, so that they are in memory
 * once. Pods of one revision are mostly alike, and so are two versions of an object. It may change `value`.
 */
export function sharing<Value>(value: Value, like: unknown): Value {
  if (isEqual(value, like)) return like as Value
  if (!isBranch(value) || !isBranch(like)) return value
  const own: Branch = value
  for (const key in own) {
    const part = own[key]
    if (typeof part === 'string')
      own[key] = part === like[key] ? like[key] : RECURRING_FIELDS.has(key) ? sharedText(part) : part
    else if (isBranch(part) && Object.hasOwn(like, key)) own[key] = sharing(part, like[key])
  }
  return value
}

/** For JSON. It runs for every change that a watch delivers, where `isDeepStrictEqual` takes several times as long. */
function isEqual(one: unknown, other: unknown): boolean {
  if (one === other) return true
  if (!isBranch(one) || !isBranch(other) || Array.isArray(one) !== Array.isArray(other)) return false
  if (Array.isArray(one)) {
    if (one.length !== other.length) return false
    for (let index = 0; index < one.length; index++) if (!isEqual(one[index], other[index])) return false
    return true
  }
  let unmatched = 0
  for (const key in one) {
    if (!isEqual(one[key], other[key]) || !Object.hasOwn(other, key)) return false
    unmatched++
  }
  for (const _ in other) unmatched--
  return unmatched === 0
}

function sharedText(text: string): string {
  const known = recentTexts.get(text)
  if (known !== undefined) return known
  if (recentTexts.size >= MOST_RECENT_TEXTS) recentTexts.clear()
  recentTexts.set(text, text)
  return text
}

/**
 * For two versions of an object that share their equal parts: whether a write changed only fields that are not kept,
 * such as the annotations that a network plugin puts on a pod.
 */
export function differsOnlyInVersion(one: KubeObject, other: KubeObject): boolean {
  return isSameBut('metadata', one, other) && isSameBut('resourceVersion', one.metadata, other.metadata)
}

function isSameBut<Value extends object>(ignored: keyof Value, one: Value, other: Value): boolean {
  const keys = Object.keys(one) as (keyof Value)[]
  return (
    keys.length === Object.keys(other).length &&
    keys.every((key) => key === ignored || (one[key] === other[key] && key in other))
  )
}

function isBranch(value: unknown): value is Branch {
  return typeof value === 'object' && value !== null
}
