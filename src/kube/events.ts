import { groupBy } from '../lists.js'
import { type Event, timeOf } from './objects.js'

const GENERATED_SUFFIX = 5
const LONGEST_NAME_PREFIX = 58

export function lastSeen(event: Event): number {
  const { series, lastTimestamp, eventTime, metadata } = event
  return timeOf(series?.lastObservedTime ?? lastTimestamp ?? eventTime ?? metadata.creationTimestamp)
}

export function firstSeen(event: Event): number {
  return timeOf(event.firstTimestamp ?? event.eventTime ?? event.metadata.creationTimestamp)
}

export function timesSeen(event: Event): number {
  return event.series?.count ?? event.count ?? 1
}

export function messageOf(event: Event | undefined): string {
  return (event?.message ?? '').replace('(combined from similar events): ', '').trim()
}

/** The events of probes and hooks can quote what a command in the container printed. */
export function withoutAppOutput(message: string): string {
  return message.replace(/^(\w+ probe (?:failed|warning|errored)|Exec lifecycle hook)[\s\S]*/, '$1 …')
}

export function containerOf(event: Event): string | undefined {
  return /\{(.+)\}$/.exec(event.involvedObject.fieldPath ?? '')?.[1]
}

/** The newest event with that reason, and that message if a pattern is given. */
export function latest(events: readonly Event[], reason: string, message?: RegExp): Event | undefined {
  return events.findLast((event) => event.reason === reason && (message?.test(messageOf(event)) ?? true))
}

/** A namespace's events, oldest first, by what they are about. */
export class Events {
  private readonly byUid: Map<string | undefined, Event[]>
  private readonly byName: Map<string, Event[]>
  private readonly byPodPrefix: Map<string | undefined, Event[]>
  private readonly reasons: Set<string | undefined>

  constructor(events: readonly Event[] = []) {
    const ordered = events
      .map((event) => ({ event, last: lastSeen(event), first: firstSeen(event) }))
      .sort((one, other) => one.last - other.last || one.first - other.first)
      .map(({ event }) => event)
    const aboutPods = ordered.filter((event) => event.involvedObject.kind === 'Pod')
    const aboutOthers = ordered.filter((event) => event.involvedObject.kind !== 'Pod')
    this.reasons = new Set(events.map((event) => event.reason))
    this.byUid = groupBy(ordered, (event) => event.involvedObject.uid)
    this.byName = groupBy(aboutOthers, ({ involvedObject }) => `${involvedObject.kind}/${involvedObject.name}`)
    this.byPodPrefix = groupBy(aboutPods, ({ involvedObject }) => prefixOf(involvedObject.name ?? ''))
  }

  about(uid: string | undefined): Event[] {
    return (uid && this.byUid.get(uid)) || []
  }

  hasReason(reason: string): boolean {
    return this.reasons.has(reason)
  }

  aboutNamed(kind: string, name: string): Event[] {
    return this.byName.get(`${kind}/${name}`) ?? []
  }

  /** Events outlive their pods, and then only the name tells whose they were. */
  aboutPodsOf(ownerName: string): Event[] {
    return this.byPodPrefix.get(`${ownerName}-`.slice(0, LONGEST_NAME_PREFIX)) ?? []
  }
}

function prefixOf(podName: string): string {
  const afterLastDash = podName.lastIndexOf('-') + 1
  return podName.slice(0, Math.max(afterLastDash, podName.length - GENERATED_SUFFIX))
}
