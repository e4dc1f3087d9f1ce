import { MINUTE, SECOND } from '../time.js'
import {
  type Container,
  type ContainerStatus,
  conditionOf,
  controllerUid,
  type Exit,
  type Pod,
  type PodSpec,
  type Probe,
  timeOf
} from './objects.js'

export type Role = 'container' | 'init container' | 'sidecar'

export interface PodContainer {
  container: Container
  role: Role
  list: 'containers' | 'initContainers'
}

export interface ContainerWithStatus extends PodContainer {
  status: ContainerStatus
}

/** In the order in which they start. */
export function podContainers(spec: PodSpec): PodContainer[] {
  return [
    ...(spec.initContainers ?? []).map(
      (container): PodContainer => ({
        container,
        role: container.restartPolicy === 'Always' ? 'sidecar' : 'init container',
        list: 'initContainers'
      })
    ),
    ...spec.containers.map((container): PodContainer => ({ container, role: 'container', list: 'containers' }))
  ]
}

export function containersOf(spec: PodSpec): Container[] {
  return [...(spec.initContainers ?? []), ...spec.containers]
}

export function imagesOf(spec: PodSpec): string[] {
  return containersOf(spec).map((container) => container.image ?? '')
}

export function statusesOf(pod: Pod): ContainerStatus[] {
  return [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])]
}

export function containersWithStatus(pod: Pod): ContainerWithStatus[] {
  const statuses = statusesOf(pod)
  return podContainers(pod.spec).flatMap((member) => {
    const status = statuses.find(({ name }) => name === member.container.name)
    return status ? [{ ...member, status }] : []
  })
}

export function isTerminating(pod: Pod): boolean {
  return Boolean(pod.metadata.deletionTimestamp)
}

export function hasEnded(pod: Pod): boolean {
  return pod.status?.phase === 'Failed' || pod.status?.phase === 'Succeeded'
}

export function isLive(pod: Pod): boolean {
  return !isTerminating(pod) && !hasEnded(pod)
}

export function isReady(pod: Pod): boolean {
  return isLive(pod) && conditionOf(pod, 'Ready')?.status === 'True'
}

export function readinessChangedAt(pod: Pod): number {
  return timeOf(conditionOf(pod, 'Ready')?.lastTransitionTime)
}

export function restartsOf(pod: Pod): number {
  return statusesOf(pod).reduce((sum, status) => sum + status.restartCount, 0)
}

export function lastExit(status: ContainerStatus): Exit | undefined {
  return status.state?.terminated ?? status.lastState?.terminated
}

/** restartCount rises only when the next run starts. */
export function exitCount(status: ContainerStatus): number {
  return status.restartCount + (!status.state?.running && lastExit(status) ? 1 : 0)
}

/** After a run this long the kubelet forgets its back-off, and so do we. */
export const STREAK_ENDS_AFTER = 10 * MINUTE

/** A container that never started reports the epoch as its start. */
export function runLength(exit: Exit): number {
  return timeOf(exit.startedAt) ? timeOf(exit.finishedAt) - timeOf(exit.startedAt) : 0
}

export function runningSince(status: ContainerStatus): number | undefined {
  return status.state?.running ? timeOf(status.state.running.startedAt) : undefined
}

/** How long after a container's start the probe may keep failing before the kubelet acts on it. */
export function probeBudget(probe: Probe | undefined): number {
  if (!probe) return 0
  const period = Math.max(probe.periodSeconds ?? 10, probe.timeoutSeconds ?? 1)
  return ((probe.initialDelaySeconds ?? 0) + period * (probe.failureThreshold ?? 3)) * SECOND
}

/** The earliest that a readiness probe is sure to have had its say. */
export function readinessDelay(probe: Probe | undefined): number {
  if (!probe) return 0
  return ((probe.initialDelaySeconds ?? 0) + (probe.periodSeconds ?? 10) * (probe.successThreshold ?? 1)) * SECOND
}

export function lacksReadinessProbe(spec: PodSpec): boolean {
  return containersOf(spec).every((container) => !container.readinessProbe)
}

/** The word that `kubectl get pods` would show, near enough. */
export function podState(pod: Pod): string {
  if (isTerminating(pod)) return 'Terminating'
  if (isReady(pod)) return 'Ready'
  const reasons = statusesOf(pod)
    .filter((status) => !status.ready)
    .map(({ state }) => state?.waiting?.reason ?? state?.terminated?.reason)
  const phase = pod.status?.phase === 'Running' ? 'NotReady' : pod.status?.phase
  return pod.status?.reason ?? reasons.find(Boolean) ?? phase ?? 'Pending'
}

/** Its containers are meant to end, as a Job's are. */
export function runsToCompletion({ restartPolicy = 'Always' }: PodSpec): boolean {
  return restartPolicy !== 'Always'
}

/** The same for all pods that one controller made from one template. */
export function revisionKey(pod: Pod): string {
  return `${controllerUid(pod)}/${pod.metadata.labels?.['controller-revision-hash'] ?? ''}`
}

export function readyCount(pods: readonly Pod[]): number {
  return pods.filter(isReady).length
}

export function stopRequestedAt({ metadata }: Pod): number {
  return timeOf(metadata.deletionTimestamp) - (metadata.deletionGracePeriodSeconds ?? 0) * SECOND
}
