// What Helm would do beside applying its objects.
import type { NewPods } from '../causes/check/templates.js'
import { isFlagOn } from '../deploy/flags.js'
import { groupOf, isCustomGroup } from '../kube/custom.js'
import { valueAt } from '../kube/template.js'
import { groupBy } from '../lists.js'
import type { Tried } from './dry-run.js'
import { isOfRelease } from './installed.js'
import type { PlannedObject, RenderedCall } from './objects.js'
import type { ApiServer } from './server.js'

/** For `helm template`, which asks no cluster. The call's own flags come later, and so win. */
export function capabilitiesOf({ version, kinds }: ApiServer): string[] {
  const served = [...kinds].flatMap(([apiVersion, each = []]) => [
    apiVersion,
    ...each.map(({ kind }) => `${apiVersion}/${kind}`)
  ])
  const chunks = groupBy(served, (each) => (isCustomGroup(groupOf(each)) ? each.split('/')[0] : ''))
  return [
    ...(version ? [`--kube-version=${version}`] : []),
    ...Array.from(chunks.values(), (chunk) => `--api-versions=${chunk.join(',')}`)
  ]
}

/** Helm refuses to take over an object that is not of its release. Returns its words for that. */
export function ownershipError({ object: { kind, name, hook, from }, live }: Tried): string | undefined {
  if (!from.release || hook || !live || isOfRelease(live.metadata, from) || isFlagOn(from.flags, 'take-ownership'))
    return undefined
  const owner = live.metadata.annotations?.['meta.helm.sh/release-name']
  const detail =
    owner && owner !== from.release
      ? `key "meta.helm.sh/release-name" must equal "${from.release}": current value is "${owner}"`
      : `missing key "meta.helm.sh/release-name": must be set to "${from.release}"`
  return `${kind} "${name}" in namespace "${live.metadata.namespace ?? ''}" exists and cannot be imported into the current release: invalid ownership metadata; annotation validation error: ${detail}`
}

/** Undefined unless it runs before its release's objects are made. `neighbours` are those of its namespace. */
export function earlyHook(
  job: PlannedObject,
  phase: string,
  neighbours: readonly Tried[],
  calls: readonly RenderedCall[]
): NewPods['hook'] {
  const { hook, from, namespace } = job
  const isEarly = (each: PlannedObject): boolean => Boolean(each.hook?.includes(`pre-${phase}`))
  if (!hook || !isEarly(job)) return undefined
  const keyOf = ({ kind, name }: PlannedObject): string => `${kind}/${name}`
  const isLater = (other: PlannedObject): boolean => other.from === from && (!isEarly(other) || runsAfter(other, job))
  const mayComeFirst = new Set(
    calls.flatMap(({ objects }) => objects.filter((each) => each.namespace === namespace && !isLater(each)).map(keyOf))
  )
  const later = neighbours.filter(({ object }) => !mayComeFirst.has(keyOf(object)))
  return {
    events: hook,
    createdLater: new Set(later.flatMap(({ object, live }) => (live === null ? keyOf(object) : []))),
    changedLater: new Set(later.flatMap(({ object, live }) => (live ? keyOf(object) : []))),
    laterHooks: new Set(later.flatMap(({ object }) => (isEarly(object) ? keyOf(object) : []))),
    isCertain: !from.isRough
  }
}

/** Helm orders hooks by weight, and then by name. */
function runsAfter(one: PlannedObject, other: PlannedObject): boolean {
  return weightOf(one) === weightOf(other) ? one.name > other.name : weightOf(one) > weightOf(other)
}

function weightOf({ value }: PlannedObject): number {
  return Number(valueAt(value, ['metadata', 'annotations', 'helm.sh/hook-weight'])) || 0
}
