export type Level = 'info' | 'warning' | 'error' | 'fatal'

/** What a line says once its format is taken off. */
export interface Message {
  level: Level | undefined
  text: string
}

/** Rules read no further, which bounds their cost on any line. */
export const READ_LENGTH = 1000

const LEVEL_NAMES: [Level, RegExp][] = [
  ['fatal', /^(?:f|ftl|fatal|panic|crit|critical|emerg|emergency|alert)$/i],
  ['error', /^(?:e|err|eror|error|severe|fail)$/i],
  ['warning', /^(?:w|wrn|warn|warning)$/i],
  ['info', /^(?:i|d|inf|info|information|notice|note|log|dbg|dbug|debug|trace|trce|verbose)$/i]
]

/** As logfmt, glog, Ruby's Logger, a leading `error:`, a bracketed level and a level in capitals. */
const LEVEL_IN_TEXT =
  /\b(?:level|lvl|severity)="?(\w+)|^([IWEF])\d{4} |^([DIWEF]), \[|^([A-Za-z]{3,8}):|\[ ?([A-Za-z]{3,9}) ?\]|(?<![\w/=-])([A-Z]{3,9})(?![\w/=-])/g

const LEVEL_FIELDS = /^(?:@l|@?level|lvl|severity|levelname|level_name|log\.?level)$/i
const TEXT_FIELDS = /^(?:@?message|@mt?|@x|msg|event|log|err|error|exception|reason)$/i

export function readMessage(line: string): Message {
  const text = line.slice(0, READ_LENGTH)
  return readJson(line) ?? { level: levelInText(text), text }
}

function levelInText(text: string): Level | undefined {
  for (const match of text.slice(0, 120).matchAll(LEVEL_IN_TEXT)) {
    const level = levelNamed(match.slice(1).join(''))
    if (level) return level
  }
  return undefined
}

function levelNamed(name: unknown): Level | undefined {
  // pino and bunyan count in tens.
  if (typeof name === 'number') return name >= 60 ? 'fatal' : name >= 50 ? 'error' : name >= 40 ? 'warning' : 'info'
  return typeof name === 'string' ? LEVEL_NAMES.find(([, names]) => names.test(name))?.[0] : undefined
}

function readJson(line: string): Message | undefined {
  if (!line.startsWith('{')) return undefined
  try {
    const fields: [string, unknown][] = Object.entries(JSON.parse(line))
    const said = fields.filter(([name, value]) => TEXT_FIELDS.test(name) && value)
    const text = said.map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
    const level = levelNamed(fields.find(([name]) => LEVEL_FIELDS.test(name))?.[1])
    return { level, text: (text.join(' ') || line).slice(0, READ_LENGTH) }
  } catch {
    return undefined
  }
}
