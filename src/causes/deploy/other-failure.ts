import { looksLikeTrouble } from '../../logs/trouble.js'
import { type Prose, say } from '../../prose.js'
import { quoteText } from '../fault.js'
import { fixCommand } from '../fixes.js'
import type { Message } from './messages.js'
import type { CommandResult } from './result.js'
import { type CommandFault, isName } from './rule.js'
import { failedHook, isWaitError } from './waiting.js'

const MOST_QUOTED = 5
/** A line of YAML or JSON that the command printed, as `helm --debug` and `kubectl diff` do. */
const MANIFEST_LINE = /^[+-]?\s+(?:- )?["\w./-]+:(?: |$)|^\s*- |^---|^[\s{}[\],]*$/
/** Says only that something before it failed. */
const WRAPPER = /^(?:make(?:\[\d+\])?: \*\*\*|npm (?:ERR!|error)|exit status \d|error: no objects passed to)/

const ADVICE: [RegExp, Prose][] = [
  [/command not found|: not found$/, say`Check the spelling, or install the program in an earlier step.`],
  [
    /the path ".*" does not exist|path ".*" not found|no such file/i,
    say`Check the path, and that ${'actions/checkout'} runs before this step.`
  ],
  [
    /must be logged in|provide credentials|Unauthorized/,
    say`The cluster refused the credentials. Log in again in an earlier step.`
  ],
  [
    /cluster unreachable|Unable to connect|connection to the server|dial tcp/,
    say`Check the kubeconfig, and that the runner can reach the address in the error.`
  ],
  [
    /has no deployed releases/,
    say`The first install of this release failed. Run ${'helm uninstall'}, which deletes its objects, and deploy again.`
  ]
]

/** For a failure that no rule knows. */
export function otherFailure(
  { exitCode, signal, startError }: CommandResult,
  messages: readonly Message[]
): CommandFault {
  const cause = 'deploy/failed'
  if (startError) {
    const advice = say`Check the program's name, and that it is installed, executable and on the ${'PATH'}.`
    return { cause, title: say`it could not start: ${startError}`, advice }
  }
  const readable = messages.filter(({ text, isError }) => isError || !MANIFEST_LINE.test(text))
  const telling = readable.filter(({ text }) => !WRAPPER.test(text))
  // A script stops at its error, so trouble long before the end is some that it got over.
  const last = telling.slice(-MOST_QUOTED)
  const lead =
    last.findLast(({ isError }) => isError) ??
    last.findLast(({ text }) => looksLikeTrouble(text)) ??
    telling.findLast(({ isError }) => isError)
  const quoted = lead?.isError
    ? readable.filter(({ isError }) => isError).slice(-MOST_QUOTED)
    : readable.slice(-MOST_QUOTED)
  const quotes = quoteText(
    (lead && !quoted.includes(lead) ? [lead, ...quoted] : quoted).map(({ text }) => text).join('\n')
  )
  if (signal) {
    const advice = say`Check whether the job was cancelled or the runner ran out of memory. The deploy may be half done.`
    return { cause, quotes, title: say`it was stopped by ${signal}`, advice }
  }

  const text = lead?.text ?? ''
  if (isWaitError(text)) {
    const hook = failedHook(text)
    const title = hook ? say`the Helm hook ${hook} did not succeed` : say`what it waited for did not become ready`
    return {
      cause,
      quotes,
      title,
      advice: say`The cause lies with the pods. If they are only slow, raise the command's ${'--timeout'}.`
    }
  }
  const missing = /namespaces "([^"]+)" not found/.exec(text)?.[1]
  if (isName(missing)) {
    const create = fixCommand(say`Creates it, empty. Deploy again after it.`, [
      'kubectl',
      'create',
      'namespace',
      missing
    ])
    const advice = say`Check its spelling and the cluster. If both are right, create it.`
    return { cause, quotes, title: say`the namespace ${missing} does not exist`, advice, commands: [create] }
  }
  const ended = say`it ended with exit code ${exitCode ?? 1}`
  const line = (lead ?? telling.at(-1))?.text.split('\n')[0]
  return {
    cause,
    quotes,
    title: lead
      ? say`${line} (exit code ${exitCode ?? 1})`
      : say`${ended}${line ? say`, after printing ${line}` : say`, and printed no error`}`,
    advice: ADVICE.find(([pattern]) => pattern.test(text))?.[1] ?? say`The step's log has the command's whole output.`
  }
}
