// Deploy commands that record.js runs with the real tools. `old` is deployed first, then `before` runs, and then
// `command` runs on `files`. $NS is the namespace. A case named helm-… runs with Helm 3 and with Helm 4.
import { parse } from 'yaml'
import {
  barePod,
  chart,
  configMap,
  deployment,
  ENV_VALUE,
  job,
  other,
  roleBinding,
  secret,
  service,
  statefulSet,
  volumeClaim
} from './manifests.js'
import { slips } from './slips.js'

const APPLY = 'kubectl apply -n $NS -f app.yaml'
const SERVER_SIDE = `${APPLY} --server-side`
const REPLACE = 'kubectl replace -n $NS -f app.yaml'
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
const denying = (path) => webhook({ url: `$WEBHOOK_URL/${path}`, caBundle: '$WEBHOOK_CA' })
const queues = admitting(
  other('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'queues.$NS.example.com', {
    spec: {
      group: '$NS.example.com',
      scope: 'Namespaced',
      names: { kind: 'Queue', plural: 'queues' },
      versions: [
        {
          name: 'v1',
          served: true,
          storage: true,
          schema: {
            openAPIV3Schema: {
              type: 'object',
              properties: { spec: { type: 'object', properties: { size: { type: 'integer' } } } }
            }
          }
        }
      ]
    }
  })
)
const queue = (name, spec) =>
  applying(name, INVALID, other('GROUP/v1', 'Queue', 'orders', { spec }), undefined, {
    ...queues,
    before: `${queues.before}; sed -i s/GROUP/$NS.example.com/ app.yaml`
  })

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
/** After the printed commands, the same command must succeed. */
const cured = { cured: true }
/** For a fix that is given in words: the advice must hold `advice`, and `script`, which follows it, must succeed. */
const curedBy = (advice, script) => ({ remedy: { advice, script } })
const forced = (command) => curedBy('--force-conflicts', `${command} --force-conflicts`)
const asJson = (text) => ({ 'app.json': `${JSON.stringify(parse(text), null, 2)}\n` })
const patching = (name, cause, flags) => running(name, `kubectl -n $NS patch deployment/web ${flags}`, cause)
const helmRunning = (name, command, cause, rest) =>
  upgrading(name, cause, deployment(), deployment(), { command, install: UPGRADE, ...rest })
/** On an object that exists, and on a new one: kubectl words the two differently. */
const newAndOld = (name, now, old = deployment()) => [
  applying(name, INVALID, now, old),
  applying(`${name}-of-a-new-object`, INVALID, now)
]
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

  helmRunning('rollback', 'helm rollback shop 1 -n $NS'),
  helmRunning('uninstall', 'helm uninstall shop -n $NS'),
  // Helm 3 only warns of an unknown field.
  upgrading('ignored-field', undefined, misspelt, deployment(), { only: 3 }),

  ...everyWay('misspelt-field', INVALID, misspelt, deployment(), { only: 4 }),
  applying('misspelt-field-of-a-new-object', INVALID, misspelt),
  upgrading('misspelt-field-on-install', INVALID, misspelt, undefined, { only: 4 }),
  applying('create-misspelt-field', INVALID, misspelt, undefined, { command: 'kubectl create -n $NS -f app.yaml' }),
  applying('replace-misspelt-field', INVALID, misspelt, deployment(), { command: REPLACE, install: APPLY }),
  applying('piped-misspelt-field', INVALID, misspelt, deployment(), {
    command: 'cat app.yaml | kubectl apply -n $NS -f -'
  }),
  {
    name: 'json-misspelt-field',
    cause: INVALID,
    command: 'kubectl apply -n $NS -f app.json',
    old: asJson(deployment()),
    files: asJson(misspelt)
  },
  {
    name: 'folder-misspelt-field',
    cause: INVALID,
    command: 'kubectl apply -n $NS -f k8s/',
    old: { 'k8s/web.yaml': deployment() },
    files: { 'k8s/web.yaml': misspelt.replaceAll('\n', '\r\n'), 'k8s/service.yaml': service() }
  },
  ...newAndOld(
    'quoted-number',
    deployment(({ spec }) => (spec.replicas = '2'))
  ),
  ...newAndOld(
    'label-is-a-number',
    deployment(({ spec }) => (spec.template.metadata.labels.version = 1.2))
  ),
  ...newAndOld(
    'map-for-a-list',
    deployment((_, app) => (app.env = { GREETING: ENV_VALUE }))
  ),
  ...newAndOld(
    'secret-not-encoded',
    secret((object) => (object.data = { token: `${ENV_VALUE}!` })),
    secret()
  ),
  ...newAndOld(
    'config-map-number',
    configMap(({ data }) => (data.port = 8080)),
    configMap()
  ),
  applying('bad-quantity-of-a-new-object', INVALID, badQuantity),
  applying(
    'annotation-is-a-boolean',
    INVALID,
    deployment(({ metadata }) => (metadata.annotations = { scrape: true }))
  ),
  applying(
    'request-above-limit',
    INVALID,
    deployment((_, app) => (app.resources = { requests: { cpu: '2' }, limits: { cpu: '1' } }))
  ),
  applying(
    'volume-missing',
    INVALID,
    deployment((_, app) => (app.volumeMounts = [{ name: 'data', mountPath: '/data' }]))
  ),
  applying(
    'value-and-reference',
    INVALID,
    deployment((_, app) => (app.env[0].valueFrom = { secretKeyRef: { name: 'keys', key: 'greeting' } })),
    deployment()
  ),
  applying(
    'empty-image',
    INVALID,
    deployment((_, app) => (app.image = null)),
    deployment()
  ),
  applying(
    'bad-name',
    INVALID,
    deployment(({ metadata }) => (metadata.name = 'web_Login'))
  ),
  applying(
    'no-name',
    INVALID,
    deployment(({ metadata }) => (metadata.name = undefined))
  ),
  applying('tab', INVALID, deployment().replace('  replicas', '\treplicas')),
  applying('unfilled-template', INVALID, deployment().replace('registry.test/app:v1', '{{ image }}')),
  applying(
    'other-namespace',
    INVALID,
    deployment(({ metadata }) => (metadata.namespace = 'staging'))
  ),
  {
    name: 'bad-json',
    cause: INVALID,
    command: 'kubectl apply -n $NS -f app.json',
    files: { 'app.json': asJson(deployment())['app.json'].replace('"Deployment",', '"Deployment"') }
  },
  queue('custom-wrong-type', { size: 'two' }),
  queue('custom-unknown-field', { sise: 2 }),
  patching('patch-wrong-type', INVALID, `-p '{"spec":{"replicas":"2"}}'`),
  patching('patch-bad-value', INVALID, `-p '{"spec":{"replicas":-1}}'`),
  upgrading('no-kind', INVALID, deployment().replace('kind: Deployment\n', '')),
  upgrading('wrong-type-on-install', INVALID, wrongType),
  kustomizing('kustomize-misspelt-field', INVALID, overlay(misspelt), { old: overlay(deployment()) }),
  applying(
    'misplaced-field',
    INVALID,
    deployment(({ spec }) => (spec.template.spec.livenessProbe = { exec: { command: ['true'] } }))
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
  applying('replace-selector', IMMUTABLE, newSelector, deployment(), { command: REPLACE, install: APPLY }),
  patching(
    'patch-selector',
    IMMUTABLE,
    `-p '{"spec":{"selector":{"matchLabels":{"a":"b"}},"template":{"metadata":{"labels":{"a":"b"}}}}}'`
  ),
  kustomizing('kustomize-selector', IMMUTABLE, overlay(deployment(), 'commonLabels:\n  tier: front\n'), {
    old: overlay(deployment()),
    ...cured
  }),
  applying(
    'secret-type',
    IMMUTABLE,
    secret((object) => (object.type = 'example.com/keys')),
    secret(),
    cured
  ),
  applying(
    'role-reference',
    IMMUTABLE,
    roleBinding(({ roleRef }) => (roleRef.name = 'edit')),
    roleBinding(),
    cured
  ),
  applying(
    'pod-env',
    IMMUTABLE,
    barePod((_, app) => (app.env[0].value = 'hello')),
    barePod(),
    { ...cured, install: `sleep 2; ${APPLY}` }
  ),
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
  rendering('fail', '# plan\n{{ fail "choose a plan" }}\n'),
  rendering('unclosed-block', '{{ if .Values.a }}\nname: a\n'),
  rendering('wrong-argument', '# key\nname: {{ .Values.key | b64enc }}\n'),
  rendering('error-in-helper', '', {
    files: {
      ...chart({ app: 'name: {{ include "shop.host" . }}\n' }),
      'chart/templates/_helpers.tpl': '{{- define "shop.host" -}}\n{{ .Values.ingress.host }}\n{{- end }}\n'
    }
  }),
  rendering('error-in-subchart', '', {
    files: {
      ...chart({}),
      'chart/charts/db/Chart.yaml': 'apiVersion: v2\nname: db\nversion: 1.0.0\n',
      'chart/charts/db/templates/db.yaml': '# size\nname: {{ .Values.disk.size }}\n'
    }
  }),
  rendering('bad-yaml-with-debug', badYaml, { command: `${UPGRADE} --debug` }),
  rendering('template-piped', '# hosts\nname: {{ .Values.ingress.host }}\n', {
    command: 'helm template shop ./chart | kubectl apply -n $NS -f -'
  }),
  rendering('bad-values-file', '', {
    command: `${UPGRADE} -f prod.yaml`,
    files: { ...chart({}), 'prod.yaml': 'a: 1\n  b: 2\n' }
  }),
  rendering('bad-set', deployment(), { command: `${UPGRADE} --set hosts=a,b` }),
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
  kustomizing('kustomize-duplicate', TEMPLATE, {
    ...overlay(deployment(), '  - copy.yaml\n'),
    'overlay/copy.yaml': deployment()
  }),
  kustomizing('kustomize-no-kustomization', TEMPLATE, { 'overlay/app.yaml': deployment() }),
  kustomizing(
    'kustomize-missing-env-file',
    TEMPLATE,
    overlay(deployment(), 'configMapGenerator:\n  - name: settings\n    envs: [prod.env]\n')
  ),
  kustomizing('kustomize-file-outside', TEMPLATE, {
    ...overlay(deployment(), '  - ../service.yaml\n'),
    'service.yaml': service()
  }),
  kustomizing(
    'kustomize-patch-path',
    TEMPLATE,
    overlay(
      deployment(),
      'patches:\n  - target: {kind: Deployment}\n    patch: |\n      - {op: replace, path: /spec/strategy/type, value: Recreate}\n'
    )
  ),
  kustomizing('kustomize-piped', TEMPLATE, overlay(deployment(), '  - gone.yaml\n'), {
    command: 'kustomize build overlay | kubectl apply -n $NS -f -'
  }),

  upgrading('locked', 'deploy/release-locked', neverReady, deployment(), {
    before: killed,
    ...curedBy('helm rollback', `helm rollback shop 1 -n $NS; ${UPGRADE}`)
  }),
  upgrading('locked-on-install', 'deploy/release-locked', neverReady, undefined, {
    before: killed,
    ...curedBy('helm uninstall', `helm uninstall shop -n $NS; ${UPGRADE}`)
  }),
  upgrading('owned-by-nobody', 'deploy/conflict', deployment(), undefined, {
    before: 'kubectl apply -n $NS --server-side -f chart/templates',
    ...cured
  }),
  upgrading('owned-by-another-release', 'deploy/conflict', deployment(), undefined, {
    before: 'helm install store ./chart -n $NS',
    ...cured
  }),
  upgrading('name-in-use', 'deploy/conflict', deployment(), deployment(), {
    command: 'helm install shop ./chart -n $NS',
    ...curedBy('helm upgrade --install', UPGRADE)
  }),
  applying('field-manager', 'deploy/conflict', deployment(), deployment(), {
    command: SERVER_SIDE,
    before: 'kubectl -n $NS set image deployment/web app=registry.test/app:v2',
    ...forced(SERVER_SIDE)
  }),
  applying('field-managers', 'deploy/conflict', deployment(), deployment(), {
    command: SERVER_SIDE,
    before:
      'kubectl -n $NS set image deployment/web app=registry.test/app:v2; kubectl -n $NS set env deployment/web GREETING=a'
  }),
  upgrading('field-manager', 'deploy/conflict', deployment(), deployment(), {
    before: 'kubectl -n $NS set image deployment/web app=registry.test/app:v2',
    only: 4,
    ...forced(UPGRADE)
  }),
  running('already-exists', 'kubectl create -n $NS -f app.yaml', 'deploy/conflict', curedBy('kubectl apply', APPLY)),
  applying(
    'replace-stale',
    'deploy/conflict',
    deployment(({ metadata }) => (metadata.resourceVersion = '1')),
    deployment(),
    { command: REPLACE, install: APPLY }
  ),
  applying(
    'node-port-taken',
    'deploy/conflict',
    service(({ spec }) => Object.assign(spec, { type: 'NodePort', ports: [{ port: 80, nodePort: 30_017 }] })),
    undefined,
    {
      before: 'kubectl -n $NS create service nodeport admin --tcp 80 --node-port 30017'
    }
  ),
  upgrading(
    'hook-exists',
    'deploy/conflict',
    hook('pre-upgrade', 'true').replace('pre-upgrade', 'pre-upgrade\n    helm.sh/hook-delete-policy: hook-succeeded'),
    deployment(),
    {
      before: 'kubectl -n $NS create job migrate --image registry.test/app:v1 -- true',
      only: 3,
      ...curedBy(
        'before-hook-creation',
        `sed -i s/hook-succeeded/before-hook-creation/ chart/templates/app.yaml; ${UPGRADE}`
      )
    }
  ),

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
  upgrading('forbidden', 'deploy/forbidden', deployment(), undefined, {
    command: `${UPGRADE} --kube-as-user ${AS}`,
    ...cured
  }),
  applying(
    'server-side-recreate',
    INVALID,
    deployment(({ spec }) => Object.assign(spec, { strategy: { type: 'Recreate' } })),
    deployment(),
    {
      command: SERVER_SIDE
    }
  ),
  applying('server-side-forbidden', 'deploy/forbidden', deployment(), undefined, {
    command: `${SERVER_SIDE} --as ${AS}`,
    ...cured
  }),
  running(
    'forbidden-to-watch',
    `kubectl -n $NS rollout status deployment/web --timeout 5s --as ${AS}`,
    'deploy/forbidden',
    cured
  ),
  applying('grants-too-much', 'deploy/forbidden', roleBinding(), undefined, {
    command: `${APPLY} --as ${AS}`,
    before:
      'kubectl -n $NS create role binder --verb get,create --resource rolebindings; kubectl -n $NS create rolebinding binder --role binder --serviceaccount $NS:default'
  }),
  applying('policy', 'deploy/admission-denied', deployment(), undefined, policy),
  upgrading('policy', 'deploy/admission-denied', deployment(), undefined, policy),
  applying('webhook', 'deploy/admission-denied', newImage, deployment(), denying('line')),
  applying('webhook-with-lines', 'deploy/admission-denied', newImage, deployment(), denying('lines')),
  upgrading('webhook', 'deploy/admission-denied', newImage, deployment(), denying('lines')),
  applying('pod-security', 'deploy/admission-denied', barePod(), undefined, {
    before: 'kubectl label namespace $NS pod-security.kubernetes.io/enforce=restricted; sleep 2'
  }),
  applying(
    'limit-range',
    'deploy/admission-denied',
    volumeClaim(),
    other('v1', 'LimitRange', 'small', {
      spec: { limits: [{ type: 'PersistentVolumeClaim', max: { storage: '1Mi' } }] }
    }),
    { before: 'sleep 2' }
  ),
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
  helmRunning('missing-namespace', 'helm upgrade --install shop ./chart -n $NS-gone', 'deploy/failed'),
  helmRunning('missing-chart', 'helm upgrade --install shop ./charts/shop -n $NS', 'deploy/failed'),
  helmRunning('missing-repository', 'helm upgrade --install shop acme/shop -n $NS', 'deploy/failed'),
  helmRunning('missing-values', `${UPGRADE} -f prod.yaml`, 'deploy/failed'),
  helmRunning(
    'not-installed',
    'helm upgrade store ./chart -n $NS',
    'deploy/failed',
    curedBy('--install', 'helm uninstall shop -n $NS; helm upgrade --install store ./chart -n $NS')
  ),
  helmRunning('unknown-flag', `${UPGRADE} --wiat`, 'deploy/failed'),
  helmRunning('unreachable', `${UPGRADE} --kube-apiserver https://127.0.0.1:$CLOSED_PORT`, 'deploy/failed'),
  running('unreachable', `${APPLY} --server https://127.0.0.1:$CLOSED_PORT`, 'deploy/failed'),
  running('not-logged-in', `${APPLY} --token expired`, 'deploy/failed'),
  running('missing-context', `${APPLY} --context prod`, 'deploy/failed'),
  running('missing-container', 'kubectl -n $NS set image deployment/web api=registry.test/app:v2', 'deploy/failed'),
  running('missing-object', 'kubectl -n $NS set image deployment/api app=registry.test/app:v2', 'deploy/failed'),
  patching('patch-missing-path', 'deploy/failed', `--type json -p '[{"op":"replace","path":"/spec/a/b","value":1}]'`),
  running(
    'goes-on-after-an-error',
    `kubectl create namespace $NS || true; ${APPLY}; echo "smoke test failed: /cart gave 500"; exit 1`,
    'deploy/failed'
  ),
  running(
    'goes-on-after-a-refusal',
    `kubectl get nodes --as ${AS} || true; ${APPLY}; echo "smoke test failed: /cart gave 500"; exit 1`,
    'deploy/failed'
  ),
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
  { ...waiting('install-hook-fails', '--timeout 60s', hook('pre-install', 'exit 1')), old: undefined },
  waiting('rolled-back-by-the-script', '--wait --timeout 8s || { helm rollback shop -n $NS; exit 1; }', neverReady),
  upgrading(
    'rollback-fails',
    'deploy/failed',
    deployment(({ spec }, app) => {
      spec.replicas = 1
      app.image = 'registry.test/app:lost'
    }),
    neverReady,
    { command: `${UPGRADE} $ATOMIC --timeout 6s`, install: UPGRADE }
  ),
  waiting('hook-times-out', '--timeout 8s', hook('pre-upgrade', 'sleep 600')),
  upgrading('hook-is-invalid', INVALID, hook('pre-upgrade', 'true').replace('Never', 'never'), deployment())
]

export const cases = [...all, ...slips].flatMap((each) =>
  each.name.startsWith('helm-')
    ? (each.only ? [each.only] : [3, 4]).map((helm) => ({
        ...each,
        helm,
        name: each.name.replace('helm', `helm${helm}`)
      }))
    : [each]
)
