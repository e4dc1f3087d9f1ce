import { readyCount } from '../kinds/rollout.js'
import { podState } from '../kube/pods.js'
import { groupBy } from '../lists.js'
import { count, duration, join, type Prose, say, words } from '../prose.js'
import type { Policy } from '../settings/settings.js'
import type { Target } from '../targets/target.js'
import { SECOND } from '../time.js'
import type { Course } from './course.js'
import { explainDeadline, neededBySpec } from './deadline.js'
import { describeExpected } from './expectation.js'
import type { Tracker } from './tracker.js'

const REMINDER_INTERVAL = 30 * SECOND

export interface Listener {
  line(text: Prose): void
  warning(text: Prose): void
  /** After every poll, for a terminal's status line. */
  tick?(text: Prose): void
}

export function labelOf({ namespace, name }: Target): string {
  return `${namespace}/${name}`
}

/** Tells what has changed since the last poll, and how long is left. */
export class Narrator {
  private readonly told = new Map<Tracker, { course?: Course; state?: string; suspicion?: string }>()
  private spokeAt = 0

  constructor(
    private readonly listener: Listener,
    private readonly policy: Policy
  ) {}

  narrate(trackers: readonly Tracker[], now: number): void {
    for (const tracker of trackers) this.narrateOne(tracker, now)
    const waiting = trackers.filter(({ verdict }) => !verdict)
    const [first] = waiting
    if (!first) return
    const left = waiting.reduce((most, { endsAt }) => Math.max(most, endsAt - now), 0)
    const status =
      waiting.length === 1
        ? say`${labelOf(first.target)}: ${this.stateOf(first)}`
        : say`Waiting for ${count(waiting.length, 'workload')}`
    const reminder = say`${status}${timeLeft(left)}`
    this.listener.tick?.(reminder)
    if (!this.listener.tick && now - this.spokeAt >= REMINDER_INTERVAL) this.tell(reminder, now)
  }

  private narrateOne(tracker: Tracker, now: number): void {
    const { course, verdict, target } = tracker
    const told = this.told.get(tracker) ?? {}
    const label = labelOf(target)
    if (course && course !== told.course && this.policy.wait) this.introduce(target, course, now)
    const state = verdict ? words(verdict.status) : this.stateOf(tracker)
    const suspect = verdict ? undefined : course?.faults.find(({ looksLikeStart }) => !looksLikeStart)
    // Between crashes a fault can vanish for a poll, which is no news.
    const suspicion = suspect ? `${suspect.cause} ${suspect.container}` : told.suspicion
    if (suspect && suspicion !== told.suspicion)
      this.tell(say`${label}: suspected cause ${suspect.cause}: ${suspect.title}`, now)
    if (String(state) !== told.state)
      this.tell(say`${label}: ${state}${!verdict && timeLeft(tracker.endsAt - now)}`, now)
    this.told.set(tracker, { course, state: String(state), suspicion })
  }

  private introduce(target: Target, { rollout }: Course, now: number): void {
    const { policy } = this
    this.tell(say`Following ${words(target.kind)} ${labelOf(target)}. ${explainDeadline(rollout, policy)}`, now)
    const needed = neededBySpec(rollout, policy)
    if (policy.timeout !== undefined && policy.timeout < needed && !rollout.complete) {
      this.listener.warning(
        say`${'timeout'} is ${duration(policy.timeout)}, but the spec of ${labelOf(target)} allows a healthy rollout ${duration(needed)}. Raise it, or remove it.`
      )
    }
  }

  private stateOf({ course }: Tracker): Prose {
    if (!course) return say`waiting for ${describeExpected(this.policy)}`
    const { rollout, waits } = course
    if (rollout.complete) return say`all pods are ready; making sure that they stay up`
    const others = [...groupBy(rollout.newPods.map(podState), (state) => state)].filter(
      ([state]) => state !== 'Ready' || rollout.job
    )
    const states = join(
      others.map(([state, pods]) => say`${pods.length} ${rollout.job && state === 'Ready' ? 'Running' : state}`)
    )
    if (rollout.job) return others.length ? states : say`no pod yet`
    const reason = waits.find(({ until }) => until - course.scene.now > REMINDER_INTERVAL)?.reason
    return say`${readyCount(rollout.newPods)} of ${rollout.desired} new pods ready${others.length > 0 && say` (${states})`}, ${readyCount(rollout.oldPods)} old${reason && say`; allowing for ${reason}`}`
  }

  private tell(line: Prose, now: number): void {
    this.spokeAt = now
    this.listener.line(line)
  }
}

function timeLeft(milliseconds: number): Prose | undefined {
  return Number.isFinite(milliseconds) ? say`; ${duration(milliseconds)} left` : undefined
}
