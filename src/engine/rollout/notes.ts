import { type Fault, familyOf } from '../../causes/fault.js'
import type { Rollout } from '../../kinds/workload.js'
import { createdAt } from '../../kube/objects.js'
import { isLive, lacksReadinessProbe, readyCount, restartsOf } from '../../kube/pods.js'
import { greatest } from '../../lists.js'
import { duration, type Prose, say } from '../../prose.js'
import type { Policy } from '../../settings/settings.js'
import { deadlineName, setsDeadline, wholeMinutes } from '../deadline.js'
import { firstReadyAt } from '../history.js'
import type { RevisionState, Verdict } from '../state.js'

const BARELY_ENOUGH = 0.8
const TRAFFIC_NOTE = say`If a later step changes the Service, set ${'on-unreachable: warn'}.`

/** Why the wait ended when it did, and what Kubernetes' own deadline had to say. */
export function clockNotes(rollout: Rollout, { ending, at, faults }: Verdict, policy: Policy): Prose[] {
  if (!ending || ending === 'once') return []
  const allowed = say`${duration(rollout.progressDeadline)} (${deadlineName(rollout)})`
  const why = {
    complete: undefined,
    certain: say`This can't recover without a change, so the step did not wait.`,
    grace: say`It was still failing after ${duration(policy.grace)} (${'grace'}), so the step did not wait for the deadline.`,
    stalled: say`It made no progress for ${allowed}.`,
    timeout:
      faults[0]?.cause === 'rollout/timeout-too-short' || policy.timeout === undefined || !setsDeadline(rollout)
        ? undefined
        : say`The step's ${'timeout'} (${duration(policy.timeout)}) ran out, not the rollout's own deadline of ${allowed}. It may still finish, if the fault goes away.`
  }[ending]
  const aboutTraffic = faults.slice(0, 1).some((fault) => familyOf(fault) === 'traffic')
  return [why, aboutTraffic ? TRAFFIC_NOTE : controllerNote(rollout, at)].filter((note) => note !== undefined)
}

function controllerNote(rollout: Rollout, now: number): Prose | undefined {
  const { controller, progressDeadline, paused } = rollout
  if (!controller || paused) return undefined
  const deadline = say`The controller's ${'progressDeadlineSeconds'} (${duration(progressDeadline)})`
  if (controller.deadline === 'exceeded') return say`${deadline} ran out ${duration(now - controller.since)} ago.`
  if (controller.deadline === 'stopped') {
    const crashes = rollout.newPods.some((pod) => restartsOf(pod) > 0)
    const kubectl = rollout.replicas ? say`wait forever${crashes && say`, or pass between crashes`}` : say`pass`
    return say`${deadline} won't run out, because the controller already counts this rollout as complete. ${'kubectl rollout status'} would ${kubectl}.`
  }
  const flaps = lacksReadinessProbe(rollout.template.spec) && rollout.newPods.some((pod) => restartsOf(pod) > 0)
  return flaps
    ? say`${deadline} did not run out: without a readiness probe, each restart makes the pod ready for a moment, which the controller counts as progress.`
    : undefined
}

/** For a rollout that passed. */
export function tightDeadline({
  workload: rollout,
  history,
  controllerGaveUpAt,
  first
}: RevisionState<Rollout>): Fault | undefined {
  if (!setsDeadline(rollout) || (first.workload.complete && !controllerGaveUpAt)) return undefined
  const started = rollout.newPods.filter(
    (pod) =>
      isLive(pod) &&
      !first.workload.newPods.some((seen) => seen.metadata.uid === pod.metadata.uid && readyCount([seen]))
  )
  const longest = greatest([
    rollout.minReady,
    ...started.map((pod) => (firstReadyAt(history, pod) ?? 0) - createdAt(pod))
  ])
  if (!controllerGaveUpAt && longest < BARELY_ENOUGH * rollout.progressDeadline) return undefined
  const enough = `progressDeadlineSeconds: ${60 * wholeMinutes(2 * Math.max(longest, rollout.progressDeadline))}`
  return {
    cause: 'rollout/deadline-too-short',
    title: controllerGaveUpAt
      ? say`The controller's deadline ran out after ${duration(rollout.progressDeadline)}, though the rollout was only slow; ${rollout.kind === 'Rollout' ? 'kubectl argo rollouts status' : 'kubectl rollout status'} would have failed. Set ${enough}.`
      : say`The rollout made no progress for ${duration(longest)}, close to its deadline of ${duration(rollout.progressDeadline)}. Set ${enough}.`
  }
}
