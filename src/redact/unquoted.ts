import { type Assignment, isProse } from './messages.js'

// Nothing marks the end of an unquoted value, so the text before its name has to say which format this is.

export const UNQUOTED_PATTERNS = {
  endOfWord: /\s|\\+[nr"]|,(?=["'][\w.-]{1,40}["']:)|["'](?=[\s,;:)}\]]|$)/g,
  endOfLine: /[\r\n]|\\+[nr"]/g,
  /** Where a name starts a line, the text is not inside a string, and a backslash is part of the value. */
  endOfRealLine: /[\r\n]/g,
  endInQuery: /\s|\\+[nr"]|&(?=[\w.-]{1,40}=)|["'](?=[\s,;:)}\]]|$)/g,
  endInList: /\s|\\+[nr"]|,(?=["']?[\w.-]{1,40}["']?[=:])|["'](?=[\s,;:)}\]]|$)/g,
  endInConnectionString: /[;\r\n"]|\\+[nr"]/g,
  connectionField: /;\s?(?:server|host|data ?(?:source|base)|user(?: ?id|name)?|uid|port|initial catalog)=/i,
  moreWordsThenField: /^(?: [^\s=:,(){}[\]]+){1,8}?(?=,? [\w.-]+(?: ?=|:\S)|, \w+: | ?[)}\]])/,
  runsACommand: /^ (?:exec |\.{0,2}\/|[A-Z_]+=)| (?:--?[a-z]|&&|\|)/,
  startsLine: /(?:^|\n)[ \t-]*(?:export |\[)?$/,
  afterSemicolon: /\S; ?$/,
  spacedSeparator: /^(?:: | +(?:=>?|->) )/,
  inList: /[,{]["']?$/,
  phrase: /phrase|mnemonic/i,
  anotherWord: /^ \S/,
  nextField: /^ (?:[\w.-]+[=:]|[)}\]])/,
  closingMarks: /(?<!\[redacted)[,;)}\]]+$/
}

export function firstWord(ahead: string): string {
  return ahead.slice(0, endAt(ahead, 0, UNQUOTED_PATTERNS.endOfWord))
}

/** Where the value may end, nearest first. All of it is hidden, and each part is learned from a spec. */
export function endsOfUnquoted(text: string, start: number, ahead: string, assignment: Assignment): number[] {
  const { name, kind, separator, before } = assignment
  const startsLine = UNQUOTED_PATTERNS.startsLine.test(before)
  if (
    separator === '=' &&
    (UNQUOTED_PATTERNS.afterSemicolon.test(before) ||
      UNQUOTED_PATTERNS.connectionField.test(ahead.split('\n')[0] ?? ''))
  )
    return [endAt(text, start, UNQUOTED_PATTERNS.endInConnectionString)]
  if (/[?&]$/.test(before)) return [endAt(text, start, UNQUOTED_PATTERNS.endInQuery)]
  if (startsLine && UNQUOTED_PATTERNS.spacedSeparator.test(separator))
    return [endAt(text, start, UNQUOTED_PATTERNS.endOfRealLine)]

  const inLine = UNQUOTED_PATTERNS.inList.test(before) ? UNQUOTED_PATTERNS.endInList : UNQUOTED_PATTERNS.endOfWord
  const end = endAt(text, start, startsLine && !assignment.nameIsQuoted ? /\s/g : inLine)
  const rest = ahead.slice(end - start).split(UNQUOTED_PATTERNS.endOfLine)[0] ?? ''
  const isPhrase = UNQUOTED_PATTERNS.phrase.test(name)
  const isSentence = isProse(rest.split(' ')[1] ?? '') && !isPhrase
  if (!UNQUOTED_PATTERNS.anotherWord.test(rest) || kind === 'hint' || isSentence || name.startsWith('-')) return [end]
  const more = UNQUOTED_PATTERNS.moreWordsThenField.exec(rest)
  if (more) return [end, end + more[0].length]
  const takesLine = isPhrase || (kind === 'password' && (startsLine || /^[A-Z_]+$/.test(name)))
  const isNextField = UNQUOTED_PATTERNS.nextField.test(rest)
  return takesLine && !isNextField && !UNQUOTED_PATTERNS.runsACommand.test(rest)
    ? [end, endAt(text, start, UNQUOTED_PATTERNS.endOfLine)]
    : [end]
}

function endAt(text: string, start: number, terminator: RegExp): number {
  terminator.lastIndex = start
  const end = terminator.exec(text)?.index ?? text.length
  const tail = text.slice(Math.max(start, end - 12), end)
  return end - (UNQUOTED_PATTERNS.closingMarks.exec(tail)?.[0].length ?? 0)
}
