const SWITCH = /^(?:true|false|yes|no|on|off|null|nil|none|undefined|enabled|disabled|-?\d{1,3})$/i
const PLACEHOLDER = /^(?:\$\{[\w.-]+\}?|\$\([\w.-]+\)?|\$[A-Z_][A-Z\d_]*|\{\{.*|%[sv]|<[a-z _-]+>?|\[?redacted\]?)$/
const PATH = /^(?:file:\/{0,2}|~|\.{1,2})?\/[a-z._-]+(?:\/[\w.-]+)*\/?$/

/** True for what stands under a credential's name without being one: a switch, a path, a placeholder, a mask. */
export function isPlainlyHarmless(value: string): boolean {
  if (value.length > 512) return false
  return SWITCH.test(value) || isStandIn(value) || (PATH.test(value) && !value.split('/').some(looksRandom))
}

/** A variable that was not expanded, or a mask such as `****`. */
export function isStandIn(value: string): boolean {
  if (/[\p{L}\p{N}]/u.test(value)) return PLACEHOLDER.test(value)
  return value.length < 4 || new Set(value).size < 3
}

/** Generated text changes between digits, capitals and small letters far more often than words do. */
export function looksRandom(value: string): boolean {
  if (value.length < 16 || /[^\w+/=.~%-]/.test(value)) return false
  if (/^[\da-f]{32,}$/i.test(value)) return true
  const pieces = value.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? []
  const characters = pieces.join('')
  const hasBothCases = /[a-z]/.test(value) && /[A-Z]/.test(value)
  // In one case only, short pieces between separators make a host name, a version or a UUID.
  if (!hasBothCases && !/^[a-z]{0,8}[_-]?[a-z\d]{16,}=*$/i.test(value)) return false
  return characters.length < pieces.length * (hasBothCases ? 3.3 : 4)
}

export function isUuid(value: string): boolean {
  return /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(value)
}

/** How a message goes on after "token:" or "--password", as opposed to a value. */
const PROSE = new Set(
  `a access an and are argument at authentication bad can cannot connection context could couldn't denied dial does
  empty environment eof error expected expired failed field file flag for forbidden from get has illegal in incorrect
  input invalid is key length malformed may mismatch missing must needs no not of ok open option or parameter
  permission please post provided read rejected request required requires rpc set should stat string the this timed
  timeout to too unable unauthorized unbound unexpected unknown unset unsupported valid value variable was when will with
  wrong`.split(/\s+/)
)

export function isProse(word: string): boolean {
  return PROSE.has(word.replace(/[.,:;!]$/, '').toLowerCase())
}
