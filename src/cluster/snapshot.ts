import { rulesOf } from '../kinds/kinds.js'
import type { Owned, Rollout } from '../kinds/rollout.js'
import {
  controllerUid,
  type KubeObject,
  keyOf,
  refOf,
  type Workload,
  type WorkloadKind,
  type WorkloadRef
} from '../kube/objects.js'
import { coveringSelector } from '../kube/selector.js'
import { groupBy } from '../lists.js'
import type { Cluster, Filter } from './cluster.js'

/** By the workload's key. A workload that doesn't exist is absent. */
export type Snapshot = Map<string, Rollout>

interface Listing {
  kind: WorkloadKind
  namespace: string
  filter: Filter
}

/** One request for each kind and namespace, however many workloads there are. */
export function listingsOf(targets: readonly WorkloadRef[]): Listing[] {
  return [...groupBy(targets, ({ kind, namespace }) => `${namespace}/${kind}`).values()].map(
    ([{ kind, namespace, name }, ...more]) => ({ kind, namespace, filter: more.length ? {} : { name } })
  )
}

export async function readSnapshot(cluster: Cluster, targets: readonly WorkloadRef[]): Promise<Snapshot> {
  const wanted = new Set(targets.map(keyOf))
  const lists = await Promise.all(
    listingsOf(targets).map(({ kind, namespace, filter }) => cluster.list(kind, namespace, filter))
  )
  const workloads = lists.flat().filter((workload) => wanted.has(keyOf(refOf(workload))))
  const rollouts = await Promise.all(
    [...groupBy(workloads, ({ metadata }) => metadata.namespace)].map(async ([namespace, here]) => {
      const owned = await readOwned(cluster, namespace, here)
      return here.map((workload) => rulesOf(workload).rollout(workload, owned))
    })
  )
  return new Map(rollouts.flat().map((rollout) => [keyOf(rollout), rollout]))
}

async function readOwned(cluster: Cluster, namespace: string, workloads: readonly Workload[]): Promise<Owned> {
  const filterFor = (owners: readonly Workload[]): Filter => ({
    selector: coveringSelector(owners.map(({ spec }) => spec.selector ?? {}))
  })
  const byHistory = groupBy(workloads, (workload) => rulesOf(workload).history)
  const [withSets, withRevisions] = [byHistory.get('ReplicaSet'), byHistory.get('ControllerRevision')]
  const [sets, revisions, pods] = await Promise.all([
    withSets ? cluster.list('ReplicaSet', namespace, filterFor(withSets)) : [],
    withRevisions ? cluster.list('ControllerRevision', namespace, filterFor(withRevisions)) : [],
    cluster.list('Pod', namespace, filterFor(workloads))
  ])
  return { replicaSets: byOwner(sets), controllerRevisions: byOwner(revisions), pods: byOwner(pods) }
}

function byOwner<Child extends KubeObject>(children: readonly Child[]): (uid: string) => Child[] {
  const groups = groupBy(children, controllerUid)
  return (uid) => groups.get(uid) ?? []
}
