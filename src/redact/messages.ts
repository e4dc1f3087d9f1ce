import { oneOf, wordsOfName } from './lexing.js'
import { isCredentialName, type NameKind } from './names.js'
import { hasLetterAndDigit, isUuid, looksLikePassword, looksRandom } from './values.js'

// Most colons after "token" or "secret" assign nothing: they lead to the rest of a message, a tag or a line number.

export const MESSAGE_PATTERNS = {
  faults: oneOf(`absent bad blank can't cannot corrupt corrupted couldn't denied doesn't empty eof error expected
  expired failed failure forbidden illegal inappropriate incorrect insufficient invalid malformed mandatory mismatch missing must not
  refused rejected required requires revoked should timeout too unable unauthenticated unauthorized unavailable unbound
  undefined unexpected unknown unrecognized unset unsupported wrong`),
  otherProse:
    oneOf(`a access an and are argument at authentication be but can configured connection context converting could
  decryption dial does environment field file flag for found from get has in input is key length loaded longer maximum may minimum needs no of
  ok on open option or parameter parse parsing pem permission please post present provided read received request rpc set shorter signature stat
  string the this timed to valid value variable was when will with`),
  errorCode:
    /^(?:E(?:NO[A-Z]{2,8}|ACCES|PERM|ISDIR|INVAL|EXIST|CONN[A-Z]{4,8}|TIMEDOUT|PIPE|ROFS|IO|MFILE|[A-Z]{3,4}UNREACH|AI_[A-Z]+)|ERR?_[A-Z\d_]+|WRONGPASS|NOAUTH|AADSTS\d+)$/,
  faultInAName: /^(?:no|non|err|errno|exception|exceeded|exhausted|throttling|disabled|unreachable|unrecognised)$/,
  sourceCode: /^(?:(?:[a-z_]+\.)*[a-z_]+(?:\(\)|[([]["':]|\($)|(?:self|process\.env|os|settings)\.[a-z_]+$)/i,
  sourceFile: /\.(?:[cm]?[jt]sx?|py|go|rb|java|kt|cs|rs|php|sh|ya?ml|json|conf|txt|pem|key|crt|enc)$/,
  tagOrPort: /^(?:v?\d+(?:\.[\w.-]+)?|[\da-f]{7}|[\da-f]{40}|latest|main|stable)(?:[/@:].*)?$/,
  subcommand: /^(?:edit|show|diff|fetch|create|generate|generate-keypair|rotate|list|setup|set|init)[`.]{0,2}$/,
  /** What follows is the thing that was looked for, or why it was not found. */
  lookedFor:
    /\b(?:missing|non-existent|no such|undefined|(?:to|not|n't|cannot|error|failed) (?:find|load|read|get|fetch|open|retriev|resolv|access|mount|obtain|refresh)[a-z]*) (?:[\w-]+ ){0,3}$/i,
  wasNotFound: /^ (?:(?:is |was )?(?:not (?:found|set|defined)|missing)|does not exist)/,
  resourceName: /^(?:[a-z]+\d{0,2}(?:[-_./]+(?:[a-z]+\d{0,2}|\d{1,4}))+|arn:aws\S+)[.,:]?$/,
  address: /^(?:https?:\/\/[^@]+|[a-z\d.-]+:\d{2,5}:?)$/,
  punctuation: /^\(|[.,:;!)]$/g,
  variable: /^[A-Z]+\d?(?:_+[A-Z]+\d?)+$/,
  leadingName: /^\[?([A-Za-z][\w.]*(?:(?:::|\\)\w+)*)(?:[.,:;(]|$)/,
  errorClass: /[a-z](?:Error|Exception)$/,
  scheme: /^(?:Bearer|Basic|Digest|Negotiate)$/,
  missing: /^(?:missing|unset)$/i,
  lastWord: /^ (\S+)\r?(?:\n|$)/,
  expression: /^(?:[a-z_.]+[([]|(?:this|config|cfg|env)\.|await$|new$)/i,
  usageWord: /^(?:TEXT|STRING|VALUE)$/,
  version: /^v?\d{1,2}\.\d{1,2}\.\d{1,2}$/,
  quotedInSentence: /[a-z] ["']$/i,
  keySetting: /(?:api|secret|access)\.key$/,
  printedError: /^\[Errno |^error:[\dA-F]{8}:/,
  unexpected: /unexpected $/i,
  word: /^[A-Za-z][a-z]*$/,
  inSentence: /[a-z] $/i,
  sentenceGoesOn: /^ [a-z]/,
  errorSource: /^(?:[a-z]+(?:\/[a-z]+)?\d?|x509|pkcs\d\d):$/i,
  nameOfSetting: /^[A-Za-z]+\.?$|^[A-Z_]+$/,
  secret: /^secrets?$/i,
  nameOfSecret: /\/|-(?:credentials|creds|secrets|tls|config)\b/,
  clauseGoesOn: /^,? [a-z"]/i
}

const bare = (word: string): string => word.replace(MESSAGE_PATTERNS.punctuation, '').toLowerCase()

/** How a message goes on after "token:" or "--password", as opposed to a value. */
export function isProse(word: string): boolean {
  return MESSAGE_PATTERNS.faults.test(bare(word)) || MESSAGE_PATTERNS.otherProse.test(bare(word))
}

/** What a validator says of a field, such as "Required" or "can't be blank". */
export function isValidatorMessage(text: string): boolean {
  const words = text.split(' ', 30)
  return (
    isProse(words[0] ?? '') &&
    words.some((word) => MESSAGE_PATTERNS.faults.test(bare(word))) &&
    !words.some(hasLetterAndDigit)
  )
}

/** A wrapped error on a line of its own, such as "open /etc/key: no such file". */
export function isErrorLine(text: string): boolean {
  const words = text.split(' ', 30)
  return words.length > 3 && isProse(words[0] ?? '') && text.includes(': ') && !words.some(looksLikePassword)
}

/** Such as DB_PASSWORD, in a list of what is missing. */
export function isVariableName(word: string): boolean {
  return MESSAGE_PATTERNS.variable.test(word) && isCredentialName(word)
}

/** An error's class or code: ENOENT, NoCredentialProviders, invalid_grant, java.io.IOException. */
export function namesAnError(value: string): boolean {
  const word = MESSAGE_PATTERNS.leadingName.exec(value)?.[1] ?? ''
  if (MESSAGE_PATTERNS.errorCode.test(word) || MESSAGE_PATTERNS.errorClass.test(word) || value.startsWith('Err('))
    return true
  const pieces = wordsOfName(word)
  const hasFault = pieces.some(
    (piece) => MESSAGE_PATTERNS.faults.test(piece) || MESSAGE_PATTERNS.faultInAName.test(piece)
  )
  return pieces.length > 1 && hasFault && !/\d/.test(word) && !looksRandom(word)
}

export interface Assignment {
  name: string
  kind: NameKind
  separator: string
  nameIsQuoted: boolean
  /** The text just before the name. */
  before: string
}

/** Whether an unquoted word after a credential's name is something else than its value. */
export function isOrdinaryText(value: string, after: string, assignment: Assignment): boolean {
  const { name, separator } = assignment
  const isEnvLine = separator === '=' && /^[A-Z_]+$/.test(name) && /\d/.test(value)
  if ((MESSAGE_PATTERNS.sourceCode.test(value) && !isEnvLine) || MESSAGE_PATTERNS.scheme.test(value)) return true
  if (separator === '=') return (value === name && /^[,)]/.test(after)) || MESSAGE_PATTERNS.missing.test(value)
  if (isProse(value))
    return (
      !hasLetterAndDigit(MESSAGE_PATTERNS.lastWord.exec(after)?.[1] ?? '') || MESSAGE_PATTERNS.faults.test(bare(value))
    )
  if (separator.includes('=')) return MESSAGE_PATTERNS.expression.test(value)
  if (isVariableName(value.replace(/[.,:]$/, '')) || namesAnError(value)) return true
  if (name.startsWith('-'))
    return value === name.replace(/^-+/, '').toUpperCase() || MESSAGE_PATTERNS.usageWord.test(value)
  if (MESSAGE_PATTERNS.version.test(value)) return true
  if (isUuid(value) || (looksRandom(value) && !(separator === ':' && MESSAGE_PATTERNS.tagOrPort.test(value))))
    return false
  if (assignment.nameIsQuoted) return MESSAGE_PATTERNS.quotedInSentence.test(assignment.before)
  const isFile =
    assignment.before.endsWith('/') ||
    (MESSAGE_PATTERNS.sourceFile.test(name) && !MESSAGE_PATTERNS.keySetting.test(name))
  if (isFile && (separator === ':' || !hasLetterAndDigit(value))) return true
  return separator === ':' ? isTagOrCommand(value, assignment) : continuesMessage(value, after, assignment)
}

function isTagOrCommand(value: string, { name, kind, before }: Assignment): boolean {
  const couldBeImage = /^[a-z-]+$/.test(name) && (kind !== 'password' || name.includes('-'))
  const isPartOfPath = before.endsWith(':') && kind !== 'password'
  return (
    isPartOfPath ||
    (couldBeImage && (MESSAGE_PATTERNS.tagOrPort.test(value) || MESSAGE_PATTERNS.subcommand.test(value)))
  )
}

function continuesMessage(value: string, after: string, { name, kind, before }: Assignment): boolean {
  if (MESSAGE_PATTERNS.printedError.test(value + after)) return true
  if (name === 'token' && MESSAGE_PATTERNS.unexpected.test(before) && /^[a-z]+$/.test(value)) return true
  const isLookedFor = MESSAGE_PATTERNS.lookedFor.test(before) || MESSAGE_PATTERNS.wasNotFound.test(after)
  if (isLookedFor && (MESSAGE_PATTERNS.resourceName.test(value) || MESSAGE_PATTERNS.address.test(value))) return true
  const isWord = MESSAGE_PATTERNS.word.test(value)
  const isInSentence = MESSAGE_PATTERNS.inSentence.test(before)
  if (isWord && MESSAGE_PATTERNS.sentenceGoesOn.test(after) && /^[A-Z]/.test(name) && namesAnError(name)) return true
  if (isInSentence && MESSAGE_PATTERNS.errorSource.test(value)) return true
  if (isLookedFor && isWord && MESSAGE_PATTERNS.sentenceGoesOn.test(after)) return true
  if (kind === 'password') return false
  if (isLookedFor && MESSAGE_PATTERNS.nameOfSetting.test(value)) return true
  if (
    MESSAGE_PATTERNS.secret.test(name) &&
    MESSAGE_PATTERNS.nameOfSecret.test(value) &&
    MESSAGE_PATTERNS.resourceName.test(value)
  )
    return true
  if (isInSentence) return isWord && MESSAGE_PATTERNS.clauseGoesOn.test(after)
  return isWord && MESSAGE_PATTERNS.sentenceGoesOn.test(after) && after.split(/\s/, 5).some(isProse)
}
