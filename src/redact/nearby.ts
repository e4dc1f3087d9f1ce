import { namesAnError } from './messages.js'
import { matchesOf, type Span } from './spans.js'
import { hasLetterAndDigit, isGeneratedToken, isIdentifier, looksLikePassword, looksRandom } from './values.js'

// The last resort, for wordings that no other rule knows: a password-like word where a password is likely.

export const NEARBY_PATTERNS = {
  namesAValue:
    /passw(?:or[dt]|d)|passphrase|requirepass|masterauth|(?<=\w|(?:jwt|client) )secret|secret.?(?:access.?)?key|(?:api|unseal|licen[cs]e).?key|(?<!unexpected |unrecognized )token|credential|command .auth|\bpin\b|mot de passe|contraseña|пароль|密码|パスワード/i,
  mentionsLogin: /secret|\blog(?:ging |ged )?in\b|\bas \S{1,64} with\b|authenticat/i,
  /** A shell's trace, and structs that Go and Scala print without the names of their fields. */
  unnamedValues: /^\+{1,9} |\{(?:[^\s"'{}]{1,100} ){1,20}$|[a-z]\((?:[^\s"'(),]{1,100},){1,20}$/,
  mayHoldUnnamedValues: /^\+{1,9} |\{[^\s"'{}]{1,100} |[a-z]\([^\s"'(),]{1,100},\S/m,
  word: /(?<![^\s"'`,;:：|=()[\]{}<>.])[^\s"'`,;:：|=()[\]{}<>./\\]{6,100}(?![^\s"'`,;:|()[\]{}<>.\\])/g,
  somethingElse:
    /(?:\b(?:user(?:name)?|role|host|database|cluster|class|version|commit|revision)|id|name)["']?[ :=]{1,3}["']?$|\w\.$|\bimage \\?"[^\s"]*$/i,
  /** A plain word with a digit can be the name of anything. */
  beforeName:
    /\b(?:(?<!(?:jwt|client) )secrets?|configmap|volume|namespace|pod|container|node|service|account|key|table|column|relation|db|module|named|plugin|bucket|lookup|resolve|enotfound|from|for|as|in|on|at|of)["']?[ :=]{1,3}["'`]?$/i,
  afterNameOrCode: /^(?:\.\w|\(|["']?:\s?["'{[\d/])/,
  /** As a value stands below a prompt, or in redis-cli's list. */
  startsLine: /\n[ \t]*(?:\d\) ")?$/,
  /** Validators, SQL errors and annotated tracebacks quote a value some lines below its name. */
  quotesAValue: /(?:└ |\b(?:data|value|input|input string): |\[parameters: .*|\n[ \t]*)["']$/,
  endsLine: /^"?\s*$/,
  flagOrMigration: /^-(?!p)|^\+Use|^\d{4,}_/,
  apiKey: /(?:api|access).?key\W+$/i,
  smallLettersAndDigits: /^[a-z\d]{8,}$/,
  idOrQuantity: /^(?:0x)?[\da-f]+$|^\d+[a-z]{1,5}$|^(?:\d+[hms])+$/
}

const mentions = (text: string): boolean =>
  NEARBY_PATTERNS.namesAValue.test(text) || NEARBY_PATTERNS.mentionsLogin.test(text)

const REACH = 80
const REACH_OF_QUOTED = 400

export function nearbySecrets(text: string): Span[] {
  if (!mentions(text) && !NEARBY_PATTERNS.mayHoldUnnamedValues.test(text)) return []
  return matchesOf(text, NEARBY_PATTERNS.word).flatMap(({ 0: word, index }): Span[] => {
    if (!hasLetterAndDigit(word) || isIdentifier(word) || namesAnError(word) || mentions(word)) return []
    const end = index + word.length
    const before = text.slice(Math.max(0, index - REACH_OF_QUOTED), index)
    const after = text.slice(end, end + REACH).split('\n')[0] ?? ''
    return isLikelyValue(word, before, after) ? [[index, end]] : []
  })
}

/** Whether some word would be taken for a password, if one were mentioned near it. */
export function hasPossiblePassword(text: string): boolean {
  return text
    .split(/[\s"'`,;:|=()[\]{}<>./\\]+/)
    .flatMap((word) => [word, ...word.split('@')])
    .filter((word) => word.length <= 200 && hasLetterAndDigit(word) && !isIdentifier(word))
    .some((word) => looksLikePassword(word) || isWeakPassword(word) || isGeneratedToken(word))
}

function isLikelyValue(word: string, earlier: string, after: string): boolean {
  const close = earlier.slice(-REACH)
  const isAlone = NEARBY_PATTERNS.startsLine.test(close) && NEARBY_PATTERNS.endsLine.test(after)
  const before = (isAlone ? close.replace(NEARBY_PATTERNS.startsLine, '').trimEnd() : close).split('\n').at(-1) ?? ''
  if (
    NEARBY_PATTERNS.somethingElse.test(before) ||
    NEARBY_PATTERNS.afterNameOrCode.test(after) ||
    NEARBY_PATTERNS.flagOrMigration.test(word)
  )
    return false
  const isStrong = looksLikePassword(word)
  if (!isStrong && !isWeakPassword(word) && !(isAlone && looksRandom(word))) return false
  if (NEARBY_PATTERNS.quotesAValue.test(close) && /^["']/.test(after) && NEARBY_PATTERNS.namesAValue.test(earlier))
    return true
  if (isStrong) return mentions(`${before} ${after}`) || NEARBY_PATTERNS.unnamedValues.test(before)
  return (
    NEARBY_PATTERNS.namesAValue.test(before) &&
    (!NEARBY_PATTERNS.beforeName.test(before) || NEARBY_PATTERNS.apiKey.test(before))
  )
}

/** Small letters and digits that are no id in hex and no quantity. */
function isWeakPassword(word: string): boolean {
  return NEARBY_PATTERNS.smallLettersAndDigits.test(word) && !NEARBY_PATTERNS.idOrQuantity.test(word)
}
