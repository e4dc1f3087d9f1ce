import type { CommandFailure } from '../../deploy/run.js'
import { say } from '../../prose.js'
import { quoteApp, quoteText } from '../fault.js'
import { errorsOf, type OutputMessage } from './messages.js'
import type { CommandFault } from './rule.js'

const cause = 'deploy/failed'
const MOST_QUOTED = 3
const BROKEN_PIPE = 141

function lastLines(messages: readonly OutputMessage[]): CommandFault['quotes'] {
  return quoteApp(messages.slice(-MOST_QUOTED).map(({ text }) => text))
}

export function crlfScript({ file }: { file?: string }, messages: readonly OutputMessage[]): CommandFault {
  return {
    cause,
    title: say`${file ? say`${file}` : say`a script that it runs`} has Windows line endings (CRLF), which a shell can't read`,
    advice: say`Save it with LF line endings. ${'*.sh text eol=lf'} in ${'.gitattributes'} keeps them so.`,
    quotes: lastLines(messages)
  }
}

/** Failures that come from how this step runs the command. */
export function shellFailure(
  { result, stopped }: CommandFailure,
  messages: readonly OutputMessage[]
): CommandFault | undefined {
  if (stopped) {
    return {
      cause,
      title: say`this step stopped Helm's wait, since the rollout had failed`,
      advice: say`To let Helm wait until its own ${'--timeout'}, set ${'fail-fast: false'}.`,
      quotes: quoteText(errorsOf(messages).at(-1)?.text)
    }
  }
  // With an error of its own, as in `helm upgrade | tee log`, the program did not fail only for being in a pipe.
  if (!result.pipefail || (result.exitCode !== BROKEN_PIPE && errorsOf(messages).length)) return undefined
  const why =
    result.exitCode === BROKEN_PIPE
      ? say`was still writing when the next had ended`
      : say`ended with exit code ${result.exitCode}`
  return {
    cause,
    title: say`a program in a pipe ${why}, and ${'pipefail'} is on`,
    advice: say`This step runs the command with ${'set -o pipefail'}, which a plain ${'run:'} step lacks. If that program may fail, put ${'set +o pipefail'} before the pipe.`,
    quotes: lastLines(messages)
  }
}
