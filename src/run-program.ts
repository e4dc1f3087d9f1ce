import type { Options, Result } from 'execa'

export type ProgramLimits = Required<Pick<Options, 'env' | 'timeout' | 'maxBuffer'>> &
  Pick<Options, 'cancelSignal' | 'cwd' | 'stripFinalNewline'>
export type ProgramRun = Result<{ reject: false }>

/** A helper that the program leaves running inherits the pipes, and they never close. */
const LAST_OUTPUT_MS = 500

/** Runs a program with no shell and no input. Rejects only with the reason of `cancelSignal`. */
export async function runProgram(command: string, args: readonly string[], limits: ProgramLimits): Promise<ProgramRun> {
  // Loaded late, since most runs start no program.
  const { execa } = await import(/* webpackMode: "eager" */ 'execa')
  limits.cancelSignal?.throwIfAborted()
  const settings = { stdin: 'ignore', extendEnv: false, killSignal: 'SIGKILL', cleanup: false, reject: false } as const
  const child = execa(command, args, { ...limits, ...settings })
  const closePipes = (): void => {
    for (const pipe of [child.stdout, child.stderr]) pipe.destroy()
  }
  // After a long pause of this process, timers come before the output that is waiting.
  child.once('exit', () => setTimeout(() => setImmediate(closePipes), LAST_OUTPUT_MS).unref())
  const run = await child
  limits.cancelSignal?.throwIfAborted()
  return run
}
