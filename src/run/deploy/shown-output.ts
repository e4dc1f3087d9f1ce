import { withoutManifest } from '../../causes/deploy/echoed-manifest.js'
import type { Redactor } from '../../redact/redactor.js'
import { withoutCommands } from '../../report/clean.js'
import type { OutputSink } from '../request.js'

/** In characters. Redacting more would slow the command down, and nobody reads that much. */
const MOST_SHOWN = 4_000_000
const SHOWN_FROM_THE_END = 16_000
const ADD_MASK = /^\s*::add-mask::(.+)$/gm
/** The workflow commands that a deploy script needs, and that can do no harm if a cluster's text imitates them. */
const HARMLESS_COMMAND = /^: :(group|endgroup)::/gm

/** The command's output without secrets, and without the manifests that kubectl echoes in its errors. */
export function redactOutput(text: string, redactor: Redactor): string {
  return redactor.text(text.replace(/.+/g, withoutManifest))
}

/** Passes the command's output on to the log, redacted and bounded. */
export class ShownOutput {
  private length = 0

  constructor(
    private readonly redactor: Redactor,
    private readonly sink?: OutputSink
  ) {}

  /** Takes whole lines. */
  async add(lines: string): Promise<void> {
    if (lines.includes('::add-mask::')) this.mask(lines)
    const wasFull = this.length > MOST_SHOWN
    this.length += lines.length
    if (wasFull) return
    const notice =
      this.length > MOST_SHOWN ? '[The output is very long. Only its end will be shown from here on.]\n' : ''
    return this.show(redactOutput(lines, this.redactor) + notice)
  }

  /** `output` is what was kept of it, redacted. */
  async end(output: string): Promise<void> {
    if (this.length <= MOST_SHOWN) return
    return this.show(output.slice(output.indexOf('\n', output.length - SHOWN_FROM_THE_END) + 1))
  }

  private mask(lines: string): void {
    const values = Array.from(lines.matchAll(ADD_MASK), ([, value = '']) => value.trim())
    this.redactor.hide(values)
    for (const value of values) this.sink?.mask?.(value)
  }

  /** The runner takes a carriage return for a line end too. */
  private async show(text: string): Promise<void> {
    const stream = this.sink?.stream
    const lines = text.replace(/\r\n?/g, '\n').replace(/^\s*::add-mask::.*\n/gm, '')
    const inert = withoutCommands(lines).replace(HARMLESS_COMMAND, '::$1::')
    if (stream) await new Promise((resolve) => stream.write(inert, resolve))
  }
}
