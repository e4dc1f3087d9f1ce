import { unique } from '../../lists.js'
import { hasKnownError } from './explain.js'
import { byObject, errorsOf, linesOf, type Message, messagesOf, OBJECT_LINE } from './messages.js'
import { subjectOf } from './subject.js'
import { awaitedObjects, failedHook, isHookError, isWaitError } from './waiting.js'

export interface PrintedObject {
  /** As printed, in lower case: sometimes a plural. */
  kind: string
  group?: string
  name: string
  namespace?: string
  /** `changed` also where kubectl does not say, as with a server-side apply. `unchanged` also for one only waited for. */
  action: 'changed' | 'unchanged' | 'deleted' | 'failed'
}

export interface CommandOutput {
  objects: PrintedObject[]
  releases: { name: string; namespace?: string }[]
  namespaces: string[]
  /** After an error, Helm or the script rolled the release back, or uninstalled it. */
  rolledBack: boolean
  /** It was a first install, so nothing of it is left. */
  uninstalled: boolean
  /** Helm tried to roll back, and that failed too. */
  rollbackFailed: boolean
  /** It failed only because a rollout, a Job or a hook did, so the cause lies in the cluster. */
  waitedForRollout: boolean
  hookFailed: boolean
  /** The Job of the hook that failed, where Helm names it. */
  hook?: string
}

const ACTIONS: [RegExp, PrintedObject['action']][] = [
  [
    /^(?:unchanged|not (?:labeled|annotated)|condition met|successfully rolled out|skipped rollback.*|.*\(no change\))$/,
    'unchanged'
  ],
  [/^(?:(?:force )?deleted(?: from \S+ namespace)?|pruned)$/, 'deleted'],
  [
    /^(?:created|configured|serverside-applied|replaced|patched|restarted|scaled|(?:un)?labeled|annotated|edited|exposed|autoscaled|paused|resumed|rolled back|[a-z ]+ updated)$/,
    'changed'
  ]
]
const NAME = /^[a-z\d](?:[a-z\d.-]*[a-z\d])?$/
const UPGRADED = /^Release "\S+" has been upgraded/m
const UNINSTALLED = /has been uninstalled due to|^release "\S+" uninstalled$/m

/** What kubectl and Helm say that they did. */
export function readCommandOutput(output: string): CommandOutput {
  const lines = linesOf(output)
  const messages = messagesOf(output)
  const errors = errorsOf(messages)
  const awaited = errors
    .flatMap(({ text }) => awaitedObjects(text))
    .map((object): PrintedObject => ({ ...object, kind: object.kind.toLowerCase(), action: 'unchanged' }))
  const objects = merged([...lines.flatMap(objectOf), ...awaited, ...errors.flatMap(failedObjects)])
  const releases = releasesOf(lines)
  const last = errors.at(-1)?.text ?? ''
  const waitedForRollout = isWaitError(last) && !hasKnownError(messages)
  const lastError = last ? lines.findLastIndex((line) => line.startsWith('Error: ')) : -1
  const ending = [...errors.map(({ text }) => text), ...(lastError < 0 ? [] : lines.slice(lastError + 1))].join('\n')
  const aftermath = succeededOnRetry(ending) ? '' : ending
  const uninstalled = UNINSTALLED.test(aftermath)
  return {
    objects,
    releases,
    namespaces: unique(
      [...objects, ...releases].flatMap(({ namespace = '' }) => (NAME.test(namespace) ? [namespace] : []))
    ),
    rolledBack: uninstalled || /has been rolled back due to|^Rollback was a success/m.test(aftermath),
    uninstalled,
    rollbackFailed: /an error occurred while (?:rolling back|uninstalling) the release/.test(aftermath),
    waitedForRollout,
    hookFailed: waitedForRollout && isHookError(last),
    hook: waitedForRollout ? failedHook(last) : undefined
  }
}

/** A script may roll back first, to unlock a release, and then deploy. */
export function endsWithRollback(output: string): boolean {
  const undone = new Set<string>()
  for (const line of linesOf(output)) {
    const [, object, action] = /^(\S+) (rolled back|configured|serverside-applied|image updated)$/.exec(line) ?? []
    if (line.startsWith('Rollback was a success')) undone.add('release')
    else if (UPGRADED.test(line)) undone.delete('release')
    else if (object && action === 'rolled back') undone.add(object)
    else if (object) undone.delete(object)
  }
  return undone.size > 0
}

/** `helm status` says "deployed" after a rollback too, but not after an uninstall. */
function succeededOnRetry(sinceError: string): boolean {
  const [, ...afterUninstall] = sinceError.split(UNINSTALLED)
  const last = sinceError.split(/^Rollback was a success/m).at(-1) ?? ''
  return afterUninstall.length ? /^STATUS: deployed/m.test(afterUninstall.at(-1) ?? '') : UPGRADED.test(last)
}

function objectOf(line: string): PrintedObject[] {
  const [, waitedKind, waitedName] =
    /^(?:Waiting for|error:) (deployment|daemon set|statefulset) "([^"]+)" (?:rollout|exceeded)/.exec(line) ?? []
  if (waitedKind && waitedName) return [{ kind: waitedKind.replace(' ', ''), name: waitedName, action: 'unchanged' }]
  const [, kind, group, bare, quoted, rest] = OBJECT_LINE.exec(line.replace(/^daemon set /, 'daemonset ')) ?? []
  const name = bare ?? quoted
  if (!kind || !name) return []
  // With `-o name` there is no verb, and a path or an image has the same form.
  const isBareName =
    /^(?:apps|batch|autoscaling|policy|argoproj\.io|.*\.k8s\.io)$/.test(group ?? '') ||
    /^(?:service|configmap|secret|pod)$/.test(kind)
  const action = rest ? ACTIONS.find(([pattern]) => pattern.test(rest))?.[1] : isBareName && 'changed'
  return action ? [{ kind, group, name, namespace: /from (\S+) namespace/.exec(rest ?? '')?.[1], action }] : []
}

function failedObjects({ text }: Message): PrintedObject[] {
  return byObject(text).flatMap((part) => {
    const { object, namespace } = subjectOf(part)
    const { kind, name } = object
    return kind && name ? [{ kind: kind.toLowerCase(), name, namespace, action: 'failed' as const }] : []
  })
}

/** One entry for an object, with the last thing that was done to it. */
function merged(objects: readonly PrintedObject[]): PrintedObject[] {
  const latest = new Map<string, PrintedObject>()
  for (const object of objects) {
    const key = `${object.kind}/${object.name}`
    const { group = object.group, namespace = object.namespace, action } = latest.get(key) ?? {}
    latest.set(key, {
      ...object,
      group,
      namespace,
      action: object.action === 'unchanged' && action ? action : object.action
    })
  }
  return [...latest.values()]
}

const RELEASE =
  /^Release "([^"]+)" (?:has been upgraded|does not exist)|^Error: .*?\brelease (\S+) failed|^level=WARN msg="upgrade failed" name=(\S+)/

function releasesOf(lines: readonly string[]): CommandOutput['releases'] {
  const releases = new Map<string, string | undefined>()
  for (const [index, line] of lines.entries()) {
    const named = RELEASE.exec(line)?.slice(1).find(Boolean)
    if (named && !releases.has(named)) releases.set(named, undefined)
    if (!line.startsWith('NAME: ')) continue
    const block = lines.slice(index, index + 6).join('\n')
    const [, name, namespace, status] =
      /^NAME: (\S+)\n(?:LAST DEPLOYED: .*\n)?NAMESPACE: (\S+)\nSTATUS: (\S+)/.exec(block) ?? []
    // A dry run prints the same, but stays pending.
    if (name && status?.startsWith('pending')) releases.delete(name)
    else if (name) releases.set(name, namespace)
  }
  return [...releases].filter(([name]) => NAME.test(name)).map(([name, namespace]) => ({ name, namespace }))
}
