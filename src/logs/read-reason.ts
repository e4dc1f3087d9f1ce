import { type Entry, type Message, rootOf } from './entries.js'
import type { Line } from './lines.js'
import { MESSAGES } from './messages/index.js'
import type { MessageRow } from './messages/row.js'
import { anyOf, clipped, type Groups } from './patterns.js'

/** A row of the table of messages, and where it matched. */
export interface Reading {
  row: MessageRow
  message: Message
  /** The lines that the match covers. */
  lines: Line[]
  /** The text that matched. */
  matched: string
  groups: Groups
}

const LONGEST_MESSAGE = 3000
const RANKED = (['first', undefined, 'last'] as const).map((rank) => MESSAGES.filter((row) => row.rank === rank))

/** Source code that reads a setting. Any other source line would only mislead the table. */
const READS_SETTING = /environ|getenv|\benv[.([]|\b(?:config|settings|cfg|conf)(?:\[|\.(?:json|ya?ml|toml|ini)\b)/i

/** Exceptions about the app's surroundings. One that the table does not know is still no bug in the code. */
const SURROUNDINGS = anyOf([
  /connect|socket|network|time(?:d )?out|unreachable|unavailable|refused|denied|forbidden|unauthori[sz]ed|\bdial\b/,
  /credential|password|\bauth(?!or\b)|certificate|\b(?:ssl|tls|dns|http)|sql|database|broker|bucket|kafka|redis|mongo|amqp/,
  /config|setting|environment|\benv\b|migrat|\block|no space|too many open|errno|\bos error|permission|not installed/,
  /(?:\bIO|\bOS|Operational|Client|JSONDecode|CalledProcess)(?:Error|Exception)|KeyboardInterrupt|SystemExit|\bJSON\b/
])

export function linesOf({ head, details, dump }: Message): Line[] {
  return [head, ...details, ...dump]
}

export function fullText(message: Message): string {
  return [
    message.text,
    ...linesOf(message)
      .slice(1)
      .map(({ text }) => text)
  ]
    .join('\n')
    .slice(0, LONGEST_MESSAGE)
}

/** What stands beside a message and may name its subject. */
export function contextOf({ head, source = '' }: Message): string {
  return clipped(`${head.fields ?? ''}\n${READS_SETTING.test(source) ? source : ''}`)
}

export function readReason({ chain }: Entry): Reading | undefined {
  const reading = readChain(chain)
  if (reading?.row.reason !== 'missing-file') return reading
  // A program that finds no file or folder often goes on to create it, and that is what fails.
  const outer = readChain(chain.slice(0, chain.indexOf(reading.message)))
  return outer?.row.reason === 'permission' || outer?.row.reason === 'read-only-filesystem' ? outer : reading
}

/** Within a rank, the root of the chain speaks before its wrappers. */
function readChain(chain: readonly Message[]): Reading | undefined {
  const messages = chain.toReversed().map((message) => ({ message, text: fullText(message) }))
  for (const rows of RANKED) {
    for (const { message, text } of messages) {
      for (const row of rows) {
        const match = row.pattern.exec(text)
        if (!match || row.also?.test(`${text}\n${contextOf(message)}`) === false) continue
        const first = text.slice(0, match.index).split('\n').length - 1
        const lines = linesOf(message).slice(first, first + match[0].split('\n').length)
        return { row, message, lines, matched: match[0], groups: match.groups ?? {} }
      }
    }
  }
  return undefined
}

/** Whether an entry that fits no row is a plain bug. */
export function isCodeError(entry: Entry): boolean {
  if (!entry.isException || entry.severity === 'warning') return false
  return !SURROUNDINGS.test(rootOf(entry).text.replace(/\S*\/\S*/g, ''))
}
