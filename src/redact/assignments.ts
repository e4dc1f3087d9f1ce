import { kindOfName, type NameKind } from './names.js'
import type { Span } from './spans.js'
import { isPlainlyHarmless, isProse, isUuid, looksRandom } from './values.js'

const NAME_THEN_SEPARATOR =
  /(?<![\w.-])(?<name>[\w.-]+)(?<quote>\\{0,7}["'])?\]?(?<separator>[ \t]{0,40}(?:=>|:=|=(?!=)|:(?!:|\/\/))[ \t]*)/g
const FLAG_THEN_SPACE = /(?<![\w.-])(?<name>--?[a-z][\w.-]*)(?<quote>\\{0,7}["'])?(?<separator>,?[ \t]+|,)(?![ \t-])/gi
/** As Kubernetes writes env and headers, in JSON or YAML, and as XML and Spring Boot write settings. */
const NAME_THEN_VALUE_FIELD =
  /\b(?:name|key|property)[\\"']{0,4} ?[:=] ?[\\"']{0,4}(?<name>[\w.-]{1,100})[\\"',\s]{1,60}value(?<quote>[\\"']{0,4})(?<separator> ?[:=] ?)/gi
/** A tuple, as Python prints env and headers. Two names of variables are a list of what is missing. */
const PAIR = /\(b?["'](?<name>[\w.-]{1,100})(?<quote>["'])(?<separator>, ?)(?=b?["'](?![A-Z]{1,40}_[A-Z_]{1,60}["']))/g
/** Pydantic names a field on one line and quotes its value on the next. */
const FIELD_THEN_INPUT = /^(?<name>[\w.-]{1,100})\r?\n {2}.{0,300}?input_value(?<separator>=)/gm
const ASSIGNMENTS = [NAME_THEN_SEPARATOR, FLAG_THEN_SPACE, NAME_THEN_VALUE_FIELD, PAIR, FIELD_THEN_INPUT]

const OPENING_QUOTE = /^(?:\[ ?|(?:Some|Optional)\(|[bu])?(?<quote>\\{0,7}["'`])/
const END_OF_BARE_VALUE = /\s|\\+[nr"]|[&;,](?=[\\"']{0,4}[\w.-]{1,40}[\\"']{0,4}[=:])|["'](?=[\s,;:)}\]]|$)|$/g
const END_OF_LINE = /[\r\n]|\\+[nr"]|$/g
const END_OF_CONNECTION_FIELD = /[;\r\n"]|$/g
const SOURCE_CODE = /^(?:(?:[a-z_]+\.)*[a-z_]+(?:\(\)|[([]["':]|\($)|(?:self|process\.env|os|settings)\.[a-z_]+$)/i
/** A nested object, whose own fields are judged one by one, or a scheme that has its own shape. */
const OPENS_SOMETHING_ELSE = /^[[{]{1,2}["\\{]|^(?:Bearer|Basic|Digest|Negotiate)$/
const TAG_OR_PORT = /^(?:v?\d+(?:\.[\w.-]+)?|[\da-f]{7}|[\da-f]{40}|latest|main|stable)(?:[/@:].*)?$/
const SAYS_IT_IS_ABSENT = /\b(?:missing|non-existent|no such|find) (?:[a-z]+ )?$/i
const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|py|go|rb|java|kt|cs|rs|php|sh|ya?ml|json|conf|txt|pem|key|crt)$/

/** Deciding on a fixed stretch keeps `key=key=key=…` linear. */
const LOOKAHEAD = 200

interface Assignment {
  name: string
  kind: NameKind
  separator: string
  nameIsQuoted: boolean
  /** The text just before the name. */
  before: string
  valueStart: number
}

/** Values under credential-like names: `key=value`, `key: value`, JSON at any depth of escaping, and flags. */
export function assignedSecrets(text: string): Span[] {
  return ASSIGNMENTS.flatMap((pattern) => scan(text, pattern))
}

function scan(text: string, pattern: RegExp): Span[] {
  const spans: Span[] = []
  let hiddenUntil = 0
  for (const match of text.matchAll(pattern)) {
    if (match.index < hiddenUntil) continue
    const { name = '', separator = '', quote } = match.groups ?? {}
    const before = text.slice(Math.max(0, match.index - 40), match.index)
    const isEndOfTwoWords = /^key$/i.test(name) && /\b(?:api|secret|access|private|licen[cs]e) $/i.test(before)
    const kind = isEndOfTwoWords ? 'token' : kindOfName(name)
    if (kind === 'harmless') continue
    const valueStart = match.index + match[0].length
    const span = secretOf(text, { name, kind, separator, nameIsQuoted: Boolean(quote), before, valueStart })
    if (!span) continue
    spans.push(span)
    hiddenUntil = span[1]
  }
  return spans
}

function secretOf(text: string, assignment: Assignment): Span | undefined {
  const { valueStart } = assignment
  const ahead = text.slice(valueStart, valueStart + LOOKAHEAD)
  const opening = OPENING_QUOTE.exec(ahead)
  if (opening) {
    const quote = opening.groups?.quote ?? ''
    const skipped = opening[0].length
    const value = ahead.slice(skipped, closingQuote(ahead, skipped, quote))
    const isNextFlag = assignment.separator.startsWith(',') && value.startsWith('--')
    const isListedFault = ahead.startsWith('[') && isProse(value.split(' ')[0] ?? '')
    if (!isSecret(value, assignment.kind) || isNextFlag || isListedFault) return undefined
    return [valueStart + skipped, closingQuote(text, valueStart + skipped, quote)]
  }
  const value = ahead.slice(0, endOfBareValue(ahead, 0, END_OF_BARE_VALUE))
  if (!isSecret(value, assignment.kind) || isOrdinaryText(value, ahead.slice(value.length), assignment))
    return undefined
  return [valueStart, endOfBareValue(text, valueStart, terminatorFor(assignment))]
}

function isSecret(value: string, kind: NameKind): boolean {
  return kind === 'hint' ? looksRandom(value) : !isPlainlyHarmless(value)
}

function isOrdinaryText(value: string, after: string, assignment: Assignment): boolean {
  const { name, separator } = assignment
  if (SOURCE_CODE.test(value) || OPENS_SOMETHING_ELSE.test(value)) return true
  if (separator === '=') return false
  if (isProse(value)) return true
  if (separator.includes('=')) return /^(?:[a-z_.]+[([]|(?:this|config|cfg|env)\.|await$|new$)/i.test(value)
  const isGenerated = isUuid(value) || (looksRandom(value) && !(separator === ':' && TAG_OR_PORT.test(value)))
  return !name.startsWith('-') && !isGenerated && isPlainColon(value, after, assignment)
}

/** Most colons assign nothing: they lead to an image's tag, a port, a line number or the rest of a message. */
function isPlainColon(value: string, after: string, assignment: Assignment): boolean {
  const { name, kind, separator, nameIsQuoted, before } = assignment
  if (nameIsQuoted) return /[a-z] \\*["']$/i.test(before)
  if (before.endsWith('/') || SOURCE_FILE.test(name)) return true
  if (separator === ':') {
    const couldBeImage = /^[a-z-]+$/.test(name) && (kind !== 'password' || name.includes('-'))
    return (before.endsWith(':') && kind !== 'password') || (couldBeImage && TAG_OR_PORT.test(value))
  }
  if (!/[a-z] $/i.test(before)) return false
  if (/^[a-z]+\d?:$/i.test(value)) return true
  if (kind === 'password') return false
  if (SAYS_IT_IS_ABSENT.test(before)) return true
  return /^[A-Za-z][a-z]*$/.test(value) && /^,? [a-z"]/i.test(after)
}

function terminatorFor({ name, separator, before }: Assignment): RegExp {
  if (separator === '=' && /\S;$/.test(before)) return END_OF_CONNECTION_FIELD
  const isYamlLine = separator.startsWith(': ') && /(?:^|\n)[ \t-]*$/.test(before)
  return isYamlLine || /phrase|mnemonic/i.test(name) ? END_OF_LINE : END_OF_BARE_VALUE
}

function endOfBareValue(text: string, start: number, terminator: RegExp): number {
  terminator.lastIndex = start
  const end = terminator.exec(text)?.index ?? text.length
  const tail = text.slice(Math.max(start, end - 12), end)
  return end - (/(?<!\[redacted)[,;)}\]]+$/.exec(tail)?.[0].length ?? 0)
}

/** At each depth of escaping, a quote inside the value has more backslashes than the one that closes it. */
function closingQuote(text: string, start: number, quote: string): number {
  const depth = quote.length - 1
  let backslashes = 0
  for (let index = start; index < text.length; index++) {
    const character = text[index]
    if (character === '\n') return index
    if (character === quote.at(-1) && backslashes % (2 * depth + 2) === depth) return index - depth
    backslashes = character === '\\' ? backslashes + 1 : 0
  }
  return text.length
}
