import type { CommandFailure } from '../../deploy/run.js'
import { fixCommand, inspect } from '../../fix/command.js'
import { kubectl } from '../../kube/kubectl.js'
import { looksLikeTrouble } from '../../logs/trouble.js'
import { fromLog, type Prose, say } from '../../prose.js'
import { quoteApp } from '../fault.js'
import { errorsOf, isWrapperLine, type OutputMessage } from './messages.js'
import { type CommandFault, describe, isName } from './rule.js'
import { namespaceOf } from './subject.js'
import { awaitedObjects, failedHook, failedPod, isHookError, isWaitError } from './waiting.js'
import { yamlAdvice } from './yaml-slips.js'

const MOST_QUOTED = 5
/** A line of YAML or JSON that the command printed, as `helm --debug` and `kubectl diff` do. */
const MANIFEST_LINE = /^[+-]?\s+(?:- )?["\w./-]+:(?: |$)|^\s*- |^---|^[\s{}[\],]*$/

/** Common errors, with a title where the tool's own words are unclear. */
const KNOWN: { pattern: RegExp; title?: Prose; advice: Prose }[] = [
  {
    pattern: /command not found|\d: \S+: not found$/,
    advice: say`Check the spelling, or install the program in an earlier step.`
  },
  {
    pattern: /the path ".*" does not exist|path ".*" not found|no such file/i,
    advice: say`Check the path, and that ${'actions/checkout'} runs before this step.`
  },
  {
    pattern: /must be logged in|provide credentials/,
    title: say`the cluster refused its credentials`,
    advice: say`They may have expired. Log in to the cluster in an earlier step.`
  },
  {
    pattern: /cluster unreachable|Unable to connect to the server|connection to the server|download openapi: Get/,
    title: say`it could not reach the cluster`,
    advice: say`Check the kubeconfig, and that the runner can reach the address in the error.`
  },
  {
    pattern: /context ".*" does not exist|context was not found/,
    advice: say`Check the name. ${'kubectl config get-contexts'} lists those that the kubeconfig has.`
  },
  {
    pattern: /repo \S+ not found/,
    advice: say`Run ${'helm repo add'} before it. If the chart is a folder, check its path.`
  },
  {
    pattern: /^Error: Operation has completed with phase: /,
    title: say`Argo CD's sync failed`,
    advice: say`Name the Application in ${'workloads'}, as ${'application/NAME'}. The report then has the cause, and the log of a hook that failed.`
  },
  {
    pattern: /unknown (?:shorthand )?flag/,
    advice: say`Check its spelling, and that the runner's version of the program has it.`
  },
  {
    pattern: /unable to find container named/,
    advice: say`Use the container's name from the pod template, which may differ from the workload's.`
  },
  {
    pattern: /^Error from server \(NotFound\)/,
    advice: say`Check the name and the namespace. The object must exist before this command.`
  },
  {
    pattern: /rejected our request due to an error in our request/,
    advice: say`If this is a JSON patch, check that each ${'path'} in it exists in the object.`
  },
  {
    pattern: /has no deployed releases/,
    advice: say`Check the release's name and namespace. For a first deploy, add ${'--install'}. If the first install failed, run ${'helm uninstall'}, which deletes the release's objects, and deploy again.`
  }
]

/** For a failure that no rule knows. A script can print anything, so its lines count as log text. */
export function otherFailure(failure: CommandFailure, messages: readonly OutputMessage[]): CommandFault {
  const { exitCode, signal, startError } = failure.result
  const cause = 'deploy/failed'
  if (startError) {
    const advice = say`Check the program's name, and that it is installed, executable and on the ${'PATH'}.`
    return { cause, title: say`it could not start: ${startError}`, advice }
  }
  const readable = messages.filter(({ text, isError }) => isError || !MANIFEST_LINE.test(text))
  const telling = readable.filter(({ text }) => !isWrapperLine(text))
  // A script stops at its error, so trouble long before the end is some that it got over.
  const last = telling.slice(-MOST_QUOTED)
  const lead = errorsOf(last).at(-1) ?? last.findLast(({ text }) => looksLikeTrouble(text)) ?? errorsOf(telling).at(-1)
  const quoted = lead?.isError
    ? readable.filter(({ isError }) => isError).slice(-MOST_QUOTED)
    : readable.slice(-MOST_QUOTED)
  const quotes = quoteApp((lead && !quoted.includes(lead) ? [lead, ...quoted] : quoted).map(({ text }) => text))
  if (signal) {
    const advice = say`Check whether the job was cancelled or the runner ran out of memory. The deploy may be half done.`
    return { cause, quotes, title: say`it was stopped by ${signal}`, advice }
  }

  const text = lead?.text ?? ''
  const pod = failedPod(text)
  if (pod) {
    const { name, namespace = namespaceOf({ kind: 'Pod', name }, failure) } = pod
    const logs = inspect(
      say`Shows its log, unless Helm has deleted it.`,
      kubectl({ namespace }, 'logs', name, '--all-containers')
    )
    const advice = say`Read its log. ${'helm test --logs'} prints that of a test.`
    return { cause, quotes, title: say`pod ${name} failed`, advice, commands: isName(namespace) ? [logs] : [] }
  }
  if (isWaitError(text)) {
    const hook = failedHook(text)
    const [awaited] = awaitedObjects(text)
    const title = isHookError(text)
      ? say`${hook ? say`the Helm hook ${hook}` : say`a Helm hook`} did not succeed`
      : awaited
        ? say`${describe(awaited)} did not ${awaited.kind === 'Job' ? say`complete` : say`become ready`}`
        : say`what it waited for did not become ready`
    return {
      cause,
      quotes,
      title,
      advice: say`Look at the pods and their logs. If they are only slow, raise the command's ${'--timeout'}.`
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
  const line = (lead ?? telling.at(-1))?.text
    .replace(/^(?:[Ee]rror: (?:[A-Z]+ FAILED: )?|Error from server(?: \(\w+\))?: )(?:\d+ errors? occurred:\s+\* )?/, '')
    .split('\n')[0]
  const known = KNOWN.find(({ pattern }) => pattern.test(text))
  const title = lead
    ? fromLog(say`${line} (exit code ${exitCode ?? 1})`, String(ended))
    : say`${ended}${line ? fromLog(say`, after printing ${line}`) : say`, and printed no error`}`
  return {
    cause,
    quotes,
    title: known?.title ?? title,
    advice:
      known?.advice ??
      yamlAdvice(text) ??
      say`${line ? say`Correct what the command's last lines report.` : say`Run it with ${'set -x'} to see which part fails.`} The step's log has its output.`
  }
}
