import type { Redactor } from '../../redact/redactor.js'
import type { RunRequest } from '../../run/request.js'
import type { DeployCommand } from '../../settings/settings.js'
import type { Call } from '../call.js'
import { endOf } from '../release/end.js'
import type { CommandResult } from '../result.js'
import type { CommandEnd, CommandFailure } from '../run.js'
import type { CallLog } from './call-log.js'
import { findCrlf } from './crlf.js'
import { installWrappers, type Wrappers } from './install.js'
import { wholeLines } from './kept-output.js'
import { serveCall } from './serve-call.js'
import { redactOutput, ShownOutput } from './shown-output.js'
import { startCommand } from './start.js'

/** One run of the deploy command. Its times are this machine's. */
export class DeployProcess {
  startedAt = 0
  /** Absent until it has ended, and its calls have been read. */
  end?: CommandEnd
  /** Never rejects. */
  ended: Promise<void> = Promise.resolve()
  private wrappers?: Wrappers

  constructor(
    private readonly command: DeployCommand,
    private readonly env: NodeJS.ProcessEnv,
    private readonly redactor: Redactor,
    private readonly request: RunRequest
  ) {
    const words = 'argv' in command ? command.argv : [command.script]
    redactor.learn({ containers: [{ command: words }] }, [])
  }

  start(calls: CallLog): void {
    this.startedAt = Date.now()
    this.ended = this.execute(calls).then((end) => {
      this.end = end
    })
  }

  /** Not before the step ends, since a child that the command left running may be about to start one. */
  removeWrappers(): void {
    this.wrappers?.remove()
  }

  private async execute(calls: CallLog): Promise<CommandEnd> {
    const { command, redactor } = this
    const { signal, output, stdin } = this.request
    const wrappers = await installWrappers(
      this.env,
      (socket) => void serveCall(socket, (started) => calls.accept(started))
    )
    this.wrappers = wrappers
    const shown = new ShownOutput(redactor, output)
    const env = wrappers?.env ?? this.env
    const result = await startCommand({
      command,
      env,
      cwd: process.cwd(),
      signal,
      stdin,
      // A chart's notes may print a value of its Secrets.
      onOutput: (text, stream) => calls.catchUp().then(() => shown.add(text, stream))
    })
    const at = Date.now()
    await calls.finish(signal)
    wrappers?.stopRecording()
    await shown.end(redactOutput(result.output, redactor))
    const { end, blamed } = endOf(result, calls.release)
    const failure = end.failure && (await this.examineFailure(end.failure, result, blamed))
    return { ...end, at, failure, unrecorded: !wrappers ? 'all' : calls.isIncomplete ? 'some' : undefined }
  }

  private async examineFailure(raw: CommandFailure, { output }: CommandResult, call?: Call): Promise<CommandFailure> {
    const result = { ...raw.result, output: redactOutput(wholeLines(raw.result.output), this.redactor) }
    return { ...raw, result, crlf: await findCrlf(output, call, process.cwd()) }
  }
}
