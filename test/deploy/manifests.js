import { stringify } from 'yaml'

/** Has no telling name or shape, so no redactor would hide it: it must never be quoted. */
export const ENV_VALUE = 'plum-orchard'

const IMAGE = 'registry.test/app:v1'
const pod = (script, rest) => ({
  metadata: { labels: { app: 'web' } },
  spec: {
    terminationGracePeriodSeconds: 0,
    containers: [
      { name: 'app', image: IMAGE, command: ['sh', '-c', script], env: [{ name: 'GREETING', value: ENV_VALUE }] }
    ],
    ...rest
  }
})

/** Each gives YAML, after an optional edit of the object and of its first container. */
const maker = (apiVersion, kind, name, rest) => (edit) => {
  const object = structuredClone({ apiVersion, kind, metadata: { name }, ...rest })
  edit?.(object, (object.spec?.template ?? object).spec?.containers?.[0])
  return stringify(object, { aliasDuplicateObjects: false, version: '1.1' })
}

const replicated = { replicas: 0, selector: { matchLabels: { app: 'web' } }, template: pod('sleep 3600') }
const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } }

export const deployment = maker('apps/v1', 'Deployment', 'web', { spec: replicated })
export const statefulSet = maker('apps/v1', 'StatefulSet', 'db', {
  spec: { ...replicated, serviceName: 'db', volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim }] }
})
export const job = maker('batch/v1', 'Job', 'migrate', {
  spec: { backoffLimit: 0, template: pod('true', { restartPolicy: 'Never' }) }
})
export const service = maker('v1', 'Service', 'web', { spec: { selector: { app: 'web' }, ports: [{ port: 80 }] } })
export const configMap = maker('v1', 'ConfigMap', 'settings', { data: { greeting: ENV_VALUE } })
export const secret = maker('v1', 'Secret', 'keys', { stringData: { greeting: ENV_VALUE } })
export const barePod = maker('v1', 'Pod', 'once', { spec: pod('sleep 3600').spec })
export const roleBinding = maker('rbac.authorization.k8s.io/v1', 'RoleBinding', 'readers', {
  roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'view' },
  subjects: [{ kind: 'ServiceAccount', name: 'reader' }]
})
export const volumeClaim = maker('v1', 'PersistentVolumeClaim', 'data', { spec: { ...claim, storageClassName: 'a' } })
export const other = (apiVersion, kind, name, rest) => maker(apiVersion, kind, name, rest)()

export const chart = (templates, values = '') => ({
  'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
  'chart/values.yaml': values,
  ...Object.fromEntries(Object.entries(templates).map(([name, text]) => [`chart/templates/${name}.yaml`, text]))
})
