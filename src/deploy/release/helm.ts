import { errorsOf, messagesOf } from '../../causes/deploy/messages.js'
import { refusedObjects } from '../../causes/deploy/subject.js'
import { isWaitError } from '../../causes/deploy/waiting.js'
import { keyChanges } from '../../kube/config-maps.js'
import type { ConfigMap } from '../../kube/objects.js'
import { isDeployHook } from '../../targets/helm.js'
import type { CallEnd } from '../call.js'
import { type HandledObject, statedIn } from './kubectl.js'
import type { ParsedManifest } from './manifests.js'
import type { HelmRevision, ObjectAction } from './release.js'
import { undoByHelm } from './undo.js'

/** What Helm holds of one revision, and of the one that it replaces. */
export interface HelmContents {
  objects: readonly ParsedManifest[]
  hooks: readonly ParsedManifest[]
  earlier: readonly ParsedManifest[]
}

/** The revision that a call made. If Helm took it back, the rollback comes after it. */
export function revisionMade(
  history: readonly HelmRevision[],
  startedAt: number,
  stdout = ''
): HelmRevision | undefined {
  const printed = /^REVISION: (\d+)$/m.exec(stdout)?.[1]
  return history.find(({ revision, updatedAt }) => (printed ? revision === Number(printed) : updatedAt >= startedAt))
}

/** The last revision before this one that was applied whole. Helm compares with that one. */
export function revisionReplaced(history: readonly HelmRevision[], made: number): HelmRevision | undefined {
  return history.findLast(({ revision, status }) => revision < made && /^(?:deployed|superseded)$/.test(status))
}

/** What a call of Helm did. `end` is absent while it runs. */
export function helmObjects(
  { objects, hooks, earlier }: HelmContents,
  end?: CallEnd,
  stopped = false
): HandledObject[] {
  const keyOf = (parsed: ParsedManifest): string => {
    const { kind, group, namespace, name } = statedIn(parsed)
    return [kind, group, namespace, name].join('/')
  }
  const before = new Map(earlier.map((parsed) => [keyOf(parsed), parsed]))
  const now = new Set(objects.map(keyOf))
  const planned = (parsed: ParsedManifest): ObjectAction => {
    const hash = before.get(keyOf(parsed))?.hash
    return !now.has(keyOf(parsed)) ? 'deleted' : !hash ? 'created' : hash === parsed.hash ? 'unchanged' : 'changed'
  }
  const all = [...objects, ...earlier.filter((parsed) => !now.has(keyOf(parsed)) && !isKept(parsed))].map((parsed) => ({
    ...statedIn(parsed),
    action: planned(parsed),
    changedKeys: changedKeysOf(before.get(keyOf(parsed)), parsed)
  }))
  const deployHooks = hooks.flatMap((parsed): HandledObject[] => {
    const hook = String(parsed.manifest.metadata.annotations?.['helm.sh/hook'])
    return isDeployHook(hook) ? [{ ...statedIn(parsed), hook, action: 'created' }] : []
  })
  return [...deployHooks, ...(end && end.exitCode !== 0 ? afterFailure(all, end.stderr, stopped) : all)]
}

function changedKeysOf(earlier: ParsedManifest | undefined, later: ParsedManifest): string[] | undefined {
  if (later.manifest.kind !== 'Secret' || !earlier || earlier.isHeader || later.isHeader) return undefined
  const hashesOf = ({ manifest }: ParsedManifest): Pick<ConfigMap, 'data'> => manifest as Pick<ConfigMap, 'data'>
  // A key that leaves `stringData` stays in the cluster.
  return keyChanges(hashesOf(earlier), hashesOf(later)).flatMap(({ key, change }) => (change === 'removed' ? [] : key))
}

function isKept({ manifest }: ParsedManifest): boolean {
  return manifest.metadata.annotations?.['helm.sh/resource-policy'] === 'keep'
}

function afterFailure(planned: readonly HandledObject[], output: string, stopped: boolean): HandledObject[] {
  const error = errorsOf(messagesOf(output)).at(-1)?.text ?? ''
  const named = refusedObjects(error)
  const undo = undoByHelm(error)
  const wasApplied =
    (stopped || isWaitError(error) || /post-(?:install|upgrade)/.test(error)) && !/pre-(?:install|upgrade)/.test(error)
  return planned.flatMap((object): HandledObject[] => {
    const { kind, name, action } = object
    if (named.some((each) => each.kind === kind && each.name === name)) return [{ ...object, action: 'refused' }]
    if (undo === 'uninstalled' || (undo === 'rolled-back' && action === 'created')) return []
    if (undo === 'rolled-back' || action === 'unchanged') return [{ ...object, action: 'unchanged' }]
    if (wasApplied) return [object]
    // Helm goes on after an object that it can't patch, but then deletes nothing.
    if (action === 'deleted') return [{ ...object, action: 'unchanged' }]
    return [named.length && action === 'changed' ? object : { ...object, action: 'refused' }]
  })
}
