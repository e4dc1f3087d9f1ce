/** Like `map`, for an array or an object. Where no part changes it makes no copy, since a report can be large. */
export function mapParts(whole: object, change: (part: unknown, key: string) => unknown): object {
  const entries = Object.entries(whole)
  const parts = entries.map(([key, part]) => change(part, key))
  if (entries.every(([, part], index) => part === parts[index])) return whole
  return Array.isArray(whole) ? parts : Object.fromEntries(entries.map(([key], index) => [key, parts[index]]))
}
