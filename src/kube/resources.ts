import { analysisRunFields, argoRolloutFields } from './argo.js'
import { barePodFields } from './bare-pod.js'
import { definitionFields } from './definitions.js'
import {
  configMapFields,
  eventFields,
  ingressFields,
  mostFields,
  nameFields,
  podFields,
  secretFields
} from './kept-fields.js'
import type { Kind, KubeObject, Objects } from './object-kinds.js'

/** A custom resource has no row here: its `CustomType` is found at run time. */
export type KnownKind = Exclude<Kind, 'CustomResource'>

export interface Resource<Subject = KubeObject> {
  /** Empty for the core group. */
  group: string
  /** `v1` unless stated. */
  version?: string
  plural: string
  /** What kubectl accepts besides the kind and its plural. */
  aliases?: readonly string[]
  /**
   * A `workload` can be followed, and its verdict needs what is `owned`. `events` and a `lookup` only explain. A
   * `release` kind is read only around a deploy command, and is not in the printed Role.
   */
  use: 'workload' | 'owned' | 'events' | 'lookup' | 'release'
  clusterScoped?: boolean
  /** The server is asked for no more than that. */
  metadataOnly?: boolean
  /** Its `keep` reads no `fieldsV1`, and there are many of it, so they are not parsed. */
  skipsFieldSets?: boolean
  /** Drops what is large and never read. `mostFields` unless stated. */
  keep?(object: Subject): Subject
}

const ARGO = { group: 'argoproj.io', version: 'v1alpha1' } as const

/** Every kind that is read. Each is listed, and watched where that is allowed. The printed Role is made from this. */
export const RESOURCES = {
  Deployment: { group: 'apps', plural: 'deployments', aliases: ['deploy'], use: 'workload' },
  StatefulSet: { group: 'apps', plural: 'statefulsets', aliases: ['sts'], use: 'workload' },
  DaemonSet: { group: 'apps', plural: 'daemonsets', aliases: ['ds'], use: 'workload' },
  Job: { group: 'batch', plural: 'jobs', use: 'workload' },
  Rollout: { ...ARGO, plural: 'rollouts', aliases: ['ro'], use: 'workload', keep: argoRolloutFields },
  BarePod: { group: '', plural: 'pods', use: 'workload', keep: barePodFields },
  AnalysisRun: { ...ARGO, plural: 'analysisruns', use: 'lookup', keep: analysisRunFields },
  ReplicaSet: { group: 'apps', plural: 'replicasets', use: 'owned' },
  ControllerRevision: { group: 'apps', plural: 'controllerrevisions', use: 'owned' },
  Pod: { group: '', plural: 'pods', use: 'owned', keep: podFields, skipsFieldSets: true },
  Event: { group: '', plural: 'events', use: 'events', keep: eventFields, skipsFieldSets: true },
  Service: { group: '', plural: 'services', use: 'lookup' },
  EndpointSlice: { group: 'discovery.k8s.io', plural: 'endpointslices', use: 'lookup' },
  Ingress: { group: 'networking.k8s.io', plural: 'ingresses', use: 'lookup', keep: ingressFields },
  NetworkPolicy: { group: 'networking.k8s.io', plural: 'networkpolicies', use: 'lookup' },
  ConfigMap: { group: '', plural: 'configmaps', use: 'lookup', keep: configMapFields },
  PersistentVolumeClaim: { group: '', plural: 'persistentvolumeclaims', use: 'lookup' },
  ResourceQuota: { group: '', plural: 'resourcequotas', use: 'lookup' },
  LimitRange: { group: '', plural: 'limitranges', use: 'lookup' },
  CronJob: { group: 'batch', plural: 'cronjobs', use: 'release' },
  HorizontalPodAutoscaler: { group: 'autoscaling', version: 'v2', plural: 'horizontalpodautoscalers', use: 'release' },
  PodDisruptionBudget: { group: 'policy', plural: 'poddisruptionbudgets', use: 'release' },
  RoleBinding: { group: 'rbac.authorization.k8s.io', plural: 'rolebindings', use: 'release' },
  ServiceAccount: { group: '', plural: 'serviceaccounts', use: 'release', keep: nameFields },
  IngressClass: {
    group: 'networking.k8s.io',
    plural: 'ingressclasses',
    use: 'release',
    clusterScoped: true,
    keep: nameFields
  },
  CustomResourceDefinition: {
    group: 'apiextensions.k8s.io',
    plural: 'customresourcedefinitions',
    use: 'release',
    clusterScoped: true,
    keep: definitionFields
  },
  Secret: { group: '', plural: 'secrets', use: 'release', metadataOnly: true, keep: secretFields }
} as const satisfies { [Name in KnownKind]: Resource<Objects[Name]> }

export const VERBS = ['list', 'watch'] as const

type KindFor<Use> = { [Name in KnownKind]: (typeof RESOURCES)[Name]['use'] extends Use ? Name : never }[KnownKind]

export type WorkloadKind = KindFor<'workload'>
export type LookupKind = KindFor<'lookup'>
export type WorkloadObject = Objects[WorkloadKind]

export interface WorkloadRef {
  kind: WorkloadKind
  namespace: string
  name: string
}

export function resourceOf(kind: KnownKind): Resource {
  return RESOURCES[kind] as Resource
}

/** Those that can be named and searched for. A bare Pod is followed only if a deploy command made it. */
export const WORKLOAD_KINDS = (Object.keys(RESOURCES) as KnownKind[]).filter(
  (kind): kind is WorkloadKind => RESOURCES[kind].use === 'workload' && kind !== 'BarePod'
)

export function refOf({ kind, metadata }: WorkloadObject): WorkloadRef {
  return { kind, namespace: metadata.namespace, name: metadata.name }
}

/** `item` is as the server sent it. In a list it comes without its kind. */
export function keptFields<Name extends KnownKind>(kind: Name, item: Objects[Name]): Objects[Name] {
  return (resourceOf(kind).keep ?? mostFields)(Object.assign(item, { kind })) as Objects[Name]
}
