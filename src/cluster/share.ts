type Branch = Record<string, unknown>

/**
 * Makes a value that was just parsed use the parts of `like` that are equal to its own, so that they are in memory
 * once. Pods of one revision are mostly alike, and so are two versions of an object. It may change `value`.
 */
export function sharing<Value>(value: Value, like: unknown): Value {
  return shareParts(value, like) ? (like as Value) : value
}

/** Says whether the two are equal. */
function shareParts(value: unknown, like: unknown): boolean {
  if (value === like) return true
  if (!isBranch(value) || !isBranch(like) || Array.isArray(value) !== Array.isArray(like)) return false
  const keys = Object.keys(value)
  let equal = true
  for (const key of keys) {
    if (Object.hasOwn(like, key) && shareParts(value[key], like[key])) value[key] = like[key]
    else equal = false
  }
  return equal && keys.length === Object.keys(like).length
}

function isBranch(value: unknown): value is Branch {
  return typeof value === 'object' && value !== null
}
