import { keyOf } from '../kube/objects.js'
import { type Arrival, hasArrived } from '../targets/expected.js'
import { type Membership, membershipOf } from '../targets/membership.js'
import { isResource } from '../targets/target.js'
import {
  judgeAfterCommand,
  noteReplacement,
  observeAfterCommand,
  observeDuringCommand,
  withholdVerdict
} from './command/follow.js'
import type { CommandOutcome } from './command/outcome.js'
import { isResourceStarting, judgeResource, observeOwned, observeResource } from './resource/goal.js'
import { commitAwaiter } from './resource/sync.js'
import type { StepContext } from './revision.js'
import { isResourceState, type ResourceState, type State, type WorkloadState } from './state.js'
import { isOpen, judgeWorkload, observeWorkload } from './workload.js'

export interface TargetsContext extends StepContext {
  arrival: Arrival
  /** Set once the deploy command has ended. */
  command?: CommandOutcome
}

export interface TargetStates {
  workloads: WorkloadState[]
  resources: ResourceState[]
}

export function membershipNow(
  { current: { workload }, target }: WorkloadState,
  { policy: { expectImage, expectAnnotation }, arrival, observation: { now, runStartedAt } }: TargetsContext
): Membership | undefined {
  const expected = { expectImage, expectAnnotation, arrival, mayBeLeftOver: Boolean(target.matched) }
  return workload && membershipOf(workload.object, { now, runStartedAt, expected })
}

/** Custom resources go first, since what Argo CD or Flux has synced says which workloads are this deploy's. */
export function observeTargets(
  previous: State,
  current: readonly WorkloadState[],
  context: TargetsContext
): TargetStates {
  const { policy, observation, command } = context
  const arrived = hasArrived(context.arrival, policy)
  const resources = observation.targets.filter(isResource).map((target) => {
    const known = previous.targets.get(keyOf(target))
    return observeResource(known && isResourceState(known) ? known : undefined, target, { ...context, arrived })
  })
  const awaitsItsCommit = policy.wait && !command?.failed ? commitAwaiter(resources) : undefined
  const observe = (each: WorkloadState): WorkloadState => {
    if (each.target.owner) return observeOwned(each, context)
    if (awaitsItsCommit?.(each)) return { target: each.target, current: each.current, endsAt: Number.POSITIVE_INFINITY }
    if (!observation.command) return observeWorkload(each, membershipNow(each, context), context)
    const noted = previous.command ? each : noteReplacement(each, context)
    return command
      ? observeAfterCommand(noted, membershipNow(each, context), command, context)
      : observeDuringCommand(noted, context)
  }
  return { workloads: current.map(observe), resources }
}

export function noteStarts(known: State['lastStarts'], { workloads }: TargetStates, at: number): State['lastStarts'] {
  const starting = workloads.filter((each) => isOpen(each) && each.revision.analysis.starting).slice(0, 2)
  const keys = starting.map(({ target }) => keyOf(target))
  return [...keys.map((key) => ({ key, at })), ...known.filter(({ key }) => !keys.includes(key))].slice(0, 2)
}

/** Workloads go first, since a custom resource waits for those that it brought. */
export function judgeTargets(
  observed: TargetStates,
  lastStarts: State['lastStarts'],
  context: TargetsContext
): TargetStates {
  const { policy, observation, previousAt, command } = context
  const resourcesStartingAt = observed.resources.some(isResourceStarting) ? observation.now : 0
  const workloads = observed.workloads.map((each) => {
    const otherStart = lastStarts.find(({ key }) => key !== keyOf(each.target))
    const othersStartingAt = Math.max(resourcesStartingAt, otherStart?.at ?? 0)
    const own = judgeWorkload(each, { policy, observation, previousAt, othersStartingAt })
    if (command) return judgeAfterCommand(own, command, observation.now)
    return observation.command ? withholdVerdict(own) : own
  })
  const arrived = hasArrived(context.arrival, policy)
  return {
    workloads,
    resources: observed.resources.map((each) => judgeResource(each, workloads, { ...context, arrived }))
  }
}
