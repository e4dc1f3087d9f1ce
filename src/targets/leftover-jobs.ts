import { jobFailure, jobLooksDone } from '../kinds/job.js'
import { createdAt, type Job, specWrittenAt, timeOf, type Workload } from '../kube/objects.js'
import { greatest, groupBy } from '../lists.js'
import { HOUR } from '../time.js'

/** Of the workloads that a selector matches, the failed or stuck Jobs of earlier deploys. */
export function leftoverJobs(workloads: readonly Workload[], now: number): Workload[] {
  const jobs = workloads.filter((workload) => workload.kind === 'Job')
  const lastWrite = greatest(
    workloads.map((workload) => (workload.kind === 'Job' ? createdAt(workload) : (specWrittenAt(workload) ?? 0)))
  )
  const runs = groupBy(jobs, taskOf)
  const leftovers = jobs.filter((job) => {
    const failedAt = timeOf(jobFailure(job)?.lastTransitionTime)
    if (!failedAt) return !jobLooksDone(job) && createdAt(job) < lastWrite - HOUR
    const lastRun = greatest(runs.get(taskOf(job))?.map(createdAt) ?? [])
    return failedAt < Math.max(lastRun, now - HOUR)
  })
  return leftovers.length < workloads.length ? leftovers : []
}

/** The name without the numbers and hashes that tell one run from the next. */
function taskOf({ metadata }: Job): string {
  return (metadata.generateName ?? metadata.name)
    .split(/[-.]/)
    .filter((word) => word && !/\d|^[a-f]{7,}$/.test(word))
    .join('-')
}
