import { isValidatorMessage, isVariableName } from './messages.js'
import { matchesOf, type Span } from './spans.js'
import { hasLetterAndDigit, isPlainlyHarmless, looksLikePassword } from './values.js'

export const CALL_PATTERNS = {
  call: /(?<!\w)(?<name>\w{1,100})(?<assigned>["']?(?:=|: ))?\((?=[^()\n]{0,200}["'])/g,
  /** One argument: a string, or anything else up to the next comma. */
  argument:
    /\s?(?:b?(?<quote>["'])(?<string>(?:\\.|(?!\k<quote>[,)])[^\\\n]){0,500})\k<quote>|(?:[^,()\n]|\([^()\n]{0,100}\)){0,200})(?<end>[,)])/dy,
  logsIn:
    /(?:log_?in|auth|authenticate|credentials?|ldap_bind|authentication(?:token)?|^set_?password|^password_(?:hash|verify))$/i,
  connects: /connect(?:ion)?$|^(?:__construct|PDO|mysqli)$/i,
  onlyReads: /^(?:get|load|read|fetch|find|require)(?!connection)/i,
  /** PHP and Perl print each call's arguments in a stack trace. */
  stackFrame: /#\d+ (?:\[internal function\]|\S+\(\d+\)): \S*$|\t[\w:]+$/,
  masked: /^[^\n]*SensitiveParameterValue/,
  takesPassword: /password/i
}

const MOST_ARGUMENTS = 12

/** Arguments have no names, so the function's name and their position have to tell which is the password. */
export function argumentSecrets(text: string): Span[] {
  if (!text.includes('(')) return []
  return matchesOf(text, CALL_PATTERNS.call).flatMap(({ 0: opening, index, groups: { name = '', assigned } = {} }) => {
    const logsIn = CALL_PATTERNS.logsIn.test(name) && !CALL_PATTERNS.onlyReads.test(name)
    const connects = CALL_PATTERNS.connects.test(name) && !assigned
    const isFrame = CALL_PATTERNS.stackFrame.test(text.slice(Math.max(0, index - 200), index + name.length))
    if (!logsIn && !connects && !isFrame) return []
    const strings = stringArguments(text, index + opening.length)
    // PHP 8.2 and later leave the password out, which moves the arguments after it.
    const isMasked = CALL_PATTERNS.masked.test(text.slice(index, index + 300))
    return strings.filter((span, position) => {
      const value = text.slice(...span)
      if (isPlainlyHarmless(value) || isVariableName(value) || isValidatorMessage(value)) return false
      if (isMasked) return looksLikePassword(value)
      if (logsIn && position >= Math.min(1, strings.length - 1))
        return strings.length > 1 || /\d/.test(value) || CALL_PATTERNS.takesPassword.test(name)
      if (connects && position > 0) return position === 2 || hasLetterAndDigit(value)
      return looksLikePassword(value) && !/[\\=]/.test(value)
    })
  })
}

function stringArguments(text: string, start: number): Span[] {
  const strings: Span[] = []
  CALL_PATTERNS.argument.lastIndex = start
  for (let count = 0; count < MOST_ARGUMENTS; count++) {
    const match = CALL_PATTERNS.argument.exec(text)
    const span = match?.indices?.groups?.string
    if (span) strings.push(span)
    if (match?.groups?.end !== ',') break
  }
  return strings
}
