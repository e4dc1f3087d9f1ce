import { Index } from './object-index.js'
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

/** A namespace's events, oldest first, by what they are about. A list stays the same object until it changes. */
export interface Events {
  about(uid: string | undefined): readonly Event[]
  /** For anything but a pod. */
  aboutNamed(kind: string, name: string): readonly Event[]
  aboutJobs(): readonly Event[]
  /** Events outlive their pods, and then only the name tells whose they were. */
  aboutPodsOf(ownerName: string): readonly Event[]
  hasReason(reason: string): boolean
}

export class EventIndex implements Events {
  private readonly byUid = new Index<Event>(({ involvedObject }) => involvedObject.uid, byTime)
  private readonly byName = new Index<Event>(
    ({ involvedObject: { kind, name = '' } }) => `${kind}/${kind === 'Pod' ? prefixOf(name) : name}`,
    byTime
  )
  private readonly ofJobs = new Index<Event>(
    ({ involvedObject: { kind } }) => (kind === 'Job' ? kind : undefined),
    byTime
  )
  private readonly reasons = new Set<string | undefined>()

  constructor(events: readonly Event[] = []) {
    for (const event of events) this.put(event)
  }

  put(event: Event, previous?: Event): void {
    this.byUid.put(event, previous)
    this.byName.put(event, previous)
    this.ofJobs.put(event, previous)
    this.reasons.add(event.reason)
  }

  about(uid: string | undefined): readonly Event[] {
    return this.byUid.get(uid)
  }

  aboutNamed(kind: string, name: string): readonly Event[] {
    return this.byName.get(`${kind}/${name}`)
  }

  aboutJobs(): readonly Event[] {
    return this.ofJobs.get('Job')
  }

  aboutPodsOf(ownerName: string): readonly Event[] {
    return this.aboutNamed('Pod', `${ownerName}-`.slice(0, LONGEST_NAME_PREFIX))
  }

  hasReason(reason: string): boolean {
    return this.reasons.has(reason)
  }
}

function byTime(one: Event, other: Event): number {
  return lastSeen(one) - lastSeen(other) || firstSeen(one) - firstSeen(other)
}

function prefixOf(podName: string): string {
  const afterLastDash = podName.lastIndexOf('-') + 1
  return podName.slice(0, Math.max(afterLastDash, podName.length - GENERATED_SUFFIX))
}
