import type { Fault } from '../causes/fault.js'
import { jobEnding } from '../kinds/job.js'
import { rulesOf } from '../kinds/kinds.js'
import { DEFAULT_PROGRESS_DEADLINE, type Rollout } from '../kinds/rollout.js'
import type { Workload } from '../kube/objects.js'
import { sameTemplate } from '../kube/template.js'
import type { Policy } from '../settings/settings.js'
import type { Target } from '../targets/target.js'
import { SECOND } from '../time.js'
import { Course, type Moment } from './course.js'
import { conclude, deleted, jobEnded, notDeployed, rolledBack, superseded } from './endings.js'
import { type Expectation, expectsSomething, type Part } from './expectation.js'
import { Memory } from './memory.js'
import type { Outcome, Verdict, WorkloadStatus } from './outcome.js'

/** For the event that says how a deleted Job ended. */
const EVENT_DELAY = 5 * SECOND

/** Decides which revision of one workload is being followed, and holds its verdict. */
export class Tracker {
  rollout?: Rollout
  course?: Course
  verdict?: Verdict
  /** When the wait ends if nothing changes. */
  endsAt = Number.POSITIVE_INFINITY
  /** The course has a fresh observation that is yet to be judged. */
  open = false
  /** By the watch's last word. */
  looksDone = false
  private part?: Part
  private goneAt?: number
  private completedJob?: string

  constructor(
    readonly target: Target,
    private readonly policy: Policy
  ) {}

  /** From the watch. Says whether a poll now could end the wait. */
  hint(workload: Workload): boolean {
    this.looksDone = rulesOf(workload).looksDone(workload)
    if (!this.looksDone) return false
    if (workload.kind === 'Job') this.completedJob = workload.metadata.uid
    return !this.verdict && !this.rollout?.complete
  }

  observe(rollout: Rollout | undefined, expectation: Expectation, moment: Moment): void {
    this.open = false
    if (this.verdict && this.verdict.status !== 'succeeded') return
    const present = rollout && (rollout.job || !rollout.workload.metadata.deletionTimestamp) ? rollout : undefined
    if (!present) {
      if (!this.verdict) this.observeAbsence(moment)
      return
    }
    this.goneAt = undefined
    if (this.course && isReplaced(this.course.first.rollout, present) && !this.letGo(this.course, present, moment))
      return
    this.rollout = present
    // Once what was expected has come, a newer revision that is followed instead is taken as it is.
    if (this.part !== 'carries') this.part = expectation.partOf(present)
    if (this.part === 'awaits') {
      this.awaitArrival(moment)
      return
    }
    this.course ??= new Course(present, moment, this.policy)
    this.course.observe(present, moment)
    // A pass stands while others roll out, so that scaling can't keep the step waiting; only a crash takes it back.
    if (this.course.faults.some(({ cause }) => cause.startsWith('crash/'))) this.verdict = undefined
    this.open = !this.verdict
  }

  judge(moment: Moment): void {
    if (!this.open || !this.course) return
    const judgement = this.course.judge(moment)
    this.endsAt = judgement.endsAt
    if (judgement.ending) this.verdict = { ...conclude(this.course, judgement, this.policy), at: moment.now }
  }

  /** `status` is for a workload that has no verdict of its own. */
  outcome(status: WorkloadStatus, now: number): Outcome {
    const suspected = this.course?.faults.filter(({ looksLikeStart }) => !looksLikeStart) ?? []
    const { target, rollout, course, verdict = { status, faults: suspected, at: now } } = this
    return { target, rollout, course, verdict, bystander: this.part === 'bystander' }
  }

  /** Says whether the newer revision is followed instead. */
  private letGo(course: Course, newer: Rollout, { now }: Moment): boolean {
    if (this.policy.onSuperseded === 'follow' || this.part === 'bystander') {
      this.course = undefined
      this.verdict = undefined
      return true
    }
    if (this.verdict) return false
    const recreated = newer.workload.metadata.uid !== course.rollout.workload.metadata.uid
    if (recreated) this.end('failed', [deleted(this.target, true)], now)
    else
      this.end(
        'superseded',
        [superseded(course, newer), ...course.lastRealFaults.map((fault) => ({ ...fault, commands: [] }))],
        now
      )
    return false
  }

  private observeAbsence(moment: Moment): void {
    const { target, course, policy } = this
    const uid = course?.rollout.workload.metadata.uid
    if (!course && expectsSomething(policy) && target.kind !== 'Job') {
      this.awaitArrival(moment)
      return
    }
    this.goneAt ??= moment.now
    const ending =
      target.kind === 'Job'
        ? jobEnding(uid ? moment.events.about(uid) : moment.events.aboutNamed('Job', target.name))
        : undefined
    if (uid && uid === this.completedJob) this.end('succeeded', [], moment.now)
    else if (ending) this.verdict = { ...jobEnded(course, ending), at: moment.now }
    else if (!course && expectsSomething(policy)) this.awaitArrival(moment)
    else if (
      moment.now - this.goneAt >=
      (target.kind === 'Job' || policy.onSuperseded === 'follow' ? EVENT_DELAY : 0)
    ) {
      this.end(
        'failed',
        [deleted(target, false), ...(course?.lastRealFaults.map((fault) => ({ ...fault, commands: [] })) ?? [])],
        moment.now
      )
    }
  }

  private awaitArrival({ now, startedAt, events, lookups, after }: Moment): void {
    const { rollout, policy } = this
    this.course = undefined
    this.verdict = undefined
    const timeoutAt =
      policy.timeout === undefined
        ? after(startedAt, (rollout?.progressDeadline ?? 0) + DEFAULT_PROGRESS_DEADLINE)
        : startedAt + policy.timeout
    const faults = rollout ? rolledBack({ rollout, events, lookups, now, memory: new Memory() }, policy) : []
    const failsAt = faults.length && policy.failFast ? after(startedAt, policy.grace) : timeoutAt
    this.endsAt = policy.wait ? Math.min(failsAt, timeoutAt) : now
    if (now < this.endsAt) return
    if (faults.length) this.end('failed', faults, now)
    else this.end('timed-out', [notDeployed(rollout, policy)], now)
  }

  private end(status: WorkloadStatus, faults: Fault[], at: number): void {
    this.verdict = { status, faults, at }
  }
}

/** By template, never by generation, which scaling and annotations raise too. */
function isReplaced(followed: Rollout, current: Rollout): boolean {
  if (followed.workload.metadata.uid !== current.workload.metadata.uid) return true
  return !current.job && !sameTemplate(followed.template, current.template)
}
