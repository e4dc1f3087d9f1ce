import { oneOf, wordsOfName } from './lexing.js'

/**
 * What a name says about its value. People choose a `password`, so it can look like anything; a `token` is usually
 * generated; a `hint`, such as `key` or `session`, is too common to count without a random-looking value.
 */
export type NameKind = 'password' | 'token' | 'hint' | 'harmless'

export const NAME_PATTERNS = {
  /** Every name that is not harmless holds one of these, so a text without any needs no closer look. */
  credentialWord:
    /pass|pw|psw|pin|mnemonic|secret|token|cred|auth|key|jwt|bearer|cookie|salt|pepper|psk|otp|dockerconfig|sess|sid|sig|hmac|pat|sas|code|phrase|senha|contrasena|kennwort|licen|userinfo|community/i,
  password:
    /pass(?:wor[dt]|wd|phrase|code)s?$|^(?:db|pg|ssh|user|admin|root|require|store|key|smtp|mysql|sql|mail|redis|ldap|bind|ftp|mongo|proxy)?(?:pass|pwd?)$/,
  otherPasswords: oneOf('psw pswd pin mnemonic masterauth senha contrasena kennwort userinfo'),
  token: /(?:secrets?|token|credentials?|authorization|(?:api|access|secret|private|app|auth|license)keys?)$/,
  compound:
    /(?:api|access|private|encryption|signing|master|session)key|keydata|authuserinfo|(?:seed|recovery)phrase|snmpcommunity/,
  otherTokens: oneOf('creds jwt bearer cookie cookies salt pepper psk otp totp dockerconfigjson rediscliauth'),
  hints: oneOf(
    'key keys auth tokens session sessionid jsessionid phpsessid sid sig signature hmac pat sas code license'
  ),
  /** A last word that makes the value a fact about a credential, as in PASSWORD_FILE or TokenError. */
  describes: oneOf(`file files filename path dir directory folder name names namespace ref arn id ids url uri
  endpoint host hostname port addr address domain issuer audience scope scopes type kind mode method
  provider backend store source engine manager class format algorithm alg encoder encryption policy header field param
  prefix ttl timeout expiry expires expiration lifetime age interval seconds minutes hours days ms at length size count
  limit min max rounds attempts retries version enabled disabled required optional secure stdin
  region error exception err warning failed failure status`),
  /** A word before `key` or `secret` that makes it a label or the name of a Secret. */
  qualifies: oneOf(`public pub cache partition sort primary foreign routing topology label annotation idempotency
  object s3 row shard hash lock map index group message duplicate missing unknown existing pull full config`),
  /** The words of a field of Kubernetes or of a chart that names a label, a taint, a Secret or one of its keys. */
  reference:
    /(?:^| )(?:(?:tolerations|taints|match expressions|match fields|items|(?:key|secret|map|remote) ref) key|label keys|existing secret(?: \w+)* key|secret keys(?: \w+)+ key|from secrets?)$/,
  image: /(?:^| )image(?: tag| repository| digest)?$/,
  /** Fields that stand beside a credential, in the object or the table that holds it. */
  beside: oneOf(`user username login email database db origin message msg errors reason description role project
  server service account`),
  build: /(?:^|_)(?:commit|sha\d*|revision|version|digest|checksum|hash|tag|build|release|image)(?:_|$)/i,
  /** A longer number is more likely an account or a card than a setting. */
  numberOrBoolean: /^(?:-?\d{1,12}(?:\.\d{1,6})?|true|false|yes|no|on|off)$/i,
  keyOrSecret: /^(?:key|secret)s?$/,
  kindOfToken: /^(?:api|access|auth|refresh|bearer)$/,
  keyOrAuth: /^_?(?:key|auth)$/i,
  personalNumber: /card|cvv|ssn|seed|iban/i
}

export function hasCredentialWord(text: string): boolean {
  return NAME_PATTERNS.credentialWord.test(text)
}

export function kindOfName(name: string): NameKind {
  if (!hasCredentialWord(name)) return 'harmless'
  const words = wordsOfName(name)
  const last = words.at(-1) ?? ''
  const previous = words.at(-2) ?? ''
  if (last === 'id' && previous === 'secret') return 'token'
  if (last === 'id' && previous === 'session') return 'hint'
  // .NET puts PublicKeyToken in the name of every assembly.
  if (NAME_PATTERNS.describes.test(last) || name === 'PublicKeyToken' || namesAnImage(name)) return 'harmless'
  if (NAME_PATTERNS.reference.test(words.slice(-8).join(' '))) return 'hint'
  if (NAME_PATTERNS.keyOrSecret.test(last) && NAME_PATTERNS.qualifies.test(previous)) return 'hint'
  if (last === 'secret' && previous === 'tls') return 'hint'
  if (words.some((word) => NAME_PATTERNS.password.test(word) || NAME_PATTERNS.otherPasswords.test(word))) {
    return previous === 'proxy' && last === 'pass' ? 'harmless' : 'password'
  }
  if (words.some((word) => NAME_PATTERNS.token.test(word) || NAME_PATTERNS.otherTokens.test(word))) return 'token'
  if (NAME_PATTERNS.compound.test(words.join(''))) return 'token'
  if (last === 'tokens' && NAME_PATTERNS.kindOfToken.test(previous)) return 'token'
  if (previous && (last === 'key' || last === 'pat' || last === 'auth')) return 'token'
  return NAME_PATTERNS.hints.test(last) || words.includes('key') ? 'hint' : 'harmless'
}

export function isCredentialName(name: string): boolean {
  const kind = kindOfName(name)
  return kind === 'password' || kind === 'token' || NAME_PATTERNS.keyOrAuth.test(name)
}

export function describesCredential(name: string): boolean {
  const last = wordsOfName(name).at(-1) ?? ''
  return NAME_PATTERNS.describes.test(last) || NAME_PATTERNS.beside.test(last)
}

export function namesABuild(name: string): boolean {
  return NAME_PATTERNS.build.test(name)
}

export function namesAnImage(name: string): boolean {
  return NAME_PATTERNS.image.test(wordsOfName(name).join(' '))
}

export function isShowableEnv(name: string, value: string): boolean {
  return (
    NAME_PATTERNS.numberOrBoolean.test(value) &&
    kindOfName(name) === 'harmless' &&
    !NAME_PATTERNS.personalNumber.test(name)
  )
}
