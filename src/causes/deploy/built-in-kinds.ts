/** The API version in which current clusters serve each common kind. */
export const SERVED_AS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    v1: 'Pod Service Endpoints ConfigMap Secret ServiceAccount PersistentVolumeClaim PersistentVolume Namespace',
    'apps/v1': 'Deployment StatefulSet DaemonSet ReplicaSet',
    'batch/v1': 'Job CronJob',
    'autoscaling/v2': 'HorizontalPodAutoscaler',
    'policy/v1': 'PodDisruptionBudget',
    'networking.k8s.io/v1': 'Ingress IngressClass NetworkPolicy',
    'discovery.k8s.io/v1': 'EndpointSlice',
    'rbac.authorization.k8s.io/v1': 'Role RoleBinding ClusterRole ClusterRoleBinding',
    'apiextensions.k8s.io/v1': 'CustomResourceDefinition',
    'admissionregistration.k8s.io/v1': 'MutatingWebhookConfiguration ValidatingWebhookConfiguration',
    'scheduling.k8s.io/v1': 'PriorityClass',
    'storage.k8s.io/v1': 'StorageClass CSIDriver',
    'flowcontrol.apiserver.k8s.io/v1': 'FlowSchema PriorityLevelConfiguration'
  }).flatMap(([version, kinds]) => kinds.split(' ').map((kind): [string, string] => [kind, version]))
)

/** The tools print a kind as it is, in lower case, or as a plural. */
export function isPrintedAs(kind: string, printed: string): boolean {
  const lower = kind.toLowerCase()
  return [lower, `${lower}s`, `${lower}es`, lower.replace(/y$/, 'ies')].includes(printed.toLowerCase())
}

/** `Deployment` for `deployments`. Any other kind stays as printed. */
export function builtInKind(printed: string): string {
  return [...SERVED_AS.keys()].find((kind) => isPrintedAs(kind, printed)) ?? printed
}

const CLUSTER_WIDE =
  /^(?:Namespace|Node|PersistentVolume|CustomResourceDefinition|APIService|CSIDriver|FlowSchema|PriorityLevelConfiguration|Cluster\w+|\w+Class|\w+WebhookConfiguration|\w+AdmissionPolicy(?:Binding)?)$/i

/** It has no namespace. Of a custom kind, only a name such as `ClusterIssuer` or `GatewayClass` tells. */
export function isClusterWide(kind: string): boolean {
  return CLUSTER_WIDE.test(kind)
}
