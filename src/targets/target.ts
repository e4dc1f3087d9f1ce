import type { CustomType } from '../kube/custom.js'
import type { Objects, Template } from '../kube/objects.js'
import type { WorkloadRef } from '../kube/resources.js'
import type { Prose } from '../prose.js'

export interface Source {
  /** From the working directory, with forward slashes; `-` for standard input. */
  file: string
  line: number
  /** The line of each field, by its path from the object's root. */
  lines: Record<string, number>
  /** For the fields whose line is in another file, such as a kustomize patch. */
  files?: Record<string, string>
}

export interface Target extends WorkloadRef {
  source?: Source
  /** A selector or a release matched it, so it may be left over from an earlier deploy. */
  matched?: boolean
  /** An Argo Rollout that was found beside other workloads. Its pauses and analyses can't make the step time out. */
  cameAlong?: boolean
  /** Whether the deploy command created it or changed its template. Absent where that is not known. */
  changed?: boolean
  before?: Before
  /** The Services in the manifests, in its namespace. */
  services?: readonly string[]
}

/** As it was before the deploy command started. */
export interface Before {
  /** Absent if the workload did not exist. */
  template?: Template
  healthy?: boolean
  /** Of the ConfigMaps that it uses and the Services of its namespace, those that were written to since. */
  configMaps: readonly Objects['ConfigMap'][]
  services: readonly Objects['Service'][]
}

export interface CustomTarget {
  kind: string
  type: CustomType
  /** For a kind that has none, the step's. */
  namespace: string
  name: string
  /** `workloads` names it, so the step waits for it. Any other only came along, and can only give a warning. */
  named?: boolean
  /** The workloads that it owns, the newest first. Looked for while it is not ready. */
  owned?: Target[]
  source?: Source
}

export interface CustomTargets {
  targets: CustomTarget[]
  /** What could not be listed in the search for their workloads. */
  unread: { subject: string; reason: string }[]
  /** The API groups that could not be searched for a Helm release's objects. Empty where it is not known which. */
  unsearched?: { reason: string; groups: string[] }[]
  /** That search has not ended. */
  searching?: boolean
}

/** A custom resource, or something that runs pods, that is not followed. It is listed, so that nobody takes it for healthy. */
export interface Skipped {
  kind: string
  name: string
  reason: Prose
  /** It is part of this deploy, so a pass without it is not confirmed. */
  unchecked?: boolean
}

export interface Targets {
  followed: Target[]
  skipped: Skipped[]
  custom?: CustomTargets
}

export function labelOf({ namespace, name }: Pick<WorkloadRef, 'namespace' | 'name'>): string {
  return `${namespace}/${name}`
}
