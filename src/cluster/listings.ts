import type { WorkloadKind, WorkloadRef } from '../kube/resources.js'
import { groupBy } from '../lists.js'
import type { Filter } from './cluster.js'

interface WorkloadListing {
  kind: WorkloadKind
  namespace: string
  filter: Filter
}

/** One request for each kind and namespace, however many workloads there are. */
export function listingsOf(targets: readonly WorkloadRef[]): WorkloadListing[] {
  return [...groupBy(targets, ({ kind, namespace }) => `${namespace}/${kind}`).values()].map(
    ([{ kind, namespace, name }, ...more]) => ({ kind, namespace, filter: more.length ? {} : { name } })
  )
}
