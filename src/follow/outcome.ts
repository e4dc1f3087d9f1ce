import type { Fault } from '../causes/fault.js'
import type { Rollout } from '../kinds/rollout.js'
import type { Prose } from '../prose.js'
import type { Target } from '../targets/target.js'
import type { Course } from './course.js'
import type { Ending } from './verdict.js'

export type Status = 'succeeded' | 'failed' | 'timed-out' | 'superseded' | 'cancelled' | 'error'

/** `progressing`: the step ended, because of another workload, before this one had a verdict. */
export type WorkloadStatus = Status | 'progressing'

export interface Verdict {
  status: WorkloadStatus
  /** The most likely first. */
  faults: Fault[]
  ending?: Ending
  at: number
}

export interface RollbackOutcome {
  written: boolean
  revision?: number
  /** Of the rollout back. */
  outcome?: Outcome
  /** Why it was not written. */
  reason?: Prose
}

export interface Outcome {
  target: Target
  verdict: Verdict
  /** Absent if the workload was never seen. */
  rollout?: Rollout
  /** Absent if the wanted revision was never seen. */
  course?: Course
  /** The expected commit came, and did not touch this workload. */
  bystander: boolean
  rollback?: RollbackOutcome
}
