import { isVariableName } from '../messages.js'
import { isSecretUnder } from '../values.js'
import type { MatchedGroups, Patterns } from './pattern.js'

export const REFUSAL_CONDITIONS = { port: /^tcp\b|^[A-Z_]+$|^\d+$/ }

const isUnderName = (secret: string, { name = '' }: MatchedGroups): boolean =>
  isSecretUnder(name, secret) && !isVariableName(secret)

const isNoPort = (secret: string): boolean => !REFUSAL_CONDITIONS.port.test(secret)

/** Parsers quote what they refuse, which can be a credential or a piece of one. */
export const REFUSALS: Patterns = {
  refusedValueThenName: {
    pattern:
      /\b(?:value|argument) (?<quote>["']?)(?<secret>[^\s"'][^\n"']{0,200}?)\k<quote> (?:for|of) (?:(?:flag|option|configuration|property|field|key|setting|variable) )?["']?(?<name>[\w.-]{1,100})/dgi,
    accepts: (secret, groups) =>
      (Boolean(groups.quote) || (/\d/.test(secret) && !/\s/.test(secret))) && isUnderName(secret, groups)
  },
  nameThenRefusedValue: {
    pattern:
      /(?<![\w.-])(?<name>[\w.-]{1,100})["']?:? (?:(?:with|has|rejected|invalid) value|converting|parsing|got):? ["'[](?<secret>[^\n]{1,200}?)["'\]](?!\w)/dgi,
    accepts: isUnderName
  },
  // A parser that stops at the # or / in a password takes its start for the port, and quotes it.
  passwordReadAsPort: {
    pattern: /(?:invalid port ":|Port could not be cast to integer value as ')(?<secret>[^\s"']{1,200})["']/dg,
    accepts: isNoPort
  },
  urlCutAtPassword: { pattern: /:\/\/[\w.-]{1,64}:(?![A-Z_]+"|\d+")(?<secret>[^\s"@/]{1,200})": invalid port/dg },
  libpqPort: { pattern: /integer value "(?<secret>[^\s"]{1,200})" for connection option "port"/dg, accepts: isNoPort },
  // A parser that stops at the first @ takes the rest of the password for a part of the host.
  passwordReadAsHost: {
    pattern:
      /(?:host name "|server (?:host|on) '|ENOTFOUND |EAI_AGAIN |UnknownHostException: )(?<secret>[^\s"']{1,200})@/dg
  },
  passwordAfterSpace: {
    pattern: /missing "=" after "(?<secret>[^\s"]{1,200})" in connection info/dg,
    accepts: (secret) => !secret.includes('://')
  },
  dotenvValue: {
    pattern:
      /Encountered (?:an? )?(?:unexpected whitespace|unexpected escape sequence|missing closing quote) at \[(?<secret>.{1,500})\]/dg
  },
  // Node quotes ten characters to each side of the fault, which can cut off the value's name.
  jsonExcerpt: { pattern: /, \.\.\."(?<secret>.{1,40}?)"(?:\.\.\.)? is not valid JSON/dgs },
  // Mostly a token with the newline that `echo` put into its Secret.
  headerValue: {
    pattern:
      /(?:header (?:field )?|has field )value:? b?(?<quote>["'])(?<secret>[^"']{1,4096}?)(?:\\[rn]|\s){0,4}\k<quote>/dgi
  },
  fetchHeaderValue: { pattern: /"(?<secret>[^"]{1,4096})" is an invalid header value/dg }
}
