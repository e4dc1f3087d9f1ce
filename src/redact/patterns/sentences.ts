import { isProse, isValidatorMessage, isVariableName, namesAnError } from '../messages.js'
import { kindOfName } from '../names.js'
import { hasLetterAndDigit, isIdentifier, isPlainlyHarmless, looksLikePassword, looksRandom } from '../values.js'
import type { MatchedGroups, Patterns } from './pattern.js'

export const SENTENCE_CONDITIONS = {
  readsAsAState: /(?:ed|ing|ble|al|ory|ive|ous|ent|ect|ly|ure|ete|weak|short|long|null|none|right|good|fine)$/,
  keyOrAuth: /^(?:key|auth)$/i,
  setTo: /^ (?:is )?(?:set )?to $/,
  stated: /(?:is|was|to|value|:) $/,
  settingOrAddress: /=|:\d/,
  algorithm: /^(?:sha|md5|scram|argon)/i
}

function isValueInSentence(secret: string, { name = '', link = '' }: MatchedGroups): boolean {
  const kind = kindOfName(name)
  if (kind === 'harmless' || isPlainlyHarmless(secret) || namesAnError(secret) || isVariableName(secret)) return false
  if (secret.startsWith('arn:') || (kind !== 'password' && isIdentifier(secret))) return false
  if (kind === 'hint')
    return SENTENCE_CONDITIONS.keyOrAuth.test(name) && looksLikePassword(secret) && !/[./:]/.test(secret)
  if (looksRandom(secret) || looksLikePassword(secret)) return true
  if (isVariableName(name) && SENTENCE_CONDITIONS.setTo.test(link) && /^\w+$/.test(secret)) return !isProse(secret)
  const isStated = SENTENCE_CONDITIONS.stated.test(link)
  return (
    (kind === 'password' || isStated) &&
    hasLetterAndDigit(secret) &&
    (isStated || !SENTENCE_CONDITIONS.settingOrAddress.test(secret)) &&
    !SENTENCE_CONDITIONS.algorithm.test(secret)
  )
}

/** Credentials that a sentence or an SQL statement names. */
export const SENTENCES: Patterns = {
  nameThenValue: {
    pattern:
      /(?<![\w./-])(?=(?<name>(?:api|access|secret|licen[cs]e) key|(?=[\w.-]{0,100}?(?:pass|pw|secret|token|key|auth|cred|jwt|pin))[a-z][\w.-]{1,100})(?<link>(?: \(\w{1,40}\):?| (?:for|of) (?:user )?[^\s:]{1,64}(?::| is| was)| (?:is|was|has|with|value|now|set|changed|reset|from|to|used|provided):?){0,4} )["'`<[]?(?<secret>[^\s"'`(:=[<>\]][^\s"'`]{4,200}[^\s"'`.,;:)>\]]))/dgi,
    accepts: isValueInSentence
  },
  plainWord: {
    pattern: /\bpassword (?:is|was):? (?<secret>[a-z]{6,64})\.?$/dgim,
    accepts: (secret) => !isProse(secret) && !SENTENCE_CONDITIONS.readsAsAState.test(secret)
  },
  // The lines of redis.conf and .netrc.
  directive: {
    pattern:
      /(?:^[ \t>']{0,40}(?:requirepass|masterauth|password)|\blogin \S{1,100} password) (?<secret>[^\s"'=:][^\s"']{3,200})'?\r?$/dgm,
    accepts: (secret) =>
      !isProse(secret) && !SENTENCE_CONDITIONS.readsAsAState.test(secret) && !isPlainlyHarmless(secret)
  },
  quoted: {
    pattern: /\b(?:password|passphrase)(?: is| was)? (?<quote>["'`])(?<secret>[^\n]{1,200}?)\k<quote>(?!\w)/dgi,
    accepts: (secret) => !isVariableName(secret) && !isValidatorMessage(secret)
  },
  redisAuth: {
    pattern: /\bAUTH (?:[\w-]{1,64} (?=\S+$))?(?<secret>\S{6,200})$/dgm,
    accepts: (secret) => hasLetterAndDigit(secret) && !/^[A-Z\d-]+$/.test(secret)
  },
  sqlPassword: {
    pattern: /(?<![\w'])password(?: for \S{1,100} =)?(?: \(?|\()N?'(?<secret>(?:[^'\n]|''){1,500})'/dgi,
    accepts: (secret) => !isVariableName(secret)
  },
  sqlIdentified: {
    pattern:
      /(?:IDENTIFIED|(?<=['"`] |\b(?:user|to) \S{1,64} )identified) (?:(?:WITH|with) \w{1,40} )?(?:BY|by|AS|as) ?'(?<secret>(?:[^'\n]|''){1,500})'/dg
  },
  oraclePassword: { pattern: /\bIDENTIFIED BY "?(?!PASSWORD|RANDOM)(?<secret>[^\s"';]+)/dg }
}
