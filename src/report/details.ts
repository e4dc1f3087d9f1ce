import type { Details } from '../engine/outcome.js'
import { containerOf, lastSeen, messageOf, withoutAppOutput } from '../kube/events.js'
import { imagesOf, isLive, isReady, podState, readyCount, restartsOf } from '../kube/pods.js'
import type { WorkloadReport } from './model.js'

const MOST_PODS = 20
const MOST_REVISIONS = 5

type Folded = Pick<WorkloadReport, 'revisions' | 'pods' | 'logs' | 'events' | 'timeline'>

/** The folded parts of a report. */
export function reportDetails(details: Details | undefined, logLines: number): Folded {
  const { revisions = [], logs = [], events = [], timeline = [] } = details ?? {}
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
    logs: (logLines ? logs : []).map(({ pod, container, crashed, lines, explaining }) => ({
      pod,
      container,
      crashed,
      lines: excerpt(lines, explaining, logLines)
    })),
    events: events.map(({ latest: event, times, objects }) => ({
      at: new Date(lastSeen(event)).toISOString(),
      object: `${event.involvedObject.name}${containerOf(event) ? `/${containerOf(event)}` : ''}`,
      type: event.type ?? '',
      reason: event.reason ?? '',
      times,
      pods: objects > 1 ? objects : undefined,
      // An exec probe's output is the app's, and goes only where its log may.
      message: logLines ? messageOf(event) : withoutAppOutput(messageOf(event))
    })),
    timeline: timeline.map(({ at, text }) => ({ at: new Date(at).toISOString(), text }))
  }
}

/** The log's end. Where what explains the crash is further up, that comes first. */
function excerpt(lines: readonly string[], explaining: readonly string[], limit: number): string[] {
  const lineOfCause = lines.lastIndexOf(explaining[0] ?? '')
  const atEnd = Math.floor(limit / 3)
  if (lineOfCause < 0 || lineOfCause >= lines.length - limit || !atEnd) return lines.slice(-limit)
  const from = Math.max(0, lineOfCause - Math.floor(limit / 6))
  const to = from + limit - atEnd - 1
  return [...lines.slice(from, to), `[${lines.length - atEnd - to} lines left out]`, ...lines.slice(-atEnd)]
}
