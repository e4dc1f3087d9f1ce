import { unique } from '../../lists.js'
import { quoteText } from '../fault.js'
import { type CommandLine, readCommandLine } from './command-line.js'
import { immutableField } from './immutable-field.js'
import { INVALID_MANIFEST } from './invalid-manifest.js'
import { byObject, errorsOf, type Message, messagesOf } from './messages.js'
import { otherFailure } from './other-failure.js'
import { alreadyExists, CONFLICT, releaseLocked } from './ownership.js'
import { admissionDenied, forbidden } from './refused.js'
import type { CommandResult } from './result.js'
import { type CommandFault, isName, type Rule } from './rule.js'
import { subjectOf } from './subject.js'
import { TEMPLATE_ERROR } from './template-error.js'
import { unknownKind } from './unknown-kind.js'

/** A webhook's message may say anything, so it comes first. */
const RULES: Rule[] = [
  admissionDenied,
  forbidden,
  releaseLocked,
  ...TEMPLATE_ERROR,
  unknownKind,
  ...CONFLICT,
  immutableField,
  ...INVALID_MANIFEST
]
const MOST_QUOTED = 5
const MOST_READ = 200

export type CommandFailure = ({ command: string } | { commandLine: CommandLine }) & {
  /** With its output already redacted. */
  result: CommandResult
  namespace: string
}

/** The title completes "The deploy command failed: …". */
export function explainCommandFailure(failure: CommandFailure): CommandFault {
  const { result, namespace } = failure
  const command = 'command' in failure ? failure.command : failure.commandLine
  const messages = messagesOf(result.output)
  const known = result.signal ? undefined : firstKnownError(messages, command, namespace)
  if (!known) return otherFailure(result, messages)
  const others = errorsOf(messages).map(({ text }) => text)
  const quotes = unique([known.text, ...others].flatMap((text) => byObject(withoutPreamble(text))))
    .slice(0, MOST_QUOTED)
    .flatMap(quoteText)
  const { object } = known.fault
  return { ...known.fault, quotes, object: object?.kind || object?.file || object?.field ? object : undefined }
}

export function firstKnownError(
  messages: readonly Message[],
  command: string | CommandLine,
  given: string
): { text: string; fault: CommandFault } | undefined {
  const commandLine = typeof command === 'string' ? readCommandLine(command) : command
  const errors = errorsOf(messages).slice(0, MOST_READ)
  // Scripts often go on after "already exists", so it counts only as the last word.
  const tries = [
    ...errors.map((error) => ({ ...error, rules: RULES })),
    ...messages.slice(-1).map((last) => ({ ...last, rules: [alreadyExists] }))
  ]
  for (const { text, rules } of tries) {
    const [first = ''] = byObject(text)
    const { object, namespace = isName(commandLine.namespace) ? commandLine.namespace : given } = subjectOf(first)
    for (const rule of rules) {
      const fault = rule({ text: first, object, namespace, commandLine })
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
