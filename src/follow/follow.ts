import type { Clock, Cluster } from '../cluster/cluster.js'
import { listingsOf, readSnapshot, type Snapshot } from '../cluster/snapshot.js'
import { UserError } from '../errors.js'
import type { Rollout } from '../kinds/rollout.js'
import { keyOf, refOf } from '../kube/objects.js'
import { unique } from '../lists.js'
import { learnSpecs, specsOf } from '../redact/learn.js'
import type { Redactor } from '../redact/redactor.js'
import type { Policy } from '../settings/settings.js'
import type { Target } from '../targets/target.js'
import { SECOND } from '../time.js'
import type { Moment } from './course.js'
import type { Evidence } from './evidence.js'
import { Expectation } from './expectation.js'
import { type Listener, Narrator } from './narrator.js'
import type { Outcome } from './outcome.js'
import type { Sight } from './sight.js'
import { untriedLiveness } from './stability.js'
import { Tracker } from './tracker.js'
import { isStarting } from './verdict.js'

const POLL_INTERVAL = 2 * SECOND
const SHORTEST_PAUSE = 0.2 * SECOND
/** After one workload has failed, for others that share its cause or are nearly done. */
const LINGER = 10 * SECOND

export interface Means {
  cluster: Cluster
  clock: Clock
  sight: Sight
  evidence: Evidence
  redactor: Redactor
  listener: Listener
  signal: AbortSignal
}

export interface Followed {
  outcomes: Outcome[]
  /** Why sight was lost for good. */
  refusal?: UserError
}

/** `rediscover` finds the workloads that the expected commit adds. */
export function follow(
  targets: readonly Target[],
  policy: Policy,
  means: Means,
  rediscover?: () => Promise<Target[]>
): Promise<Followed> {
  return new Follower(policy, means, rediscover).run(targets)
}

class Follower {
  private readonly trackers = new Map<string, Tracker>()
  private readonly expectation: Expectation
  private readonly narrator: Narrator
  private alarm = new AbortController()
  private watching = false
  /** The last two workloads seen starting, so that each has one other than itself. */
  private lastStarts: { tracker: Tracker; at: number }[] = []

  constructor(
    private readonly policy: Policy,
    private readonly means: Means,
    private readonly rediscover?: () => Promise<Target[]>
  ) {
    this.expectation = new Expectation(policy)
    this.narrator = new Narrator(means.listener, policy)
  }

  async run(targets: readonly Target[]): Promise<Followed> {
    const { clock, signal } = this.means
    const outcomes = (status: Outcome['verdict']['status']): Outcome[] =>
      this.all().map((tracker) => tracker.outcome(status, clock.now()))
    this.add(targets)
    try {
      for (;;) {
        const began = clock.elapsed()
        this.alarm = new AbortController()
        await this.poll()
        if (this.isOver(clock.now())) return { outcomes: outcomes('progressing') }
        this.watch()
        await this.pause(clock.elapsed() - began)
        signal.throwIfAborted()
      }
    } catch (error) {
      if (signal.aborted) return { outcomes: outcomes('cancelled') }
      if (error instanceof UserError) return { outcomes: outcomes('error'), refusal: error }
      throw error
    }
  }

  private all(): Tracker[] {
    return [...this.trackers.values()]
  }

  private add(targets: readonly Target[]): void {
    for (const target of targets) {
      if (!this.trackers.has(keyOf(target))) this.trackers.set(keyOf(target), new Tracker(target, this.policy))
    }
  }

  private async poll(): Promise<void> {
    const { clock, evidence, redactor, sight, signal } = this.means
    const snapshot = await this.read()
    const rollouts = [...snapshot.values()]
    this.dropEarlierJobs(rollouts)
    learnSpecs(redactor, rollouts.flatMap(specsOf), rollouts)
    const unsettled = this.all().filter(({ target, verdict }) => {
      const rollout = snapshot.get(keyOf(target))
      const plainPass =
        rollout?.complete &&
        rollout.desired > 0 &&
        !untriedLiveness(rollout).length &&
        this.expectation.partOf(rollout) !== 'awaits'
      return !verdict && !plainPass
    })
    await evidence.readEvents(unsettled.map(({ target }) => target.namespace))

    const now = clock.now()
    const startedAt = now - clock.elapsed()
    const momentOf = (tracker: Tracker, { namespace } = tracker.target): Moment => ({
      now,
      startedAt,
      events: evidence.events(namespace),
      lookups: evidence.lookups(namespace),
      othersStartingAt: this.lastStarts.find(({ tracker: other }) => other !== tracker)?.at ?? 0,
      after: (start, length) => sight.after(start, length)
    })
    for (const tracker of this.all())
      tracker.observe(snapshot.get(keyOf(tracker.target)), this.expectation, momentOf(tracker))
    const open = this.all().filter((tracker) => tracker.open)
    if (
      await evidence.inquire(
        open.flatMap(({ course }) => course ?? []),
        now
      )
    ) {
      for (const tracker of open) tracker.course?.diagnose(momentOf(tracker))
    }
    signal.throwIfAborted()
    this.noteStarts(open, now)
    for (const tracker of open) tracker.judge(momentOf(tracker))
    this.narrator.narrate(this.all(), now)
  }

  /** A Job's template can't change, so one that ended without what is expected will never carry it. */
  private dropEarlierJobs(rollouts: readonly Rollout[]): void {
    if (!rollouts.some((rollout) => this.expectation.partOf(rollout) === 'carries')) return
    for (const rollout of rollouts) {
      const ended = rollout.job && (rollout.complete || rollout.job.failure)
      const matched = this.trackers.get(keyOf(rollout))?.target.matched
      if (ended && matched && this.expectation.partOf(rollout) === 'awaits') this.trackers.delete(keyOf(rollout))
    }
  }

  private noteStarts(open: readonly Tracker[], at: number): void {
    const starting = open.filter(({ course }) => course && isStarting(course.rollout, course.faults))
    const earlier = this.lastStarts.filter(({ tracker }) => !starting.includes(tracker))
    this.lastStarts = [...starting.map((tracker) => ({ tracker, at })), ...earlier].slice(0, 2)
  }

  private async read(): Promise<Snapshot> {
    const { cluster, sight } = this.means
    const read = async (): Promise<Snapshot> => {
      const targets = this.all().map(({ target }) => target)
      const snapshot = await sight.insist(
        () => readSnapshot(cluster, targets),
        unique(targets.map(({ namespace }) => namespace)),
        true
      )
      this.expectation.observe(snapshot.values())
      return snapshot
    }
    if (this.expectation.arrived || !this.rediscover) return read()
    const snapshot = await read()
    const known = this.trackers.size
    this.add(await this.rediscover())
    return this.trackers.size > known ? read() : snapshot
  }

  private isOver(now: number): boolean {
    const { failFast, rollback, grace } = this.policy
    const verdicts = this.all().map(({ verdict }) => verdict)
    if (verdicts.every(Boolean)) return true
    // A rollback needs each workload's own verdict.
    if (!failFast || (rollback && this.expectation.arrived)) return false
    return verdicts.some((verdict) => verdict?.status === 'failed' && now - verdict.at >= Math.min(LINGER, grace))
  }

  private watch(): void {
    if (this.watching) return
    this.watching = true
    for (const { kind, namespace, filter } of listingsOf(this.all().map(({ target }) => target))) {
      this.means.cluster.watch(kind, namespace, filter, (workload) => {
        const tracker = this.trackers.get(keyOf(refOf(workload)))
        const othersDone = (): boolean => this.all().every((each) => each === tracker || each.verdict || each.looksDone)
        if (tracker?.hint(workload) && othersDone()) this.alarm.abort()
      })
    }
  }

  private async pause(pollTook: number): Promise<void> {
    const { clock, signal } = this.means
    const now = clock.now()
    const untilNextEnd = this.all().reduce(
      (least, { verdict, endsAt }) => (verdict ? least : Math.min(least, endsAt - now)),
      POLL_INTERVAL
    )
    const length = Math.max(SHORTEST_PAUSE, Math.min(POLL_INTERVAL - pollTook, untilNextEnd))
    const cancel = (): void => this.alarm.abort()
    signal.addEventListener('abort', cancel)
    await clock.sleep(length, this.alarm.signal)
    signal.removeEventListener('abort', cancel)
  }
}
