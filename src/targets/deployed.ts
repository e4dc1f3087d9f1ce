import type { Changes } from '../cluster/store/changes.js'
import { rulesOf } from '../kinds/kinds.js'
import { helmReleaseOf } from '../kube/manager.js'
import { controllerUid, keyOf } from '../kube/objects.js'
import { referencesOf } from '../kube/references.js'
import { refOf, type WorkloadObject } from '../kube/resources.js'
import { selects } from '../kube/selector.js'
import { groupBy } from '../lists.js'
import { say } from '../prose.js'
import { hookOf, ownerOf, releasesOf } from './helm.js'
import { kindOf } from './names.js'
import type { Skipped, Target, Targets } from './target.js'

/** An object that the deploy command says it wrote or waited for. */
export interface Mention {
  /** As kubectl prints it, such as `deployment.apps`. */
  word: string
  name: string
  /** Where the command or its manifests state it. */
  namespace?: string
  written: boolean
}

/** What the command's own text and output say that it did. */
export interface Account {
  objects: readonly Mention[]
  releases: readonly { name: string; namespace?: string }[]
  /** It can't have changed a workload without naming it or its release. */
  complete: boolean
}

const NOT_MENTIONED = say`it changed while the deploy command ran, but the command did not name it`

/** Adds to a target what is known from having seen the cluster before the command. */
export function withHistory(changes: Changes, watched: readonly string[]): (target: Target) => Target {
  const byKey = (objects: readonly WorkloadObject[]): Map<string, WorkloadObject> =>
    new Map(objects.map((object) => [keyOf(refOf(object)), object]))
  const [changed, current] = [byKey(changes.changed), byKey(changes.workloads)]
  return (target) => {
    const key = keyOf(target)
    const object = changed.get(key) ?? current.get(key)
    const from = object && rulesOf(object).templateFrom?.(object)
    const holder = (from && current.get(keyOf(from))) ?? object
    const isChanged = changed.has(key) || Boolean(from && changed.has(keyOf(from)))
    if (!watched.includes(target.namespace)) return isChanged ? { ...target, changed: true } : target
    const earlier = object && changes.before(object)
    const before = holder && {
      template: earlier && changes.before(holder)?.object.spec.template,
      healthy: earlier?.healthy,
      configMaps: changes.configMaps.filter(({ metadata }) => usesConfigMap(holder, metadata)),
      services: changes.services.filter(({ metadata }) => metadata.namespace === target.namespace)
    }
    return { ...target, changed: isChanged, before }
  }
}

/** A CronJob's runs come whatever is deployed. */
export function changedWorkloads({ changed }: Changes): WorkloadObject[] {
  return changed.filter((object) => object.kind !== 'Job' || !controllerUid(object))
}

/** The workloads that the command created, changed or named, and those whose ConfigMap or Service it changed. */
export function deployedTargets(changes: Changes, account: Account): Targets {
  const { found, lost } = mentioned(changes, account)
  const changed = changedWorkloads(changes)
  const members = changes.workloads.filter((object) => !hookOf(object) && isInReleases(object, changes, account))
  const named = new Set([...found, ...members].map((object) => keyOf(refOf(object))))
  const isOurs = (object: WorkloadObject): boolean =>
    !account.complete || named.has(keyOf(refOf(object))) || isInReleases(object, changes, account)
  const followed = [...changed.filter(isOurs), ...found, ...members, ...affected(changes, account)].map(refOf)
  const others = changed.filter((object) => !isOurs(object)).map(refOf)
  return {
    followed: [...groupBy(followed, keyOf).values()].map(([first]) => first),
    skipped: [...lost, ...others.map(({ kind, name }) => ({ kind, name, reason: NOT_MENTIONED }))]
  }
}

/** Whether the command says that it wrote a workload which was not seen to change. It may be in another namespace. */
export function mentionsUnseenWrite({ changed }: Changes, { objects }: Account): boolean {
  return objects.some((each) => each.written && kindOf(each.word) && !changed.some((object) => isMeant(each, object)))
}

function isMeant({ word, name, namespace }: Mention, { kind, metadata }: WorkloadObject): boolean {
  return kind === kindOf(word) && metadata.name === name && (namespace ?? metadata.namespace) === metadata.namespace
}

function mentioned(changes: Changes, { objects }: Account): { found: WorkloadObject[]; lost: Skipped[] } {
  const candidates = groupBy([...changes.changed, ...changes.workloads], ({ metadata }) => metadata.name)
  const found: WorkloadObject[] = []
  const lost: Skipped[] = []
  for (const mention of objects) {
    const kind = kindOf(mention.word)
    const object = candidates.get(mention.name)?.find((each) => isMeant(mention, each))
    const reason = say`the deploy command named it, but it is in no namespace that was read`
    if (object) found.push(object)
    else if (kind && mention.written) lost.push({ kind, name: mention.name, reason, unchecked: true })
  }
  return { found, lost }
}

/** Helm doesn't annotate a hook with its release, so one that no other release claims counts. */
function isInReleases(object: WorkloadObject, { workloads }: Changes, { releases }: Account): boolean {
  const here = releases.filter(({ namespace }) => !namespace || namespace === object.metadata.namespace)
  if (!here.length) return false
  const names = here.map(({ name }) => name)
  if (object.kind !== 'Job' || !hookOf(object)) return names.includes(helmReleaseOf(object) ?? '')
  const all = [...names, ...releasesOf(workloads)]
  const owner = ownerOf(object, all)
  return !owner || names.includes(owner) || !all.includes(owner)
}

function affected({ workloads, configMaps, services }: Changes, { objects, complete }: Account): WorkloadObject[] {
  const isOurs = ({ kind, metadata }: { kind: string; metadata: { name: string } }): boolean =>
    objects.some(({ word, name, written }) => written && word === kind.toLowerCase() && name === metadata.name) ||
    (!complete && !objects.length)
  const [maps, selectors] = [configMaps.filter(isOurs), services.filter(isOurs)]
  return workloads.filter(
    (object) =>
      object.kind !== 'Job' &&
      (maps.some(({ metadata }) => usesConfigMap(object, metadata)) ||
        selectors.some(
          ({ metadata, spec }) =>
            metadata.namespace === object.metadata.namespace &&
            Object.keys(spec?.selector ?? {}).length > 0 &&
            selects({ matchLabels: spec?.selector }, object.spec.template.metadata?.labels)
        ))
  )
}

function usesConfigMap({ metadata, spec }: WorkloadObject, map: { name: string; namespace: string }): boolean {
  return (
    metadata.namespace === map.namespace &&
    referencesOf(spec.template).some(({ store, name }) => store === 'ConfigMap' && name === map.name)
  )
}
