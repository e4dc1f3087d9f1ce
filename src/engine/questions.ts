import type { CustomQuery } from '../kube/custom.js'
import { EventIndex, type Events } from '../kube/events.js'
import { keyOf } from '../kube/objects.js'
import type { LookupKind, WorkloadRef } from '../kube/resources.js'
import { isWorkload, type Target, type WorkloadTarget } from '../targets/target.js'
import type { Question } from './inputs.js'
import type { Observation } from './observation.js'

const NO_EVENTS: Events = new EventIndex()

export function eventsIn(observation: Observation, namespace: string): Events {
  return observation.namespace(namespace).events() ?? NO_EVENTS
}

/** Each of thousands of workloads asks for its own target. */
const TARGETS_BY_KEY = new WeakMap<readonly Target[], Map<string, WorkloadTarget>>()

function targetOf({ targets }: Observation, ref: WorkloadRef): WorkloadTarget | undefined {
  const byKey = TARGETS_BY_KEY.get(targets) ?? new Map(targets.filter(isWorkload).map((each) => [keyOf(each), each]))
  TARGETS_BY_KEY.set(targets, byKey)
  return byKey.get(keyOf(ref))
}

/** All that the engine asks an observation on behalf of a workload. */
export const QUESTIONS = {
  workload: (each, namespace, ref: WorkloadRef) => each.namespace(namespace).workload(ref),
  template: (each, namespace, ref: WorkloadRef) => each.namespace(namespace).workload(ref)?.spec.template,
  replicaSets: (each, namespace, uid: string) => each.namespace(namespace).replicaSets(uid),
  controllerRevisions: (each, namespace, uid: string) => each.namespace(namespace).controllerRevisions(uid),
  pods: (each, namespace, uid: string) => each.namespace(namespace).pods(uid),
  lookUp: (each, namespace, kind: LookupKind) => each.namespace(namespace).lookUp(kind),
  custom: (each, _, query: CustomQuery) => each.namespace(query.namespace).custom(query),
  log: (each, _, key: string) => each.log(key),
  target: (each, _, ref: WorkloadRef) => targetOf(each, ref),
  targets: ({ targets }) => targets,
  commandStartedAt: ({ command }) => command?.startedAt,
  runStartedAt: ({ runStartedAt }) => runStartedAt,
  eventsAbout: (each, namespace, uid: string | undefined) => eventsIn(each, namespace).about(uid),
  eventsAboutNamed: (each, namespace, [kind, name]: [string, string]) =>
    eventsIn(each, namespace).aboutNamed(kind, name),
  eventsAboutJobs: (each, namespace) => eventsIn(each, namespace).aboutJobs(),
  eventsAboutPodsOf: (each, namespace, owner: string) => eventsIn(each, namespace).aboutPodsOf(owner),
  hasEventReason: (each, namespace, reason: string) => eventsIn(each, namespace).hasReason(reason)
} satisfies Record<string, Question<never, unknown>>
