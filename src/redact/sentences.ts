import { isComplaint, isProse, isVariableName, namesAnError } from './messages.js'
import { kindOfName } from './names.js'
import { finderOf, type Groups } from './spans.js'
import {
  hasLetterAndDigit,
  isIdentifier,
  isPlainlyHarmless,
  isSecretUnder,
  looksLikePassword,
  looksRandom
} from './values.js'

const READS_AS_A_STATE = /(?:ed|ing|ble|al|ory|ive|ous|ent|ect|ly|ure|ete|weak|short|long|null|none|right|good|fine)$/

function isValueInSentence(secret: string, { name = '', link = '' }: Groups): boolean {
  const kind = /^(?:api|access|secret|licen[cs]e) key$/i.test(name) ? 'token' : kindOfName(name)
  if (kind === 'harmless' || isPlainlyHarmless(secret) || namesAnError(secret) || isVariableName(secret)) return false
  if (secret.startsWith('arn:') || (kind !== 'password' && isIdentifier(secret))) return false
  if (kind === 'hint') return /^(?:key|auth)$/i.test(name) && looksLikePassword(secret) && !/[./:]/.test(secret)
  if (looksRandom(secret) || looksLikePassword(secret)) return true
  const isStated = /(?:is|was|to|:) $/.test(link)
  return (
    (kind === 'password' || isStated) &&
    hasLetterAndDigit(secret) &&
    (isStated || !/=|:\d/.test(secret)) &&
    !/^(?:sha|md5|scram|argon)/i.test(secret)
  )
}

const isUnderName = (secret: string, { name = '' }: Groups): boolean =>
  isSecretUnder(name, secret) && !isVariableName(secret)

/** Credentials that a sentence or an SQL statement names. */
export const sentenceSecrets = finderOf({
  nameThenValue: {
    pattern:
      /(?<![\w./-])(?=(?<name>(?:api|access|secret|licen[cs]e) key|(?=[\w.-]{0,100}?(?:pass|pw|secret|token|key|auth|cred|jwt|pin))[a-z][\w.-]{1,100})(?<link>(?: \(\w{1,40}\):?| (?:for|of) (?:user )?[^\s:]{1,64}(?::| is| was)| (?:is|was|value|now|set|changed|reset|to|used):?){0,4} )["'`<[]?(?<secret>[^\s"'`(:=[<>\]][^\s"'`]{4,200}[^\s"'`.,;:)>\]]))/dgi,
    accepts: isValueInSentence
  },
  // Parsers of flags and settings quote what they refuse, before or after its name.
  refusedValueThenName: {
    pattern:
      /\b(?:value|argument) (?<quote>["']?)(?<secret>[^\s"'][^\n"']{0,200}?)\k<quote> (?:for|of) (?:(?:flag|option|configuration|property|field|key|setting|variable) )?["']?(?<name>[\w.-]{1,100})/dgi,
    accepts: (secret, groups) => (Boolean(groups.quote) || /^\S*\d\S*$/.test(secret)) && isUnderName(secret, groups)
  },
  nameThenRefusedValue: {
    pattern:
      /(?<![\w.-])(?<name>[\w.-]{1,100})["']?:? (?:(?:with|has|rejected|invalid) value|converting|parsing|got):? ["'[](?<secret>[^\n]{1,200}?)["'\]](?!\w)/dgi,
    accepts: isUnderName
  },
  plainWord: {
    pattern: /\bpassword (?:is|was):? (?<secret>[a-z]{6,64})\.?$/dgim,
    accepts: (secret) => !isProse(secret) && !READS_AS_A_STATE.test(secret)
  },
  quoted: {
    pattern: /\b(?:password|passphrase)(?: is| was)? (?<quote>["'`])(?<secret>[^\n]{1,200}?)\k<quote>(?!\w)/dgi,
    accepts: (secret) => !isVariableName(secret) && !isComplaint(secret)
  },
  redisAuth: {
    pattern: /\bAUTH (?:[\w-]{1,64} (?=\S+$))?(?<secret>\S{6,200})$/dgm,
    accepts: (secret) => hasLetterAndDigit(secret) && !/^[A-Z\d-]+$/.test(secret)
  },
  sqlPassword: {
    pattern: /(?<![\w'])password(?: for \S{1,100} =)? ?\(?N?'(?<secret>(?:[^'\n]|''){1,500})'/dgi,
    accepts: (secret) => !isVariableName(secret) && !/^\s*[,:=)\]]/.test(secret)
  },
  sqlIdentified: {
    pattern:
      /(?:IDENTIFIED|(?<=['"`] |\b(?:user|to) \S{1,64} )identified) (?:(?:WITH|with) \w{1,40} )?(?:BY|by|AS|as) ?'(?<secret>(?:[^'\n]|''){1,500})'/dg
  },
  oraclePassword: { pattern: /\bIDENTIFIED BY "?(?!PASSWORD|RANDOM)(?<secret>[^\s"';]+)/dg }
})
