// The rest of the release. Each check has a deploy with its fault, and one that looks like it and is fine.
// `role` is what the step gets in place of `edit`. `clean`: the pass needs no look. `also`: further causes found.
import { define, editor, fromKey, object, workload } from './build.js'

const APPLY = 'kubectl apply -n $NS -f web.json'
const UPGRADE = 'helm upgrade --install shop ./chart -n $NS'

/** `was` is in the cluster beside a healthy `web`. The command applies `now`, and deletes `gone`. */
function release({ was = [], now = [], gone, base, ...rest }) {
  return {
    sameImage: !rest.change,
    command: `${APPLY}${now.length ? ' -f rest.json' : ''}${gone ? `; kubectl delete -n $NS --wait=false ${gone}` : ''}`,
    files: { 'rest.json': { apiVersion: 'v1', kind: 'List', items: now } },
    base: async (edit, k) => {
      await base?.(edit, k)
      if (was.length) await k.apply(...was)
    },
    ...rest
  }
}
const breaks = (name, cause, rest) => release({ name: `release-${name}`, cause, ...rest, inputs: { grace: '4s' } })
const needsLook = (name, warning, rest) =>
  release({ name: `release-${name}`, status: 'succeeded', warning, never: [/✅/], ...rest })
const fine = (name, { says = [], tick = /✅/, ...rest }) =>
  release({ name: `release-${name}`, status: 'succeeded', clean: true, says: [tick, ...says], ...rest })

const service = (port = {}, spec = {}, name = 'shop') =>
  object('Service', name, {
    spec: { selector: { app: 'web' }, ports: [{ port: 80, targetPort: 8080, ...port }], ...spec }
  })
const ingress = (name = 'shop', number = 80, spec = {}) =>
  object(
    'Ingress',
    'front',
    { spec: { defaultBackend: { service: { name, port: { number } } }, ...spec } },
    'networking.k8s.io/v1'
  )
const secured = (ingressClassName, secretName) => ingress('shop', 80, { ingressClassName, tls: [{ secretName }] })
const httpRoute = (port) =>
  object(
    'HTTPRoute',
    'front',
    { spec: { rules: [{ backendRefs: [{ name: 'shop', port }] }] } },
    'gateway.networking.k8s.io/v1'
  )
const slice = {
  ...object('EndpointSlice', 'shop-outside', { addressType: 'IPv4', ports: [{ port: 8080 }] }, 'discovery.k8s.io/v1'),
  metadata: { name: 'shop-outside', labels: { 'kubernetes.io/service-name': 'shop' } },
  endpoints: [{ addresses: ['192.0.2.1'] }]
}
const exporter = {
  name: 'exporter',
  image: 'registry.test/app:v1',
  command: ['httpd', '-f', '-p', '9090'],
  ports: [{ name: 'metrics', containerPort: 9090 }]
}
const settings = (data) => object('ConfigMap', 'settings', { data })
const secret = (name, values, field = 'data') =>
  object('Secret', name, {
    [field]: Object.fromEntries(
      Object.entries(values).map(([key, value]) => [key, field === 'data' ? btoa(value) : value])
    )
  })
const MODE = fromKey('MODE', 'configMap', 'settings', 'mode')
const LOGIN = fromKey('DB_LOGIN', 'secret', 'db', 'login')
const account = object('ServiceAccount', 'shop')
const requestsCpu = ({ app }) => app({ resources: { requests: { cpu: '5m' } } })
const autoscaler = (name) =>
  object(
    'HorizontalPodAutoscaler',
    'scale',
    { spec: { maxReplicas: 3, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name } } },
    'autoscaling/v2'
  )
const budget = (matchLabels) =>
  object('PodDisruptionBudget', 'guard', { spec: { maxUnavailable: 1, selector: { matchLabels } } }, 'policy/v1')
const policy = (name, ingress) =>
  object('NetworkPolicy', name, { spec: { podSelector: {}, ingress } }, 'networking.k8s.io/v1')
const binding = (name, namespace) =>
  object(
    'RoleBinding',
    'shop-reads',
    {
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'view' },
      subjects: [{ kind: 'ServiceAccount', name, namespace }]
    },
    'rbac.authorization.k8s.io/v1'
  )
const pod = (script, annotations) => ({
  ...object('Pod', 'seed'),
  metadata: { name: 'seed', annotations },
  spec: {
    restartPolicy: 'Never',
    containers: [{ name: 'seed', image: 'registry.test/app:v1', command: ['sh', '-c', script] }]
  }
})

function cronJob(image = 'registry.test/app:v1') {
  const job = workload('Job', 'invoices')
  editor(job).app({ image })
  return object('CronJob', 'invoices', { spec: { schedule: '0 3 1 1 *', jobTemplate: { spec: job.spec } } }, 'batch/v1')
}

function sibling(name, labels, app) {
  const other = workload('Deployment', name)
  Object.assign(other.spec.template.metadata.labels, labels)
  editor(other).app(app)
  return other
}
const inShop = ({ template }) => Object.assign(template.metadata.labels, { part: 'shop' })
const worker = sibling(
  'worker',
  { part: 'shop' },
  { command: ['sleep', '9999'], ports: undefined, readinessProbe: { exec: { command: ['true'] } } }
)

/** `edit` lacks these. */
async function mayAlso(k, apiGroups, resources, verbs = ['list']) {
  const rbac = (kind, rest) => object(kind, k.tag, rest, 'rbac.authorization.k8s.io/v1')
  await k.applyToCluster(
    rbac('ClusterRole', { rules: [{ apiGroups, resources, verbs }] }),
    rbac('ClusterRoleBinding', {
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: k.tag },
      subjects: [{ kind: 'ServiceAccount', name: 'default', namespace: k.namespace }]
    })
  )
}

async function withRouting(_, k) {
  await define(k, 'gateway.networking.k8s.io/v1', 'HTTPRoute', { view: false })
  await mayAlso(k, ['gateway.networking.k8s.io', 'networking.k8s.io'], ['httproutes', 'ingressclasses'], ['*'])
  const ingressClass = (name) =>
    object('IngressClass', name, { spec: { controller: 'release.test/none' } }, 'networking.k8s.io/v1')
  await k.apply(ingressClass('edge'), ingressClass('inner'))
}

/** As a cloud's controller would. */
async function refuseBalancer(k) {
  const { metadata } = await k.get('service/shop')
  const involvedObject = { kind: 'Service', name: 'shop', namespace: k.namespace, uid: metadata.uid }
  const lastTimestamp = new Date().toISOString().replace(/\.\d+/, '')
  const refusal = { type: 'Warning', reason: 'SyncLoadBalancerFailed', message: 'could not find any suitable subnets' }
  await k.apply(object('Event', 'shop.1', { involvedObject, lastTimestamp, ...refusal }))
}

const chart = (values, fields, more) => ({
  helm: true,
  command: `${UPGRADE} -f values.json`,
  files: {
    'chart/values.yaml': { settings: { mode: 'test' } },
    'chart/templates/settings.yaml': settings({ mode: '{{ .Values.settings.mode }}' }),
    'chart/crds/basket.json': definition(fields),
    'values.json': values,
    ...more
  }
})

function definition(properties) {
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', properties } } } }
  const versions = [{ name: 'v1', served: true, storage: true, schema }]
  const spec = { group: 'release.test', scope: 'Namespaced', names: { kind: 'Basket', plural: 'baskets' }, versions }
  return object('CustomResourceDefinition', 'baskets.release.test', { spec }, 'apiextensions.k8s.io/v1')
}
const SIZE = { size: { type: 'integer' } }
async function withDefinition(_, k) {
  await mayAlso(k, ['apiextensions.k8s.io'], ['customresourcedefinitions'])
  await k.must('kubectl', ['apply', '--server-side', '-f', '-'], JSON.stringify(definition(SIZE)))
}

export default [
  breaks('service-deleted-under-its-ingress', 'traffic/route', {
    was: [service(), ingress()],
    gone: 'service/shop',
    says: [/front.*shop.*deleted/]
  }),
  breaks('service-renamed-under-its-ingress', 'traffic/route', {
    was: [service(), ingress()],
    now: [service({}, {}, 'store')],
    gone: 'service/shop',
    says: [/Use Service `store`/]
  }),
  needsLook('service-deleted-under-its-pods', 'advice/deleted-service', { was: [service()], gone: 'service/shop' }),
  fine('pod-deleted-to-restart-it', {
    command: `${APPLY}; kubectl -n $NS delete pod -l app=web; kubectl -n $NS rollout status deployment/web`,
    never: [/deploy command deleted/]
  }),
  fine('ingress-switched-off', {
    was: [service(), ingress()],
    gone: 'ingress/front',
    says: [/deleted `ingress\/front`, and started no new pods/, /Deleted:.*Ingress `front`/]
  }),

  breaks('selector-dropped', 'traffic/selector', {
    was: [service()],
    change: () => {},
    now: [service({}, { selector: undefined })],
    says: [/`shop` has lost its selector/],
    reached: true
  }),
  fine('selector-gives-way-to-a-slice', {
    base: (_, k) => mayAlso(k, ['discovery.k8s.io'], ['endpointslices'], ['*']),
    was: [service()],
    now: [service({}, { selector: undefined }), slice]
  }),
  breaks('exporter-removed-under-its-service', 'traffic/target-port', {
    base: ({ template }) => template.spec.containers.push(exporter),
    was: [service({ port: 9090, targetPort: 'metrics' }, {}, 'metrics')],
    change: ({ template }) => template.spec.containers.pop(),
    says: [/Put container `exporter` back, or delete Service `metrics`/],
    never: [/targetPort: /, /patch service/]
  }),
  breaks('target-port-edited', 'traffic/target-port', {
    was: [service()],
    now: [service({ targetPort: 8000 })],
    says: [/8000.*8080/],
    never: [/⚠️ .*8000/],
    reached: true
  }),
  breaks('protocol-edited', 'traffic/target-port', {
    was: [service({ protocol: 'TCP' })],
    now: [service({ protocol: 'UDP' })],
    says: [/now takes only `UDP`/],
    reached: true
  }),
  breaks('protocol-of-a-named-port-edited', 'traffic/target-port', {
    was: [service({ targetPort: 'http' })],
    now: [service({ targetPort: 'http', protocol: 'UDP' })],
    says: [/now takes only `UDP`/],
    never: [/⚠️/],
    reached: true
  }),
  breaks('ingress-port-edited', 'traffic/route', {
    was: [service(), ingress()],
    now: [ingress('shop', 8080)],
    says: [/front.*8080/, /patch ingress\/front/],
    never: [/⚠️ .*8080/]
  }),
  breaks('class-certificate-and-httproute-edited', 'traffic/route', {
    base: withRouting,
    was: [service(), secret('shop-tls', { 'tls.crt': 'heronmeadow' }), secured('edge', 'shop-tls'), httpRoute(80)],
    now: [secured('egde', 'shop-tsl'), httpRoute(8080)],
    says: [/and 2 more/, /Use `edge`/, /Use `shop-tls`/, /HTTPRoute `front`.*8080/]
  }),
  needsLook('workers-selected-and-balancer-refused', 'advice/selector-widened', {
    base: inShop,
    was: [service(), worker],
    before: refuseBalancer,
    now: [service({}, { selector: { part: 'shop' }, type: 'LoadBalancer' }), ingress('storefront')],
    also: ['advice/load-balancer', 'advice/broken-route'],
    says: [/worker/, /suitable subnets/, /storefront/],
    note: "The load balancer's event is constructed."
  }),
  // The Service, both routes and the class move together. A canary joins, and a policy denies all but the port.
  fine('routes-move-together', {
    base: (edit, k) => inShop(edit) && withRouting(edit, k),
    was: [
      service({}, { selector: { part: 'shop' } }),
      ingress('shop', 80, { ingressClassName: 'edge' }),
      httpRoute(80)
    ],
    now: [
      service({ port: 81, targetPort: 'http' }, { selector: { part: 'shop' } }),
      ingress('shop', 81, { ingressClassName: 'inner' }),
      httpRoute(81),
      sibling('canary', { part: 'shop' }),
      policy('deny'),
      policy('http', [{ ports: [{ port: 'http' }] }])
    ]
  }),
  fine('balancer-and-certificate-are-slow', {
    now: [
      service({}, { type: 'LoadBalancer' }),
      {
        ...secured(undefined, 'shop-tls'),
        metadata: { name: 'front', annotations: { 'cert-manager.io/issuer': 'acme' } }
      }
    ],
    warning: 'advice/not-there-yet',
    says: [/no address yet/]
  }),

  breaks('keys-and-objects-gone-under-running-pods', 'config/missing-key', {
    base: ({ app, pod }) => {
      app({ env: [MODE, LOGIN], envFrom: [{ configMapRef: { name: 'flags' } }] })
      pod({ serviceAccountName: 'shop' })
    },
    was: [settings({ mode: 'live' }), secret('db', { login: 'heronmeadow' }), object('ConfigMap', 'flags'), account],
    now: [settings({ MODE: 'live' }), secret('db', { user: 'heronmeadow' })],
    gone: 'configmap/flags serviceaccount/shop',
    also: ['config/missing-configmap', 'create/missing-service-account'],
    says: [/and 3 more/, /has no key `login`/],
    never: [/rollout restart/]
  }),
  needsLook('secret-changed-but-pods-did-not', 'advice/config-not-loaded', {
    base: ({ app }) => app({ env: [LOGIN] }),
    was: [secret('db', { login: 'heronmeadow' })],
    now: [secret('db', { login: 'otterfjord' })],
    says: [/old values are still in use/, /rollout restart/]
  }),
  fine('secret-loses-its-label', {
    base: ({ app }) => app({ env: [LOGIN] }),
    was: [{ ...secret('db', { login: 'heronmeadow' }), metadata: { name: 'db', labels: { team: 'shop' } } }],
    before: (k) => k.sleep(2),
    now: [secret('db', { login: 'heronmeadow' })]
  }),
  // kubectl prints "configured" for `stringData` every time.
  fine('secret-applied-again-and-optional-map-deleted', {
    base: ({ app }) => app({ env: [LOGIN], envFrom: [{ configMapRef: { name: 'settings', optional: true } }] }),
    was: [secret('db', { login: 'heronmeadow' }, 'stringData'), settings({ mode: 'live' })],
    before: (k) => k.sleep(2),
    now: [secret('db', { login: 'heronmeadow' }, 'stringData')],
    gone: 'configmap/settings'
  }),

  breaks('cronjob-gets-an-empty-tag', 'image/invalid-name', {
    was: [cronJob()],
    now: [cronJob('registry.test/app:')],
    says: [/invoices/]
  }),
  fine('of-only-a-cronjob', {
    first: true,
    command: 'kubectl apply -n $NS -f rest.json',
    now: [cronJob()],
    warning: 'advice/cronjob-not-run',
    tick: /⚠️ The deploy command applied CronJob `invoices`/,
    never: [/Not followed/]
  }),
  breaks('autoscaler-and-budget-lose-their-pods', 'release/autoscaler', {
    base: requestsCpu,
    was: [autoscaler('web'), budget({ app: 'web' })],
    change: ({ app }) => app({ resources: undefined }),
    now: [budget({ app: 'wbe' })],
    also: ['release/disruption-budget'],
    says: [/no `cpu` request/]
  }),
  needsLook('tag-target-binding-and-policy-are-wrong', 'advice/image-lost-tag', {
    role: 'admin',
    was: [cronJob(), service()],
    now: [
      cronJob('registry.test/app'),
      autoscaler('wbe'),
      account,
      binding('shop', 'staging'),
      policy('only-web', [{ ports: [{ port: 80 }] }])
    ],
    also: ['release/autoscaler', 'advice/role-binding', 'advice/network-policy'],
    says: [/wbe/, /shop-reads.*staging/, /8080.*only-web/]
  }),
  fine('tag-autoscaler-budget-binding-and-pod-are-right', {
    role: 'admin',
    base: (edit) => inShop(edit) && requestsCpu(edit),
    was: [cronJob(), budget({ app: 'web' })],
    now: [
      cronJob('registry.test/app:v2'),
      autoscaler('web'),
      budget({ part: 'shop' }),
      account,
      binding('prometheus', 'monitoring'),
      pod('sleep 2')
    ],
    warning: 'advice/replicas-and-autoscaler',
    says: [/seed.*succeeded/],
    never: [/BarePod/i]
  }),
  breaks('hook-pod-fails', 'crash/app-error', {
    helm: true,
    command: UPGRADE,
    files: { 'chart/templates/seed.yaml': pod('cat /data/seed.sql', { 'helm.sh/hook': 'pre-upgrade' }) },
    says: [/Pod `\S+seed` failed/, /seed\.sql/],
    never: [/BarePod/i]
  }),

  needsLook('value-misspelt-and-definition-ignored', 'advice/unused-value', {
    base: withDefinition,
    ...chart({ setings: { mode: 'live' } }, { ...SIZE, colour: { type: 'string' } }),
    also: ['advice/crd-not-upgraded'],
    says: [/Rename `setings` to `settings`/, /v1\.spec\.colour/]
  }),
  needsLook('chart-renames-a-value', 'advice/unused-value', {
    base: withDefinition,
    ...chart({ setting: { mode: 'live' } }, SIZE, {
      'old/Chart.yaml': { apiVersion: 'v2', name: 'shop', version: '0.9.0' },
      'old/templates/web.yaml': workload(),
      'old/templates/settings.yaml': settings({ mode: '{{ .Values.setting.mode }}' })
    }),
    earlierStep: 'helm upgrade shop ./old -n $NS -f values.json',
    says: [/Rename `setting` to `settings`/]
  }),
  // `team` is for another tool, and the definition is as it was installed.
  fine('faults-older-than-the-deploy', {
    base: withDefinition,
    ...chart({ setings: { mode: 'live' }, team: 'shop' }, SIZE, {
      'chart/templates/shop.yaml': service(),
      'chart/templates/front.yaml': ingress('shop', 81)
    }),
    earlierStep: `${UPGRADE} -f values.json`,
    warning: 'advice/older-fault',
    says: [/setings.*It was so before/, /port `81`.*It was so before/]
  })
]
