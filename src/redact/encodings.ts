export const ENCODING_PATTERNS = {
  escapedByDotnet: /[^ -~]|["&'+<>`\\]/g,
  percentEscape: /%../g
}

/** The spellings under which a program may print a value that it was given. */
export function spellingsOf(value: string): string[] {
  if (/^[\w.-]*$/.test(value)) return [value, ...base64Spellings(value)]
  return [value, ...jsonSpellings(value), ...urlSpellings(value), ...base64Spellings(value)]
}

/** As it is, and in a JSON log. */
export function commonSpellingsOf(value: string): string[] {
  return [value, jsonEscape(value)]
}

function jsonSpellings(value: string): string[] {
  const escaped = jsonEscape(value)
  return [
    escaped,
    jsonEscape(escaped),
    escaped.replaceAll('/', '\\/'),
    escaped.replace(/[<>&]/g, unicodeEscape),
    escaped.replace(/[^ -~]/g, unicodeEscape),
    // Gson, PHP and .NET each escape a set of their own.
    escaped.replace(/[<>&=']/g, unicodeEscape),
    escaped.replaceAll('/', '\\/').replace(/[^ -~]/g, unicodeEscape),
    value.replace(ENCODING_PATTERNS.escapedByDotnet, dotnetEscape)
  ]
}

function jsonEscape(value: string): string {
  return JSON.stringify(value).slice(1, -1)
}

function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
}

function dotnetEscape(character: string): string {
  if (/[\\\t\r\n]/.test(character)) return jsonEscape(character)
  return `\\u${unicodeEscape(character).slice(2).toUpperCase()}`
}

function urlSpellings(value: string): string[] {
  // The round trip mends lone surrogates, on which the encoders throw.
  const wellFormed = Buffer.from(value).toString()
  const component = encodeURIComponent(wellFormed)
  const strict = component.replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`)
  return [
    component,
    strict,
    strict.replaceAll('%20', '+'),
    strict.replaceAll('%2F', '/'),
    strict.replace(ENCODING_PATTERNS.percentEscape, (escaped) => escaped.toLowerCase()),
    encodeURI(wellFormed),
    new URLSearchParams({ '': wellFormed }).toString().slice(1)
  ]
}

/** Inside a longer encoded text, such as `user:password`, the value can start at any of three bytes. */
function base64Spellings(value: string): string[] {
  const bytes = Buffer.from(value)
  const inner = [0, 1, 2]
    .map((skipped) => bytes.subarray(skipped, bytes.length - ((bytes.length - skipped) % 3)))
    .filter((part) => part.length >= 6)
  return [bytes, Buffer.from(`${value}\n`), ...inner].flatMap((part) => [
    part.toString('base64'),
    part.toString('base64url')
  ])
}
