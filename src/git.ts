import { type ProgramLimits, runProgram } from './run-program.js'

/** For commands that only read. Undefined if Git fails, or is not installed. */
export async function askGit(
  cwd: string,
  args: readonly string[],
  limits: Omit<ProgramLimits, 'cwd' | 'env'>
): Promise<string | undefined> {
  // A partial clone would fetch what it lacks.
  const env = { ...process.env, GIT_NO_LAZY_FETCH: '1' }
  const run = await runProgram('git', ['--no-optional-locks', ...args], { ...limits, cwd, env })
  return run.failed ? undefined : run.stdout
}
