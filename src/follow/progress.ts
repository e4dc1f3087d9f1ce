import { EXITS_OF_A_LOOP } from '../causes/crash/rules.js'
import type { Rollout } from '../kinds/rollout.js'
import type { Events } from '../kube/events.js'
import { conditionOf, createdAt, type Pod, timeOf } from '../kube/objects.js'
import {
  isLive,
  isReady,
  isTerminating,
  lastExit,
  readinessChangedAt,
  runLength,
  STREAK_ENDS_AFTER,
  statusesOf
} from '../kube/pods.js'
import { greatest } from '../lists.js'

/** A high-water mark for each step of a pod's life, so that winning back what was lost is no progress. */
export class Progress {
  /** When a mark last rose, or 0. */
  at = 0
  private marks?: number[]
  private lookedAt = 0

  observe(rollout: Rollout, events: Events, now: number): void {
    const pods = rollout.newPods.filter((pod) => (rollout.job ? !isTerminating(pod) : isLive(pod)))
    const counts = countSteps(rollout, pods, events, now)
    const stamped = Math.min(now, greatest(pods.map(lastStepAt)))
    if (!this.marks) this.at = stamped
    else if (counts.some((count, step) => count > (this.marks?.[step] ?? 0))) this.at = Math.max(stamped, this.lookedAt)
    this.marks = counts.map((count, step) => Math.max(count, this.marks?.[step] ?? 0))
    this.lookedAt = now
  }
}

function countSteps({ desired, minReady }: Rollout, pods: readonly Pod[], events: Events, now: number): number[] {
  const containers = pods.flatMap(statusesOf)
  const pulled = (pod: Pod): number =>
    new Set(
      events
        .about(pod.metadata.uid)
        .filter(({ reason }) => reason === 'Pulled')
        .map(({ involvedObject }) => involvedObject.fieldPath)
    ).size
  return [
    desired,
    pods.length,
    pods.filter(({ spec }) => spec.nodeName).length,
    pods.reduce((sum, pod) => sum + pulled(pod), 0),
    containers.filter((status) => status.state?.running || lastExit(status)).length,
    containers.filter((status) => status.started || lastExit(status)).length,
    containers.filter((status) => status.state?.terminated?.exitCode === 0 && status.ready).length,
    pods.filter(({ status }) => status?.phase === 'Succeeded').length,
    pods.filter((pod) => isReady(pod) && !isLooping(pod)).length,
    pods.filter((pod) => isReady(pod) && now - readinessChangedAt(pod) >= minReady && !isLooping(pod)).length
  ]
}

/** From the cluster's own timestamps. Losing readiness counts here, so that an old pod's bad moment is no long stall. */
function lastStepAt(pod: Pod): number {
  const firstRuns = statusesOf(pod).filter(({ restartCount }) => !restartCount)
  return greatest([
    createdAt(pod),
    timeOf(conditionOf(pod, 'PodScheduled')?.lastTransitionTime),
    ...firstRuns.map((status) => timeOf((status.state?.running ?? lastExit(status))?.startedAt)),
    isLooping(pod) ? 0 : readinessChangedAt(pod)
  ])
}

function isLooping(pod: Pod): boolean {
  return statusesOf(pod).some((status) => {
    const exit = lastExit(status)
    return status.restartCount >= EXITS_OF_A_LOOP - 1 && exit && runLength(exit) < STREAK_ENDS_AFTER
  })
}
