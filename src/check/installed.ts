// A Helm release as it is now. Helm's own record may be closed to this account, so its marks on the objects count too.
import { flagValue, isFlagOn } from '../deploy/flags.js'
import type { Touched } from '../deploy/release/change.js'
import { groupOf } from '../kube/custom.js'
import { type Metadata, timeOf } from '../kube/objects.js'
import { groupBy, unique } from '../lists.js'
import type { Copies } from '../source/render/copy.js'
import { lastStatus } from './last-release.js'
import type { InstalledObject, RenderedCall } from './objects.js'
import { type ApiServer, mapFewAtOnce } from './server.js'

/** Those whose loss a rule can judge. */
const KINDS = new Set(
  `/Service /ConfigMap /Secret /ServiceAccount /PersistentVolumeClaim apps/Deployment apps/StatefulSet apps/DaemonSet
  argoproj.io/Rollout batch/CronJob autoscaling/HorizontalPodAutoscaler policy/PodDisruptionBudget
  networking.k8s.io/Ingress networking.k8s.io/NetworkPolicy gateway.networking.k8s.io/HTTPRoute
  rbac.authorization.k8s.io/RoleBinding`.split(/\s+/)
)

/** Tells a rendered Helm call what its release has now, and so what Helm would do. */
export async function addInstalled(into: RenderedCall, server: ApiServer, copies: Copies): Promise<void> {
  const { call, release, namespace, objects, failure } = into
  if (!release || failure) return
  // A release may have all of its objects in other namespaces. One of those shows how it was written.
  const namespaces = unique([namespace, ...objects.map((each) => each.namespace)]).slice(0, 2)
  const [lists, status, version] = await Promise.all([
    Promise.all(namespaces.map((each) => listRelease(server, into, each))),
    lastStatus(into, server).catch(() => undefined),
    copies.open(call)({ files: new Map(), args: () => ['version', '--short'] })
  ])
  into.installed = lists.flat()
  into.isUpgrade = wouldUpgrade(into, status)
  into.isServerSide = helmAppliesOnServer(into, 'yaml' in version ? version.yaml : '')
}

async function listRelease(server: ApiServer, call: RenderedCall, namespace: string): Promise<InstalledObject[]> {
  const all = [...server.kinds.values()].flatMap((kinds) => kinds ?? [])
  const kinds = [...groupBy(all, ({ apiVersion, kind }) => `${groupOf(apiVersion)}/${kind}`)].flatMap(
    ([key, [preferred]]) => (KINDS.has(key) ? preferred : [])
  )
  const found = await mapFewAtOnce(kinds, async (served) => {
    const listed = await server.metadataOf(served, namespace, 'app.kubernetes.io/managed-by=Helm').catch(() => [])
    return listed
      .filter((each) => isOfRelease(each, call))
      .filter(({ ownerReferences, annotations }) => !ownerReferences?.length && !annotations?.['helm.sh/hook'])
      .map((metadata) => ({ kind: served.kind, metadata }))
  })
  return found.flat()
}

export function isOfRelease({ annotations = {} }: Metadata, { release, namespace }: RenderedCall): boolean {
  return (
    annotations['meta.helm.sh/release-name'] === release && annotations['meta.helm.sh/release-namespace'] === namespace
  )
}

/** It outlives its release. */
function isKept({ metadata }: InstalledObject): boolean {
  return metadata.annotations?.['helm.sh/resource-policy'] === 'keep'
}

/** `status` is that of the last revision. Even one that failed is upgraded. */
export function wouldUpgrade({ verb, flags, installed = [] }: RenderedCall, status: string | undefined): boolean {
  if (verb !== 'upgrade' || !isFlagOn(flags, 'install')) return verb === 'upgrade'
  return status ? status !== 'uninstalled' : !installed.every(isKept)
}

/** Helm 3 never does. Unless it is told, Helm 4 does in an install, and then as the revision before did. */
export function helmAppliesOnServer({ flags, installed = [], isUpgrade }: RenderedCall, version: string): boolean {
  const stated = flagValue(flags, 'server-side') ?? 'auto'
  if (!(Number(/\d+/.exec(version)?.[0]) >= 4) || stated === 'false') return false
  const writes = installed
    .flatMap(({ metadata }) => metadata.managedFields ?? [])
    .filter(({ manager }) => manager?.toLowerCase() === 'helm')
  const last = writes.toSorted((one, other) => timeOf(one.time) - timeOf(other.time)).at(-1)
  return stated !== 'auto' || !isUpgrade || last?.operation === 'Apply'
}

/** What the release has now in its own namespace, and the render lacks. */
export function deletedBy({ installed = [], objects, namespace, isUpgrade }: RenderedCall): Touched[] {
  const rendered = new Set(objects.map(({ kind, name }) => `${kind}/${name}`))
  return installed
    .filter((each) => isUpgrade && each.metadata.namespace === namespace && !isKept(each))
    .filter(({ kind, metadata }) => !rendered.has(`${kind}/${metadata.name}`))
    .map(({ kind, metadata: { name } }) => ({ kind, name, action: 'deleted' }))
}
