import { type Assignment, isOrdinaryText, isValidatorMessage, isVariableName } from './messages.js'
import { describesCredential, isCredentialName, isShowableEnv, kindOfName, type NameKind } from './names.js'
import { inBlock, inBrackets, type Nested } from './nested.js'
import { ASSIGNMENTS } from './patterns/assignments.js'
import { closingQuote, closingQuoteBelow } from './quotes.js'
import { matchesOf, type Span } from './spans.js'
import { endsOfUnquoted, firstWord } from './unquoted.js'
import { hasLetterAndDigit, isPlainlyHarmless, isSecretUnder } from './values.js'

export const ASSIGNMENT_PATTERNS = {
  openingQuote: /^(?:\s*string\(\d+\) |\(string\) \(len=\d+\) |[bu$]|""(?="[^\s,"])|''(?='[^\s,']))?(?<quote>["'`])/,
  block: /^(?<text>[|>][+-]?)?(?=\r?\n)/,
  stateInBrackets: /^[([](?:not set|unset|empty|missing|hidden|masked|required)[)\]]/i,
  buffer: /^<Buffer (?<bytes>[\da-f ]+)/,
  kindOfKey: /\b(?:api|secret|access|private|licen[cs]e|signing|encryption|master|jwt)[ :]$/i,
  envList: /\benv["']?\s?[:=]/i,
  secretObject: /\bkind["']?: ?["']?Secret\b/,
  nameField: /^name$/i,
  bareKey: /^keys?$/i,
  quotedItem: /^b?(["'`])((?:\\.|(?!\1)[^\\\n])*)\1(\s*(?::|=>)|,?\s*[)\]])?/,
  unquotedItem: /^[^\s\]]*[^A-Za-z_\s,\]]/,
  nameLike: /^[a-z_.-]+$|^[A-Z_]+$/,
  constant: /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$/,
  opensList: /[([]\s*b?$/,
  indentOfName: /(?:^|\n)([ \t-]*)(?:["':]?|(?:[\w.-]+ ){1,3})$/,
  nameAndColon: /\S*:\s*$/,
  listOfMissing: /\b(?:missing|required|following|invalid) [^\n]*$/i,
  noList: /^\[(?:redacted|Errno|Object\]|Array\])|^\{\{|^\(string\)/i,
  closedBracket: /^[)}\]](?:[\s,;)}\]"'\\]|$)/,
  escapedQuote: /^[bu[{(]?\\+["']/
}

/** Deciding on a fixed stretch keeps `key=key=key=…` linear. */
const LOOKAHEAD = 200

/** Values under credential-like names, and the env values and Secret data of a manifest. */
export function assignedSecrets(text: string): Span[] {
  const manifest = {
    envStart: text.search(ASSIGNMENT_PATTERNS.envList),
    hasSecret: ASSIGNMENT_PATTERNS.secretObject.test(text)
  }
  return Object.values(ASSIGNMENTS).flatMap((pattern) => scan(text, pattern, manifest))
}

export function mayBeManifest(text: string): boolean {
  return (
    ASSIGNMENT_PATTERNS.envList.test(text) || ASSIGNMENT_PATTERNS.secretObject.test(text) || text.includes('stringData')
  )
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
    const isEnv =
      ASSIGNMENT_PATTERNS.nameField.test(field ?? '') && manifest.envStart >= 0 && manifest.envStart < match.index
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

    const block = ASSIGNMENT_PATTERNS.block.exec(ahead)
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
  if (ASSIGNMENT_PATTERNS.bareKey.test(name) && ASSIGNMENT_PATTERNS.kindOfKey.test(before)) return 'token'
  return kindOfName(name)
}

/** As opposed to a list of names, such as those that are missing. */
function isEntry(opening: string, before: string, ahead: string): boolean {
  const quoted = ASSIGNMENT_PATTERNS.quotedItem.exec(ahead)
  if (!quoted) return opening.startsWith('[') && ASSIGNMENT_PATTERNS.unquotedItem.test(ahead)
  const [, , value = '', next = ''] = quoted
  const isName = ASSIGNMENT_PATTERNS.nameLike.test(value) && (isCredentialName(value) || describesCredential(value))
  if (isName || ASSIGNMENT_PATTERNS.constant.test(value) || /[:>]$/.test(next)) return false
  const isAlone = next !== '' && (opening.startsWith('[') || ASSIGNMENT_PATTERNS.opensList.test(before))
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
  const indent = ASSIGNMENT_PATTERNS.indentOfName.exec(
    before + matched.replace(ASSIGNMENT_PATTERNS.nameAndColon, '')
  )?.[1]
  if (indent === undefined || (!isText && ASSIGNMENT_PATTERNS.listOfMissing.test(before))) return undefined
  return inBlock(text, start, indent.length, assignment, isText)
}

function nestedAt(text: string, start: number, assignment: Assignment): Nested | undefined {
  if (ASSIGNMENT_PATTERNS.noList.test(text.slice(start, start + 10))) return undefined
  if (ASSIGNMENT_PATTERNS.stateInBrackets.test(text.slice(start, start + 20))) return { spans: [], end: start }
  const nested = inBrackets(text, start, assignment)
  if (!nested) return undefined
  // A password can start with a bracket too. It has no quote or space inside, and goes on or is never closed.
  const isOneWord = !/["'\s]/.test(text.slice(start, Math.min(nested.end, start + LOOKAHEAD)))
  const isClosed = ASSIGNMENT_PATTERNS.closedBracket.test(text.slice(nested.end - 1, nested.end + 1))
  return isOneWord && !isClosed ? undefined : nested
}

function plainValueAt(text: string, start: number, ahead: string, assignment: Assignment): Span[] {
  const { name, kind, separator } = assignment
  const opening = ASSIGNMENT_PATTERNS.openingQuote.exec(ahead)
  if (opening) {
    const quote = opening.groups?.quote ?? ''
    const skipped = opening[0].length
    const value = ahead.slice(skipped, closingQuote(ahead, skipped, quote))
    const isNextFlag = separator.startsWith(',') && value.startsWith('--')
    const isMissing = isVariableName(value) && separator !== '='
    if (!isSecretUnder(name, value, kind) || isNextFlag || isMissing || isValidatorMessage(value)) return []
    return [[start + skipped, closingQuoteBelow(text, start + skipped, quote)]]
  }
  const bytes = ASSIGNMENT_PATTERNS.buffer.exec(ahead)?.groups?.bytes
  if (bytes) return kind === 'hint' ? [] : [[start + 8, start + 8 + bytes.length]]
  const word = firstWord(ahead)
  const isEscaped = ASSIGNMENT_PATTERNS.escapedQuote.test(ahead)
  if (isEscaped || ahead.startsWith('<Buffer ') || isPlainlyHarmless(word) || !isSecretUnder(name, word, kind))
    return []
  if (isOrdinaryText(word, ahead.slice(word.length), assignment)) return []
  return endsOfUnquoted(text, start, ahead, assignment).map((end) => [start, end])
}
