import { deadline, object, shell } from './build.js'

const ADMISSION = 'admissionregistration.k8s.io/v1'
const POD_CREATION = { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }
const here = (k) => ({ matchLabels: { 'kubernetes.io/metadata.name': k.namespace } })
const memory = (amount) => (edit) => edit.app({ resources: { limits: { memory: amount } } })

export const quota = (hard) => (k) =>
  k.apply(object('ResourceQuota', 'team', { spec: { hard } })).then(() => k.sleep(3))

export default [
  {
    name: 'quota-has-no-room-for-the-surge-pod',
    before: quota({ pods: '1' }),
    cause: 'create/quota',
    says: [/maxSurge/],
    cured: true
  },
  {
    name: 'quota-too-small-for-the-new-limit',
    base: memory('64Mi'),
    before: quota({ 'limits.memory': '200Mi' }),
    change: memory('1Gi'),
    cause: 'create/quota',
    cured: true
  },
  {
    name: 'quota-holds-the-new-limit-only-alone',
    base: memory('64Mi'),
    before: quota({ 'limits.memory': '100Mi' }),
    change: memory('96Mi'),
    cause: 'create/quota',
    says: [/maxSurge/],
    never: [/probably not the cause/],
    cured: true
  },
  {
    name: 'quota-holds-neither-the-new-limit-nor-a-surge-pod',
    base: memory('64Mi'),
    before: quota({ 'limits.memory': '100Mi' }),
    change: memory('1Gi'),
    cause: 'create/quota',
    says: [/maxSurge/, /64Mi/],
    cured: true
  },
  {
    name: 'quota-has-no-room-for-a-new-sidecar',
    base: memory('64Mi'),
    before: quota({ 'limits.memory': '150Mi' }),
    change: (edit) =>
      edit.template.spec.containers.push({
        name: 'proxy',
        image: 'registry.test/app:v1',
        command: shell('exec sleep 3600'),
        resources: { limits: { memory: '64Mi' } }
      }),
    cause: 'create/quota',
    says: [/maxSurge/],
    cured: true
  },
  {
    name: 'quota-too-small-for-the-replicas',
    before: quota({ pods: '1' }),
    change: (edit) => edit.spec({ replicas: 2 }),
    cause: 'create/quota',
    never: [/maxSurge/, /probably not the cause/]
  },
  {
    name: 'quota-needs-limits',
    base: memory('64Mi'),
    before: quota({ 'limits.memory': '200Mi' }),
    change: (edit) => edit.app({ resources: undefined }),
    cause: 'create/quota',
    says: [/limits\.memory/],
    cured: true
  },
  {
    name: 'limit-range',
    short: true,
    before: (k) =>
      k.apply(object('LimitRange', 'caps', { spec: { limits: [{ type: 'Container', max: { memory: '100Mi' } }] } })),
    change: (edit) => edit.app({ resources: { limits: { memory: '300Mi' }, requests: { memory: '200Mi' } } }),
    cause: 'create/limit-range',
    cured: true
  },
  {
    name: 'limit-range-default-below-the-request',
    before: (k) =>
      k.apply(
        object('LimitRange', 'usual', {
          spec: { limits: [{ type: 'Container', default: { memory: '64Mi', cpu: '50m' } }] }
        })
      ),
    change: (edit) => edit.app({ resources: { requests: { memory: '96Mi', cpu: '60m' } } }),
    cause: 'create/limit-range',
    says: [/LimitRange `?usual/, /limits\.memory: 96Mi/, /limits\.cpu: 60m/],
    cured: true
  },
  {
    name: 'quota-too-small-for-a-native-sidecar',
    base: memory('64Mi'),
    before: quota({ 'limits.memory': '150Mi' }),
    change: (edit) =>
      edit.pod({
        initContainers: [
          {
            name: 'proxy',
            image: 'registry.test/app:v1',
            restartPolicy: 'Always',
            command: shell('exec sleep 3600'),
            resources: { limits: { memory: '96Mi' } }
          }
        ]
      }),
    cause: 'create/quota',
    says: [/now needs `?160Mi/],
    never: [/maxSurge/, /probably not the cause/]
  },
  {
    name: 'pod-security-refuses-the-pod-level',
    before: (k) => k.kubectl('label', 'namespace', k.namespace, 'pod-security.kubernetes.io/enforce=restricted'),
    change: (edit) =>
      edit.pod({ securityContext: { runAsUser: 101, runAsNonRoot: false, seccompProfile: { type: 'Unconfined' } } }),
    cause: 'create/pod-security',
    says: [/In the pod's/],
    cured: true
  },
  {
    name: 'pod-security-restricted',
    before: (k) => k.kubectl('label', 'namespace', k.namespace, 'pod-security.kubernetes.io/enforce=restricted'),
    cause: 'create/pod-security',
    cured: true
  },
  {
    name: 'pod-security-settings-dropped',
    base: (edit) =>
      edit.app({
        securityContext: {
          runAsUser: 101,
          runAsNonRoot: true,
          allowPrivilegeEscalation: false,
          capabilities: { drop: ['ALL'], add: ['NET_BIND_SERVICE'] },
          seccompProfile: { type: 'RuntimeDefault' }
        }
      }),
    before: (k) => k.kubectl('label', 'namespace', k.namespace, 'pod-security.kubernetes.io/enforce=restricted'),
    change: (edit) => edit.app({ securityContext: undefined }),
    cause: 'create/pod-security',
    says: [/runAsUser: 101/, /"add":\["NET_BIND_SERVICE"\]/],
    never: [/65532/],
    cured: true
  },
  {
    name: 'pod-security-baseline',
    before: (k) => k.kubectl('label', 'namespace', k.namespace, 'pod-security.kubernetes.io/enforce=baseline'),
    change: (edit) => edit.app({ securityContext: { capabilities: { add: ['NET_ADMIN'] } } }),
    cause: 'create/pod-security',
    cured: true
  },
  {
    name: 'admission-policy-denies',
    before: async (k) => {
      const validations = [
        { expression: "'team' in object.metadata.labels", message: 'exceeded quota: of unlabelled pods' }
      ]
      await k.applyToCluster(
        object(
          'ValidatingAdmissionPolicy',
          k.tag,
          { spec: { matchConstraints: { resourceRules: [POD_CREATION] }, validations } },
          ADMISSION
        ),
        object(
          'ValidatingAdmissionPolicyBinding',
          k.tag,
          { spec: { policyName: k.tag, validationActions: ['Deny'], matchResources: { namespaceSelector: here(k) } } },
          ADMISSION
        )
      )
      await k.sleep(5)
    },
    cause: 'create/admission-denied',
    says: [/of unlabelled pods/]
  },
  {
    name: 'webhook-down',
    base: deadline(20),
    before: async (k) => {
      const webhook = {
        name: 'inject.example.com',
        clientConfig: { url: 'https://127.0.0.1:5998/' },
        rules: [POD_CREATION],
        namespaceSelector: here(k),
        sideEffects: 'None',
        admissionReviewVersions: ['v1']
      }
      await k.applyToCluster(object('MutatingWebhookConfiguration', k.tag, { webhooks: [webhook] }, ADMISSION))
      await k.sleep(4)
    },
    cause: 'create/webhook-unreachable',
    says: [/probably not the cause/]
  },
  {
    name: 'service-account-missing',
    change: (edit) => edit.pod({ serviceAccountName: 'checkout' }),
    cause: 'create/missing-service-account',
    cured: true
  },
  {
    name: 'priority-class-missing',
    change: (edit) => edit.pod({ priorityClassName: 'urgent' }),
    cause: 'create/missing-class',
    cured: true
  },
  {
    name: 'runtime-class-missing',
    change: (edit) => edit.pod({ runtimeClassName: 'gvisor' }),
    cause: 'create/missing-class',
    cured: true
  },
  { name: 'quota-on-replica-sets', before: quota({ 'count/replicasets.apps': '1' }), cause: 'create/replica-set' },
  { name: 'priority-set-by-hand', change: (edit) => edit.pod({ priority: 1000 }), cause: 'create/refused' }
]
