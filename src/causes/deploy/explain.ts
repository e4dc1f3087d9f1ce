import type { CommandFailure } from '../../deploy/run.js'
import { unique } from '../../lists.js'
import { quoteText } from '../fault.js'
import { immutableField } from './immutable-field.js'
import { INVALID_MANIFEST } from './invalid-manifest.js'
import { byObject, errorsOf, messagesOf, type OutputMessage } from './messages.js'
import { otherFailure } from './other-failure.js'
import { alreadyExists, CONFLICT, releaseLocked } from './ownership.js'
import { admissionDenied, forbidden } from './refused.js'
import type { CommandFault, Rule } from './rule.js'
import { SECRET_INPUT } from './secret-input.js'
import { crlfScript, shellFailure } from './shell.js'
import { namespaceOf, objectOfError } from './subject.js'
import { TEMPLATE_ERROR } from './template-error.js'
import { unknownKind } from './unknown-kind.js'
import { valueAndSource } from './value-and-source.js'
import { type FailedWait, failedHook, isHookError, isWaitError } from './waiting.js'

/** A webhook's message may say anything, so it comes first. */
const RULES: Rule[] = [
  admissionDenied,
  forbidden,
  releaseLocked,
  ...SECRET_INPUT,
  ...TEMPLATE_ERROR,
  unknownKind,
  ...CONFLICT,
  immutableField,
  valueAndSource,
  ...INVALID_MANIFEST
]
const MOST_QUOTED = 5
const MOST_READ = 200

/** The title completes "The deploy command failed: …". */
export function explainCommandFailure(failure: CommandFailure): CommandFault {
  const { result, crlf } = failure
  const messages = messagesOf(result.output)
  if (crlf) return crlfScript(crlf, messages)
  const known = result.signal ? undefined : firstKnownError(messages, failure)
  if (!known) return shellFailure(failure, messages) ?? otherFailure(failure, messages)
  const own = byObject(withoutPreamble(known.text))
  const others = errorsOf(messages).flatMap(({ text }) => byObject(withoutPreamble(text)))
  // Any program of a script can print "error:", so what no rule has read counts as log text.
  const quotes = unique([...own, ...others])
    .slice(0, MOST_QUOTED)
    .flatMap((text) => quoteText(text).map((quote) => ({ ...quote, fromApp: !own.includes(text) })))
  const { object } = known.fault
  return { ...known.fault, quotes, object: object?.kind || object?.file || object?.field ? object : undefined }
}

/** Set if it failed only because a rollout, a Job or a hook did, so that the cause lies in the cluster. */
export function failedWait(failure: CommandFailure): FailedWait | undefined {
  if (failure.stopped) return { isHook: false }
  const messages = messagesOf(failure.result.output)
  const last = errorsOf(messages).at(-1)?.text ?? ''
  if (!isWaitError(last) || firstKnownError(messages, failure)) return undefined
  return { isHook: isHookError(last), hook: failedHook(last) }
}

function firstKnownError(
  messages: readonly OutputMessage[],
  failure: CommandFailure
): { text: string; fault: CommandFault } | undefined {
  const { helm, variable, namespace: callNamespace } = failure
  const errors = errorsOf(messages).slice(0, MOST_READ)
  // Scripts often go on after "already exists", so it counts only as the last word.
  const tries = [
    ...errors.map((error) => ({ ...error, rules: RULES })),
    ...messages.slice(-1).map((last) => ({ ...last, rules: [alreadyExists] }))
  ]
  for (const { text, rules } of tries) {
    const [first = ''] = byObject(text)
    const { object, namespace = namespaceOf(object, failure) } = objectOfError(first)
    for (const rule of rules) {
      const fault = rule({ text: first, object, namespace, callNamespace, helm, variable })
      if (fault) return { text, fault }
    }
  }
  return undefined
}

/** kubectl spends four lines on saying which object it means, and then says so again. */
function withoutPreamble(text: string): string {
  return text.replace(
    /error when (?:applying patch|retrieving current configuration of):\n.*?\n(?:from server )?for: (?:"[^"]*": (?=error when))?/s,
    ''
  )
}
