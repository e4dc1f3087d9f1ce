import { groupBy, unique } from '../lists.js'
import { containerOf, firstSeen, lastSeen, messageOf, timesSeen } from './events.js'
import type { Event, Pod } from './objects.js'

/** Events that say the same, from several tries or pods. */
export interface RepeatedEvent {
  latest: Event
  times: number
  /** From the first to the last. */
  span: number
  /** How many objects they are about. */
  objects: number
}

/** What differs from one try or pod to the next. The port that is called stays, since it can be the fault. */
const GENERATED = new RegExp(
  [
    /(?<=\b[Pp]ods?:? ")[^"]+/,
    /-[bcdfghjklmnpqrstvwxz2456789]{5}\b/,
    /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b|\b[\da-f]{32,64}\b/,
    /(\b\d{1,3}(\.\d{1,3}){3}|\[[\da-f]*:[\da-f:]+\])(:\d+(?=->))?/,
    /\bin [\d.hmµns]+ \([\d.hmµns]+ including waiting\)/
  ]
    .map(({ source }) => source)
    .join('|'),
  'g'
)

/** The oldest first. `pods` give the names of their nodes. */
export function countRepeats(events: readonly Event[], pods: readonly Pod[] = []): RepeatedEvent[] {
  const nodes = new Map(pods.map(({ metadata, spec }) => [metadata.uid, spec.nodeName]))
  const keyOf = (event: Event): string => {
    const { kind, name, uid = '' } = event.involvedObject
    const ownNames = kind === 'Pod' ? [name, nodes.get(uid)] : []
    const message = ownNames.reduce((text: string, own) => (own ? text.replaceAll(own, '') : text), messageOf(event))
    return [kind === 'Pod' ? containerOf(event) : uid, event.type, event.reason, message.replace(GENERATED, '')].join(
      '\n'
    )
  }
  return [...groupBy(events, keyOf).values()]
    .map((same) => {
      const latest = same.reduce((last, event) => (lastSeen(event) >= lastSeen(last) ? event : last))
      return {
        latest,
        times: same.reduce((sum, event) => sum + timesSeen(event), 0),
        span: lastSeen(latest) - same.reduce((first, event) => Math.min(first, firstSeen(event)), lastSeen(latest)),
        objects: unique(same.map(({ involvedObject }) => involvedObject.uid)).length
      }
    })
    .sort((one, other) => lastSeen(one.latest) - lastSeen(other.latest))
}
