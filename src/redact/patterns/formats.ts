import { isProse, namesAnError } from '../messages.js'
import { describesCredential, namesABuild } from '../names.js'
import { isSecretUnder, looksLikePassword, looksRandom } from '../values.js'
import type { MatchedGroups, Patterns } from './pattern.js'

export const FORMAT_CONDITIONS = { hyphenatedWord: /^[A-Za-z][a-z]*(?:-[a-z]+)*\.?$/ }

const isNoWord = (secret: string): boolean => !FORMAT_CONDITIONS.hyphenatedWord.test(secret) && !isProse(secret)
const isEncodedLogin = (secret: string): boolean => /^[ -~]*$/.test(decoded(secret)) && decoded(secret).includes(':')
const decoded = (base64: string): string => Buffer.from(base64, 'base64').toString('latin1')
const isUnderName = (secret: string, { name = '' }: MatchedGroups): boolean => isSecretUnder(name, secret.trim())

/** HTTP headers, XML, and what single libraries print. */
export const FORMATS: Patterns = {
  bracedPassword: { pattern: /\b(?:pwd|password)=\{(?<secret>[^}\n]{1,200})\}/dgi },
  authorization: {
    pattern:
      /authorization["'\]]{0,2} ?(?:=>|[:=,]) ?["'[]{0,2}(?:bearer|basic|token|api-?key|key|negotiate|ntlm|bot|ssws|splunk) (?<secret>[^\s"'\\,\]]+)/dgi,
    accepts: (secret) => !isProse(secret)
  },
  authorizationWithParameters: {
    pattern: /authorization: ?(?:digest|oauth|aws4-hmac-sha256|sharedkey|aws) (?<secret>[^\r\n]+)/dgi
  },
  cookies: { pattern: /\bcookie: ?\[?(?<secret>[\w.-]{1,100}=[^\r\n]+)/dgi },
  bearer: { pattern: /\bbearer(?: {1,8}|%20)(?<secret>[\w.~+/-]{8,}=*)/dgi, accepts: isNoWord },
  basic: { pattern: /\bbasic (?<secret>[A-Za-z\d+/]{4,}={0,2})/dgi, accepts: isEncodedLogin },
  dockerAuth: { pattern: /auth["']? ?[:=] ?["']?(?<secret>[A-Za-z\d+/]{4,}=*)/dg, accepts: isEncodedLogin },
  xmlElement: {
    pattern: /<(?<name>[\w:.-]{1,100})(?: [^<>]{0,200})?>(?:<!\[CDATA\[)?(?<secret>[^<]+)<\//dg,
    accepts: isUnderName
  },
  xmlValueAttribute: { pattern: /<(?<name>[\w:.-]{1,100}) value="(?<secret>[^"\n]{1,500})"/dg, accepts: isUnderName },
  // Erlang and Elixir.
  tuple: { pattern: /\{:?(?<name>\w{1,100}), ?(?:<<)?"(?<secret>[^"\n]{1,500})"/dg, accepts: isUnderName },
  xmlEntry: {
    pattern:
      /(?:\b(?:key|name)="|<(?:key|name)>)(?<name>[\w:.-]{1,100})(?:">|<\/\w{3,4}>\s{0,60}<(?:value|string)>)(?<secret>[^<]+)<\//dgi,
    accepts: isUnderName
  },
  // Pydantic prints every setting and cuts out the middle, which can take a password's name and leave its end.
  shortenedSettings: {
    pattern: /input_value=\{(?<secret>.{1,200}?)\}, input_type=/dg,
    accepts: (secret) => secret.includes('...')
  },
  // Nothing tells what the bytes are.
  hexDump: { pattern: /^[ \t]{0,40}[\da-f]{8} {2}(?<secret>[\da-f]{2} [\da-f ]{46,48}\|.{1,16}\|)/dgm },
  redisCommand: {
    pattern: /name["']?: ?["']auth["'],\s{0,40}["']?args["']?: ?\[\s{0,40}(?<secret>[^\]]{1,500}?)\s{0,40}\]/dgi
  },
  generatedUnderAnyName: {
    pattern:
      /(?<![\w.-])(?<name>[\w.-]{1,100})["']?(?:=|: ?)["']?(?=(?<secret>\w[\w+/-]{19,500}={0,2})(?![\w+/.=-]))/dg,
    accepts: (secret, { name = '' }) =>
      looksRandom(secret) &&
      looksLikePassword(secret) &&
      !namesAnError(secret) &&
      !describesCredential(name) &&
      !namesABuild(name)
  }
}
