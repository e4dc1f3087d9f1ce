import type { Fault } from '../causes/fault.js'
import type { Course } from '../follow/course.js'
import { deadlineName, wholeMinutes } from '../follow/deadline.js'
import type { Verdict } from '../follow/outcome.js'
import { type Rollout, readyCount } from '../kinds/rollout.js'
import { shortImage } from '../kube/image.js'
import { createdAt } from '../kube/objects.js'
import { isLive, lacksReadinessProbe, restartsOf } from '../kube/pods.js'
import { greatest } from '../lists.js'
import { duration, join, type Prose, say } from '../prose.js'
import type { Policy } from '../settings/settings.js'
import type { WorkloadReport } from './model.js'

const BARELY_ENOUGH = 0.8

export function appImages({ spec }: Rollout['template']): Prose {
  return join(spec.containers.slice(0, 3).map(({ image = '' }) => shortImage(image)))
}

export function servingOf(rollout: Rollout, flapping: boolean): WorkloadReport['serving'] {
  if (rollout.job) return undefined
  const [old, fresh] = [readyCount(rollout.oldPods), readyCount(rollout.newPods)]
  const total = rollout.workload.kind === 'StatefulSet' ? (rollout.workload.spec.replicas ?? 1) : rollout.desired
  const serving = rollout.older.filter(({ pods }) => readyCount(pods))
  // A rollout stuck on its first pods has not made the rest, and they are not counted as failing.
  const made = Math.min(rollout.newPods.filter(isLive).length, rollout.desired)
  const news = say`${fresh} of ${made > fresh ? made : rollout.desired} new pods are`
  if (old) {
    const which = join(
      serving.map(({ number, template }) => say`revision ${number} (${appImages(template)})`),
      ' and '
    )
    const text = say`${old} of ${Math.max(total, old)} pods${serving.length > 0 && say` of ${which}`} are ready. ${news}.`
    return { state: old + fresh >= total ? 'serving' : 'degraded', text }
  }
  if (!fresh)
    return {
      state: 'down',
      text: rollout.older.length
        ? say`no pod is ready, old or new.`
        : say`no pod is ready, and there is no earlier revision.`
    }
  return {
    state: fresh >= total && !flapping ? 'serving' : 'degraded',
    text: say`${news} ready${flapping && say` for the moment`}, and no old pod is.`
  }
}

/** Why the wait ended when it did, and what Kubernetes' own deadline had to say. */
export function clockNotes(course: Course, { ending, at, faults }: Verdict, policy: Policy): Prose[] {
  const { rollout } = course
  if (rollout.job || !ending || ending === 'once') return []
  const allowed = say`${duration(rollout.progressDeadline)} (${deadlineName(rollout)})`
  const why = {
    complete: undefined,
    certain: say`This can't heal without a change, so the step did not wait.`,
    grace: say`The fault outlasted ${'grace'} (${duration(policy.grace)}), so the step did not wait for the deadline.`,
    stalled: say`It made no progress for ${allowed}.`,
    timeout:
      faults[0]?.cause === 'rollout/timeout-too-short' || policy.timeout === undefined
        ? undefined
        : say`The step's ${'timeout'} (${duration(policy.timeout)}) ran out, not the rollout's own deadline of ${allowed}. It may yet finish, if this clears.`
  }[ending]
  return [why, controllerNote(course, at)].filter((note) => note !== undefined)
}

function controllerNote({ rollout }: Course, now: number): Prose | undefined {
  const { controller, progressDeadline, paused } = rollout
  if (!controller || paused) return undefined
  const deadline = say`The controller's ${'progressDeadlineSeconds'} (${duration(progressDeadline)})`
  if (controller.deadline === 'exceeded') return say`${deadline} ran out ${duration(now - controller.since)} ago.`
  if (controller.deadline === 'disarmed') {
    return say`${deadline} won't fire: it already counts this rollout as complete, and then stops its clock. ${'kubectl rollout status'} would wait for ever, or pass between crashes.`
  }
  const flaps = lacksReadinessProbe(rollout.template.spec) && rollout.newPods.some((pod) => restartsOf(pod) > 0)
  return flaps
    ? say`${deadline} did not fire: without a readiness probe, each restart makes the pod ready for a moment, which renews it.`
    : undefined
}

/** For a rollout that passed. */
export function tightDeadline({ rollout, memory, controllerGaveUpAt, first }: Course): Fault | undefined {
  if (rollout.kind !== 'Deployment' || (first.rollout.complete && !controllerGaveUpAt)) return undefined
  const started = rollout.newPods.filter(
    (pod) =>
      isLive(pod) && !first.rollout.newPods.some((seen) => seen.metadata.uid === pod.metadata.uid && readyCount([seen]))
  )
  const longest = greatest([
    rollout.minReady,
    ...started.map((pod) => (memory.firstReadyAt(pod) ?? 0) - createdAt(pod))
  ])
  if (!controllerGaveUpAt && longest < BARELY_ENOUGH * rollout.progressDeadline) return undefined
  const enough = `progressDeadlineSeconds: ${60 * wholeMinutes(2 * Math.max(longest, rollout.progressDeadline))}`
  return {
    cause: 'rollout/deadline-too-short',
    title: controllerGaveUpAt
      ? say`The controller gave up after ${duration(rollout.progressDeadline)}, though the rollout was only slow; ${'kubectl rollout status'} would have failed. Set ${enough}.`
      : say`One step took ${duration(longest)} of the ${duration(rollout.progressDeadline)} allowed. Set ${enough}.`
  }
}
