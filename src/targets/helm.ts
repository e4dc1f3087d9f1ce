import { helmReleaseOf } from '../kube/manager.js'
import { type Job, specWrittenAt, timeOf, type Workload } from '../kube/objects.js'
import { greatest } from '../lists.js'
import { HOUR, MINUTE } from '../time.js'
import { jobFailure, jobLooksDone } from '../workloads/job.js'

/** Hooks that run for `helm test` or `helm uninstall` are no part of a deploy. */
export function isDeployHook(hooks: string): boolean {
  return /install|upgrade|rollback/.test(hooks)
}

/** Helm's own record is a Secret, which is never read, so the objects must tell. */
export function releaseWorkloads(release: string, workloads: readonly Workload[], now: number): Workload[] {
  const members = workloads.filter((workload) => helmReleaseOf(workload) === release && !hookOf(workload))
  const releases = workloads.flatMap((workload) => helmReleaseOf(workload) ?? [])
  const hooks = workloads.filter(
    (workload): workload is Job =>
      workload.kind === 'Job' &&
      isDeployHook(hookOf(workload) ?? '') &&
      ownerOf(workload, [release, ...releases]) === release
  )
  const lastStep = greatest([
    ...members.map(helmWroteAt),
    ...hooks.map(({ metadata }) => timeOf(metadata.creationTimestamp))
  ])
  return [...members, ...hooks.filter((hook) => isCurrent(hook, lastStep, now))]
}

function hookOf({ metadata }: Workload): string | undefined {
  return metadata.annotations?.['helm.sh/hook']
}

/** Helm doesn't annotate hooks with their release, so this goes by the labels and names that charts give them. */
function ownerOf(hook: Job, releases: readonly string[]): string | undefined {
  const labels = { ...hook.spec.template.metadata?.labels, ...hook.metadata.labels }
  const byName = releases
    .filter((release) => hook.metadata.name.startsWith(`${release}-`))
    .sort((one, other) => other.length - one.length)
  const onlyRelease = new Set(releases).size === 1 && releases.length > 1 ? releases[0] : undefined
  return helmReleaseOf(hook) ?? labels['app.kubernetes.io/instance'] ?? labels.release ?? byName[0] ?? onlyRelease
}

function helmWroteAt(workload: Workload): number {
  const byHelm = workload.metadata.managedFields?.filter(({ manager }) => manager?.includes('helm')) ?? []
  return byHelm.length ? greatest(byHelm.map(({ time }) => timeOf(time))) : (specWrittenAt(workload) ?? 0)
}

/** A failed hook stops its release, so if Helm has done anything since, the hook is an earlier revision's. */
function isCurrent(hook: Job, lastStep: number, now: number): boolean {
  const failedAt = timeOf(jobFailure(hook)?.lastTransitionTime)
  if (failedAt) return failedAt >= lastStep && now - failedAt < HOUR
  return !jobLooksDone(hook) || timeOf(hook.status?.completionTime) > lastStep - 10 * MINUTE
}
