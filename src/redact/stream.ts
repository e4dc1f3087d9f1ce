import { withoutColours } from './colours.js'
import { KnownValues } from './known-values.js'
import { LINE } from './lexing.js'
import { hasCredentialWord } from './names.js'
import { hasPossiblePassword } from './nearby.js'
import { OpenPrivateKey } from './private-keys.js'
import type { Redactor } from './redactor.js'
import { repeatableValues } from './shapes.js'
import { cover, matchesOf, type Span, shifted } from './spans.js'

export const STREAM_PATTERNS = {
  // kubectl prints `data` before `kind`, and some libraries print an env value before its name.
  undecided: /^(?:( *)"?data"?:(?: \{)?\n(?:\1(?: |\}|"?immutable).*\n)*| *- value: .*\n)(?![\s\S])/m,
  valueField: /\bvalue["']? ?(?:=>|[:=])/i,
  openString: /^[^"]*(?:"[^"]*"[^"]*){0,50}"[^"]*$|[=:] ?'[^']*$/,
  openElement: /<\w[^<>]{0,300}>[^<]*$/,
  openArguments: /\bargs["']?: ?\[$/m,
  startsManifest: /^[\s"]*kind"?:|^---/
}

const RECENT_LINES = 12
const MOST_ENCLOSING_LINES = 20
/** A line in doubt waits for this many more. */
const LATER_LINES = 40
/** Of a longer line, the two ends are kept: one has its indentation, and the other what it leaves open. */
const LONGEST_LINE = 400
const MOST_REMEMBERED = 1000
const MOST_HELD = 64_000

/**
 * Redacts output that arrives in several writes. Each is read together with the lines before it, and comes back at
 * once, up to the first line that a later one may show to be secret.
 */
export class StreamRedactor {
  private readonly key = new OpenPrivateKey()
  private readonly seen = new KnownValues()
  private readonly recent: string[] = []
  /** Older lines that the recent ones are indented under, such as `data:`, and the kind of their manifest. */
  private enclosing: string[] = []
  private kind = ''
  private held = ''
  /** What has been found in the held text so far. */
  private found: Span[] = []
  private heldAtLastTick = 0

  constructor(private readonly redactor: Redactor) {}

  get heldLines(): number {
    return this.held.match(LINE)?.length ?? 0
  }

  /** Takes whole lines, each ending in a line feed. */
  write(lines: string): string {
    this.held += withoutColours(lines)
    return this.release(this.decidedLength(0))
  }

  /** Stops waiting for the lines that were already in doubt at the tick before. */
  tick(): string {
    const shown = this.release(this.decidedLength(this.heldAtLastTick))
    this.heldAtLastTick = this.held.length
    return shown
  }

  /** What is still held back. */
  end(): string {
    return this.release(this.held.length)
  }

  private decidedLength(overdue: number): number {
    const { held } = this
    const doubtful = matchesOf(held, LINE)
      .slice(-LATER_LINES)
      .find(({ 0: line, index }) => index >= overdue && isInDoubt(line))
    const starts = [held.search(STREAM_PATTERNS.undecided), doubtful?.index ?? -1]
    return Math.min(held.length, ...starts.filter((start) => start >= 0 && held.length - start <= MOST_HELD))
  }

  private release(length: number): string {
    if (!length) return ''
    const { held } = this
    const before = [this.kind, ...this.enclosing, ...this.recent].join('')
    const spans = after([...this.redactor.find(before + held), ...shifted(this.found, before.length)], before.length)
    for (const value of repeatableValues(held, spans)) if (this.seen.size < MOST_REMEMBERED) this.seen.add(value)

    const plain = held.slice(0, length)
    this.held = held.slice(length)
    this.found = [...new Map(after(spans, length).map((span) => [span.join(), span])).values()]
    this.heldAtLastTick = Math.max(0, this.heldAtLastTick - length)
    for (const line of plain.match(LINE) ?? []) this.remember(line)
    // The last line feed stays, so that whole lines come back.
    const last = plain.endsWith('\n') ? length - 1 : length
    const within = spans.flatMap(([start, end]): Span[] => (start < last ? [[start, Math.min(end, last)]] : []))
    return this.redactor.text(cover(plain, [...within, ...this.seen.find(plain), ...this.key.find(plain)]))
  }

  private remember(line: string): void {
    this.recent.push(
      line.length > LONGEST_LINE ? line.slice(0, LONGEST_LINE / 2) + line.slice(-LONGEST_LINE / 2) : line
    )
    const oldest = this.recent.length > RECENT_LINES ? this.recent.shift() : undefined
    if (!oldest?.trim()) return
    const indent = indentOf(oldest)
    if (STREAM_PATTERNS.startsManifest.test(oldest)) this.kind = oldest
    this.enclosing = [...this.enclosing.filter((each) => indentOf(each) < indent), oldest].slice(-MOST_ENCLOSING_LINES)
  }
}

function isInDoubt(line: string): boolean {
  const { valueField, openString, openElement, openArguments } = STREAM_PATTERNS
  if ([valueField, openString, openArguments].some((pattern) => pattern.test(line))) return true
  return (hasCredentialWord(line) && openElement.test(line)) || hasPossiblePassword(line)
}

/** What lies after `offset`, counted from there. */
function after(spans: readonly Span[], offset: number): Span[] {
  return spans.flatMap(([start, end]): Span[] => (end > offset ? [[Math.max(0, start - offset), end - offset]] : []))
}

function indentOf(line: string): number {
  return line.search(/[^ \t-]/)
}
