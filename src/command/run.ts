import type { CommandLine } from './command-line.js'
import type { CommandResult } from './result.js'

/** What is known of the deploy command. Its text is not part of it, since that may hold secrets. */
export interface CommandRun {
  startedAt: number
  /** Those that were watched while it ran. */
  namespaces: readonly string[]
  /** Absent while it runs. */
  end?: CommandEnd
}

export interface CommandEnd {
  at: number
  /** With its output redacted. */
  result: CommandResult
  commandLine: CommandLine
  /** For objects whose namespace the command does not state. */
  namespace: string
  /** The line of a manifest that its error is about. */
  location?: { file: string; line: number }
}

export function hasFailed(run: CommandRun | undefined): boolean {
  return run?.end !== undefined && run.end.result.exitCode !== 0
}

export function isRunning(run: CommandRun | undefined): boolean {
  return run !== undefined && !run.end
}
