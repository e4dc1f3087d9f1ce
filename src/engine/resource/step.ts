import { DEFAULT_PROGRESS_DEADLINE } from '../../kinds/workload.js'
import { type CustomQuery, type CustomResource, queryKey } from '../../kube/custom.js'
import { type CustomStatus, statusOf, tracksGeneration } from '../../kube/custom-status.js'
import { createdAt, keyOf, specWrittenAt } from '../../kube/objects.js'
import type { CustomTarget } from '../../targets/target.js'
import { SECOND } from '../../time.js'
import { after, type Observation, type Reads } from '../observation.js'
import type { WorkloadStatus } from '../outcome.js'
import type { StepContext } from '../revision.js'
import type { WorkloadState } from '../state.js'
import { observeWorkload, withCurrent } from '../workload.js'

/** For a controller to react to a new spec, where nothing in the status would show that it has not. */
const TIME_TO_REACT = 10 * SECOND
const NEVER = Number.POSITIVE_INFINITY

/** What has been seen of a custom resource that `workloads` names. */
export interface ResourceState {
  target: CustomTarget
  object?: CustomResource
  is: CustomStatus['is'] | 'absent'
  /** Since when `is` has held for this generation, as far as this run saw. */
  since: number
  /** When its deadline began to run. */
  startedAt: number
  /** They explain it, and get no verdict of their own. By `keyOf`. */
  owned: ReadonlyMap<string, WorkloadState>
  /** When the wait ends if nothing changes. */
  endsAt: number
  /** Decided again in each step, so it is the last, fresh observation that counts. */
  verdict?: { status: WorkloadStatus; at: number }
}

/** Those that came along share one list for each kind. */
export function queryOf({ type, namespace, name, named }: CustomTarget): CustomQuery {
  return { type, namespace, name: named ? name : undefined }
}

export function objectOf(target: CustomTarget, observation: Observation): CustomResource | undefined {
  return observation.custom(queryOf(target))?.findLast(({ metadata }) => metadata.name === target.name)
}

/** `arrived` is false while the expected commit has not been applied, so that the objects may be an earlier one's. */
export function stepResources(
  known: readonly ResourceState[],
  arrived: boolean,
  context: StepContext
): ResourceState[] {
  const byKey = new Map(known.map((each) => [queryKey(each.target), each]))
  return context.observation.customTargets
    .filter(({ named }) => named)
    .map((target) => judge(observe(byKey.get(queryKey(target)), target, arrived, context), arrived, context))
}

function observe(
  known: ResourceState | undefined,
  target: CustomTarget,
  arrived: boolean,
  context: StepContext
): ResourceState {
  const { observation } = context
  const object = objectOf(target, observation)
  const is = object ? statusOf(object).is : 'absent'
  const isSame = arrived && known?.is === is && known.object?.metadata.generation === object?.metadata.generation
  return {
    target,
    object,
    is,
    since: isSame ? known.since : observation.now,
    startedAt: arrived ? (known?.startedAt ?? observation.startedAt) : observation.now,
    owned: observeOwned(known?.owned, target, context),
    endsAt: NEVER
  }
}

function observeOwned(
  known: ResourceState['owned'] | undefined,
  { owned = [] }: CustomTarget,
  context: StepContext
): ResourceState['owned'] {
  const policy = {
    ...context.policy,
    expectImage: undefined,
    expectAnnotation: undefined,
    onSuperseded: 'follow'
  } as const
  return new Map(
    owned.flatMap((target) => {
      const state = withCurrent(known?.get(keyOf(target)), target, policy, context.observation)
      if (!state.current.workload) return []
      return [
        [keyOf(target), observeWorkload({ ...state, verdict: undefined }, { is: 'member' }, { ...context, policy })]
      ]
    })
  )
}

function judge(state: ResourceState, arrived: boolean, context: StepContext): ResourceState {
  const { policy, observation } = context
  const { now } = observation
  const end = (status: WorkloadStatus, at: number): ResourceState => ({ ...state, endsAt: at, verdict: { status, at } })
  const passAt = passesAt(state, context)
  const isBroken = arrived && (state.is === 'stalled' || state.is === 'deleting' || state.is === 'absent')
  if (!policy.wait) return end(passAt < NEVER ? 'succeeded' : isBroken ? 'failed' : 'timed-out', now)
  const deadline =
    policy.timeout === undefined
      ? after(observation, state.startedAt, DEFAULT_PROGRESS_DEADLINE)
      : observation.startedAt + policy.timeout
  const failAt = isBroken && policy.failFast ? after(observation, state.since, policy.grace) : NEVER
  const endsAt = Math.min(passAt, failAt, deadline)
  if (now < endsAt) return { ...state, endsAt }
  return end(passAt < NEVER ? 'succeeded' : isBroken ? 'failed' : 'timed-out', endsAt)
}

/** When it passes if nothing changes. */
function passesAt({ is, object, target }: ResourceState, { policy }: StepContext): number {
  if (!object) return NEVER
  const writtenAt = specWrittenAt(object) ?? createdAt(object)
  const reactedAt = writtenAt + Math.min(TIME_TO_REACT, policy.grace)
  if (is === 'ready') return tracksGeneration(object) || object.metadata.generation === 1 ? 0 : reactedAt
  // A controller may write other fields before its first `Ready`.
  if (is === 'no-conditions') return writtenAt + policy.grace
  return is === 'no-status' && !target.type.hasStatus ? reactedAt : NEVER
}

/** Its controller is at work, so a workload that needs it may be failing only for now. */
export function isStarting({ is, verdict }: ResourceState): boolean {
  return !verdict && (is === 'not-ready' || is === 'outdated' || is === 'no-status')
}

/** The named ones themselves are always read. */
export function resourceReads(
  resources: readonly ResourceState[],
  observation: Observation
): Pick<Reads, 'events' | 'custom'> {
  return {
    events: resources.flatMap(({ verdict, target }) => (verdict?.status === 'succeeded' ? [] : target.namespace)),
    custom: observation.customTargets.filter(({ named }) => !named).map(queryOf)
  }
}
