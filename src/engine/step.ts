import { isRunning } from '../deploy/run.js'
import { keyOf } from '../kube/objects.js'
import { unique } from '../lists.js'
import { hasArrived, noteArrival } from '../targets/expected.js'
import { isWorkload } from '../targets/target.js'
import { SECOND } from '../time.js'
import { outcomeOfCommand } from './command/outcome.js'
import { conclude } from './conclude.js'
import { NO_READS, type Observation, type Reads } from './observation.js'
import type { RunVerdict } from './outcome.js'
import {
  isWorkloadState,
  type State,
  type TargetState,
  type Verdict,
  type WorkloadState,
  workloadAt,
  workloadsOf
} from './state.js'
import { judgeTargets, noteStarts, observeTargets, type TargetsContext } from './targets.js'
import { wantedEvents, wantedReads } from './wanted-reads.js'
import { isFollowed, isOpen, withCurrent } from './workload.js'

/** After the deploy command or one workload has failed, for others that share its cause or are nearly done. */
const WAIT_FOR_OTHERS = 10 * SECOND

export interface Step {
  state: State
  /** Absent while the wait goes on. */
  verdict?: RunVerdict
  reads: Reads
}

type Entry = readonly [key: string, state: TargetState]

/** The whole engine. It reads no clock and changes nothing that it is given. */
export function step(state: State, observation: Observation): Step {
  const { policy } = state
  const current = observation.targets
    .filter(isWorkload)
    .map((target) => withCurrent(workloadAt(state, keyOf(target)), target, policy, observation))
  const objects = current.flatMap((each) => (!each.target.owner && each.current.workload?.object) || [])
  const arrival = noteArrival(state.arrival, objects, policy)
  const command = state.command ?? (observation.command?.end && outcomeOfCommand(observation.command.end))
  const context: TargetsContext = { policy, observation, previousAt: state.at, arrival, command }

  const events = wantedEvents(current, context)
  // Rules would only have to run again once the events are there.
  if (!observation.fresh && events.some((namespace) => !observation.namespace(namespace).events()))
    return { state, reads: { ...NO_READS, events } }

  const observed = observeTargets(state, current, context)
  const lastStarts = noteStarts(state.lastStarts, observed, observation.now)
  const judged = judgeTargets(observed, lastStarts, context)
  const targets = new Map([...judged.workloads, ...judged.resources].map((each) => [keyOf(each.target), each]))
  const next = { policy, at: observation.now, arrival, command, lastStarts, targets }
  return settle(state, next, observation, wantedReads(observed, judged, events))
}

/** Watches of different kinds are not in step, so a failure, or the end of the run, waits for a fresh observation. */
function settle(previous: State, next: State, observation: Observation, reads: Reads): Step {
  const decided = [...next.targets].filter(
    ([key, { verdict }]) => verdict && verdict !== previous.targets.get(key)?.verdict
  )
  const over = !isRunning(observation.command) && isOver(next)
  if (observation.fresh) {
    const state = withVerdicts(next, decided, (verdict) => ({ ...verdict, confirmed: true }))
    return { state, reads, verdict: over ? conclude(state, observation) : undefined }
  }
  if (!over && decided.every(([, { verdict }]) => verdict?.status === 'succeeded')) return { state: next, reads }
  const confirm = workloadsOf(next).flatMap((each) =>
    each.verdict && !each.verdict.confirmed ? eventSubjects(each) : []
  )
  const passing = [...next.targets.values()].every(({ verdict }) => !verdict || verdict.status === 'succeeded')
  return { state: withVerdicts(next, decided, () => undefined), reads: { ...reads, confirm, passing } }
}

function withVerdicts(
  state: State,
  decided: readonly Entry[],
  change: (verdict: Verdict) => Verdict | undefined
): State {
  const changed = decided.map(([key, each]): Entry => [key, { ...each, verdict: each.verdict && change(each.verdict) }])
  return changed.length ? { ...state, targets: new Map([...state.targets, ...changed]) } : state
}

function eventSubjects({ target: { namespace }, lastSeen }: WorkloadState): NonNullable<Reads['confirm']> {
  if (!lastSeen) return []
  const uids = [lastSeen.object, ...lastSeen.newPods].map(({ metadata }) => metadata.uid)
  return unique([...uids, ...(lastSeen.creator ? [lastSeen.creator.uid] : [])]).map((uid) => ({ namespace, uid }))
}

function isOver({ targets, policy, arrival, command, at }: State): boolean {
  const verdicts = [...targets.values()].filter(isFollowed).map(({ verdict }) => verdict)
  if (verdicts.every(Boolean)) return true
  if (command?.failed) {
    const awaitsItsChange = [...targets.values()]
      .filter(isWorkloadState)
      .some((each) => isOpen(each) && each.target.changed !== false)
    return command.wait !== undefined || !awaitsItsChange || at - command.at >= WAIT_FOR_OTHERS
  }
  // A rollback needs each workload's own verdict.
  if (!policy.failFast || (policy.rollback && hasArrived(arrival, policy))) return false
  return verdicts.some(
    (verdict) => verdict?.status === 'failed' && at - verdict.at >= Math.min(WAIT_FOR_OTHERS, policy.grace)
  )
}

/** For a run that stops early: a target that no step has seen is still reported. */
export function withTargets(state: State, observation: Observation): State {
  const unseen = observation.targets.filter(isWorkload).filter((target) => !state.targets.has(keyOf(target)))
  const added = unseen.map(
    (target): Entry => [keyOf(target), withCurrent(undefined, target, state.policy, observation)]
  )
  return { ...state, targets: new Map([...state.targets, ...added]) }
}
