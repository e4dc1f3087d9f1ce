import { jobEnding } from '../kinds/job.js'
import { EventIndex, lastSeen } from '../kube/events.js'
import { helmReleaseOf } from '../kube/manager.js'
import { createdAt, type Event, type Job, specWrittenAt, timeOf } from '../kube/objects.js'
import type { WorkloadObject } from '../kube/resources.js'
import { greatest, unique } from '../lists.js'
import { failedEarlier, sortOut } from './membership.js'
import type { Targets } from './target.js'

/** A CronJob names each run by its minute since 1970. */
const SCHEDULED_RUN = /-[2-9]\d{7}$/

/** Hooks that run for `helm test` or `helm uninstall` are no part of a deploy. */
export function isDeployHook(hooks: string): boolean {
  return /install|upgrade|rollback/.test(hooks)
}

/** Helm's own record is a Secret, which is never read, so the objects must tell. */
export function releaseTargets(release: string, workloads: readonly WorkloadObject[], now: number): Targets {
  const members = releaseMembers(release, workloads)
  const releases = releasesOf(workloads)
  const hooks = workloads.filter(
    (workload): workload is Job =>
      workload.kind === 'Job' &&
      isDeployHook(hookOf(workload) ?? '') &&
      ownerOf(workload, [release, ...releases]) === release
  )
  const lastStep = greatest([...members.map(helmWroteAt), ...hooks.map(createdAt)])
  // A failed hook stops its release, so if Helm has done anything since, the hook is an earlier revision's.
  const current = sortOut(hooks, { now, match: { lastChangeAt: lastStep, movedOnAt: () => lastStep, hooks: true } })
  return { ...current, followed: [...sortOut(members, { now }).followed, ...current.followed] }
}

function releaseMembers(release: string, workloads: readonly WorkloadObject[]): WorkloadObject[] {
  return workloads.filter((workload) => helmReleaseOf(workload) === release && !hookOf(workload))
}

/** The `hook-failed` policy deletes a Job, so only events name those that failed since Helm last wrote the members. */
export function deletedFailures(events: readonly Event[], members: readonly WorkloadObject[], now: number): string[] {
  const lastStep = greatest(members.map(helmWroteAt))
  const aboutJobs = events.filter(({ involvedObject }) => involvedObject.kind === 'Job')
  const index = new EventIndex(aboutJobs)
  return unique(aboutJobs.flatMap(({ involvedObject }) => involvedObject.name ?? [])).filter((name) => {
    const ending = jobEnding(index.aboutNamed('Job', name))
    return (
      ending &&
      ending.reason !== 'Completed' &&
      !failedEarlier(lastSeen(ending), lastStep, now) &&
      !SCHEDULED_RUN.test(name)
    )
  })
}

/** The failed Jobs that are gone and were named after the release. */
export function deletedHooks(
  release: string,
  workloads: readonly WorkloadObject[],
  events: readonly Event[],
  now: number
): string[] {
  const releases = [release, ...releasesOf(workloads)]
  return deletedFailures(events, releaseMembers(release, workloads), now).filter(
    (name) =>
      releaseIn(name, releases) === release &&
      !workloads.some(({ kind, metadata }) => kind === 'Job' && metadata.name === name)
  )
}

export function releasesOf(workloads: readonly WorkloadObject[]): string[] {
  return workloads.flatMap((workload) => helmReleaseOf(workload) ?? [])
}

function releaseIn(name: string, releases: readonly string[]): string | undefined {
  return releases.filter((release) => name.startsWith(`${release}-`)).sort((one, other) => other.length - one.length)[0]
}

export function hookOf({ metadata }: WorkloadObject): string | undefined {
  return metadata.annotations?.['helm.sh/hook']
}

/** Helm doesn't annotate hooks with their release, so this goes by the labels and names that charts give them. */
export function ownerOf(hook: Job, releases: readonly string[]): string | undefined {
  const labels = { ...hook.spec.template.metadata?.labels, ...hook.metadata.labels }
  const byName = releaseIn(hook.metadata.name, releases)
  const onlyRelease = new Set(releases).size === 1 && releases.length > 1 ? releases[0] : undefined
  return helmReleaseOf(hook) ?? labels['app.kubernetes.io/instance'] ?? labels.release ?? byName ?? onlyRelease
}

function helmWroteAt(workload: WorkloadObject): number {
  const byHelm = workload.metadata.managedFields?.filter(({ manager }) => manager?.includes('helm')) ?? []
  return byHelm.length ? greatest(byHelm.map(({ time }) => timeOf(time))) : (specWrittenAt(workload) ?? 0)
}
