import { isRunning } from '../command/run.js'
import { keyOf } from '../kube/objects.js'
import { unique } from '../lists.js'
import { hasArrived, noteArrival } from '../targets/expected.js'
import { type Membership, membershipOf } from '../targets/membership.js'
import { SECOND } from '../time.js'
import {
  judgeAfterCommand,
  noteReplacement,
  observeAfterCommand,
  observeDuringCommand,
  outcomeOfCommand,
  withholdVerdict
} from './command/follow.js'
import { conclude } from './conclude.js'
import { goalOf } from './goals.js'
import { NO_READS, type Observation, type Reads } from './observation.js'
import type { RunVerdict } from './outcome.js'
import { managerToAsk } from './resource/managers.js'
import { isStarting, resourceReads, stepResources } from './resource/step.js'
import type { StepContext } from './revision.js'
import type { State, Verdict, WorkloadState } from './state.js'
import { isFollowed, isOpen, judgeWorkload, observeWorkload, withCurrent } from './workload.js'

/** After the deploy command or one workload has failed, for others that share its cause or are nearly done. */
const WAIT_FOR_OTHERS = 10 * SECOND

export interface Step {
  state: State
  /** Absent while the wait goes on. */
  verdict?: RunVerdict
  reads: Reads
}

type Entry = readonly [key: string, state: WorkloadState]

/** The whole engine. It reads no clock and changes nothing that it is given. */
export function step(state: State, observation: Observation): Step {
  const { policy } = state
  const context: StepContext = { policy, observation, previousAt: state.at }
  const current = observation.targets.map((target): Entry => {
    const key = keyOf(target)
    return [key, withCurrent(state.workloads.get(key), target, state.policy, observation)]
  })
  const objects = current.flatMap(([, each]) => each.current.workload?.object ?? [])
  const arrival = noteArrival(state.arrival, objects, policy)
  const membership = ({ current: { workload }, target }: WorkloadState): Membership | undefined =>
    workload &&
    membershipOf(workload.object, {
      now: observation.now,
      runStartedAt: observation.runStartedAt,
      expected: { ...policy, arrival, mayBeLeftOver: Boolean(target.matched) }
    })

  const events = unique(
    current.flatMap(([, each]) => (needsEvents(each, membership(each)) ? each.target.namespace : []))
  )
  // Rules would only have to run again once the events are there.
  if (!observation.fresh && events.some((namespace) => !observation.namespace(namespace).events()))
    return { state, reads: { ...NO_READS, events } }

  const run = observation.command
  const command = state.command ?? (run?.end && outcomeOfCommand(run.end))
  const observe = (each: WorkloadState): WorkloadState => {
    if (!run) return observeWorkload(each, membership(each), context)
    const noted = state.command ? each : noteReplacement(each, context)
    return command
      ? observeAfterCommand(noted, membership(each), command, context)
      : observeDuringCommand(noted, context)
  }
  const observed = current.map(([key, each]): Entry => [key, observe(each)])
  const open = observed.filter(([, each]) => isOpen(each))
  // A pass can come before its Services have been read, and what they show can call for more.
  const passing = observed.filter(([, { verdict }]) => verdict?.status === 'succeeded' && !verdict.confirmed)
  const lastStarts = noteStarts(state.lastStarts, open, observation.now)
  const resources = stepResources(state.resources, hasArrived(arrival, policy), context)
  const resourcesStartingAt = resources.some(isStarting) ? observation.now : 0
  const judged = observed.map(([key, each]): Entry => {
    const othersStartingAt = Math.max(resourcesStartingAt, lastStarts.find((start) => start.key !== key)?.at ?? 0)
    const own = judgeWorkload(each, { ...context, othersStartingAt })
    return [key, command ? judgeAfterCommand(own, command, observation.now) : run ? withholdVerdict(own) : own]
  })
  const next = { policy, at: observation.now, arrival, command, lastStarts, resources, workloads: new Map(judged) }
  const asked = readsOf([...open, ...passing, ...resources.flatMap(({ owned }) => [...owned])])
  const forResources = resourceReads(resources, observation)
  return settle(state, next, observation, {
    ...asked,
    events: unique([...events, ...forResources.events]),
    custom: [...asked.custom, ...forResources.custom, ...judged.flatMap(([, each]) => managerToAsk(each) ?? [])]
  })
}

function needsEvents({ verdict, current: { workload } }: WorkloadState, membership: Membership | undefined): boolean {
  if (verdict?.confirmed || membership?.is === 'other') return false
  return !workload || membership?.is === 'awaited' || !goalOf(workload).isPlainPass(workload)
}

function noteStarts(known: State['lastStarts'], open: readonly Entry[], at: number): State['lastStarts'] {
  const starting = open.filter(([, { revision }]) => revision?.analysis.starting).slice(0, 2)
  const earlier = known.filter(({ key }) => !starting.some(([other]) => other === key))
  return [...starting.map(([key]) => ({ key, at })), ...earlier].slice(0, 2)
}

function readsOf(open: readonly Entry[]): Omit<Reads, 'events'> {
  const asked = open.flatMap(([, { target, revision }]) =>
    revision ? [{ namespace: target.namespace, asked: revision.analysis.asked }] : []
  )
  return {
    lookups: asked.flatMap(({ namespace, asked: { lookups } }) => [...lookups].map((kind) => ({ namespace, kind }))),
    custom: asked.flatMap(({ asked: { custom } }) => [...custom.values()]),
    logs: asked.flatMap(({ asked: { logs } }) => [...logs.values()])
  }
}

/** Watches of different kinds are not in step, so a failure, or the end of the run, waits for a fresh observation. */
function settle(previous: State, next: State, observation: Observation, reads: Reads): Step {
  const decided = [...next.workloads].filter(
    ([key, { verdict }]) => verdict && verdict !== previous.workloads.get(key)?.verdict
  )
  const over = !isRunning(observation.command) && isOver(next)
  if (observation.fresh) {
    const state = withVerdicts(next, decided, (verdict) => ({ ...verdict, confirmed: true }))
    return { state, reads, verdict: over ? conclude(state, observation) : undefined }
  }
  if (!over && decided.every(([, { verdict }]) => verdict?.status === 'succeeded')) return { state: next, reads }
  const confirm = [...next.workloads.values()].flatMap((each) =>
    each.verdict && !each.verdict.confirmed ? eventSubjects(each) : []
  )
  const passing = [...next.workloads.values()].every(({ verdict }) => !verdict || verdict.status === 'succeeded')
  return { state: withVerdicts(next, decided, () => undefined), reads: { ...reads, confirm, passing } }
}

function withVerdicts(
  state: State,
  decided: readonly Entry[],
  change: (verdict: Verdict) => Verdict | undefined
): State {
  const changed = decided.map(([key, each]): Entry => [key, { ...each, verdict: each.verdict && change(each.verdict) }])
  return changed.length ? { ...state, workloads: new Map([...state.workloads, ...changed]) } : state
}

function eventSubjects({ target: { namespace }, lastSeen }: WorkloadState): NonNullable<Reads['confirm']> {
  if (!lastSeen) return []
  const uids = [lastSeen.object, ...lastSeen.newPods].map(({ metadata }) => metadata.uid)
  return unique([...uids, ...(lastSeen.creator ? [lastSeen.creator.uid] : [])]).map((uid) => ({ namespace, uid }))
}

function isOver({ workloads, resources, policy, arrival, command, at }: State): boolean {
  const verdicts = [...[...workloads.values()].filter(isFollowed), ...resources].map(({ verdict }) => verdict)
  if (verdicts.every(Boolean)) return true
  if (command?.failed) {
    const awaitsItsChange = [...workloads.values()].some((each) => isOpen(each) && each.target.changed !== false)
    return command.output.waitedForRollout || !awaitsItsChange || at - command.at >= WAIT_FOR_OTHERS
  }
  // A rollback needs each workload's own verdict.
  if (!policy.failFast || (policy.rollback && hasArrived(arrival, policy))) return false
  return verdicts.some(
    (verdict) => verdict?.status === 'failed' && at - verdict.at >= Math.min(WAIT_FOR_OTHERS, policy.grace)
  )
}

/** For a run that stops early: a target that no step has seen is still reported. */
export function withTargets(state: State, observation: Observation): State {
  const unseen = observation.targets.filter((target) => !state.workloads.has(keyOf(target)))
  const added = unseen.map(
    (target): Entry => [keyOf(target), withCurrent(undefined, target, state.policy, observation)]
  )
  return { ...state, workloads: new Map([...state.workloads, ...added]) }
}
