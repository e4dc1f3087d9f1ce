// What Go's YAML parser takes for a number. By YAML 1.1, `e4` and `.` would be numbers, and `0o17` would be text.
import type { ScalarTag } from 'yaml'

/** Both are for a text without its underscores. */
const WITH_BASE = /^([-+]?)0(x[\da-f]+|o?[0-7]+|b[01]+)$/i
const DECIMAL = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i

function numberIn(text: string): number {
  const plain = text.replaceAll('_', '')
  const [, sign, digits] = WITH_BASE.exec(plain) ?? []
  if (digits) return (sign === '-' ? -1 : 1) * Number(/^\d/.test(digits) ? `0o${digits}` : `0${digits}`)
  return DECIMAL.test(plain) ? Number(plain) : Number.NaN
}

export const GO_NUMBERS: ScalarTag[] = ['int', 'float'].map((name) => ({
  tag: `tag:yaml.org,2002:${name}`,
  default: true,
  test: /^(?:[-+\d]|\.\d)[-+.\w]*$/,
  // One that is too large stays text, as a short commit such as `8e21234` does.
  resolve: (text: string): number | string => (Number.isFinite(numberIn(text)) ? numberIn(text) : text)
}))
