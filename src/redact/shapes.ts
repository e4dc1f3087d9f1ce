import { assignedSecrets } from './assignments.js'
import { commandSecrets, isSecretUnder } from './commands.js'
import { privateKeys } from './private-keys.js'
import { type Span, spansOf } from './spans.js'
import { isPlainlyHarmless, isProse, isStandIn, isUuid, looksRandom } from './values.js'
import { vendorSecrets } from './vendors.js'

interface Shape {
  pattern: RegExp
  accepts?: (secret: string) => boolean
}

const isGenerated = (secret: string): boolean => looksRandom(secret) || isUuid(secret)
const isNoWord = (secret: string): boolean => !/^[A-Za-z][a-z]*(?:-[a-z]+)*\.?$/.test(secret) && !isProse(secret)
const isEncodedLogin = (secret: string): boolean => /^[ -~]*$/.test(decoded(secret)) && decoded(secret).includes(':')
const decoded = (base64: string): string => Buffer.from(base64, 'base64').toString('latin1')

// To stay linear, each open-ended repeat either ends its pattern or can't run over the pattern's next start.
const SHAPES: Record<string, Shape> = {
  urlPassword: {
    pattern:
      /:(?:\\?\/){2}[^\s:/"[]{0,200}:(?!\d{1,5}[/?,\\])(?<secret>(?:(?!:\/\/|\?\w{1,40}=)[^\s"]){1,4096})@(?!sha\d{3}:)/dg
  },
  urlToken: { pattern: /:\/\/(?<secret>[\w.~%-]+)(?::[\w-]{0,20})?@/dg, accepts: isGenerated },
  encodedUrlPassword: { pattern: /%3A%2F%2F[\w.-]{0,100}%3A(?!\d{1,5}%2F)(?<secret>[\w.%~-]{1,200}?)%40/dgi },
  encodedAssignment: { pattern: /(?:password|secret|token|api_?key)%3D(?<secret>(?:(?!%26)[\w.%~+-]){1,4096})/dgi },
  bracedPassword: { pattern: /\b(?:pwd|password)=\{(?<secret>[^}\n]{1,200})\}/dgi },
  goDsn: { pattern: /(?<![\w.-])[\w.-]{1,64}:(?!\/\/)(?<secret>[^\s"]{1,200}?)@(?:(?:tcp[46]?|unix)\(|\/\w)/dg },
  loginBeforeHost: { pattern: /(?<![\w./:-])[\w.-]{1,64}:(?<secret>[^\s"/@]{1,200})@(?!sha\d{3}:)[\w.-]{1,100}:\d/dg },
  oracleLogin: { pattern: /jdbc:oracle:\w{3,4}:\w{1,64}\/(?<secret>[^\s@]{1,200})@/dg },
  queryParameter: {
    pattern: /[?&](?:sig|(?:X-(?:Amz|Goog)-)?Signature|key|auth|__token__|hmac)=(?<secret>[^\s&"'\\]+)/dgi,
    accepts: (secret) => !isPlainlyHarmless(secret)
  },
  authorization: {
    pattern:
      /authorization[\\"'\]]{0,4} ?(?:=>|[:=]) ?[\\"'[]{0,4}(?:bearer|basic|token|apikey|negotiate|ntlm|bot|ssws) (?<secret>[^\s"'\\,\]]+)/dgi,
    accepts: (secret) => !isProse(secret)
  },
  authorizationWithParameters: {
    pattern: /authorization: ?(?:digest|oauth|aws4-hmac-sha256|sharedkey|aws) (?<secret>[^\r\n]+)/dgi
  },
  cookies: { pattern: /\bcookie: ?\[?(?<secret>[\w.-]{1,100}=[^\r\n]+)/dgi },
  bearer: { pattern: /\bbearer(?: {1,8}|%20)(?<secret>[\w.~+/-]{8,}=*)/dgi, accepts: isNoWord },
  basic: { pattern: /\bbasic (?<secret>[A-Za-z\d+/]{4,}={0,2})/dgi, accepts: isEncodedLogin },
  dockerAuth: { pattern: /auth[\\"']{0,8} ?[:=] ?[\\"']{0,8}(?<secret>[A-Za-z\d+/]{4,}=*)/dg, accepts: isEncodedLogin },
  sqlPassword: {
    pattern:
      /\b(?:identified (?:with \w{1,40} )?(?:by|as)|password(?: for \S{1,100} =)?) ?\(?N?'(?<secret>(?:[^'\n]|''){1,500})'/dgi
  },
  oraclePassword: { pattern: /\bIDENTIFIED BY "?(?!PASSWORD|RANDOM)(?<secret>[^\s"';]+)/dg },
  quotedInSentence: { pattern: /\b(?:password|passphrase)(?: is)? \\?"(?<secret>[^"\\\n]{1,200})\\?"/dgi },
  inSentence: {
    pattern: /\b(?:password|token|secret|api key)(?: is)? ["']?(?<secret>[\w+/=.~-]{16,})/dgi,
    accepts: looksRandom
  },
  passwordInSentence: {
    pattern: /\b(?:password(?: is)?|requirepass|masterauth) (?<secret>[^\s"'(:=[][^\s"']{5,})/dgi,
    accepts: (secret) => /\d/.test(secret) && /[a-z]/i.test(secret) && !secret.includes('=')
  },
  // Pydantic prints every setting and cuts out the middle, which can take a password's name and leave its end.
  shortenedSettings: {
    pattern: /input_value=\{(?<secret>.{1,200}?)\}, input_type=/dg,
    accepts: (secret) => secret.includes('...')
  },
  yamlBlock: { pattern: /(?:password|secret|token|key): [|>][+-]?\r?\n(?<secret>( {1,40})\S.*(?:\r?\n\2.*){0,200})/dgi }
}

const FINDERS = [assignedSecrets, commandSecrets, vendorSecrets, privateKeys, xmlSecrets]

const XML_ELEMENT = /<(?<name>[\w:.-]{1,100})(?: [^<>]{0,200})?>(?:<!\[CDATA\[)?(?<secret>[^<]+)/dg

/** Where the text has something shaped like a credential, whatever its value. */
export function shapedSecrets(text: string): Span[] {
  // Inside a JSON string, lines end in an escape. Real breaks of the same length keep the offsets true.
  const unescaped = text.replace(/\\[nr]/g, '\r\n').replaceAll('\\t', '  ')
  return unescaped === text ? findShapes(text) : [...findShapes(text), ...findShapes(unescaped)]
}

function findShapes(text: string): Span[] {
  const shaped = Object.values(SHAPES).flatMap(({ pattern, accepts }) =>
    spansOf(text, pattern, (secret) => !isStandIn(secret) && (accepts?.(secret) ?? true))
  )
  return [...shaped, ...FINDERS.flatMap((find) => find(text))]
}

function xmlSecrets(text: string): Span[] {
  const spans: Span[] = []
  for (const match of text.matchAll(XML_ELEMENT)) {
    const { name = '', secret = '' } = match.groups ?? {}
    const span = match.indices?.groups?.secret
    if (span && text.startsWith('</', span[1]) && isSecretUnder(name, secret.trim())) spans.push(span)
  }
  return spans
}
