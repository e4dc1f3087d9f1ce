import { isErrorLine, isValidatorMessage, isVariableName, namesAnError } from './messages.js'
import { describesCredential, kindOfName, type NameKind } from './names.js'
import { closingQuote } from './quotes.js'
import type { Span } from './spans.js'
import { isSecretUnder, looksLikePassword } from './values.js'

// Lists and objects under a credential's name. Logs cut them off and each language has its own syntax, so these read
// only what all have in common: brackets or indentation, strings, and a separator after a field's name.

export const NESTED_PATTERNS = {
  /** An opening bracket, after the type that Go, PHP, Node, Rust, Java or Python prints before it. */
  opening:
    /(?:(?:\[\d*\]|map\[\w+\])+[\w.]+(?: \{\})?(?=\{)|map(?=\[)|array:\d+ |\s{0,80}[Aa]rray(?:\(\d+\))?\s{0,80}|(?:Some|Ok|Optional|Secret\w{0,20}|frozenset|set)(?=[([])|&?(?:[a-z]\w{0,40}\.)?[A-Z]\w{0,40}(?:\(\d+\))? ?(?=[({[](?:[\s"']|\w{1,40}[=:])))?[({[]/y,
  token:
    /(?<space>[ \t\r,;]+)|(?<label>\[[\w.:" -]{1,100}\] ?=>|:?[\w.@-]{1,100}(?: ?=>| ?=|:(?!\/\/)))|(?<type>string\(\d+\)|(?:\w{1,40}(?:\(\d+\))? ?|[bu])(?=[({["']))|(?<word>\d{1,3}(?:(?:, ?| )\d{1,3}){5,200}|[^\s,"'`\\()[\]{}]+)|./sy,
  afterFieldName: /^ ?(?::|=>)/,
  goesOn: /\n(?:[ \t)}\]({[]|\r?\n)/y,
  line: /\r?\n(?<indent>[ \t]*)(?<content>[^\r\n]*)/y,
  entry: /^(?:[-*] +){0,4}(?:["':]?(?<field>[\w./-]{1,100})["']?(?::(?: +|$)|(?<=^[\w.]+)=(?![=\s]|$)))?/,
  namesItsSource: /name|id$|path|file|dir|type|ref|provider|backend|source|region|error|message/i,
  aroundLabel: /[^\w.-]+$|^\W+/g,
  quoted: /^(["']).*\1$/,
  secretData: /^(?:data|stringData)$/,
  plural: /(?:password|secret|key|token)s$/i
}

export interface Parent {
  name: string
  kind: NameKind
}

/** Each bracket under a credential's name starts a search, so this bounds how often a character is read. */
const DEEPEST = 8

export interface Nested {
  spans: Span[]
  end: number
}

export function inBrackets(text: string, start: number, parent: Parent): Nested | undefined {
  NESTED_PATTERNS.opening.lastIndex = start
  if (!NESTED_PATTERNS.opening.test(text)) return undefined
  const spans: Span[] = []
  const fields = ['']
  let field = ''
  let position = NESTED_PATTERNS.opening.lastIndex
  const add = (from: number, to: number): void => {
    if (isSecretIn(parent, field || (fields.at(-1) ?? ''), text.slice(from, to))) spans.push([from, to])
    field = ''
  }
  while (fields.length && fields.length <= DEEPEST && position < text.length) {
    NESTED_PATTERNS.token.lastIndex = position
    NESTED_PATTERNS.goesOn.lastIndex = position
    const { 0: token, groups = {} } = NESTED_PATTERNS.token.exec(text) ?? {}
    if (!token || token === '\\' || (token === '\n' && !NESTED_PATTERNS.goesOn.test(text))) break
    position += token.length
    if (groups.label) field = /[a-z]/i.test(token) ? token.replace(NESTED_PATTERNS.aroundLabel, '') : ''
    else if (groups.word) add(position - token.length, position)
    else if (/^["'`]$/.test(token)) {
      const end = closingQuote(text, position, token)
      const separator = NESTED_PATTERNS.afterFieldName.exec(text.slice(end + 1, end + 4))?.[0] ?? ''
      if (separator) field = text.slice(position, end)
      else add(position, end)
      position = text[end] === token ? end + 1 + separator.length : end
    } else if (/^[({[]$/.test(token)) {
      fields.push(field || (fields.at(-1) ?? ''))
      field = ''
    } else if (/^[)}\]]$/.test(token)) fields.pop()
  }
  return { spans, end: position }
}

/** The lines of YAML below a name whose line ends at `start`. In a text block, every line is part of the value. */
export function inBlock(text: string, start: number, indent: number, parent: Parent, isText: boolean): Nested {
  const spans: Span[] = []
  let end = start
  for (;;) {
    NESTED_PATTERNS.line.lastIndex = end
    const { indent: own, content = '' } = NESTED_PATTERNS.line.exec(text)?.groups ?? {}
    const isItem = own?.length === indent && content.startsWith('- ')
    if (own === undefined || (own.length <= indent && !isItem && (content || !isText))) break
    end = NESTED_PATTERNS.line.lastIndex
    const entry = isText ? undefined : NESTED_PATTERNS.entry.exec(content)
    const value = content.slice(entry?.[0].length).trimEnd()
    const from = end - content.length + (entry?.[0].length ?? 0)
    const quotes = NESTED_PATTERNS.quoted.test(value) ? 1 : 0
    const inner = value.slice(quotes, value.length - quotes)
    if (isText ? inner : isSecretIn(parent, entry?.groups?.field ?? '', inner))
      spans.push([from + quotes, from + quotes + inner.length])
  }
  const [first, last] = [spans[0], spans.at(-1)]
  return { spans: isText && first && last ? [[first[0], last[1]]] : spans, end }
}

function isSecretIn({ name, kind }: Parent, field: string, value: string): boolean {
  if (isValidatorMessage(value) || isVariableName(value.split(/[ :]/, 1)[0] ?? '') || namesAnError(value)) return false
  if (!field && isErrorLine(value)) return false
  // In a Secret, or a map of several credentials, a field says what its credential is for.
  const isLabel =
    NESTED_PATTERNS.secretData.test(name) ||
    (NESTED_PATTERNS.plural.test(name) && !NESTED_PATTERNS.namesItsSource.test(field))
  if (describesCredential(field) && !isLabel) return looksLikePassword(value)
  // A Secret volume's `key` names a file.
  return isSecretUnder(name, value, field === 'key' && name === 'secret' ? kindOfName(field) : kind)
}
