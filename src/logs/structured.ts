import { type Level, levelNamed } from './levels.js'
import { clipped } from './patterns.js'

/** What a line of JSON or logfmt says. */
export interface StructuredLine {
  level?: Level
  /** The message, and then the error. It can hold line breaks. */
  text: string
  stack?: string
  /** The other fields, as `name=value`. */
  fields: string
}

type Fields = [string, unknown][]

const LEVEL_FIELD = /^(?:@l|@?level|lvl|severity(?:_?text)?|level_?name|log\.?level|s)$/i
const MESSAGE_FIELD = /^(?:@?message|@mt?|msg|event|log|body|RenderedMessage|short_message)$/i
const ERROR_FIELD =
  /^(?:e|err|errors?|exception|exc|reason|cause|errmsg|panic|(?:err|error|exception)[._]?(?:message|msg))$/i
const STACK_FIELD = /^(?:@x|exc_info|exception|traceback|(?:error\.|exception\.)?stack(?:_?trace)?|backtrace)$/i
const GROUP_FIELD = /^(?:attr|attributes|fields|context|extra|data|meta|properties)$/i
const OWN_FIELD = /^(?:@?t|ts|@?time(?:stamp)?|pid|hostname|caller|source|logger(?:_name)?|thread(?:_name)?|v)$/i
const DEEPEST = 5
const MOST_ERRORS = 3
const MOST_FIELDS = 60

export function readStructured(line: string): StructuredLine | undefined {
  const top = line.startsWith('{') ? jsonFields(line) : logfmtFields(line)
  if (!top) return undefined
  const all = top.flatMap(([name, value]): Fields => (GROUP_FIELD.test(name) ? fieldsOf(value) : [[name, value]]))
  const values = (name: RegExp): unknown[] => all.filter((field) => name.test(field[0])).map((field) => field[1])
  const errors = values(ERROR_FIELD)
  const stack = [...values(STACK_FIELD), ...errors.flatMap((error) => stacksOf(error, 0))].find(isMultiline)
  const parts = [...values(MESSAGE_FIELD), ...errors].filter((part) => part !== stack).map((part) => textOf(part, 0))
  const others = [...all, ...errors.flatMap(fieldsOf)].filter(([name, value]) => isOther(name, value))
  const fields = clipped(others.map(([name, value]) => `${name}=${value}`).join(' '))
  const level = values(LEVEL_FIELD).map(levelNamed).find(Boolean)
  return { level, text: joined(parts) || (stack ? '' : line), stack, fields }
}

function jsonFields(line: string): Fields | undefined {
  if (!line.endsWith('}')) return undefined
  try {
    return fieldsOf(JSON.parse(line))
  } catch {
    return undefined
  }
}

function logfmtFields(line: string): Fields | undefined {
  if (!/^[\w.@]{1,30}=/.test(line)) return undefined
  const pairs = [...clipped(line, 8000).matchAll(/([\w.@-]{1,60})=(?:"((?:[^"\\]|\\.)*)"|(\S*)) */gy)]
  const fields: Fields = pairs.map(([, name = '', quoted, bare]) => [name, bare ?? unescaped(quoted ?? '')])
  return fields.some(([name]) => MESSAGE_FIELD.test(name) || ERROR_FIELD.test(name)) ? fields : undefined
}

function unescaped(text: string): string {
  return text.replace(/\\(["\\nt])/g, (_, letter: string) => ({ n: '\n', t: '\t' })[letter] ?? letter)
}

function fieldsOf(value: unknown): Fields {
  return value && typeof value === 'object' ? Object.entries(value).slice(0, MOST_FIELDS) : []
}

function isMultiline(value: unknown): value is string {
  return typeof value === 'string' && value.includes('\n')
}

function isOther(name: string, value: unknown): boolean {
  const isKnown = [OWN_FIELD, LEVEL_FIELD, MESSAGE_FIELD, ERROR_FIELD, STACK_FIELD].some((known) => known.test(name))
  return (
    !isKnown && (typeof value !== 'object' || (Array.isArray(value) && value.every((each) => typeof each === 'string')))
  )
}

/** An error object's type, code and message, followed by those of its causes. */
function textOf(error: unknown, depth: number): string {
  if (typeof error === 'string') return /^(?:<?nil>?|null|none|false|\d*)$/i.test(error) ? '' : error
  if (!error || typeof error !== 'object' || depth > DEEPEST) return ''
  if (Array.isArray(error)) {
    const first = joined(error.slice(0, MOST_ERRORS).map((each) => textOf(each, depth + 1)))
    return first && error.length > MOST_ERRORS ? `${first} …` : first
  }
  const fields = fieldsOf(error)
  const part = (name: RegExp): string => textOf(fields.find((field) => name.test(field[0]))?.[1], depth + 1)
  return joined([
    part(/^(?:type|name|class|kind|exc_type|exception_class)$/i),
    part(/^(?:code|codeName)$/i),
    part(/^(?:message|msg|errmsg|what|value|exc_value|exception_message)$/i),
    part(/^(?:cause|err|error|errors|aggregateErrors|inner_?exception|previous|original)$/i)
  ])
}

function stacksOf(error: unknown, depth: number): unknown[] {
  if (depth > DEEPEST) return []
  return fieldsOf(error).flatMap(([name, value]) =>
    STACK_FIELD.test(name) ? [value] : ERROR_FIELD.test(name) ? stacksOf(value, depth + 1) : []
  )
}

/** Leaves out a part that another repeats. */
function joined(parts: string[]): string {
  const kept = [...new Set(parts.map((part) => clipped(part, 4000)))].filter(Boolean)
  return kept.filter((part) => !kept.some((other) => other !== part && other.includes(part))).join(': ')
}
