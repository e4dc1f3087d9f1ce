import { diagnose } from '../causes/diagnose.js'
import type { Lookups, Scene } from '../causes/evidence.js'
import { type Fault, patienceOf } from '../causes/fault.js'
import { findLastGood, type LastGood } from '../kinds/last-good.js'
import type { Rollout } from '../kinds/rollout.js'
import type { Events } from '../kube/events.js'
import { specWrittenAt } from '../kube/objects.js'
import { greatest } from '../lists.js'
import type { Policy } from '../settings/settings.js'
import { HOUR, SECOND } from '../time.js'
import { autoTimeout } from './deadline.js'
import { Memory } from './memory.js'
import { Progress } from './progress.js'
import { stableAt } from './stability.js'
import { type DatedFault, type Judgement, judge, stallTime } from './verdict.js'
import { availableBy, boundedWaits, oldPodsGoneBy, type Wait } from './waits.js'

/** For the next step to show, once a bounded wait is over. */
const SLACK = 10 * SECOND

/** One poll's time and what it read besides the workloads. */
export interface Moment {
  now: number
  /** Of the step. */
  startedAt: number
  events: Events
  lookups: Lookups
  /** When another followed workload was last seen starting without a fault. */
  othersStartingAt: number
  after(start: number, length: number): number
}

/** The course of one revision's rollout: what has been seen of it, poll after poll. */
export class Course {
  readonly memory = new Memory()
  readonly progress = new Progress()
  readonly first: { rollout: Rollout; at: number }
  scene: Scene
  good?: LastGood
  faults: DatedFault[] = []
  /** The latest that were more than a slow start. Their pods may have gone or be up for a moment. */
  lastRealFaults: DatedFault[] = []
  waits: Wait[] = []
  judgement?: Judgement
  timeoutAt = Number.POSITIVE_INFINITY
  controllerGaveUpAt?: number
  private firstSigns = new Map<string, number>()
  private excusedUntil = 0
  private freeingRoomAt = 0

  constructor(
    rollout: Rollout,
    moment: Moment,
    private readonly policy: Policy
  ) {
    this.first = { rollout, at: moment.now }
    this.scene = this.sceneOf(rollout, moment)
  }

  get rollout(): Rollout {
    return this.scene.rollout
  }

  observe(rollout: Rollout, moment: Moment): void {
    this.memory.observe(rollout.newPods, Boolean(rollout.job))
    this.progress.observe(rollout, moment.events, moment.now)
    if (!this.good?.proven && (rollout.observed || rollout.controller?.replicaSetError))
      this.good = findLastGood(rollout, moment.events)
    if (oldPodsGoneBy(rollout) + SLACK > moment.now) this.freeingRoomAt = moment.now
    const { deadline, since = 0 } = rollout.controller ?? {}
    if (deadline === 'exceeded' && since > (specWrittenAt(rollout.workload) ?? this.first.at))
      this.controllerGaveUpAt ??= since
    this.scene = this.sceneOf(rollout, moment)
    this.diagnose(moment)
  }

  /** Again after look-ups and logs, which can change the picture. */
  diagnose({ lookups, now }: Moment): void {
    this.scene = { ...this.scene, lookups }
    // With the patience, so that a harmless start doesn't use up the grace of what follows it.
    const keyOf = (fault: Fault): string =>
      `${fault.cause.split('/')[0]} ${patienceOf(fault)} ${fault.container} ${fault.pods?.length === 1 ? fault.pods[0] : ''}`
    this.faults = diagnose(this.scene).map((fault) => ({
      ...fault,
      firstSign: Math.min(fault.since || now, this.firstSigns.get(keyOf(fault)) ?? now)
    }))
    this.firstSigns = new Map(this.faults.map((fault) => [keyOf(fault), fault.firstSign]))
    const real = this.faults.filter(({ looksLikeStart }) => !looksLikeStart)
    if (real.length) this.lastRealFaults = real
  }

  judge({ now, startedAt, after, othersStartingAt }: Moment): Judgement {
    const { rollout, policy, faults } = this
    const waits = boundedWaits(this.scene, this.memory, startedAt)
    this.waits = waits.filter(({ until }) => until > now)
    const needsRoom = faults.some((fault) => fault.needsRoom) && this.freeingRoomAt === now
    if (this.waits.length || needsRoom) this.excusedUntil = now + SLACK
    const standing = {
      rollout,
      faults,
      policy,
      now,
      startedAt,
      after,
      movedAt: Math.max(this.progress.at, specWrittenAt(rollout.workload) ?? this.first.at),
      excusedUntil: Math.max(this.excusedUntil, greatest(waits.map(({ until }) => until)) + SLACK),
      availableBy: availableBy(rollout, this.memory),
      freeingRoomAt: this.freeingRoomAt,
      othersStartingAt,
      stableAt: stableAt(rollout, this.scene.events, policy),
      timeoutAt: Number.POSITIVE_INFINITY
    }
    this.timeoutAt =
      policy.timeout === undefined ? this.autoTimeoutAt(stallTime(standing), after) : startedAt + policy.timeout
    this.judgement = judge({ ...standing, timeoutAt: this.timeoutAt })
    return this.judgement
  }

  /** Never before the stall, but finite even if bounded waits follow one another for ever. */
  private autoTimeoutAt(stallAt: number, after: Moment['after']): number {
    const allowed = autoTimeout(this.rollout, this.policy)
    const latest = Math.max(after(this.first.at, 2 * allowed + HOUR), (this.rollout.job?.deadline ?? 0) + 2 * SLACK)
    return Math.max(after(this.first.at, allowed), Math.min(stallAt, latest))
  }

  private sceneOf(rollout: Rollout, { events, lookups, now }: Moment): Scene {
    const good = this.good && { template: this.good.revision.template, timeToReady: this.good.timeToReady }
    return { rollout, good, events, lookups, memory: this.memory, now }
  }
}
