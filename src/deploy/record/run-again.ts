import { runProgram } from '../../run-program.js'
import type { Call } from '../call.js'

const MOST_BYTES = 64 * 2 ** 20

/** Runs a call's program with other arguments, in the call's folder and environment. Undefined if that fails. */
export async function runAgain(
  { path, cwd, env }: Call,
  args: readonly string[],
  timeout: number
): Promise<string | undefined> {
  // The last line end can be part of a value.
  const run = await runProgram(path, args, { cwd, env, timeout, maxBuffer: MOST_BYTES, stripFinalNewline: false })
  return run.failed ? undefined : run.stdout
}
