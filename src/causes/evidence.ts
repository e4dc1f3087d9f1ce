import type { Rollout } from '../kinds/rollout.js'
import { containerOf, type Events } from '../kube/events.js'
import type { Container, Event, Objects, Pod, Template } from '../kube/objects.js'
import { type ContainerWithStatus, containersWithStatus, podContainers } from '../kube/pods.js'
import type { FieldPath } from '../kube/template.js'
import { type Prose, say, words } from '../prose.js'

export type LookupKind = 'PersistentVolumeClaim' | 'ResourceQuota' | 'ConfigMap' | 'Service'

/** A kind is absent until it has been read, which is not the same as an empty list. */
export type Lookups = { [Name in LookupKind]?: Objects[Name][] }

export interface Log {
  pod: string
  container: string
  /** Of a run that has ended. */
  crashed: boolean
  lines: string[]
  explaining: string[]
}

/** What earlier polls saw of one container of one pod, and the cluster no longer shows. */
export interface ContainerHistory {
  pullError?: string
  startError?: string
  hookError?: string
  outOfMemory?: boolean
  /** Exits in the current streak. */
  exits: number
  firstExitAt?: number
}

export interface Recollection {
  historyOf(pod: Pod, container: string): ContainerHistory
  /** One pod's log stands for all pods of the revision. */
  logOf(container: string, crashed: boolean): Log | undefined
}

/** Everything that a rule may look at. */
export interface Scene {
  rollout: Rollout
  good?: { template: Template; timeToReady: number }
  events: Events
  lookups: Lookups
  memory: Recollection
  now: number
}

export interface PodScene extends Scene {
  pod: Pod
  podEvents: Event[]
}

export interface ContainerScene extends PodScene, ContainerWithStatus {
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

export function podScene(scene: Scene, pod: Pod): PodScene {
  return { ...scene, pod, podEvents: scene.events.about(pod.metadata.uid) }
}

export function containerScenes(scene: PodScene): ContainerScene[] {
  const find = (template: Template | undefined, name: string): Container | undefined =>
    template && podContainers(template.spec).find(({ container }) => container.name === name)?.container
  return containersWithStatus(scene.pod).map((member) => {
    const { name } = member.container
    const injected = !find(scene.rollout.template, name)
    return {
      ...scene,
      ...member,
      containerEvents: scene.podEvents.filter((event) => containerOf(event) === name),
      history: scene.memory.historyOf(scene.pod, name),
      before: find(scene.good?.template, name),
      injected,
      subject: say`${words(injected ? `injected ${member.role}` : member.role)} ${name}`,
      field: (...steps) => ['spec', member.list, name, ...steps]
    }
  })
}

/** That field of every container of the template. */
export function containerFields({ rollout }: Scene, ...steps: string[]): FieldPath[] {
  return podContainers(rollout.template.spec).map(({ list, container }) => ['spec', list, container.name, ...steps])
}
