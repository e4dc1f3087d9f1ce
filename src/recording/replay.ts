import { setImmediate } from 'node:timers/promises'
import { ApiError } from '../cluster/api.js'
import type { Clock, Cluster } from '../cluster/cluster.js'
import type { CommandRun } from '../deploy/run.js'
import { InputError } from '../errors.js'
import { Prose, say } from '../prose.js'
import type { RecordedPlaces } from '../source/recorded.js'
import type { Targets } from '../targets/target.js'
import { ClusterState } from './cluster-state.js'
import { restoreCommand, type StoredCommand } from './command.js'
import { listKey, logKey, type Recording } from './format.js'
import { placesIn } from './places.js'
import { restoreTargets } from './targets.js'

/** A recorded poll comes a little later than the sleep before it asked. */
const POLL_JITTER = 1500
const SLEEPS_BETWEEN_TURNS = 100

export interface Replay {
  cluster: Cluster
  clock: Clock
  findTargets(): Promise<Targets>
  recordedPlaces: RecordedPlaces
  command?: { state(): CommandRun; release(): Promise<NonNullable<Recording['release']>> }
}

/** The cluster that a recording saw, on a clock that never waits. After its last frame, nothing changes any more. */
export function replay(recording: Recording): Replay {
  const { frames, startedAt, targets, custom, release = [] } = recording
  const state = new ClusterState()
  let now = startedAt
  let next = 0
  let sleeps = 0
  const advance = (until: number): void => {
    const frame = frames[next]
    // Nothing is known of the cluster during a slow poll, so no deadline may be judged in it.
    const isDue = frame && frame.at - (frame.took ?? 0) <= until
    now = isDue ? Math.max(now, frame.at) : until - POLL_JITTER
    if (isDue) state.apply(frames[next++] ?? {})
  }
  advance(Number.POSITIVE_INFINITY)
  const check = (key: string): void => {
    // A frame also has what a watch delivered after its poll, so a replay can want a read one frame early.
    const coming = frames[next]
    if (!state.reads.has(key) && coming?.reads?.[key] && coming.at - now <= POLL_JITTER) advance(coming.at)
    const result = state.reads.get(key) ?? 'not-found'
    if (result !== 'ok')
      throw new ApiError(result, state.reads.has(key) ? `${result} when it was recorded` : 'not in the recording')
  }
  const { command } = state
  // One that was recorded up to a cancel has no end, and nothing else would end the replay.
  const commandState = (started: StoredCommand): CommandRun => {
    const run = restoreCommand(state.command ?? started)
    if (run.end || next < frames.length) return run
    throw new InputError('input/invalid', say`The recording ends while the deploy command is still running.`)
  }
  return {
    command: command && { state: () => commandState(command), release: async () => release },
    cluster: {
      list: async (kind, namespace, filter) => {
        check(listKey(namespace, kind, filter?.type))
        return state.list(kind, namespace, filter)
      },
      log: async (request) => {
        check(logKey(request))
        return state.logs.get(logKey(request)) ?? ''
      },
      patch: () => Promise.reject(new ApiError('rejected', 'a recording cannot be changed'))
    },
    recordedPlaces: placesIn(recording),
    findTargets: async () => {
      const { lookUp = { followed: targets, custom, skipped: [] } } = state
      if ('failure' in lookUp) throw new ApiError(lookUp.failure, `${lookUp.failure} when it was recorded`)
      if ('noMatch' in lookUp) throw new InputError('input/no-match', new Prose(lookUp.noMatch))
      return {
        ...restoreTargets({ targets: lookUp.followed, custom: lookUp.custom }),
        skipped: lookUp.skipped.map((each) => ({ ...each, reason: new Prose(each.reason) }))
      }
    },
    clock: {
      now: () => now,
      elapsed: () => now - startedAt,
      sleep: async (milliseconds) => {
        advance(now + milliseconds + POLL_JITTER)
        // Promises alone would never let a signal's handler run.
        if (++sleeps % SLEEPS_BETWEEN_TURNS === 0) await setImmediate()
      }
    }
  }
}
