// A Helm release as it is now. Helm's own record may be closed to this account, so its marks on the objects must tell.
import { flagValue } from '../deploy/flags.js'
import type { Touched } from '../deploy/release/change.js'
import { groupOf } from '../kube/custom.js'
import { type Metadata, timeOf } from '../kube/objects.js'
import { groupBy } from '../lists.js'
import type { Copies } from '../source/render/copy.js'
import type { InstalledObject, PlannedCall } from './calls.js'
import type { RenderedCall } from './objects.js'
import { type ApiServer, mapFewAtOnce } from './server.js'

/** Those whose loss a rule can judge. */
const KINDS = new Set(
  `/Service /ConfigMap /Secret /ServiceAccount /PersistentVolumeClaim apps/Deployment apps/StatefulSet apps/DaemonSet
  argoproj.io/Rollout batch/CronJob autoscaling/HorizontalPodAutoscaler policy/PodDisruptionBudget
  networking.k8s.io/Ingress networking.k8s.io/NetworkPolicy gateway.networking.k8s.io/HTTPRoute
  rbac.authorization.k8s.io/RoleBinding`.split(/\s+/)
)

/** A Helm call with the objects that its release has in its namespace, and with how it would write them. */
export async function withInstalled(
  planned: PlannedCall,
  { server, copies, namespace: fallback }: { server?: ApiServer; copies: Copies; namespace: string }
): Promise<PlannedCall> {
  const { call, release, namespace = fallback } = planned
  if (!release || !server) return planned
  const [installed, version] = await Promise.all([
    listRelease(server, release, namespace),
    copies.open(call)({ files: new Map(), args: () => ['version', '--short'] })
  ])
  const isServerSide = helmAppliesOnServer(planned, 'yaml' in version ? version.yaml : '', installed)
  return { ...planned, installed, isServerSide }
}

async function listRelease(server: ApiServer, release: string, namespace: string): Promise<InstalledObject[]> {
  const all = [...server.kinds.values()].flatMap((kinds) => kinds ?? [])
  const kinds = [...groupBy(all, ({ apiVersion, kind }) => `${groupOf(apiVersion)}/${kind}`)].flatMap(
    ([key, [preferred]]) => (KINDS.has(key) ? preferred : [])
  )
  const found = await mapFewAtOnce(kinds, async (served) => {
    const listed = await server.metadataOf(served, namespace, 'app.kubernetes.io/managed-by=Helm').catch(() => [])
    return listed
      .filter((each) => isOfRelease(each, { release, namespace }))
      .filter(({ ownerReferences, annotations }) => !ownerReferences?.length && !annotations?.['helm.sh/hook'])
      .map((metadata) => ({ kind: served.kind, metadata }))
  })
  return found.flat()
}

export function isOfRelease(
  { annotations = {} }: Metadata,
  { release, namespace }: Pick<RenderedCall, 'release' | 'namespace'>
): boolean {
  return (
    annotations['meta.helm.sh/release-name'] === release && annotations['meta.helm.sh/release-namespace'] === namespace
  )
}

/** Helm 3 never does. Unless it is told, Helm 4 does in an install, and then as the release before it did. */
export function helmAppliesOnServer(
  { flags }: PlannedCall,
  version: string,
  installed: readonly InstalledObject[]
): boolean {
  const stated = flagValue(flags, 'server-side') ?? 'auto'
  if (!(Number(/\d+/.exec(version)) >= 4) || stated === 'false') return false
  const writes = installed
    .flatMap(({ metadata }) => metadata.managedFields ?? [])
    .filter(({ manager }) => manager?.toLowerCase() === 'helm')
  const last = writes.toSorted((one, other) => timeOf(one.time) - timeOf(other.time)).at(-1)
  return stated !== 'auto' || last?.operation !== 'Update'
}

/** What the release has now, and the render lacks. */
export function deletedBy({ installed = [], objects }: RenderedCall): Touched[] {
  const kept = new Set(objects.map(({ kind, name }) => `${kind}/${name}`))
  return installed.flatMap(({ kind, metadata: { name, annotations } }): Touched[] =>
    kept.has(`${kind}/${name}`) || annotations?.['helm.sh/resource-policy'] === 'keep'
      ? []
      : [{ kind, name, action: 'deleted' }]
  )
}
