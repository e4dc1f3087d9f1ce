import type { Scene } from '../causes/evidence.js'
import { type Fault, quoteEvent, quoteText } from '../causes/fault.js'
import { inspect, kubectl, resourceName } from '../causes/fixes.js'
import { explainFromEvents } from '../causes/from-events.js'
import { unknownFault } from '../causes/rollout/rules.js'
import { failureEvents } from '../kinds/last-good.js'
import type { Revision, Rollout } from '../kinds/rollout.js'
import { messageOf } from '../kube/events.js'
import { shortImage } from '../kube/image.js'
import type { Event } from '../kube/objects.js'
import { imagesOf } from '../kube/pods.js'
import { groupBy } from '../lists.js'
import { duration, join, say } from '../prose.js'
import type { Policy } from '../settings/settings.js'
import type { Target } from '../targets/target.js'
import type { Course } from './course.js'
import { deadlineName, neededBySpec, wholeMinutes } from './deadline.js'
import { describeExpected, expectedImages } from './expectation.js'
import type { Verdict } from './outcome.js'
import type { Judgement } from './verdict.js'

/** The status and faults for a wait that has ended. */
export function conclude(course: Course, { ending, decisive }: Judgement, policy: Policy): Omit<Verdict, 'at'> {
  const { faults, rollout } = course
  const real = faults.filter(({ looksLikeStart }) => !looksLikeStart)
  if (ending === 'complete') return { status: 'succeeded', faults: [], ending }
  if (rollout.job?.failure) return { status: 'failed', faults: jobFaults(course, rollout.job.failure), ending }
  if (decisive) return { status: 'failed', faults: [decisive, ...real.filter((fault) => fault !== decisive)], ending }
  if (ending === 'stalled') {
    const known = [real, faults, course.lastRealFaults].find((each) => each.length)
    return { status: 'failed', faults: known ?? [unknownFault(course.scene)], ending }
  }
  return { status: 'timed-out', faults: real.length ? real : [outOfTime(course, policy)], ending }
}

export function jobFaults(
  course: Course | undefined,
  { reason, message }: { reason: string; message: string }
): Fault[] {
  const condition = quoteText(`${reason}: ${message}`)
  const tooSlow = reason === 'DeadlineExceeded'
  const seen = course && (course.faults.length ? course.faults : course.lastRealFaults)
  // The Job's controller kills its pods at the deadline, and that exit is no cause.
  const causes = (seen ?? []).filter(
    (fault) =>
      !tooSlow ||
      !fault.cause.startsWith('crash/') ||
      (course?.memory.logs().length && (fault.since ?? 0) < (course.rollout.job?.deadline ?? 0))
  )
  const [lead = course && !tooSlow ? jobFaultFromEvents(course.scene) : undefined, ...rest] = causes
  if (lead) return [{ ...lead, evidence: [...(lead.evidence ?? []), ...condition] }, ...rest]
  return [
    tooSlow
      ? {
          cause: 'rollout/deadline-too-short',
          confidence: 'medium',
          title: say`it was still running when its ${'activeDeadlineSeconds'} ran out`,
          evidence: condition,
          advice: say`Raise ${'activeDeadlineSeconds'} if the work needs longer, or find what it was waiting for.`
        }
      : {
          cause: 'rollout/unknown',
          confidence: 'low',
          title: say`its pods failed, and were gone before they could be read`,
          evidence: condition,
          advice: say`Use ${'restartPolicy: Never'} and a longer ${'ttlSecondsAfterFinished'}, which keep failed pods and their logs.`
        }
  ]
}

function jobFaultFromEvents(scene: Scene): Fault | undefined {
  const { target, name } = scene.rollout
  const lastPod = [...groupBy(scene.events.aboutPodsOf(name), ({ involvedObject }) => involvedObject.uid).values()].at(
    -1
  )
  return target && lastPod && explainFromEvents(scene, target, lastPod)
}

export function jobEnded(course: Course | undefined, event: Event): Omit<Verdict, 'at'> {
  if (event.reason === 'Completed') return { status: 'succeeded', faults: [], ending: 'complete' }
  return {
    status: 'failed',
    faults: jobFaults(course, { reason: event.reason ?? '', message: messageOf(event) }),
    ending: 'certain'
  }
}

function outOfTime(course: Course, policy: Policy): Fault {
  const { rollout, faults, waits, scene } = course
  const state = rollout.complete
    ? say`the new pods were serving out ${'stable-for'}`
    : rollout.job
      ? say`it was still running, with no fault`
      : say`the new pods were still starting, with no fault`
  const fault = { cause: 'rollout/timeout-too-short', evidence: faults[0]?.evidence } as const satisfies Partial<Fault>
  if (!policy.wait)
    return {
      ...fault,
      title: say`${state}, and ${'wait'} is ${'false'}`,
      advice: say`It may yet finish. Give the deploy step more time, or let this step wait.`
    }
  if (policy.timeout === undefined)
    return { ...unknownFault(scene), title: say`it kept moving, but did not finish in the time that its spec allows` }
  const enough = wholeMinutes(Math.max(rollout.progressDeadline + neededBySpec(rollout, policy), 2 * policy.timeout))
  const likely = waits[0]
    ? say`It is likely to finish: it was waiting for ${waits[0].reason}.`
    : say`It may well finish.`
  return {
    ...fault,
    title: say`the step's ${'timeout'} ran out while ${state}`,
    advice: say`${likely} The rollout itself is allowed ${duration(rollout.progressDeadline)} for each step of progress (${deadlineName(rollout)}). Remove ${'timeout'}, or set ${`timeout: ${enough}m`}.`
  }
}

export function superseded(course: Course, newer: Rollout): Fault {
  const undone = course.good && newer.target?.uid === course.good.revision.uid
  const images = join(imagesOf(newer.template.spec).map(shortImage))
  return {
    cause: 'rollout/superseded',
    title: undone
      ? say`it was rolled back to ${images} before it finished`
      : say`another deploy (${images}) replaced it before it finished`,
    advice: say`Where deploys overlap, give the job a ${'concurrency'} group, or set ${'on-superseded'} to ${'pass'} or ${'follow'}.`,
    commands: [inspect(say`Lists the revisions.`, kubectl(newer, 'rollout', 'history', resourceName(newer)))]
  }
}

export function deleted(target: Target, replaced: boolean): Fault {
  return {
    cause: 'rollout/deleted',
    title: replaced ? say`it was deleted and created again during the wait` : say`it was deleted during the wait`,
    advice: say`Find what deleted it, such as a prune, a clean-up job or a failed ${'helm install --atomic'}, and deploy again.`,
    commands: [
      inspect(say`Shows what happened around it.`, kubectl(target, 'get', 'events', '--sort-by=.lastTimestamp'))
    ]
  }
}

export function notDeployed(rollout: Rollout | undefined, policy: Policy): Fault {
  const instead = rollout
    ? say`it still runs ${join(imagesOf(rollout.template.spec).map(shortImage))}`
    : say`the workload doesn't exist`
  const replaced = rollout && replacedCarrier(rollout, policy)
  if (replaced)
    return {
      cause: 'rollout/not-deployed',
      title: say`${shortImage(replaced.image)} was in revision ${replaced.revision.number}, which was replaced, and it has not come back; ${instead}`,
      advice: say`No event that remains says that it failed. Find what rolled it back or deployed over it. If this commit returns to that image, check that the tool that should apply it has synced.`
    }
  return {
    cause: 'rollout/not-deployed',
    title: say`${describeExpected(policy)} never arrived; ${instead}`,
    advice: say`Check that the tool that should apply this commit has synced, and that the name and the expected text are right. If it is only slow, raise ${'timeout'}.`
  }
}

/** The revision before the current one, if it has the expected image and the current one does not. */
function replacedCarrier(rollout: Rollout, policy: Policy): { revision: Revision; image: string } | undefined {
  const [revision] = rollout.older
  if (!revision || !rollout.target || expectedImages(rollout.template, policy).length) return undefined
  const [image] = expectedImages(revision.template, policy)
  return image ? { revision, image } : undefined
}

/** If the expected image came, failed and was taken back before this step could see it. */
export function rolledBack(scene: Scene, policy: Policy): Fault[] {
  const { rollout, events } = scene
  const replaced = replacedCarrier(rollout, policy)
  if (!replaced) return []
  const { revision, image } = replaced
  const failures = failureEvents(rollout, revision, events)
  if (!failures.length) return []
  const why = explainFromEvents({ ...scene, good: { template: rollout.template, timeToReady: 0 } }, revision, failures)
  const fault: Fault = {
    cause: 'rollout/rolled-back',
    title: say`${shortImage(image)} was deployed and then rolled back${why && say`, because ${why.title}`}`,
    evidence: why?.evidence ?? quoteEvent(failures.findLast(({ type }) => type === 'Warning')),
    advice: why?.advice,
    fields: why?.fields
  }
  return why ? [fault, { ...why, evidence: [], advice: undefined }] : [fault]
}
