import { withoutColours } from '../redact/colours.js'
import { type Level, READ_LENGTH, readMessage } from './levels.js'
import { severityOf } from './trouble.js'

/** One thing that the program said, without its stack frames. */
export interface Entry {
  line: string
  text: string
  severity: Level
  isException: boolean
  /** The lines over which the message runs on. */
  details: string[]
  rootCause?: string
}

const FRAME = new RegExp(
  [
    /^\s+(?:at |from \S+:\d|\.\.\. ?\d+ |--- End of |\d+: 0x|\/\S+:\d+)/,
    /^(?:goroutine \d+ .*:$|created by |\[signal |[\w/-]+\.[\w./*()[\]-]+\([^()]*\)$|#\d+ \S)/,
    /^(?:Emitted '\w+' event|Node\.js v\d|\S+:\d+$|\S+:\d+:in [`'][^']*'$|\s*[\]})~^]+[\s~^]*$)/
  ]
    .map(({ source }) => source)
    .join('|')
)
const CARET = /^\s*\^+\s*$/
/** A frame counts too: the log may start inside the traceback, and a SyntaxError has no heading. */
const TRACEBACK = /Traceback \(most recent call last\):$|^\s+File ".*", line \d/
const PYTHON_CHAIN = /^(?:The above exception was the direct cause|During handling of the above exception)/
const CAUSE = /^Caused by: |^\s*(?:---> |\[cause\]: )/
const EXCEPTION = /^(?:[\w$]+\.)*\w*(?:Error|Exception)(?: \[\w+\])?(?::|$)|^Exception in thread|^Unhandled exception/
const JAVA_EXCEPTION = /^(?:[a-z]\w*\.)+[\w$]+(?:Error|Exception)\b/
const RUBY_EXCEPTION = /^\S+:\d+:in [`']/
const USAGE_HEADING = /^(?:usage\b|(?:\w+ )?(?:flags|options|commands):$)/i
const LINK_ONLY = /\b(?:see|visit) https?:\S+$/i

export function readEntries(lines: readonly string[]): Entry[] {
  const plain = lines.map((line) => withoutColours(line))
  const reader = new EntryReader()
  for (const [index, line] of lines.entries()) reader.read(line, plain[index] ?? '', plain[index + 1] ?? '')
  return reader.entries
}

class EntryReader {
  readonly entries: Entry[] = []
  private place: 'message' | 'frames' | 'traceback' | 'after-caret' = 'message'
  private pythonCause: Entry | undefined

  read(line: string, plain: string, next: string): void {
    const start = plain.slice(0, READ_LENGTH)
    const last = this.entries.at(-1)
    const isIndented = /^\s/.test(start)
    if (TRACEBACK.test(start)) this.place = 'traceback'
    else if (this.place === 'traceback') this.readTraceback(line, start)
    else if (PYTHON_CHAIN.test(start)) this.pythonCause = this.entries.pop()
    else if (CARET.test(start)) this.place = 'after-caret'
    // Node quotes the source line that threw, above a caret.
    else if (CARET.test(next.slice(0, READ_LENGTH)) && this.place === 'frames') return
    else if (FRAME.test(start)) this.place = 'frames'
    else if (last && isIndented && USAGE_HEADING.test(last.text)) return
    else if (last && this.isCauseOf(last, start)) this.addCause(last, line)
    else if (last && last.severity !== 'info' && (isIndented || this.runsOn(last, start, next)))
      this.addDetail(last, line)
    else this.add(line, plain)
  }

  /** A traceback ends at its first line that is not indented, which is the exception whatever its name. */
  private readTraceback(line: string, text: string): void {
    if (/^\s/.test(text) && !EXCEPTION.test(text.replace(/^[ |]+\| /, ''))) return
    const rootCause = this.pythonCause?.rootCause ?? this.pythonCause?.line
    this.entries.push({ line, text, severity: 'error', isException: true, details: [], rootCause })
    this.pythonCause = undefined
    this.place = 'message'
  }

  private isCauseOf(last: Entry, text: string): boolean {
    if (last.severity === 'info') return false
    return CAUSE.test(text) || (this.place === 'frames' && RUBY_EXCEPTION.test(last.text) && RUBY_EXCEPTION.test(text))
  }

  private addCause(last: Entry, line: string): void {
    last.rootCause = line
    this.place = 'frames'
  }

  /** A list of faults under a heading: bullets, or names that each have an indented remark. */
  private runsOn(last: Entry, text: string, next: string): boolean {
    if (this.place !== 'message') return false
    return /^[-*•] /.test(text) || (last.isException && /^[\w.]+$/.test(text) && /^\s/.test(next))
  }

  private addDetail(last: Entry, line: string): void {
    // What is indented after the frames is a dump of the error's fields.
    if (this.place === 'message' && !LINK_ONLY.test(line.slice(0, READ_LENGTH))) last.details.push(line)
  }

  private add(line: string, plain: string): void {
    const message = readMessage(plain.trim())
    const { text } = message
    const isException = EXCEPTION.test(text) || RUBY_EXCEPTION.test(text)
    const severity = isException ? this.severityOfException(text) : severityOf(message)
    this.entries.push({ line, text, severity, isException, details: [] })
    this.pythonCause = undefined
    this.place = 'message'
  }

  private severityOfException(text: string): Level {
    const stated = severityOf({ level: undefined, text })
    if (stated === 'fatal' || this.place === 'after-caret') return 'fatal'
    // Java's loggers print a caught exception under the line that gives its level.
    const above = this.entries.at(-1)
    const isCaught = above && JAVA_EXCEPTION.test(text) && readMessage(above.text).level === 'warning'
    return isCaught ? 'warning' : 'error'
  }
}
