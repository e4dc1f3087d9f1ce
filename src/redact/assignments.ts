import { type Assignment, isComplaint, isOrdinaryText, isVariableName } from './messages.js'
import { describesCredential, isCredentialName, isShowableEnv, kindOfName, type NameKind } from './names.js'
import { inBlock, inBrackets, type Nested } from './nested.js'
import { closingQuote, closingQuoteBelow } from './quotes.js'
import { matchesOf, type Span } from './spans.js'
import { endsOfUnquoted, firstWord } from './unquoted.js'
import { hasLetterAndDigit, isPlainlyHarmless, isSecretUnder } from './values.js'

/** Between name and separator there may be an index, or the visibility that PHP prints. */
const NAME_THEN_SEPARATOR =
  /(?<![\w.-])(?<name>[\w.-]+)(?:\[\d{1,3}\]|:\d{1,3}(?==|":))?(?<quote>["'])?(?:`|\*\*| \(str(?:ing)?\))?(?:(?::"?[\w\\]{1,100}"?)?:(?:private|protected)(?=\]))?\]?(?<separator>(?: \.{2,60})?[ \t]{0,40}(?:=>(?:\s{1,80}(?=\[?["'{]))?|:=|=(?!=+[ >]|=\d+\.\d)|:(?!:|\/\/)|(?<= )(?:-{1,2}>|==>|→)(?= ))[ \t]*)/g
const FLAG_THEN_SPACE = /(?<![\w.-])(?<name>--?[a-z][\w.-]*)(?<quote>["'])?(?<separator>,?[ \t]+|,\s{0,40})(?![\s-])/gi
/** As `kubectl describe` and YAML list arguments. */
const FLAG_THEN_LINE =
  /^[ \t]{0,40}(?:- )?(?<name>--[a-z][\w.-]{0,100})(?<separator>\r?\n[ \t]{0,40}(?:- )?)(?=[^\s-]\S*\r?$)/gim
/** As Kubernetes writes env and headers, in JSON or YAML, and as XML and Spring Boot write settings. */
const NAME_THEN_VALUE_FIELD =
  /(?<![a-z])(?:parameter)?(?<field>name|key|property|field|path|variable|setting)["']? ?(?:=>|[:=]) ?["']?(?<name>[\w.:-]{1,100})["',\s]{1,60}(?:(?:type|description)["']? ?[:=] ?["']?[\w ]{1,100}["',\s]{1,60})?:?(?:parameter|rejected)?val(?:ue)?(?<quote>["'])?(?<separator> ?(?:=>|[:=]) ?)/gi
const VALUE_THEN_NAME_FIELD =
  /\bvalue(?<quote>["'])?(?<separator> ?(?:=>|[:=]) ?)(?=(?:"(?:[^"\\\n]|\\.){0,2000}"|'[^'\n]{0,2000}'|[|>][+-]?(?:\r?\n .{0,200}){1,20}?|[^\n]{1,200}(?=\n)|(?:(?!value\b)[^\n"'{}[\]]){1,200}?),?(?:\r?\n)?[ \t]{0,60}["':]?\b(?<field>name|key)["']? ?(?:=>|[:=]) ?["']?(?<name>[\w.:-]{1,100}))/gi
/** Neighbours in a list, as programs print the entries of a map. */
const PAIR = /(?:(?<quote>["'])|\[:?)(?<name>[\w.:-]{1,100})["']?(?<pair>)(?<separator>,\s{0,40})(?=\S)/g
/** PHP's `serialize`. */
const SERIALIZED = /s:\d{1,3}:"(?<name>[\w.-]{1,100})(?<quote>")(?<separator>;[sa]:\d{1,5}:)/g
/** Pydantic names a field on one line and quotes its value on the next. */
const FIELD_THEN_INPUT = /^(?<name>[\w.-]{1,100})\r?\n {2}.{0,300}?input_value(?<separator>=)/gm
const ASSIGNMENTS = [
  NAME_THEN_SEPARATOR,
  FLAG_THEN_SPACE,
  FLAG_THEN_LINE,
  NAME_THEN_VALUE_FIELD,
  VALUE_THEN_NAME_FIELD,
  PAIR,
  SERIALIZED,
  FIELD_THEN_INPUT
]

const OPENING_QUOTE =
  /^(?:\s*string\(\d+\) |\(string\) \(len=\d+\) |[bu$]|""(?="[^\s,"])|''(?='[^\s,']))?(?<quote>["'`])/
const BLOCK = /^(?<text>[|>][+-]?)?(?=\r?\n)/
const STATE_IN_BRACKETS = /^[([](?:not set|unset|empty|missing|hidden|masked|required)[)\]]/i
const BUFFER = /^<Buffer (?<bytes>[\da-f ]+)/
const KIND_OF_KEY = /\b(?:api|secret|access|private|licen[cs]e|signing|encryption|master|jwt)[ :]$/i
const ENV_LIST = /\benv["']?\s?[:=]/i
const SECRET_OBJECT = /\bkind["']?: ?["']?Secret\b/

/** Deciding on a fixed stretch keeps `key=key=key=…` linear. */
const LOOKAHEAD = 200

/** Values under credential-like names, and the env values and Secret data of a manifest. */
export function assignedSecrets(text: string): Span[] {
  const manifest = { envStart: text.search(ENV_LIST), hasSecret: SECRET_OBJECT.test(text) }
  return ASSIGNMENTS.flatMap((pattern) => scan(text, pattern, manifest))
}

export function mayBeManifest(text: string): boolean {
  return ENV_LIST.test(text) || SECRET_OBJECT.test(text) || text.includes('stringData')
}

interface Manifest {
  envStart: number
  hasSecret: boolean
}

function scan(text: string, pattern: RegExp, manifest: Manifest): Span[] {
  const found: Span[][] = []
  let hiddenUntil = 0
  let blockUntil = 0
  for (const match of matchesOf(text, pattern)) {
    if (match.index < hiddenUntil) continue
    const { name = '', separator = '', quote, field, pair } = match.groups ?? {}
    const before = text.slice(Math.max(0, match.index - 60), match.index)
    const start = match.index + match[0].length
    const ahead = text.slice(start, start + LOOKAHEAD)
    const isEnv = /^name$/i.test(field ?? '') && manifest.envStart >= 0 && manifest.envStart < match.index
    const isShown = isEnv && isShowableEnv(name, firstWord(ahead.replace(/^["']/, '')))
    const kind = isEnv && !isShown ? 'password' : kindIn(name, before, manifest)
    if (kind === 'harmless' || (pair !== undefined && !isEntry(match[0], before, ahead))) continue
    const assignment = {
      name,
      kind,
      separator,
      nameIsQuoted: Boolean(quote),
      before: match[0].includes('\n') ? '\n' : before
    }

    const block = BLOCK.exec(ahead)
    if (block && separator.startsWith(':')) {
      // Below a mere hint, a name that says more still gets its own search.
      if (match.index < blockUntil) continue
      const below = blockBelow(text, start + block[0].length, match[0], before, assignment, Boolean(block.groups?.text))
      if (kind !== 'hint') blockUntil = below?.end ?? blockUntil
      found.push(below?.spans ?? [])
      continue
    }
    const nested = nestedAt(text, start, assignment)
    const spans = nested?.spans ?? plainValueAt(text, start, ahead, assignment)
    if (!nested) hiddenUntil = spans.at(-1)?.[1] ?? hiddenUntil
    found.push(spans)
  }
  return found.flat()
}

function kindIn(name: string, before: string, { hasSecret }: Manifest): NameKind {
  if (name === 'stringData' || (name === 'data' && hasSecret)) return 'password'
  if (/^keys?$/i.test(name) && KIND_OF_KEY.test(before)) return 'token'
  return kindOfName(name)
}

/** As opposed to a list of names, such as those that are missing. */
function isEntry(opening: string, before: string, ahead: string): boolean {
  const quoted = /^b?(["'`])((?:\\.|(?!\1)[^\\\n])*)\1(\s*(?::|=>)|,?\s*[)\]])?/.exec(ahead)
  if (!quoted) return opening.startsWith('[') && /^[^\s\]]*[^A-Za-z_\s,\]]/.test(ahead)
  const [, , value = '', next = ''] = quoted
  const isName = /^[a-z_.-]+$|^[A-Z_]+$/.test(value) && (isCredentialName(value) || describesCredential(value))
  if (isName || /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$/.test(value) || /[:>]$/.test(next)) return false
  const isAlone = next !== '' && (opening.startsWith('[') || /[([]\s*b?$/.test(before))
  return isAlone || hasLetterAndDigit(value)
}

function blockBelow(
  text: string,
  start: number,
  matched: string,
  before: string,
  assignment: Assignment,
  isText: boolean
): Nested | undefined {
  const indent = /(?:^|\n)([ \t-]*)(?:["':]?|(?:[\w.-]+ ){1,3})$/.exec(before + matched.replace(/\S*:\s*$/, ''))?.[1]
  if (indent === undefined || (!isText && /\b(?:missing|required|following|invalid) [^\n]*$/i.test(before)))
    return undefined
  return inBlock(text, start, indent.length, assignment, isText)
}

function nestedAt(text: string, start: number, assignment: Assignment): Nested | undefined {
  if (/^\[(?:redacted|Errno|Object\]|Array\])|^\{\{|^\(string\)/i.test(text.slice(start, start + 10))) return undefined
  if (STATE_IN_BRACKETS.test(text.slice(start, start + 20))) return { spans: [], end: start }
  const nested = inBrackets(text, start, assignment)
  if (!nested) return undefined
  // A password can start with a bracket too. It has no quote or space inside, and goes on or is never closed.
  const isOneWord = !/["'\s]/.test(text.slice(start, Math.min(nested.end, start + LOOKAHEAD)))
  const isClosed = /^[)}\]](?:[\s,;)}\]"'\\]|$)/.test(text.slice(nested.end - 1, nested.end + 1))
  return isOneWord && !isClosed ? undefined : nested
}

function plainValueAt(text: string, start: number, ahead: string, assignment: Assignment): Span[] {
  const { name, kind, separator } = assignment
  const opening = OPENING_QUOTE.exec(ahead)
  if (opening) {
    const quote = opening.groups?.quote ?? ''
    const skipped = opening[0].length
    const value = ahead.slice(skipped, closingQuote(ahead, skipped, quote))
    const isNextFlag = separator.startsWith(',') && value.startsWith('--')
    const isMissing = isVariableName(value) && separator !== '='
    if (!isSecretUnder(name, value, kind) || isNextFlag || isMissing || isComplaint(value)) return []
    return [[start + skipped, closingQuoteBelow(text, start + skipped, quote)]]
  }
  const bytes = BUFFER.exec(ahead)?.groups?.bytes
  if (bytes) return kind === 'hint' ? [] : [[start + 8, start + 8 + bytes.length]]
  const word = firstWord(ahead)
  const isEscaped = /^[bu[{(]?\\+["']/.test(ahead)
  if (isEscaped || /^<(?:set to|Buffer) /.test(ahead) || isPlainlyHarmless(word) || !isSecretUnder(name, word, kind))
    return []
  if (isOrdinaryText(word, ahead.slice(word.length), assignment)) return []
  return endsOfUnquoted(text, start, ahead, assignment).map((end) => [start, end])
}
