// What Helm would do beside applying its objects. Its own record may be closed to this account, so its marks on the objects must tell.
import type { NewPods } from '../causes/check/templates.js'
import { isFlagOn } from '../deploy/flags.js'
import type { Touched } from '../deploy/release/change.js'
import { groupOf, isCustomGroup } from '../kube/custom.js'
import type { Metadata } from '../kube/objects.js'
import { valueAt } from '../kube/template.js'
import { groupBy } from '../lists.js'
import type { Tried } from './dry-run.js'
import type { PlannedObject, RenderedCall } from './objects.js'
import { type ApiServer, mapFewAtOnce } from './server.js'

/** Those whose loss a rule can judge. */
const KINDS = new Set(
  `/Service /ConfigMap /Secret /ServiceAccount /PersistentVolumeClaim apps/Deployment apps/StatefulSet apps/DaemonSet
  argoproj.io/Rollout batch/CronJob autoscaling/HorizontalPodAutoscaler policy/PodDisruptionBudget
  networking.k8s.io/Ingress networking.k8s.io/NetworkPolicy gateway.networking.k8s.io/HTTPRoute
  rbac.authorization.k8s.io/RoleBinding`.split(/\s+/)
)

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

function isOf({ annotations = {} }: Metadata, { release, namespace }: RenderedCall): boolean {
  return (
    annotations['meta.helm.sh/release-name'] === release && annotations['meta.helm.sh/release-namespace'] === namespace
  )
}

/** Helm refuses to take over an object that is not of its release. Returns its words for that. */
export function ownershipError({ object: { kind, name, hook, from }, live }: Tried): string | undefined {
  if (!from.release || hook || !live || isOf(live.metadata, from) || isFlagOn(from.flags, 'take-ownership'))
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
  { hook, from, namespace, value }: PlannedObject,
  phase: string,
  neighbours: readonly Tried[],
  calls: readonly RenderedCall[]
): NewPods['hook'] {
  if (!hook?.includes(`pre-${phase}`)) return undefined
  const keyOf = ({ kind, name }: PlannedObject): string => `${kind}/${name}`
  const isLater = (other: PlannedObject): boolean =>
    other.from === from && (!other.hook?.includes(`pre-${phase}`) || weightOf(other.value) > weightOf(value))
  const mayComeFirst = new Set(
    calls.flatMap(({ objects }) => objects.filter((each) => each.namespace === namespace && !isLater(each)).map(keyOf))
  )
  const later = neighbours.filter(({ object }) => !mayComeFirst.has(keyOf(object)))
  return {
    events: hook,
    createdLater: new Set(later.flatMap(({ object, live }) => (live === null ? keyOf(object) : []))),
    changedLater: new Set(later.flatMap(({ object, live }) => (live ? keyOf(object) : []))),
    isCertain: !from.isRough
  }
}

function weightOf(hook: PlannedObject['value']): number {
  return Number(valueAt(hook, ['metadata', 'annotations', 'helm.sh/hook-weight'])) || 0
}

/** The objects in its namespace that the release has now, and that the render lacks. */
export async function deletedBy(call: RenderedCall, server: ApiServer): Promise<Touched[]> {
  if (!call.release || call.failure) return []
  const all = [...server.kinds.values()].flatMap((kinds) => kinds ?? [])
  const kinds = [...groupBy(all, ({ apiVersion, kind }) => `${groupOf(apiVersion)}/${kind}`)].flatMap(
    ([key, [preferred]]) => (KINDS.has(key) ? preferred : [])
  )
  const kept = new Set(call.objects.map(({ kind, name }) => `${kind}/${name}`))
  const found = await mapFewAtOnce(kinds, async (served) => {
    const listed = await server.metadataOf(served, call.namespace, 'app.kubernetes.io/managed-by=Helm').catch(() => [])
    return listed
      .filter((each) => isOf(each, call) && !kept.has(`${served.kind}/${each.name}`) && !each.ownerReferences?.length)
      .filter(
        ({ annotations = {} }) => annotations['helm.sh/resource-policy'] !== 'keep' && !annotations['helm.sh/hook']
      )
      .map(({ name }): Touched => ({ kind: served.kind, name, action: 'deleted' }))
  })
  return found.flat()
}
