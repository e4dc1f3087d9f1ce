import type { CustomCondition, CustomResource } from './custom.js'

export interface CustomStatus {
  /**
   * - `outdated`: the status is about an earlier spec.
   * - `no-status`: nothing has written one.
   * - `no-conditions`: it has a status that follows none of the conventions.
   */
  is: 'ready' | 'not-ready' | 'stalled' | 'outdated' | 'deleting' | 'no-status' | 'no-conditions'
  /** The one that says so. */
  condition?: CustomCondition
}

/** By the conventions of kstatus, except that an object which says nothing, or that says it failed, does not count as ready. */
export function statusOf({ metadata, status }: CustomResource): CustomStatus {
  if (metadata.deletionTimestamp) return { is: 'deleting' }
  if (!status) return { is: 'no-status' }
  const isOld = ({ observedGeneration }: { observedGeneration?: number }): boolean =>
    observedGeneration !== undefined && observedGeneration < (metadata.generation ?? 0)
  const find = (type: string): CustomCondition | undefined => status.conditions.find((each) => each.type === type)
  const ready = find('Ready')
  // Flux raises observedGeneration only once it has succeeded, so a condition's own comes first.
  const isCurrent = (condition: CustomCondition): boolean =>
    !isOld(condition.observedGeneration === undefined ? status : condition)
  const [stalled, reconciling] = [find('Stalled'), find('Reconciling')].map((each) =>
    each?.status === 'True' ? each : undefined
  )
  if (stalled && isCurrent(stalled)) return { is: 'stalled', condition: stalled }
  if (ready && ready.status !== 'True' && isCurrent(ready)) return { is: 'not-ready', condition: ready }
  if (reconciling && isCurrent(reconciling)) return { is: 'not-ready', condition: reconciling }
  if (isOld(status) || (ready ? isOld(ready) : stalled || reconciling)) return { is: 'outdated' }
  if (ready) return { is: 'ready', condition: ready }
  const failure = ownFailure(status)
  if (failure) return { is: 'not-ready', condition: { ...failure, message: status.message } }
  // The conventions allow a controller to report only what is wrong. Conditions of its own could say anything.
  const onlyConventional = status.conditions.every(({ type }) => type === 'Stalled' || type === 'Reconciling')
  const follows = status.observedGeneration !== undefined || status.conditions.length > 0
  return { is: follows && onlyConventional && !status.phase ? 'ready' : 'no-conditions' }
}

/** Outside the conventions, only words that can mean nothing else count. */
function ownFailure({ phase, state, ready }: NonNullable<CustomResource['status']>): CustomCondition | undefined {
  if (ready === false) return { type: 'ready', status: 'false' }
  const [type, status] =
    Object.entries({ phase, state }).find(([, word]) => /^(?:failed|error)$/i.test(word ?? '')) ?? []
  return type ? { type, status } : undefined
}

/** Whether its status says which spec it is about. */
export function tracksGeneration({ status }: CustomResource): boolean {
  return [status, ...(status?.conditions ?? [])].some((each) => each?.observedGeneration !== undefined)
}
