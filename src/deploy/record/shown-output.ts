import { LEFT_OUT } from '../../redact/echoed-lines.js'
import { ManifestFilter } from '../../redact/echoed-manifest.js'
import type { Redactor } from '../../redact/redactor.js'
import { StreamRedactor } from '../../redact/stream.js'
import { withoutRunnerCommands } from '../../report/clean.js'
import type { OutputSink } from '../../run/request.js'
import { SECOND } from '../../time.js'
import { ArrivalOrder, type StreamName } from './arrival-order.js'

/** In characters. Redacting more would slow the command down, and nobody reads that much. */
const MOST_SHOWN = 2_000_000
const SHOWN_FROM_THE_END = 16_000
/** A line that a later one may show to be secret waits for one to two of these. */
const TICK = SECOND
/** Asks GitHub's runner or Azure's agent to hide a value. Broken up like other commands, it would print the value. */
const ADD_MASK =
  /^[^\S\n]*(?:::add-mask::|##\[add-mask\]|##vso\[task\.set(?:secret|variable(?=[^\]\n]*issecret=true))[^\]\n]*\])(.*)\n?/gim
/** The workflow commands that a deploy script needs, and that can do no harm if a cluster's text imitates them. */
const HARMLESS_COMMAND = /^: :(group|endgroup)::/gm

/** An env value in YAML, or in a diff of it. */
const YAML_VALUE = /^([+-]? +(?:- )?value: ).+/gm

/** The output for a report and a recording. The env values that `kubectl diff` prints are for the log only. */
export function redactOutput(text: string, redactor: Redactor): string {
  return redactor.text(printable(text, new ManifestFilter())).replace(YAML_VALUE, `$1${LEFT_OUT}`)
}

/** Without the values to mask, and without the manifests that kubectl echoes in its errors. */
function printable(text: string, manifests: ManifestFilter): string {
  return manifests.write(asLines(text).replace(ADD_MASK, ''))
}

/** The runner takes a carriage return for a line end too, and skips U+0085 before a command. */
function asLines(text: string): string {
  return text.replace(/\r\n?|\u0085/g, '\n')
}

/** Passes the command's output on to the log, redacted and bounded. */
export class ShownOutput {
  private readonly manifests = { stdout: new ManifestFilter(), stderr: new ManifestFilter() }
  private readonly streams: Record<StreamName, StreamRedactor>
  private readonly order = new ArrivalOrder()
  private readonly endsInReturn = { stdout: false, stderr: false }
  private length = 0
  private inGroup = false
  private ticks?: NodeJS.Timeout

  constructor(
    private readonly redactor: Redactor,
    private readonly sink?: OutputSink
  ) {
    this.streams = { stdout: new StreamRedactor(redactor), stderr: new StreamRedactor(redactor) }
  }

  /** Takes whole lines. */
  async add(lines: string, stream: StreamName = 'stdout'): Promise<void> {
    if (/add-mask|##vso/i.test(lines)) this.mask(lines)
    const wasFull = this.length > MOST_SHOWN
    this.length += lines.length
    if (wasFull) return
    const notice =
      this.length > MOST_SHOWN ? '[The output is very long. Only its end will be shown from here on.]\n' : ''
    // A write can end between a carriage return and its line feed.
    const whole = this.endsInReturn[stream] ? lines.replace(/^\n/, '') : lines
    this.endsInReturn[stream] = lines.endsWith('\r')
    const text = printable(whole, this.manifests[stream])
    const redacting = this.streams[stream]
    this.order.arrive(stream, text)
    this.order.release(stream, redacting.write(text), redacting.heldLines)
    if (redacting.heldLines) this.ticks ??= setInterval(() => this.tick(), TICK).unref()
    return this.show(this.order.take() + notice)
  }

  /** `output` is what was kept of it, redacted. */
  async end(output: string): Promise<void> {
    clearInterval(this.ticks)
    await this.show(this.released((stream) => stream.end()))
    if (this.length > MOST_SHOWN)
      await this.show(output.slice(output.lastIndexOf('\n', output.length - SHOWN_FROM_THE_END) + 1))
    // A command that fails within a group would leave the report folded away in it.
    if (this.inGroup) await this.show('::endgroup::\n')
  }

  private tick(): void {
    this.order.tick()
    const shown = this.released((stream) => stream.tick())
    // A log that can't be written is no reason to stop a deploy half way.
    if (shown) this.show(shown).catch(() => {})
  }

  private released(release: (stream: StreamRedactor) => string): string {
    for (const name of ['stdout', 'stderr'] as const)
      this.order.release(name, release(this.streams[name]), this.streams[name].heldLines)
    return this.order.take()
  }

  private mask(lines: string): void {
    const values = Array.from(asLines(lines).matchAll(ADD_MASK), ([, value = '']) =>
      value.replace(/%(?:0A|0D|25)/g, decodeURIComponent).trim()
    ).filter(Boolean)
    this.redactor.hide(values)
    for (const value of values) this.sink?.mask?.(value)
  }

  private async show(lines: string): Promise<void> {
    const stream = this.sink?.stream
    const inert = withoutRunnerCommands(lines).replace(HARMLESS_COMMAND, (_, name) => {
      this.inGroup = name === 'group'
      return `::${name}::`
    })
    if (stream) await new Promise((resolve) => stream.write(inert, resolve))
  }
}
