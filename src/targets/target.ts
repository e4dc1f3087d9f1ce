import { manifestKind } from '../kube/bare-pod.js'
import type { ResourceRef } from '../kube/custom.js'
import type { ExpectedRevision } from '../kube/gitops/sync.js'
import type { Objects } from '../kube/object-kinds.js'
import { keyOf, type Template } from '../kube/objects.js'
import type { WorkloadRef } from '../kube/resources.js'
import type { CustomCondition } from '../kube/status/fields.js'
import { uniqueBy } from '../lists.js'
import type { Prose } from '../prose.js'

export type Target = WorkloadTarget | ResourceTarget

interface Found {
  /**
   * It was found beside other targets, and `workloads` does not name it. An Argo Rollout's pauses and analyses then
   * can't make the step time out, and a custom resource is not waited for.
   */
  unnamed?: boolean
  /** Whether the deploy command created it or changed its template. Absent where that is not known. */
  changed?: boolean
  /** The `keyOf` of the custom resource that made it. It explains that one, and gets no verdict of its own. */
  owner?: string
}

export interface ResourceTarget extends ResourceRef, Found {
  /** For an Application, a Kustomization or a HelmRelease that `workloads` names. */
  delivery?: Delivery
}

/** A folder of the repository that Argo CD or Flux renders. */
export interface SyncedFolder {
  /** From the repository's root. */
  path: string
  /** For the objects that state none. */
  namespace?: string
  recursive?: boolean
  /** For a chart. The files are from its folder. */
  release?: string
  valueFiles?: string[]
}

/** What the search found out about the commit that Argo CD or Flux is to deploy. */
export interface Delivery {
  expected?: ExpectedRevision
  /** It was expected, but the object's revisions name no commit. */
  uncheckedCommit?: string
  branch?: string
  folders?: SyncedFolder[]
  /** What is wrong with its GitRepository or OCIRepository. */
  sourceError?: CustomCondition
  /** It had synced, so all its workloads are among the targets. */
  workloadsListed?: boolean
}

export interface WorkloadTarget extends WorkloadRef, Found {
  /** The `keyOf` of the Application, Kustomization or HelmRelease that it was found through. */
  appliedBy?: string
  /** A selector or a release matched it, so it may be left over from an earlier deploy. */
  matched?: boolean
  before?: Before
  /** It is to be followed, but the deploy command did not write it. */
  unwritten?: boolean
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

/** What the search for custom resources could not read. */
export interface SearchGaps {
  /** In the search for their workloads. */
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
  /** What is followed under its name is what the command wrote once its own manifest had failed. */
  hasFallback?: boolean
}

export interface Targets<Subject extends Target = Target> {
  followed: Subject[]
  skipped: Skipped[]
  gaps?: SearchGaps
}

export function isResource(target: Target): target is ResourceTarget {
  return target.kind === 'CustomResource'
}

export function isWorkload(target: Target): target is WorkloadTarget {
  return target.kind !== 'CustomResource'
}

/** The first of each counts. */
export function uniqueTargets<Subject extends Target>(targets: readonly Subject[]): Subject[] {
  return uniqueBy(targets, keyOf)
}

/** As its manifest has it. */
export function kindNameOf(target: Target): string {
  return isResource(target) ? target.type.kind : manifestKind(target.kind)
}

export function labelOf({ namespace, name }: Pick<WorkloadRef, 'namespace' | 'name'>): string {
  return `${namespace}/${name}`
}
