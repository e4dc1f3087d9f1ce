import { errorsOf, messagesOf } from '../../causes/deploy/messages.js'
import type { FailedWrite } from './made-good.js'
import { type CallResult, hasSucceeded } from './release.js'

/** Errors which say that the cluster is already as the call wants it, by the verbs that can give them. */
const ALREADY_SO: [verb: RegExp, error: RegExp][] = [
  [/^(?:create|expose|autoscale|run)$/, /already exists/],
  [/^install$/, /name that is still in use/],
  [/^(?:delete|uninstall)$/, /not found|doesn't have a resource type|no matches for kind/],
  // A clean-up whose list of names came out empty.
  [/^(?:delete|uninstall)$/, /no name was specified|must provide one or more resources|requires at least 1 arg/],
  [/^taint$/, /taint "[^"]*" not found/],
  [/^(?:label|annotate|taint)$/, /already has .*--overwrite is false|--overwrite is false but found/],
  [/^rollout (?:pause|resume)$/, /is (?:already|not) paused/]
]

/** The call whose failure left the deploy undone, whatever the script made of it. */
export function failedCall(calls: readonly CallResult[], writes: readonly FailedWrite[]): CallResult | undefined {
  const failed = writes.find(({ sequel }) => sequel === 'none')?.failed
  if (!failed?.call.end?.stderr.includes('no objects passed to')) return failed
  // The program before it in the pipe is the one that knows why.
  const { startedAt, end } = failed.call
  const render = calls.findLast(
    (each) =>
      each.effect === 'render' &&
      !hasSucceeded(each) &&
      each.call.startedAt <= end.at &&
      (each.call.end?.at ?? 0) >= startedAt - 1000
  )
  return render ?? failed
}

/** Scripts run such a call in case it is needed, and go on if it was not. */
export function isExpected({ verb, call, objects }: CallResult): boolean {
  const refused = objects.filter(({ action }) => action === 'refused')
  const isOnlyNamespaces = refused.length > 0 && refused.every(({ kind }) => kind === 'Namespace')
  // A role for one namespace may not even learn that it exists. If it does not, the next write says so.
  if (verb === 'create' && isOnlyNamespaces) return true
  const patterns =
    isOnlyNamespaces && verb === 'apply'
      ? [/cannot get resource "namespaces"/]
      : ALREADY_SO.flatMap(([verbs, error]) => (verbs.test(verb) ? error : []))
  const errors = errorsOf(messagesOf(call.end?.stderr ?? ''))
  return errors.length > 0 && errors.every(({ text }) => patterns.some((pattern) => pattern.test(text)))
}
