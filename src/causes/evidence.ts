import type { Workload } from '../kinds/workload.js'
import type { CustomQuery, CustomResource } from '../kube/custom.js'
import { containerOf, type Events } from '../kube/events.js'
import type { Objects } from '../kube/object-kinds.js'
import type { Container, Event, Pod, Template } from '../kube/objects.js'
import { type ContainerWithStatus, containersWithStatus, podContainers } from '../kube/pods.js'
import type { LookupKind, WorkloadRef } from '../kube/resources.js'
import type { FieldPath } from '../kube/template.js'
import type { Log } from '../logs/log.js'
import { type Prose, say, words } from '../prose.js'
import type { WorkloadTarget } from '../targets/target.js'

/** What earlier polls saw of one container of one pod, and the cluster no longer shows. */
export interface ContainerHistory {
  pullError?: string
  startError?: string
  hookError?: string
  outOfMemory?: boolean
  /** Exits in the current streak. */
  exits: number
  firstExitAt?: number
  exitCodesDiffer?: boolean
  wasReady?: boolean
}

/**
 * What is known of a workload before it has a pod. Asking for a look-up or a log is what gets it read: the answer is
 * undefined at first, and the rule runs again once it is there. So ask only when the answer matters.
 */
export interface SpecEvidence {
  workload: WorkloadRef & { template: Template }
  /** The last good revision. */
  good?: { template: Template; timeToReady: number; proven?: boolean }
  /** The namespace's objects of that kind. Undefined if they were not read, which is not the same as none. */
  lookUp<Kind extends LookupKind>(kind: Kind): readonly Objects[Kind][] | undefined
  /** The same for a custom kind. There are none of a kind that is not installed. */
  custom(query: CustomQuery): readonly CustomResource[] | undefined
}

/** Everything that a rule may look at. */
export interface Evidence<Subject extends Workload = Workload> extends SpecEvidence {
  workload: Subject
  /** What is known of the deploy that the workload is part of. */
  deploy(): Pick<WorkloadTarget, 'services' | 'before' | 'changed'> & {
    commandStartedAt?: number
    runStartedAt?: number
  }
  /** The other followed workloads of its namespace. */
  peers(): { name: string; template: Template }[]
  events: Events
  historyOf(pod: Pod, container: string): ContainerHistory
  /**
   * Of the run that ended last, or of the one that is running. One pod's log stands for all pods of its revision.
   * `usual` is a healthy pod's, to compare with: it is read once, and never shown.
   */
  logOf(pod: Pod, container: string, run: 'crashed' | 'running' | 'usual'): Log | undefined
  /** Rules get the time only this way, so that the engine knows when their answer can change. */
  isPast(time: number): boolean
}

export interface PodEvidence<Subject extends Workload = Workload> extends Evidence<Subject> {
  pod: Pod
  podEvents: readonly Event[]
  /** The pod is of an earlier revision than the workload's template. */
  isOld?: boolean
}

export interface ContainerEvidence extends PodEvidence, ContainerWithStatus {
  containerEvents: Event[]
  history: ContainerHistory
  /** The same container in the last good revision. */
  before?: Container
  /** In the pod, but not in the template. */
  injected: boolean
  /** "container `app`". */
  subject: Prose
  field(...steps: string[]): FieldPath
}

export function podEvidence<Subject extends Workload>(evidence: Evidence<Subject>, pod: Pod): PodEvidence<Subject> {
  return { ...evidence, pod, podEvents: evidence.events.about(pod.metadata.uid) }
}

export function containerEvidence(evidence: PodEvidence): ContainerEvidence[] {
  const find = (template: Template | undefined, name: string): Container | undefined =>
    template && podContainers(template.spec).find(({ container }) => container.name === name)?.container
  return containersWithStatus(evidence.pod).map(({ container, role, list, status }) => {
    const { name } = container
    const injected = !find(evidence.workload.template, name)
    return {
      ...evidence,
      container,
      role,
      list,
      status,
      containerEvents: evidence.podEvents.filter((event) => containerOf(event) === name),
      history: evidence.historyOf(evidence.pod, name),
      before: find(evidence.good?.template, name),
      injected,
      subject: say`${words(injected ? `injected ${role}` : role)} ${name}`,
      field: (...steps) => ['spec', list, name, ...steps]
    }
  })
}

/** That field of every container of the template. */
export function containerFields({ workload }: SpecEvidence, ...steps: string[]): FieldPath[] {
  return podContainers(workload.template.spec).map(({ list, container }) => ['spec', list, container.name, ...steps])
}
