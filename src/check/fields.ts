// Objects of any kind, as JSON.
import { amountOf } from '../kube/quantity.js'

export type Fields = Record<string, unknown>

/** The keys whose entries are amounts. */
export const AMOUNTS = /^(?:limits|requests|hard)$/

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

export function keysIn(map: unknown): string[] {
  return isFields(map) ? Object.keys(map) : []
}

/** Whether the live value has all that the manifest states. The server leaves out what is empty, false or 0. */
export function isStatedIn(stated: unknown, live: unknown, key = ''): boolean {
  if (Array.isArray(stated)) {
    const items = Array.isArray(live) ? live : []
    return stated.length === items.length && stated.every((item, index) => isStatedIn(item, items[index]))
  }
  if (!isFields(stated)) return stated === live || stated === null || (!stated && !live)
  return Object.entries(stated).every(([name, field]) => {
    const other = isFields(live) ? live[name] : undefined
    return AMOUNTS.test(key) ? amountOf(String(field)) === amountOf(String(other)) : isStatedIn(field, other, name)
  })
}

/** As a merge patch does it: a list is replaced whole, and null empties a field. */
export function merged(base: Fields, patch: Fields): Fields {
  const entries = Object.entries(patch).map(([key, field]) => {
    const below = base[key]
    return [key, isFields(field) && isFields(below) ? merged(below, field) : field]
  })
  return { ...base, ...Object.fromEntries(entries) }
}
