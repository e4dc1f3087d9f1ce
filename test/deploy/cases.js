// Deploy commands that record.js runs with the real tools. `old` is deployed first, then `before` runs, and then
// `command` runs on `files`. $NS is the namespace. A case named helm-… runs with Helm 3 and with Helm 4.
import { chart, configMap, deployment, job, other, service, statefulSet, volumeClaim } from './manifests.js'

const APPLY = 'kubectl apply -n $NS -f app.yaml'
const SERVER_SIDE = `${APPLY} --server-side`
const KUSTOMIZE = 'kubectl apply -n $NS -k overlay'
const UPGRADE = 'helm upgrade --install shop ./chart -n $NS'
const AS = 'system:serviceaccount:$NS:default'

const app = (...documents) => ({ 'app.yaml': documents.join('---\n') })
const overlay = (text, rest = '') => ({
  'overlay/kustomization.yaml': `resources:\n  - app.yaml\n${rest}`,
  'overlay/app.yaml': text
})

const newImage = deployment((_, app) => (app.image = 'registry.test/app:v2'))
const misspelt = deployment((_, app) => (app.livenesProbe = { exec: { command: ['true'] } }))
const wrongType = deployment((_, app) => app.env.push({ name: 'PORT', value: 8080 }))
const badValue = deployment((_, app) => (app.imagePullPolicy = 'always'))
const badQuantity = deployment((_, app) => (app.resources = { limits: { memory: '1GB' } }))
const newSelector = deployment(({ spec }) => (spec.selector.matchLabels = spec.template.metadata.labels = { a: 'b' }))
const newJob = job((_, app) => (app.image = 'registry.test/app:v2'))
const newClaims = statefulSet(({ spec }) => (spec.volumeClaimTemplates[0].spec.resources.requests.storage = '2Gi'))
const headless = service(({ spec }) => (spec.clusterIP = 'None'))
const monitor = other('monitoring.example.com/v1', 'ServiceMonitor', 'web')
const oldCronJob = other('batch/v1beta1', 'CronJob', 'report')
const badYaml = deployment().replace('  replicas: 0', '  replicas: 0\n    paused: false')
const neverReady = deployment(({ spec }, app) => {
  spec.replicas = 1
  app.image = 'registry.test/app:gone'
})
const hook = (when, script) =>
  job(({ metadata }, app) => {
    metadata.annotations = { 'helm.sh/hook': when }
    app.command[2] = script
  })

const ADMISSION = 'admissionregistration.k8s.io/v1'
const inNamespace = { matchLabels: { 'kubernetes.io/metadata.name': '$NS' } }
const rules = [
  { apiGroups: ['apps'], apiVersions: ['v1'], operations: ['CREATE', 'UPDATE'], resources: ['deployments'] }
]
const admitting = (...objects) => ({
  clusterObjects: objects.join('---\n'),
  before: 'sleep 4'
})
const policy = admitting(
  other(ADMISSION, 'ValidatingAdmissionPolicy', '$NS-team', {
    spec: {
      matchConstraints: { namespaceSelector: inNamespace, resourceRules: rules },
      validations: [{ expression: 'has(object.metadata.labels.team)', message: 'every Deployment needs a team label' }]
    }
  }).replace('has(object.metadata.labels.team)', '"false"'),
  other(ADMISSION, 'ValidatingAdmissionPolicyBinding', '$NS-team', {
    spec: { policyName: '$NS-team', validationActions: ['Deny'] }
  })
)
const webhook = (clientConfig) =>
  admitting(
    other(ADMISSION, 'ValidatingWebhookConfiguration', '$NS', {
      webhooks: [
        {
          name: 'images.example.com',
          admissionReviewVersions: ['v1'],
          sideEffects: 'None',
          namespaceSelector: inNamespace,
          rules,
          clientConfig
        }
      ]
    })
  )
const denying = webhook({ url: '$WEBHOOK_URL', caBundle: '$WEBHOOK_CA' })

const applying = (name, cause, now, old, rest) => ({
  name,
  cause,
  command: APPLY,
  files: app(now),
  old: old && app(old),
  ...rest
})
const upgrading = (name, cause, now, old, rest) => ({
  name: `helm-${name}`,
  cause,
  command: UPGRADE,
  files: chart({ app: now }),
  old: old && chart({ app: old }),
  ...rest
})
/** The same fault through each way of deploying. */
const everyWay = (name, cause, now, old, rest) => [
  applying(name, cause, now, old, rest),
  applying(`server-side-${name}`, cause, now, old, { command: SERVER_SIDE, ...rest }),
  upgrading(name, cause, now, old, rest)
]
const running = (name, command, cause, rest) =>
  applying(name, cause, deployment(), deployment(), { command, install: APPLY, ...rest })
const waiting = (name, flags, now) =>
  upgrading(name, 'deploy/failed', now, deployment(), { command: `${UPGRADE} ${flags}`, install: UPGRADE })
const rendering = (name, text, rest) => upgrading(name, 'deploy/template-error', text, undefined, rest)
const kustomizing = (name, cause, files, rest) => ({ name, cause, command: KUSTOMIZE, files, ...rest })

const INVALID = 'deploy/invalid-manifest'
const IMMUTABLE = 'deploy/immutable-field'
const TEMPLATE = 'deploy/template-error'
/** After the printed fix, the same command must succeed. */
const cured = { cured: true }
const killed = `${UPGRADE} --wait & pid=$!; until helm status shop -n $NS | grep -q pending; do sleep 1; done; kill -9 $pid`

const all = [
  ...everyWay(
    'success',
    undefined,
    [newImage, service(), configMap()].join('---\n'),
    `${deployment()}---\n${service()}`
  ),
  upgrading('first-install', undefined, deployment()),
  upgrading('dry-run', undefined, deployment(), deployment(), { command: `${UPGRADE} --dry-run`, install: UPGRADE }),
  running('dry-runs', `${APPLY} --dry-run=client; ${APPLY} --dry-run=server; ${SERVER_SIDE} --dry-run=server`),
  running('names-only', `${APPLY} -o name`),
  running('replace', 'kubectl replace --force -n $NS -f app.yaml'),
  running('delete', 'kubectl delete -n $NS -f app.yaml'),
  running('set-image', 'kubectl -n $NS set image deployment/web app=registry.test/app:v2'),
  running('set-env', 'kubectl -n $NS set env deployment/web A=b'),
  running('patch', `kubectl -n $NS patch deployment/web -p '{"spec":{"minReadySeconds":1}}'`),
  running('patch-nothing', `kubectl -n $NS patch deployment/web -p '{"spec":{"replicas":0}}'`),
  running('restart', 'kubectl -n $NS rollout restart deployment/web'),
  running('status', 'kubectl -n $NS rollout status deployment/web'),
  kustomizing('kustomize-success', undefined, overlay(deployment())),

  ...everyWay('misspelt-field', INVALID, misspelt, deployment()),
  applying('misspelt-field-of-a-new-object', INVALID, misspelt),
  upgrading('misspelt-field-on-install', INVALID, misspelt),
  kustomizing('kustomize-misspelt-field', INVALID, overlay(misspelt), { old: overlay(deployment()) }),
  applying(
    'misplaced-field',
    INVALID,
    deployment(({ spec }) => (spec.template.spec.resources = {}))
  ),
  ...everyWay('wrong-type', INVALID, wrongType, deployment()),
  applying('wrong-type-of-a-new-object', INVALID, wrongType),
  ...everyWay('bad-value', INVALID, badValue, deployment()),
  ...everyWay('bad-quantity', INVALID, badQuantity, deployment()),
  applying(
    'two-bad-values',
    INVALID,
    deployment((_, app) => Object.assign(app, { name: 'App', image: '' }))
  ),
  applying(
    'labels-differ',
    INVALID,
    deployment(({ spec }) => (spec.template.metadata.labels = { a: 'b' }))
  ),
  applying('no-kind', INVALID, deployment().replace('kind: Deployment\n', '')),
  applying('bad-yaml', INVALID, badYaml),
  applying('bad-yaml-in-second-document', INVALID, `${service()}---\n${badYaml}`),

  ...everyWay('selector', IMMUTABLE, newSelector, deployment(), cured),
  ...everyWay('job-template', IMMUTABLE, newJob, job(), cured),
  ...everyWay('claims', IMMUTABLE, newClaims, statefulSet(), cured),
  ...everyWay('cluster-ip', IMMUTABLE, headless, service(), cured),
  applying(
    'storage-class',
    IMMUTABLE,
    volumeClaim(({ spec }) => (spec.storageClassName = 'b')),
    volumeClaim()
  ),
  applying(
    'immutable-config-map',
    IMMUTABLE,
    configMap((map) => Object.assign(map, { immutable: true, data: { a: 'b' } })),
    configMap((map) => (map.immutable = true)),
    cured
  ),
  applying(
    'several-errors',
    IMMUTABLE,
    [newSelector, configMap(), headless].join('---\n'),
    `${deployment()}---\n${service()}`
  ),
  upgrading('several-errors', IMMUTABLE, `${newSelector}---\n${headless}`, `${deployment()}---\n${service()}`),
  upgrading('selector-rolled-back', IMMUTABLE, newSelector, deployment(), { command: `${UPGRADE} $ATOMIC` }),

  applying('missing-crd', 'deploy/unknown-kind', `${deployment()}---\n${monitor}`),
  upgrading('missing-crd', 'deploy/unknown-kind', monitor, deployment()),
  applying('removed-version', 'deploy/unknown-kind', oldCronJob),
  upgrading('removed-version', 'deploy/unknown-kind', oldCronJob),
  applying(
    'misspelt-kind',
    'deploy/unknown-kind',
    deployment((object) => (object.kind = 'Deploymnet'))
  ),

  rendering('nil-value', '# hosts\nname: {{ .Values.ingress.host }}\n'),
  rendering('required-value', '# image\nname: {{ required "image.tag is required" .Values.tag }}\n'),
  rendering('unknown-function', '# name\nname: {{ .Release.Name | qoute }}\n'),
  rendering('missing-helper', '# name\nname: {{ include "shop.name" . }}\n'),
  rendering('bad-yaml', badYaml),
  rendering('values-schema', deployment(), {
    files: {
      ...chart({ app: deployment() }, 'replicas: two\n'),
      'chart/values.schema.json': '{"properties":{"replicas":{"type":"integer"}}}'
    }
  }),
  rendering('bad-values', deployment(), { files: chart({ app: deployment() }, 'a: 1\n  b: 2\n') }),
  rendering('missing-dependency', deployment(), {
    files: {
      'chart/Chart.yaml':
        'apiVersion: v2\nname: shop\nversion: 1.0.0\ndependencies:\n  - {name: redis, version: 1.0.0, repository: "file://../redis"}\n'
    }
  }),
  kustomizing('kustomize-missing-file', TEMPLATE, overlay(deployment(), '  - gone.yaml\n')),
  kustomizing('kustomize-bad-yaml', TEMPLATE, overlay(badYaml)),
  kustomizing('kustomize-unknown-key', TEMPLATE, overlay(deployment(), 'imagse: []\n')),
  kustomizing('kustomize-patch-without-target', TEMPLATE, {
    ...overlay(deployment(), 'patches:\n  - path: patch.yaml\n'),
    'overlay/patch.yaml': other('apps/v1', 'Deployment', 'api')
  }),
  kustomizing('kustomize-piped', TEMPLATE, overlay(deployment(), '  - gone.yaml\n'), {
    command: 'kustomize build overlay | kubectl apply -n $NS -f -'
  }),

  upgrading('locked', 'deploy/release-locked', neverReady, deployment(), { before: killed, ...cured }),
  upgrading('locked-on-install', 'deploy/release-locked', neverReady, undefined, { before: killed }),
  upgrading('owned-by-nobody', 'deploy/conflict', deployment(), undefined, {
    before: 'kubectl apply -n $NS --server-side -f chart/templates',
    ...cured
  }),
  upgrading('owned-by-another-release', 'deploy/conflict', deployment(), undefined, {
    before: 'helm install store ./chart -n $NS'
  }),
  upgrading('name-in-use', 'deploy/conflict', deployment(), deployment(), {
    command: 'helm install shop ./chart -n $NS'
  }),
  applying('field-manager', 'deploy/conflict', deployment(), deployment(), {
    command: SERVER_SIDE,
    before: 'kubectl -n $NS set image deployment/web app=registry.test/app:v2'
  }),
  applying('field-managers', 'deploy/conflict', deployment(), deployment(), {
    command: SERVER_SIDE,
    before:
      'kubectl -n $NS set image deployment/web app=registry.test/app:v2; kubectl -n $NS set env deployment/web GREETING=a'
  }),
  upgrading('field-manager', 'deploy/conflict', deployment(), deployment(), {
    before: 'kubectl -n $NS set image deployment/web app=registry.test/app:v2',
    only: 4
  }),
  running('already-exists', 'kubectl create -n $NS -f app.yaml', 'deploy/conflict'),

  applying('forbidden', 'deploy/forbidden', deployment(), undefined, { command: `${APPLY} --as ${AS}`, ...cured }),
  applying('forbidden-to-patch', 'deploy/forbidden', newImage, deployment(), {
    command: `${APPLY} --as ${AS}`,
    install: APPLY,
    before: 'kubectl -n $NS create rolebinding view --clusterrole view --serviceaccount $NS:default',
    ...cured
  }),
  applying('forbidden-in-the-cluster', 'deploy/forbidden', other('v1', 'Namespace', 'extra'), undefined, {
    command: `${APPLY} --as ci`
  }),
  upgrading('forbidden', 'deploy/forbidden', deployment(), undefined, { command: `${UPGRADE} --kube-as-user ${AS}` }),
  applying('policy', 'deploy/admission-denied', deployment(), undefined, policy),
  upgrading('policy', 'deploy/admission-denied', deployment(), undefined, policy),
  applying('webhook', 'deploy/admission-denied', newImage, deployment(), denying),
  upgrading('webhook', 'deploy/admission-denied', newImage, deployment(), denying),
  applying(
    'webhook-down',
    'deploy/admission-denied',
    deployment(),
    undefined,
    webhook({ service: { namespace: '$NS', name: 'gone' } })
  ),
  applying('quota', 'deploy/admission-denied', service(), undefined, {
    before: 'kubectl -n $NS create quota small --hard services=0; sleep 4'
  }),

  applying('missing-namespace', 'deploy/failed', deployment(), undefined, {
    command: 'kubectl apply -n $NS-gone -f app.yaml'
  }),
  running('missing-file', 'kubectl apply -n $NS -f gone.yaml', 'deploy/failed'),
  running('missing-program', 'echo building; kubectll apply -f app.yaml', 'deploy/failed'),
  running(
    'script',
    'echo building; echo "release.sh: no changelog entry for this version" >&2; exit 3',
    'deploy/failed'
  ),
  applying('status-times-out', 'deploy/failed', neverReady, undefined, {
    command: `${APPLY}; kubectl -n $NS rollout status deployment/web --timeout 3s`
  }),
  applying(
    'status-passes-the-deadline',
    'deploy/failed',
    neverReady.replace('  replicas', '  progressDeadlineSeconds: 2\n  replicas'),
    undefined,
    {
      command: `${APPLY}; kubectl -n $NS rollout status deployment/web`
    }
  ),
  applying('wait-times-out', 'deploy/failed', hook('none', 'exit 1'), undefined, {
    command: `${APPLY}; kubectl -n $NS wait --for condition=complete job/migrate --timeout 3s`
  }),
  waiting('wait-times-out', '--wait --timeout 8s', neverReady),
  waiting('atomic', '$ATOMIC --timeout 10s', neverReady),
  { ...waiting('atomic-install', '$ATOMIC --timeout 10s', neverReady), old: undefined },
  waiting(
    'job-fails',
    '--wait --wait-for-jobs --timeout 40s',
    job((_, app) => (app.command[2] = 'exit 1'))
  ),
  waiting('pre-hook-fails', '--timeout 60s', hook('pre-upgrade', 'exit 1')),
  waiting('post-hook-fails', '$ATOMIC --timeout 60s', hook('post-upgrade', 'exit 1')),
  waiting('hook-times-out', '--timeout 8s', hook('pre-upgrade', 'sleep 600')),
  upgrading('hook-is-invalid', INVALID, hook('pre-upgrade', 'true').replace('Never', 'never'), deployment())
]

export const cases = all.flatMap((each) =>
  each.name.startsWith('helm-')
    ? (each.only ? [each.only] : [3, 4]).map((helm) => ({
        ...each,
        helm,
        name: each.name.replace('helm', `helm${helm}`)
      }))
    : [each]
)
