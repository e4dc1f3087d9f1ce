import spawn from 'cross-spawn'

export interface Program {
  command: string
  args: string[]
  env: NodeJS.ProcessEnv
}

export type Ending =
  | { how: 'exited'; code: number | null }
  | { how: 'not-started'; code: string | undefined }
  | { how: 'timed-out' }
  | { how: 'flooded' }
  | { how: 'aborted' }

export interface ProgramRun {
  ending: Ending
  stdout: string
  stderr: string
}

const MOST_OUTPUT_CHARACTERS = 1_000_000
/** A helper that the program leaves running inherits the pipes, and they never close. */
const LAST_OUTPUT_MS = 500

/** Runs a program with no shell and no input. */
export function runProgram(program: Program, timeoutMs: number, signal: AbortSignal): Promise<ProgramRun> {
  return new Promise((resolve) => {
    const output = { stdout: '', stderr: '' }
    const child = spawn(program.command, program.args, {
      env: program.env,
      stdio: ['ignore', 'pipe', 'pipe'],
      windowsHide: true
    })

    const end = (ending: Ending): void => {
      clearTimeout(timer)
      signal.removeEventListener('abort', abort)
      if (child.pid !== undefined) child.kill('SIGKILL')
      // The program's own children may hold the pipes open, which would keep us from exiting.
      child.stdout?.destroy()
      child.stderr?.destroy()
      resolve({ ending, ...output })
    }
    const abort = (): void => end({ how: 'aborted' })
    let timer = setTimeout(() => end({ how: 'timed-out' }), timeoutMs)
    signal.addEventListener('abort', abort)

    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream]?.setEncoding('utf8').on('data', (text: string) => {
        output[stream] += text
        if (output[stream].length > MOST_OUTPUT_CHARACTERS) end({ how: 'flooded' })
      })
    }
    child.on('error', ({ code }: NodeJS.ErrnoException) => end({ how: 'not-started', code }))
    child.on('exit', (code) => {
      clearTimeout(timer)
      timer = setTimeout(() => end({ how: 'exited', code }), LAST_OUTPUT_MS).unref()
    })
    child.on('close', (code) => end({ how: 'exited', code }))
  })
}
