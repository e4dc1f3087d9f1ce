import type { Course } from '../follow/course.js'
import type { Verdict } from '../follow/outcome.js'
import { readyCount } from '../kinds/rollout.js'
import { containerOf, lastSeen, messageOf, timesSeen, withoutAppOutput } from '../kube/events.js'
import { conditionOf, createdAt, specWrittenAt, timeOf } from '../kube/objects.js'
import { imagesOf, isLive, isReady, podState, restartsOf, statusesOf } from '../kube/pods.js'
import { duration, type Prose, say, words } from '../prose.js'
import type { WorkloadReport } from './model.js'

const MOST_PODS = 20
const MOST_REVISIONS = 5
const MOST_EVENTS = 25
const PODS_WITH_EVENTS = 3

export type Details = Pick<WorkloadReport, 'revisions' | 'pods' | 'logs' | 'events' | 'timeline'>

export const NO_DETAILS: Details = { revisions: [], pods: [], logs: [], events: [], timeline: [] }

/** The folded parts of a report. */
export function detailsOf(course: Course, verdict: Verdict, logLines: number): Details {
  const { target, older } = course.rollout
  const revisions = [
    ...(target ? [target] : []),
    ...older.filter((each, index) => index === 0 || each.pods.length || each.uid === course.good?.revision.uid)
  ]
  return {
    revisions: revisions.slice(0, MOST_REVISIONS).map(({ number, name, template, pods }) => ({
      number,
      name,
      images: imagesOf(template.spec),
      pods: pods.filter(isLive).length,
      ready: readyCount(pods)
    })),
    pods: revisions
      .flatMap(({ number, pods }) =>
        pods.toSorted((one, other) => Number(isReady(one)) - Number(isReady(other))).map((pod) => ({ pod, number }))
      )
      .slice(0, MOST_PODS)
      .map(({ pod, number }) => ({
        name: pod.metadata.name,
        revision: number,
        state: podState(pod),
        restarts: restartsOf(pod),
        node: pod.spec.nodeName
      })),
    logs: course.memory
      .logs()
      .filter(
        ({ container, lines, crashed }) =>
          logLines > 0 &&
          lines.length &&
          verdict.faults.some((fault) => fault.container === container) &&
          (crashed || !course.memory.logOf(container, true)?.lines.length)
      )
      .map(({ pod, container, crashed, lines, explaining }) => ({
        pod,
        container,
        crashed,
        lines: excerpt(lines, explaining, logLines)
      })),
    events: eventsOf(course, logLines),
    timeline: timelineOf(course, verdict)
  }
}

/** The log's end, unless what explains the crash is further up. */
function excerpt(lines: readonly string[], explaining: readonly string[], limit: number): string[] {
  const lineOfCause = lines.lastIndexOf(explaining[0] ?? '')
  const start = lineOfCause < 0 ? lines.length : lineOfCause - Math.floor(limit / 3)
  const from = Math.max(0, Math.min(start, lines.length - limit))
  return lines.slice(from, from + limit)
}

function eventsOf({ rollout, scene }: Course, logLines: number): Details['events'] {
  const pods = rollout.newPods.filter((pod) => !isReady(pod)).slice(0, PODS_WITH_EVENTS)
  const uids = new Set([
    rollout.workload.metadata.uid,
    rollout.creator?.uid,
    ...pods.map(({ metadata }) => metadata.uid)
  ])
  return [...uids]
    .flatMap((uid) => scene.events.about(uid))
    .sort((one, other) => lastSeen(one) - lastSeen(other))
    .slice(-MOST_EVENTS)
    .map((event) => ({
      at: new Date(lastSeen(event)).toISOString(),
      object: `${event.involvedObject.name}${containerOf(event) ? `/${containerOf(event)}` : ''}`,
      type: event.type ?? '',
      reason: event.reason ?? '',
      times: timesSeen(event),
      // An exec probe's output is the app's, and goes only where its log may.
      message: logLines ? messageOf(event) : withoutAppOutput(messageOf(event))
    }))
}

function timelineOf(course: Course, verdict: Verdict): Details['timeline'] {
  const { rollout, memory, judgement, first } = course
  const earliest = (times: (number | undefined)[]): number | undefined =>
    times.filter((at): at is number => Boolean(at)).sort((one, other) => one - other)[0]
  const pods = rollout.newPods
  const histories = pods.flatMap((pod) => statusesOf(pod).map(({ name }) => memory.historyOf(pod, name)))
  const ahead = (at: number | undefined): number | undefined =>
    at && at > verdict.at && Number.isFinite(at) ? at : undefined
  const entries: [number | undefined, Prose][] = [
    [specWrittenAt(rollout.workload), say`The spec was written`],
    [earliest(pods.map(createdAt)), say`First new pod created`],
    [
      earliest(
        pods.map((pod) => (pod.spec.nodeName ? timeOf(conditionOf(pod, 'PodScheduled')?.lastTransitionTime) : 0))
      ),
      say`First new pod scheduled`
    ],
    [earliest(pods.map((pod) => memory.firstReadyAt(pod))), say`First new pod ready`],
    [earliest(histories.map(({ firstExitAt }) => firstExitAt)), say`First crash seen`],
    [first.at, say`This step began to follow`],
    [course.faults[0]?.firstSign, say`First sign of the fault`],
    [
      rollout.controller?.deadline === 'exceeded' ? rollout.controller.since : course.controllerGaveUpAt,
      say`The controller's deadline fired`
    ],
    [verdict.at, say`Verdict: ${words(verdict.status)}`],
    [
      ahead(judgement?.stallAt),
      say`It would have counted as stalled (${duration(rollout.progressDeadline)} without progress)`
    ],
    [ahead(course.timeoutAt), say`The step's ${'timeout'} would have run out`]
  ]
  return entries
    .flatMap(([at, text]) => (at ? [{ at, text }] : []))
    .sort((one, other) => one.at - other.at)
    .map(({ at, text }) => ({ at: new Date(at).toISOString(), text }))
}
