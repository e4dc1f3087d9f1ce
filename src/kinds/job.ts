import { conditionOf, createdAt, type Event, type Job, refOf, timeOf } from '../kube/objects.js'
import { SECOND } from '../time.js'
import { DEFAULT_PROGRESS_DEADLINE, type Owned, type Rollout } from './rollout.js'

type JobCondition = NonNullable<NonNullable<Job['status']>['conditions']>[number]

/** The early verdicts count too: the final condition waits for the pods to end. */
function verdictOf(job: Job, ...types: string[]): JobCondition | undefined {
  return types.map((type) => conditionOf(job, type)).find((condition) => condition?.status === 'True')
}

export function jobLooksDone(job: Job): boolean {
  return Boolean(verdictOf(job, 'Complete', 'SuccessCriteriaMet'))
}

export function jobFailure(job: Job): JobCondition | undefined {
  return verdictOf(job, 'Failed', 'FailureTarget')
}

export function jobRollout(job: Job, owned: Owned): Rollout {
  const { spec, status, metadata } = job
  const pods = owned.pods(metadata.uid)
  const failure = jobFailure(job)
  const created = createdAt(job)
  return {
    ...refOf(job),
    workload: job,
    template: spec.template,
    observed: true,
    complete: jobLooksDone(job),
    // Kueue suspends a Job until it has room, and then resumes it.
    paused: Boolean(spec.suspend) && !metadata.labels?.['kueue.x-k8s.io/queue-name'],
    desired: spec.completions ?? 1,
    target: {
      number: 1,
      name: metadata.name,
      uid: metadata.uid,
      template: spec.template,
      createdAt: created,
      startedAt: created,
      pods
    },
    older: [],
    newPods: pods,
    oldPods: [],
    creator: { uid: metadata.uid, name: metadata.name },
    waves: 1,
    progressDeadline: DEFAULT_PROGRESS_DEADLINE,
    minReady: 0,
    needsSurge: false,
    waitsForOldPods: false,
    job: {
      deadline:
        spec.activeDeadlineSeconds && (timeOf(status?.startTime) || created) + spec.activeDeadlineSeconds * SECOND,
      failure: failure && { reason: failure.reason ?? 'Failed', message: failure.message ?? '' }
    }
  }
}

/** How a Job ended, from the events that outlive it. */
export function jobEnding(events: readonly Event[]): Event | undefined {
  const last = events.findLast(({ reason }) =>
    /^(Completed|BackoffLimitExceeded|DeadlineExceeded|PodFailurePolicy|(Max)?FailedIndexes)/.test(reason ?? '')
  )
  // A Job of the same name may have run before this one.
  return last?.involvedObject.uid === events.at(-1)?.involvedObject.uid ? last : undefined
}
