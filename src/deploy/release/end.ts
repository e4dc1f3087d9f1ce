import { isWrapperLine, linesOf } from '../../causes/deploy/messages.js'
import { refusedVariable } from '../../causes/deploy/value-and-source.js'
import { unique } from '../../lists.js'
import { looksLikeTrouble } from '../../logs/trouble.js'
import type { Call } from '../call.js'
import { readHelmArgs } from '../helm-args.js'
import { readKubectlArgs } from '../kubectl-args.js'
import type { CommandResult } from '../result.js'
import type { CommandEnd, CommandFailure } from '../run.js'
import { failedCall } from './failed-call.js'
import { type FailedWrite, failedWrites, fallbacksOf } from './made-good.js'
import { type CallResult, hasSucceeded, isWrite, type Release } from './release.js'
import { undoByHelm, undoOf } from './undo.js'

const DROPPED_FIELD = /^(?:Warning: |[IW]\d{4} [^\]]*\] "?(?:Warning: )?)unknown field \\?"([^"\\]+)/

/** `end` is the part of a release that may be stored and reported, once the failure's output is redacted. */
export function endOf(
  result: CommandResult,
  { calls, objects }: Release
): { end: Omit<CommandEnd, 'at'>; blamed?: Call } {
  const failed = failedWrites(calls)
  const blamed = blamedCall(result, calls, failed)
  const failure = blamed ? failureOf(result, blamed) : ownFailure(result, calls, failed)
  const writes = calls.filter(isWrite)
  // A Helm that left no call still says what it did.
  const helm = failure && !writes.some((each) => each.helm) ? undoByHelm(failure.result.output) : undefined
  const warnings = writes.filter(hasSucceeded).flatMap(({ call }) => linesOf(call.end?.stderr ?? ''))
  const droppedFields = unique(warnings.flatMap((line) => DROPPED_FIELD.exec(line)?.[1] ?? []))
  const end = {
    exitCode: result.exitCode,
    signal: result.signal,
    objects: objects.flatMap(({ kind, name, namespace, action, hook }) =>
      hook ? [] : { kind, name, namespace, action }
    ),
    failure,
    undo: helm ? { helm } : undoOf(calls),
    onlyDryRun:
      (!writes.length && calls.some(({ effect }) => effect === 'dry-run' || effect === 'render')) || undefined,
    droppedFields: droppedFields.length ? droppedFields : undefined
  }
  return { end, blamed: blamed?.call }
}

/** The call that the failure is explained from, if one is to blame. */
function blamedCall(
  result: CommandResult,
  calls: readonly CallResult[],
  failed: readonly FailedWrite[]
): CallResult | undefined {
  if (result.signal || result.startError) return undefined
  const write = failedCall(calls, failed)
  const last = calls.at(-1)
  if (write || result.exitCode === 0 || !last?.call.end?.exitCode) return write
  // Any other call counts only if the script stopped on it, and so had nothing to say after it.
  const error = linesOf(last.call.end.stderr).at(-1)
  const printed = linesOf(result.output).filter((line) => !isWrapperLine(line))
  if (!error) return undefined
  if (printed.includes(error)) return printed.at(-1) === error ? last : undefined
  // A script that sends away an error such as "already exists" expects it.
  return isWrite(last) || printed.slice(-1).some(looksLikeTrouble) ? undefined : last
}

/** Where no call is to blame. */
function ownFailure(
  result: CommandResult,
  calls: readonly CallResult[],
  failed: readonly FailedWrite[]
): CommandFailure | undefined {
  return result.exitCode === 0 ? undefined : { result: withoutExpectedErrors(result, calls, failed), namespace: '' }
}

function failureOf(result: CommandResult, blamed: CallResult): CommandFailure {
  const { call, verb, stopped } = blamed
  const { exitCode, stderr = '' } = call.end ?? {}
  const deployed = blamed.helm?.history.findLast(({ status }) => status === 'deployed')?.revision
  const refused = blamed.objects.find(
    ({ action, name }) => action === 'refused' && stderr.includes(`"${name}" is invalid`)
  )
  return {
    result: { exitCode, signal: exitCode === undefined ? 'a signal' : undefined, output: stderr, cut: false },
    ...placeOf(blamed),
    helm: call.program === 'helm' ? { release: readHelmArgs(call.args).release, deployed } : undefined,
    variable: refusedVariable(stderr, refused?.manifest),
    hiddenCall: result.exitCode === 0 ? `${call.program} ${verb}` : undefined,
    stopped
  }
}

/** kubectl refuses a manifest that names another namespace than `--namespace`. Helm does not. */
function placeOf({ call, destination, objects }: CallResult): Pick<CommandFailure, 'namespace' | 'objects'> {
  const isHelm = call.program === 'helm'
  const given = (isHelm ? readHelmArgs(call.args, call.env) : readKubectlArgs(call.args)).cluster.namespace
  // Without its kubeconfig, the call's namespace is a guess.
  if (!destination || (!given && !destination.server)) return { namespace: '' }
  if (given && !isHelm) return { namespace: given }
  // Not only the refused: of two with one name, the output does not say which was applied.
  const named = objects.filter(({ name }) => call.end?.stderr.includes(name))
  return {
    namespace: destination.namespace,
    objects: named.map(({ kind, name, namespace }) => ({ kind, name, namespace }))
  }
}

/**
 * The script went on after these. A wait that failed stays, since a script often looks around before it gives up. So
 * does a write with a fallback, since a script may put the old version back first.
 */
function withoutExpectedErrors(
  result: CommandResult,
  calls: readonly CallResult[],
  writes: readonly FailedWrite[]
): CommandResult {
  const replaced = new Set(fallbacksOf(writes).map(({ failed }) => failed))
  const expected = calls.filter((each) => !hasSucceeded(each) && each.effect !== 'wait' && !replaced.has(each))
  const errors = new Set(expected.flatMap(({ call }) => linesOf(call.end?.stderr ?? '')))
  if (!errors.size) return result
  return { ...result, output: result.output.replace(/^.+\n/gm, (line) => (errors.has(line.trimEnd()) ? '' : line)) }
}
