import {
  hasLetterAndDigit,
  isIdentifier,
  isPlainlyHarmless,
  isUuid,
  looksLikePassword,
  looksRandom
} from '../values.js'
import type { Patterns } from './pattern.js'

export const LOGIN_CONDITIONS = { digestOrVersion: /@sha\d{3}:|^v?\d+\.\d/ }

const isGenerated = (secret: string): boolean => looksRandom(secret) || isUuid(secret) || looksLikePassword(secret)

// To stay linear, each open-ended repeat either ends its pattern or can't run over the pattern's next start.

/** Credentials in URLs and other addresses, and `user:password` pairs. */
export const LOGINS: Patterns = {
  // A password that nobody encoded can hold anything, so it runs to the last @ before the query.
  urlPassword: {
    pattern:
      /:\/\/[^\s:/"[]{0,200}:(?!\d{1,5}[/?,\\])(?<secret>(?:(?!:\/\/)[^\s"@]){0,4096}(?:@(?:(?!:\/\/|\/\w{0,64}\?\w{1,40}=)[^\s"@]){0,200}){0,8})@(?!sha\d{3}:)/dg
  },
  urlPasswordLikeAPort: {
    pattern:
      /\b(?:postgres(?:ql)?|mysql|mongodb|amqps?|rediss?|smtps?)(?:\+\w{1,20})?:\/\/[\w.-]{0,64}:(?<secret>\d{1,5}[/?,][^\s"@=]{0,200})@/dg
  },
  urlPasswordWithSpaces: {
    pattern:
      /:\/\/[\w.-]{0,64}:(?!\d{1,5}\b|\$\()(?<secret>[^\s"@/]{1,64}(?: [^\s"@/:]{1,64}){1,5})@[\w.-]{1,100}(?:[:/"']|$)/dgm
  },
  // A URL with a typing error is just the one that a program quotes.
  urlWithBrokenScheme: {
    pattern:
      /(?:(?<!:)\/\/|:\/)[\w.-]{0,64}:(?!\d{1,5}[/?,\\])(?<secret>(?:(?!\/\/|:\/)[^\s"]){1,200})@(?!sha\d{3}:)[\w[]/dg
  },
  urlToken: { pattern: /:\/\/(?<secret>[\w.~%-]+)(?::[\w-]{0,20})?@/dg, accepts: isGenerated },
  goDsn: { pattern: /(?<![\w.-])[\w.-]{1,64}:(?!\/\/)(?<secret>[^\s"]{1,200}?)@(?:(?:tcp[46]?|unix)?\(|\/\w)/dg },
  loginBeforeHost: {
    pattern:
      /(?<![\w./:-])[\w.-]{1,64}:(?!\/\/|\\+\/)(?<secret>[^\s"]{1,200})@(?!sha\d{3}:)[\w.-]{1,100}(?<port>:\d)?/dg,
    accepts: (secret, { port }) =>
      !secret.includes('://') && (looksLikePassword(secret) || Boolean(port && !secret.includes('/')))
  },
  oracleLogin: { pattern: /jdbc:oracle:\w{3,4}:\w{1,64}\/(?<secret>[^\s@]{1,200})@/dg },
  oracleAddress: { pattern: /(?<![^\s"'=])\w{1,64}\/(?<secret>[^\s"@/]{1,200})@(?:\/\/)?[\w.-]{1,100}:\d{2,5}[/:]/dg },
  pgpass: {
    pattern: /(?<![^\s"'])[\w.*-]{1,100}:(?:\d{1,2}43\d|\*):(?:[a-z*][\w-]{0,62}:){2}(?<secret>[^\s"']{1,200})/dgi
  },
  loginAsValue: {
    pattern: /(?:login|users?|account)["']?(?:=|: )["']?[a-z][\w.@-]{0,63}:(?<secret>[a-z\d]{6,200})(?![^\s"',])/dgi,
    accepts: hasLetterAndDigit
  },
  // Webhooks and some APIs take their key as a part of the path.
  urlPath: {
    pattern:
      /https?:\/\/[\w.:-]{1,100}\/(?:[\w.-]{1,40}\/){1,6}?(?=(?<secret>(?=[\w-]{0,40}[A-Z])[\w-]{20,200})(?![\w.-]))/dg,
    accepts: (secret) => looksRandom(secret) && looksLikePassword(secret)
  },
  loginInSentence: {
    pattern:
      /(?<![a-z])(?:login|credentials?|creds|auth|user(?:info|pwd|s)?|account|as|using|with|for)["']?(?:[:=] ?| )["']?[\w.@-]{1,64}[:/](?<secret>[^\s"',]{1,200})/dgi,
    accepts: (secret) =>
      looksLikePassword(secret) && !isIdentifier(secret) && !LOGIN_CONDITIONS.digestOrVersion.test(secret)
  },
  queryParameter: {
    pattern: /[?&](?:sig|(?:X-(?:Amz|Goog)-)?Signature|key|auth|__token__|hmac)=(?<secret>[^\s&"'\\]+)/dgi,
    accepts: (secret) => !isPlainlyHarmless(secret)
  }
}
