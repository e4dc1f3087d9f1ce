import { EXITS_OF_A_LOOP } from '../causes/crash/rules.js'
import { containerScenes, podScene, type Scene } from '../causes/evidence.js'
import { LONGEST_PULL } from '../causes/image/rules.js'
import { nodeComingUntil } from '../causes/scheduling/autoscaler.js'
import type { Rollout } from '../kinds/rollout.js'
import { firstSeen, latest } from '../kube/events.js'
import { createdAt, type Pod, timeOf } from '../kube/objects.js'
import {
  containersOf,
  isLive,
  isReady,
  isTerminating,
  lastExit,
  probeBudget,
  readinessDelay,
  runningSince,
  statusesOf
} from '../kube/pods.js'
import { greatest } from '../lists.js'
import { type Prose, say } from '../prose.js'
import { HOUR, SECOND } from '../time.js'
import type { Memory } from './memory.js'

/** A stated, bounded reason for a rollout to stand still. */
export interface Wait {
  reason: Prose
  until: number
}

/** Those that are over too. */
export function boundedWaits(scene: Scene, memory: Memory, startedAt: number): Wait[] {
  const { rollout } = scene
  const waits = rollout.newPods.filter(isLive).flatMap((pod) => (isReady(pod) ? [] : startingWaits(scene, pod)))
  waits.push({ reason: say`${'minReadySeconds'}`, until: availableBy(rollout, memory) })
  if (rollout.waitsForOldPods) waits.push({ reason: say`an old pod's grace period`, until: oldPodsGoneBy(rollout) })
  if (rollout.job && rollout.newPods.flatMap(statusesOf).some((status) => status.state?.running || lastExit(status))) {
    waits.push({ reason: say`the Job to finish`, until: rollout.job.deadline ?? startedAt + HOUR })
  }
  return waits
}

/** Twice over, since older controllers can count availability a whole period late. */
export function availableBy({ newPods, minReady }: Rollout, memory: Memory): number {
  return minReady && greatest(newPods.filter(isReady).map((pod) => (memory.firstReadyAt(pod) ?? 0) + 2 * minReady))
}

export function oldPodsGoneBy({ oldPods, newPods }: Rollout): number {
  return greatest(
    [...oldPods, ...newPods].filter(isTerminating).map(({ metadata }) => timeOf(metadata.deletionTimestamp))
  )
}

function startingWaits(scene: Scene, pod: Pod): Wait[] {
  const here = podScene(scene, pod)
  const waits: Wait[] = [
    {
      reason: say`a start as slow as the last good revision's`,
      until: createdAt(pod) + 2 * (scene.good?.timeToReady ?? 0)
    }
  ]
  if (!pod.spec.nodeName)
    waits.push({ reason: say`a node from the autoscaler`, until: nodeComingUntil(here.podEvents) ?? 0 })
  for (const { container, status, history, containerEvents } of containerScenes(here)) {
    const started = runningSince(status)
    const pulling = latest(containerEvents, 'Pulling')
    if (
      pulling &&
      status.state?.waiting &&
      !history.exits &&
      !latest(containerEvents, 'Pulled') &&
      !latest(containerEvents, 'Failed')
    ) {
      waits.push({ reason: say`an image to be pulled`, until: firstSeen(pulling) + LONGEST_PULL })
    }
    if (started === undefined || status.ready || history.exits >= EXITS_OF_A_LOOP) continue
    if (!status.started && !latest(containerEvents, 'Killing', /startup probe/))
      waits.push({ reason: say`the startup probe's budget`, until: started + probeBudget(container.startupProbe) })
    waits.push({ reason: say`the readiness probe's delay`, until: started + readinessDelay(container.readinessProbe) })
  }
  return waits
}

/** What the spec says that one wave of pods may spend waiting. */
export function statedWaits({ template: { spec }, minReady, waitsForOldPods }: Rollout): number {
  const start = greatest(
    containersOf(spec).map(
      ({ startupProbe, readinessProbe }) =>
        probeBudget(startupProbe) + (readinessProbe?.initialDelaySeconds ?? 0) * SECOND
    )
  )
  return minReady + start + (waitsForOldPods ? (spec.terminationGracePeriodSeconds ?? 30) * SECOND : 0)
}
