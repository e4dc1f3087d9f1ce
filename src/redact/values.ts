import { kindOfName } from './names.js'

export const VALUE_PATTERNS = {
  switch: /^(?:true|false|yes|no|on|off|null|nil|none|undefined|enabled|disabled|-?\d{1,3})$/i,
  placeholder:
    /^(?:\$\{[\w.-]+\}|\$\([\w.-]+\)|\$[({](?:[A-Z_][A-Z\d_]*|[A-Za-z_.-]+)|\$[A-Z_][A-Z\d_]*|\{\{(?:[ .-].*|[A-Za-z_.]*|.*\}\})|%[sv]|<[a-z _-]+>?|<set to .*|\[(?:Object|Array|FILTERED|Filtered|Redacted|REDACTED)\]|\[?redacted\]?)$/,
  path: /^(?:file:\/{0,2}|~|\.{1,2})?\/[a-z._-]+(?:\/[\w.-]+)*\/?$/,
  ordinaryWord:
    /^(?:password|secret|token|key|auth|basic|bearer|default|required?|optional|disable|prefer|verify-(?:ca|full)|prod(?:uction)?|staging|dev(?:elopment)?|test(?:ing)?|local(?:host)?|127\.0\.0\.1|0\.0\.0\.0|debug|info|warn(?:ing)?|error|verbose|root|admin|user(?:name)?|guest|app|api|web|server|service|cluster|database|public|master|main|latest|https?|json|utf-?8|postgres(?:ql)?|mysql|mariadb|mongo(?:db)?|redis|rabbitmq|kubernetes|docker)$/i,
  /** Their digits say nothing about a password. */
  technicalTerm:
    /oauth[12]|auth0|base(?:32|58|64)|sha-?(?:1|224|256|384|512)|md5|ed25519|argon2|pkcs#?\d\d?|pbkdf2|x509|aes-?(?:128|256)|rsa-?(?:2048|4096)|[hre]s(?:256|384|512)|utf-?(?:8|16)|http2|(?:int|float)(?:16|32|64)|ipv[46]|(?:log|neo|slf)4j|psycopg[23]|^(?:urllib3|sqlite3|boto3|mysql2|python3\d{0,2})$|^(?:ec2|s3|k8s)|v\d(?:(?:alpha|beta)\d)?$/gi,
  login: /^[\w.@-]+:(?!\/\/)\S+$/,
  longHex: /^[\da-f]{32,}$/i,
  piece: /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g,
  oneCaseToken: /^[a-z]{0,8}[_-]?[a-z\d]{16,}=*$/i,
  commitOrDigest: /^(?:[\da-f]{40}|[\da-f]{64})$/,
  uuid: /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i,
  noPassword: /\s|^[/$%]|:\/\/|(?:Error|Exception)\b/,
  identifier: /^[A-Za-z]+(?:\d{1,3}j?\d?[A-Z][A-Za-z]+)+(?<=[a-z]{3})$/,
  auth: /^_?auth$/i,
  code: /code$/i,
  callOrFile: /[(:]|\.[a-z]{2,5}$/
}

/** True for what stands under a credential's name without being one: a switch, a path, a placeholder, a mask. */
export function isPlainlyHarmless(value: string): boolean {
  if (value.length > 512) return false
  return (
    VALUE_PATTERNS.switch.test(value) ||
    isStandIn(value) ||
    (VALUE_PATTERNS.path.test(value) && !value.split('/').some(looksGenerated))
  )
}

/** Hiding one everywhere would garble each message that has it, and the gaps would give the word away. */
export function isOrdinaryWord(value: string): boolean {
  return VALUE_PATTERNS.ordinaryWord.test(value)
}

const looksGenerated = (segment: string): boolean => looksRandom(segment) || looksLikePassword(segment)

/** A variable that was not expanded, or a mask such as `****`. */
export function isStandIn(value: string): boolean {
  if (/[\p{L}\p{N}]/u.test(value)) return VALUE_PATTERNS.placeholder.test(value)
  return value.length < 4 || new Set(value).size < 3
}

/** Generated text changes between digits, capitals and small letters far more often than words do. */
export function looksRandom(value: string): boolean {
  if (value.length < 16 || /[^\w+/=.~%-]/.test(value)) return false
  if (VALUE_PATTERNS.longHex.test(value)) return true
  const pieces = value.match(VALUE_PATTERNS.piece) ?? []
  const characters = pieces.join('')
  const hasBothCases = /[a-z]/.test(value) && /[A-Z]/.test(value)
  // In one case only, short pieces between separators make a host name, a version or a UUID.
  if (!hasBothCases && !VALUE_PATTERNS.oneCaseToken.test(value)) return false
  return characters.length < pieces.length * (hasBothCases ? 3.3 : 4)
}

/** Random, and no commit id or digest. */
export function isGeneratedToken(value: string): boolean {
  return looksRandom(value) && !VALUE_PATTERNS.commitOrDigest.test(value)
}

export function isUuid(value: string): boolean {
  return VALUE_PATTERNS.uuid.test(value)
}

const hasDigit = (value: string): boolean =>
  /\d/.test(value) && /\d/.test(value.replace(VALUE_PATTERNS.technicalTerm, ''))

/** Small letters, a digit, and a capital or a symbol: words, hosts and Kubernetes' names have no such mix. */
export function looksLikePassword(value: string): boolean {
  if (value.length < 6 || VALUE_PATTERNS.noPassword.test(value)) return false
  return /[a-z]/.test(value) && hasDigit(value) && /[A-Z!#$%^&*]/.test(value)
}

/** A class or a setting with a digit in its name, such as OAuth2Client. */
export function isIdentifier(value: string): boolean {
  return VALUE_PATTERNS.identifier.test(value) && !looksRandom(value)
}

export function hasLetterAndDigit(value: string): boolean {
  return value.length >= 6 && hasDigit(value) && /[a-z]/i.test(value)
}

export function isSecretUnder(name: string, value: string, kind = kindOfName(name)): boolean {
  if (kind !== 'hint') return kind !== 'harmless' && !isPlainlyHarmless(value)
  if (looksRandom(value)) return true
  if (VALUE_PATTERNS.auth.test(name) && VALUE_PATTERNS.login.test(value)) return true
  return !VALUE_PATTERNS.code.test(name) && looksLikePassword(value) && !VALUE_PATTERNS.callOrFile.test(value)
}
