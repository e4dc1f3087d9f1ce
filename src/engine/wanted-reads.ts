import { unique } from '../lists.js'
import { goalOf } from './goals.js'
import { managerToAsk } from './managers.js'
import type { Reads } from './observation.js'
import { queryFor } from './resource/goal.js'
import type { WorkloadState } from './state.js'
import { membershipNow, type TargetStates, type TargetsContext } from './targets.js'
import { isFollowed, isOpen } from './workload.js'

/** The namespaces whose events the workloads need. */
export function wantedEvents(workloads: readonly WorkloadState[], context: TargetsContext): string[] {
  return unique(workloads.filter((each) => needsEvents(each, context)).map(({ target }) => target.namespace))
}

function needsEvents(state: WorkloadState, context: TargetsContext): boolean {
  const { workload } = state.current
  const membership = membershipNow(state, context)
  if (state.verdict?.confirmed || membership?.is === 'other') return false
  return !workload || membership?.is === 'awaited' || !goalOf(workload).isPlainPass(workload)
}

/** All that the rules asked for in this step. */
export function wantedReads(observed: TargetStates, judged: TargetStates, events: readonly string[]): Reads {
  const asking = [
    ...observed.workloads.filter(isOpen),
    // A pass can come before its Services have been read, and what they show can call for more.
    ...observed.workloads.filter(({ verdict }) => verdict?.status === 'succeeded' && !verdict.confirmed),
    ...observed.workloads.filter(({ target }) => target.owner)
  ].flatMap(({ target: { namespace }, revision }) => (revision ? [{ namespace, asked: revision.analysis.asked }] : []))
  const unready = judged.resources.filter(
    (each) => isFollowed(each) && !each.sync && each.verdict?.status !== 'succeeded'
  )
  return {
    events: unique([...events, ...unready.map(({ target }) => target.namespace)]),
    lookups: asking.flatMap(({ namespace, asked }) => [...asked.lookups].map((kind) => ({ namespace, kind }))),
    custom: [
      ...asking.flatMap(({ asked }) => [...asked.custom.values()]),
      ...judged.resources.flatMap(({ target }) => (target.unnamed ? queryFor(target) : [])),
      ...judged.workloads.flatMap((each) => managerToAsk(each) ?? [])
    ],
    logs: asking.flatMap(({ asked }) => [...asked.logs.values()])
  }
}
