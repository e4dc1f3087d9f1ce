import { Prose } from '../prose.js'
import type { Redactor } from '../redact/redactor.js'
import { boundLines } from './clean.js'
import { mapParts } from './map-parts.js'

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

export function redactProse(prose: Prose, redactor: Redactor): Prose {
  return redactAll(prose, redactor)
}

/** Every foreign string of a report, before any is cut, escaped or rendered. A new field is covered by default. */
export function redactAll<Value>(value: Value, redactor: Redactor): Value {
  const done = new Map<string, string>()
  const redact = (text: string): string => {
    const redacted = done.get(text) ?? boundLines(redactor.text(text))
    done.set(text, redacted)
    return redacted
  }
  const walk = (each: unknown, key = ''): unknown => {
    if (each instanceof Prose)
      return each.phrases.some((phrase) => 'code' in phrase && redact(phrase.code) !== phrase.code)
        ? new Prose(
            each.phrases.map((phrase) => ('code' in phrase ? { ...phrase, code: redact(phrase.code) } : phrase))
          )
        : each
    if (typeof each === 'string') return UNTOUCHED.has(key) ? each : redact(each)
    if (typeof each !== 'object' || each === null) return each
    if (key === 'serving') return { ...each, text: walk((each as { text: Prose }).text) }
    return mapParts(each, walk)
  }
  return walk(value) as Value
}
