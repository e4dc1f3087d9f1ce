import { at, type Value } from './tree.js'

export const FOLLOWED_API_VERSIONS: ReadonlyMap<string, string> = new Map([
  ['Deployment', 'apps/v1'],
  ['StatefulSet', 'apps/v1'],
  ['DaemonSet', 'apps/v1'],
  ['Job', 'batch/v1']
])

/** In any API group. Some of them need no pod template of their own. */
export const POD_KINDS: ReadonlySet<string> = new Set([
  ...FOLLOWED_API_VERSIONS.keys(),
  'CronJob',
  'DeploymentConfig',
  'HelmRelease',
  'Pod',
  'ReplicaSet',
  'ReplicationController',
  'Rollout'
])

/** The bulky and the secret, of which only the name is read. */
export const DATA_KINDS: ReadonlySet<string> = new Set(['ConfigMap', 'CustomResourceDefinition', 'Secret'])

export function runsPods(apiVersion: string, kind: string, object: Value): boolean {
  if (DATA_KINDS.has(kind)) return false
  if (POD_KINDS.has(kind) || (kind === 'Service' && apiVersion.startsWith('serving.knative.dev/'))) return true
  return hasContainers(object) || holdsPodTemplate(object)
}

function hasContainers(value: Value): boolean {
  return Boolean(at(value, 'spec', 'containers')?.items ?? at(value, 'containers')?.items)
}

function holdsPodTemplate({ fields = new Map(), items = [] }: Value): boolean {
  return (
    items.some(holdsPodTemplate) ||
    [...fields].some(([key, value]) => (/template$/i.test(key) && hasContainers(value)) || holdsPodTemplate(value))
  )
}
