import { Prose } from '../prose.js'
import type { Redactor } from '../redact/redactor.js'
import { boundLines } from './clean.js'

/** Our own vocabulary, and commands, which are checked before they are quoted. */
const UNTOUCHED = new Set([
  'status',
  'cause',
  'severity',
  'confidence',
  'purpose',
  'run',
  'at',
  'managedBy',
  'rolledBackBy'
])

export function redactProse({ phrases }: Prose, redactor: Redactor): Prose {
  return new Prose(
    phrases.map((phrase) => ('code' in phrase ? { ...phrase, code: boundLines(redactor.text(phrase.code)) } : phrase))
  )
}

/** Every foreign string of a report, before any is cut, escaped or rendered. A new field is covered by default. */
export function redactAll<Value>(value: Value, redactor: Redactor): Value {
  const walk = (each: unknown, key = ''): unknown => {
    if (each instanceof Prose) return redactProse(each, redactor)
    if (typeof each === 'string') return UNTOUCHED.has(key) ? each : boundLines(redactor.text(each))
    if (Array.isArray(each)) return each.map((item) => walk(item))
    if (typeof each !== 'object' || each === null) return each
    if (key === 'serving') return { ...each, text: walk((each as { text: Prose }).text) }
    return Object.fromEntries(Object.entries(each).map(([name, item]) => [name, walk(item, name)]))
  }
  return walk(value) as Value
}
