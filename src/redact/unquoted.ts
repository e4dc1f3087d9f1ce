import { type Assignment, isProse } from './messages.js'

// Nothing marks the end of an unquoted value, so the text before its name has to say which format this is.

export const PATTERNS = {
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
  return ahead.slice(0, endAt(ahead, 0, PATTERNS.endOfWord))
}

/** Where the value may end, nearest first. All of it is hidden, and each part is learned from a spec. */
export function endsOfUnquoted(text: string, start: number, ahead: string, assignment: Assignment): number[] {
  const { name, kind, separator, before } = assignment
  const startsLine = PATTERNS.startsLine.test(before)
  if (
    separator === '=' &&
    (PATTERNS.afterSemicolon.test(before) || PATTERNS.connectionField.test(ahead.split('\n')[0] ?? ''))
  )
    return [endAt(text, start, PATTERNS.endInConnectionString)]
  if (/[?&]$/.test(before)) return [endAt(text, start, PATTERNS.endInQuery)]
  if (startsLine && PATTERNS.spacedSeparator.test(separator)) return [endAt(text, start, PATTERNS.endOfRealLine)]

  const inLine = PATTERNS.inList.test(before) ? PATTERNS.endInList : PATTERNS.endOfWord
  const end = endAt(text, start, startsLine && !assignment.nameIsQuoted ? /\s/g : inLine)
  const rest = ahead.slice(end - start).split(PATTERNS.endOfLine)[0] ?? ''
  const isPhrase = PATTERNS.phrase.test(name)
  const isSentence = isProse(rest.split(' ')[1] ?? '') && !isPhrase
  if (!PATTERNS.anotherWord.test(rest) || kind === 'hint' || isSentence || name.startsWith('-')) return [end]
  const more = PATTERNS.moreWordsThenField.exec(rest)
  if (more) return [end, end + more[0].length]
  const takesLine = isPhrase || (kind === 'password' && (startsLine || /^[A-Z_]+$/.test(name)))
  const isNextField = PATTERNS.nextField.test(rest)
  return takesLine && !isNextField && !PATTERNS.runsACommand.test(rest)
    ? [end, endAt(text, start, PATTERNS.endOfLine)]
    : [end]
}

function endAt(text: string, start: number, terminator: RegExp): number {
  terminator.lastIndex = start
  const end = terminator.exec(text)?.index ?? text.length
  const tail = text.slice(Math.max(start, end - 12), end)
  return end - (PATTERNS.closingMarks.exec(tail)?.[0].length ?? 0)
}
