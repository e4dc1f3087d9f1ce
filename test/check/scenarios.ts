// Scenarios for `check` alone, in the form of test/scenarios/. They have no recording.
import { editor, fromKey, object, workload } from '../scenarios/build.js'

const ADMISSION = 'admissionregistration.k8s.io/v1'

async function forbidConfigMaps(k) {
  const namespaceSelector = { matchLabels: { 'kubernetes.io/metadata.name': k.namespace } }
  const resourceRules = [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['configmaps'] }]
  const validations = [{ expression: "object.metadata.name != 'settings'", message: 'that name is reserved' }]
  const policy = { matchConstraints: { namespaceSelector, resourceRules }, validations }
  const binding = { policyName: k.tag, validationActions: ['Deny'] }
  await k.applyToCluster(
    object('ValidatingAdmissionPolicy', k.tag, { spec: policy }, ADMISSION),
    object('ValidatingAdmissionPolicyBinding', k.tag, { spec: binding }, ADMISSION)
  )
  // A policy takes a moment to apply.
  while (await k.kubectl('create', 'configmap', 'settings', '--dry-run=server').catch(() => false)) await k.sleep(1)
}

function withHook(events, annotations = {}, reads = { envFrom: [{ secretRef: { name: 'db' } }] }) {
  const job = workload('Job', 'migrate')
  job.metadata.annotations = { 'helm.sh/hook': events }
  editor(job).app(reads)
  const secret = {
    ...object('Secret', 'db', { data: { login: btoa('heron') } }),
    metadata: { name: 'db', annotations }
  }
  return {
    helm: true,
    command: 'helm upgrade --install shop ./chart -n $NS',
    files: { 'chart/templates/hook.yaml': job, 'chart/templates/secret.yaml': secret }
  }
}

export const ownScenarios = [
  {
    name: 'policy-refuses-an-object',
    before: forbidConfigMaps,
    command: 'kubectl apply -n $NS -f settings.json',
    files: { 'settings.json': object('ConfigMap', 'settings') },
    cause: 'deploy/admission-denied'
  },
  {
    name: 'node-label-misspelt',
    change: ({ pod }) => pod({ nodeSelector: { 'kubernetes.io/os': 'linus' } }),
    cause: 'scheduling/node-selector'
  },
  {
    name: 'template-reads-a-missing-value',
    helm: true,
    command: 'helm upgrade --install shop ./chart -n $NS',
    files: { 'chart/templates/settings.yaml': object('ConfigMap', '{{ .Values.settings.name }}') },
    cause: 'deploy/template-error'
  },
  {
    name: 'hook-needs-a-secret-made-later',
    ...withHook('pre-install,pre-upgrade'),
    cause: 'config/missing-secret'
  },
  { name: 'hook-runs-after-its-secret-is-made', ...withHook('pre-install,post-upgrade'), status: 'succeeded' },
  {
    name: 'hook-has-its-secret-as-a-hook',
    ...withHook('pre-upgrade', { 'helm.sh/hook': 'pre-upgrade', 'helm.sh/hook-weight': '-1' }),
    status: 'succeeded'
  },
  {
    name: 'hook-has-its-secret-from-the-release-before',
    ...withHook('pre-upgrade'),
    earlierStep: 'helm upgrade shop ./chart -n $NS --no-hooks',
    status: 'succeeded'
  },
  {
    name: 'hook-has-its-secret-as-a-later-hook',
    ...withHook('pre-upgrade', { 'helm.sh/hook': 'pre-upgrade', 'helm.sh/hook-weight': '5' }),
    cause: 'config/missing-secret'
  },
  {
    name: 'hook-has-its-secret-as-a-hook-of-an-earlier-name',
    ...withHook('pre-upgrade', { 'helm.sh/hook': 'pre-upgrade' }),
    status: 'succeeded'
  },
  {
    name: 'hook-has-its-secret-as-a-hook-of-a-later-name',
    ...withHook('pre-upgrade', { 'helm.sh/hook': 'pre-upgrade' }),
    earlierStep: 'sed -i s/migrate/backup/ chart/templates/hook.yaml',
    cause: 'config/missing-secret'
  },
  {
    name: 'hook-of-an-upgrade-that-replaces-every-object',
    ...withHook('pre-upgrade'),
    earlierStep: 'rm chart/templates/web.yaml',
    cause: 'config/missing-secret'
  },
  {
    name: 'hook-needs-a-key-added-later',
    ...withHook('pre-upgrade', {}, { env: [fromKey('USER', 'secret', 'db', 'user')] }),
    earlierStep: `helm upgrade shop ./chart -n $NS --no-hooks --server-side=false; sed -i s/login/user/ chart/templates/secret.yaml`,
    cause: 'config/missing-key'
  },
  {
    name: 'hook-needs-a-key-added-later-as-text',
    ...withHook('pre-upgrade', {}, { env: [fromKey('USER', 'secret', 'db', 'user')] }),
    earlierStep: `sed -i 's/"data"/"stringData"/' chart/templates/secret.yaml
      helm upgrade shop ./chart -n $NS --no-hooks; sed -i s/login/user/ chart/templates/secret.yaml`,
    cause: 'config/missing-key'
  },
  {
    name: 'hook-takes-its-own-place-in-a-quota',
    ...withHook('pre-upgrade', {}, { command: ['true'] }),
    earlierStep: `helm upgrade shop ./chart -n $NS
      kubectl -n $NS create quota jobs --hard=count/jobs.batch=1
      kubectl -n $NS wait quota/jobs --for=jsonpath='{.status.used.count/jobs\\.batch}'=1`,
    status: 'succeeded'
  },
  {
    name: 'object-of-another-release',
    helm: true,
    command: 'helm install other ./chart -n $NS',
    cause: 'deploy/conflict'
  }
].map((scenario) => ({ status: 'failed', ...scenario }))
