import { type Assignment, isProse } from './messages.js'

// Nothing marks the end of an unquoted value, so the text before its name has to say which format this is.

const END_OF_WORD = /\s|\\+[nr"]|,(?=["'][\w.-]{1,40}["']:)|["'](?=[\s,;:)}\]]|$)|$/g
const END_OF_LINE = /[\r\n]|\\+[nr"]|$/g
/** Where a name starts a line, the text is not inside a string, and a backslash is part of the value. */
const END_OF_REAL_LINE = /[\r\n]|$/g
const END_IN_QUERY = /\s|\\+[nr"]|&(?=[\w.-]{1,40}=)|["'](?=[\s,;:)}\]]|$)|$/g
const END_IN_LIST = /\s|\\+[nr"]|,(?=["']?[\w.-]{1,40}["']?[=:])|["'](?=[\s,;:)}\]]|$)|$/g
const END_IN_CONNECTION_STRING = /[;\r\n"]|\\+[nr"]|$/g

const CONNECTION_FIELD = /;\s?(?:server|host|data ?(?:source|base)|user(?: ?id|name)?|uid|port|initial catalog)=/i
const MORE_WORDS_THEN_FIELD = /^(?: [^\s=:,(){}[\]]+){1,8}?(?=,? [\w.-]+(?: ?=|:\S)|, \w+: | ?[)}\]])/
const RUNS_A_COMMAND = /^ (?:exec |\.{0,2}\/|[A-Z_]+=)| (?:--?[a-z]|&&|\|)/

export function firstWord(ahead: string): string {
  return ahead.slice(0, endAt(ahead, 0, END_OF_WORD))
}

/** Where the value may end, nearest first. All of it is hidden, and each part is learned from a spec. */
export function endsOfUnquoted(text: string, start: number, ahead: string, assignment: Assignment): number[] {
  const { name, kind, separator, before } = assignment
  const startsLine = /(?:^|\n)[ \t-]*(?:export |\[)?$/.test(before)
  if (separator === '=' && (/\S; ?$/.test(before) || CONNECTION_FIELD.test(ahead.split('\n')[0] ?? '')))
    return [endAt(text, start, END_IN_CONNECTION_STRING)]
  if (/[?&]$/.test(before)) return [endAt(text, start, END_IN_QUERY)]
  if (startsLine && /^(?:: | +(?:=>?|->) )/.test(separator)) return [endAt(text, start, END_OF_REAL_LINE)]

  const inLine = /[,{]["']?$/.test(before) ? END_IN_LIST : END_OF_WORD
  const end = endAt(text, start, startsLine && !assignment.nameIsQuoted ? /\s|$/g : inLine)
  const rest = ahead.slice(end - start).split(/[\r\n]|\\+[nr"]/)[0] ?? ''
  const isPhrase = /phrase|mnemonic/i.test(name)
  const isSentence = isProse(rest.split(' ')[1] ?? '') && !isPhrase
  if (!/^ \S/.test(rest) || kind === 'hint' || isSentence || name.startsWith('-')) return [end]
  const more = MORE_WORDS_THEN_FIELD.exec(rest)
  if (more) return [end, end + more[0].length]
  const takesLine = isPhrase || (kind === 'password' && (startsLine || /^[A-Z_]+$/.test(name)))
  const isNextField = /^ (?:[\w.-]+[=:]|[)}\]])/.test(rest)
  return takesLine && !isNextField && !RUNS_A_COMMAND.test(rest) ? [end, endAt(text, start, END_OF_LINE)] : [end]
}

function endAt(text: string, start: number, terminator: RegExp): number {
  terminator.lastIndex = start
  const end = terminator.exec(text)?.index ?? text.length
  const tail = text.slice(Math.max(start, end - 12), end)
  return end - (/(?<!\[redacted)[,;)}\]]+$/.exec(tail)?.[0].length ?? 0)
}
