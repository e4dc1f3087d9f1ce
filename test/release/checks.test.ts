import { describe, expect, test } from 'vitest'
import { isValidImage } from '../../src/kube/image.js'
import { fromKey } from '../scenarios/build.js'
import { check, cronJob, deployment, named, STARTED_AT } from './namespace.js'

const web = deployment()
const service = (port = {}, spec = {}, name = 'shop', rest = {}) =>
  named('Service', name, {
    spec: { selector: { app: 'web' }, ports: [{ port: 80, targetPort: 8080, protocol: 'TCP', ...port }], ...spec },
    ...rest
  })
const shop = service()
const toUdp = (behind, port) => ({
  beside: [behind],
  was: [service(port)],
  now: [service({ ...port, protocol: 'UDP' })]
})
const notHttp = deployment('web', ({ app }) => app({ readinessProbe: { tcpSocket: { port: 8080 } } }))
const withPorts = (...ports) => deployment('web', ({ app }) => app({ ports }))
const bare = (spec) => service({}, { selector: undefined, ...spec })
const slice = (manager) =>
  named(
    'EndpointSlice',
    `shop-${manager}`,
    {},
    { labels: { 'kubernetes.io/service-name': 'shop', 'endpointslice.kubernetes.io/managed-by': manager } }
  )
const dropping = (rest) => ({
  beside: [web, slice('endpointslice-controller.k8s.io')],
  was: [shop],
  now: [bare()],
  ...rest
})
const backend = (name, number) => ({ service: { name, port: { number } } })
const ingress = (name = 'shop', number = 80, spec = {}, metadata = {}) =>
  named('Ingress', 'front', { spec: { defaultBackend: backend(name, number), ...spec } }, metadata)
const tls = (secretName, metadata) => ingress('shop', 80, { tls: [{ secretName }] }, metadata)
const withClass = (ingressClassName) => ingress('shop', 80, { ingressClassName })
const custom = (ownKind, name, spec) => named('CustomResource', name, { ownKind, spec })
const httpRoute = (name, port) =>
  custom('HTTPRoute', 'front', { backends: [{ at: '/spec/rules/0/backendRefs/0', name, port }] })
const operator = [{ kind: 'Queue', name: 'orders', action: 'created', custom: true }]

const settings = (data) => named('ConfigMap', 'settings', { data })
const reading = (store, rest) =>
  deployment('web', ({ app }) => {
    const variable = fromKey('MODE', store, 'settings', 'mode')
    Object.assign(variable.valueFrom[`${store}KeyRef`], rest)
    app({ env: [variable] })
  })
const secret = (keys, after, { field = 'data', name = 'settings', created = -3600, ...metadata } = {}) => {
  const at = (seconds) => new Date(STARTED_AT + seconds * 1000).toISOString()
  const fieldsV1 = { [`f:${field}`]: Object.fromEntries(keys.map((key) => [`f:${key}`, {}])), ...metadata.fields }
  const { labels, manager, operation } = metadata
  const managedFields = [{ time: at(after), manager, operation, fieldsV1 }]
  return named(
    'Secret',
    name,
    {},
    { creationTimestamp: at(created), resourceVersion: at(after), labels, managedFields }
  )
}
const team = (name) => ({ labels: { team: name }, fields: { 'f:metadata': { 'f:labels': { 'f:team': {} } } } })
const rewritten = (earlier, later, changedKeys) => ({
  beside: [reading('secret')],
  was: [secret(['mode'], -600, earlier)],
  now: [secret(['mode'], 1, later)],
  knowsSecrets: !changedKeys,
  touched: [{ kind: 'Secret', name: 'settings', action: 'changed', changedKeys }]
})
const oldSecret = secret(['mode'], -600)
const mounting = (volume, mounted = true) =>
  deployment('web', ({ mount, app }) => {
    mount({ name: 'files', ...volume }, '/files')
    if (!mounted) app({ volumeMounts: [] })
  })

const cpu = { type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization' } } }
const autoscaler = (name = 'web', metrics = [cpu]) =>
  named('HorizontalPodAutoscaler', 'scale', {
    spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name }, metrics }
  })
const sized = (side = 'requests') => deployment('web', ({ app }) => app({ resources: { [side]: { cpu: '10m' } } }))
const budget = (app) => named('PodDisruptionBudget', 'guard', { spec: { selector: { matchLabels: { app } } } })
const policy = (ingress, name = 'only') =>
  named('NetworkPolicy', name, { spec: { podSelector: {}, policyTypes: ['Ingress'], ingress } })
const account = named('ServiceAccount', 'shop')
const binding = (...subjects) =>
  named('RoleBinding', 'reads', {
    subjects: subjects.map(([name, namespace]) => ({ kind: 'ServiceAccount', name, namespace }))
  })
const labelled = (name, labels, app = {}) =>
  deployment(name, (edit) => {
    Object.assign(edit.template.metadata.labels, labels)
    edit.app(app)
  })
const NO_PORT = { ports: undefined, readinessProbe: undefined }
const image = (name) => cronJob(({ app }) => app({ image: name }))
const balancer = (rest) => service({}, { type: 'LoadBalancer' }, 'shop', rest)
const event = (type, reason, second) =>
  named('Event', reason, {
    involvedObject: { uid: 'Service/shop' },
    type,
    reason,
    message: 'no subnet has the tag',
    lastTimestamp: new Date(STARTED_AT + second * 1000).toISOString()
  })
const operatorsPod = named('Pod', 'db-0', { spec: {}, status: { phase: 'Running' } }, { labels: { app: 'web' } })
const ownedPod = (app) =>
  named(
    'Pod',
    'web-0',
    { spec: {}, status: { phase: 'Running' } },
    { labels: { app }, ownerReferences: [{ kind: 'ReplicaSet' }] }
  )

// Each row: what happens, the change, and what is found. `!` marks what fails the deploy.
const ROWS = {
  Service: [
    [
      'targetPort moves off the probed port',
      { beside: [web], was: [shop], now: [service({ targetPort: 8000 })] },
      '!traffic/target-port',
      /8000.*8080/
    ],
    ['an HTTP port becomes UDP', toUdp(web), '!traffic/target-port', /now takes only UDP.*8080 for TCP/],
    ['a named port does', toUdp(notHttp, { targetPort: 'http' }), '!traffic/target-port', /only UDP/],
    ['a port does that may have been meant for UDP', toUdp(notHttp), 'advice/broken-route', /only UDP/],
    ['the app declares UDP', toUdp(withPorts({ containerPort: 8080 }, { containerPort: 8080, protocol: 'UDP' }))],
    [
      'UDP is added beside TCP',
      { ...toUdp(web), now: [service({}, { ports: [...shop.spec.ports, { ...shop.spec.ports[0], protocol: 'UDP' }] })] }
    ],
    [
      'targetPort takes the name of the same port',
      { beside: [web], was: [shop], now: [service({ targetPort: 'http' })] }
    ],
    [
      'the app is told to listen there',
      {
        beside: [deployment('web', ({ app }) => app({ args: ['--admin', ':8000'] }))],
        was: [shop],
        now: [service({ targetPort: 8000 })]
      }
    ],
    [
      'the app moves with it',
      {
        was: [shop, web],
        now: [service({ targetPort: 9090 }), deployment('web', ({ app }) => app({ ports: [{ containerPort: 9090 }] }))]
      }
    ],
    [
      'the selector takes in a worker',
      {
        beside: [labelled('web', { part: 'a' }), labelled('worker', { part: 'a' })],
        was: [shop],
        now: [service({}, { selector: { part: 'a' } })]
      },
      'advice/selector-widened',
      /worker/
    ],
    [
      'a new worker has its labels',
      { beside: [web, shop], now: [labelled('worker', { app: 'web' }, NO_PORT)] },
      'advice/selector-widened',
      /worker.*do not declare/
    ],
    [
      'but a named port leaves the worker out',
      { beside: [web, service({ targetPort: 'http' })], now: [labelled('worker', { app: 'web' }, NO_PORT)] }
    ],
    ['a canary joins', { beside: [web, shop], now: [labelled('canary', { app: 'web' })] }],
    [
      'it switches to another colour',
      { beside: [web, deployment('green')], was: [shop], now: [service({}, { selector: { app: 'green' } })] }
    ],
    ['the selector is dropped', dropping(), '!traffic/selector', /has lost its selector.*web/],
    ['it would be dropped', dropping({ startedAt: undefined }), '!traffic/selector', /would lose/],
    ['an operator may take it over', dropping({ touched: operator }), 'advice/no-service-match', /lost/],
    ['its slices may not be read', dropping({ unread: ['EndpointSlice'] }), 'advice/no-service-match', /lost/],
    ["it led to an operator's pods", dropping({ beside: [operatorsPod] }), 'advice/no-service-match', /lost/],
    ['it led nowhere', dropping({ beside: [] })],
    ['it gets Endpoints', dropping({ now: [bare(), named('Endpoints', 'shop')] })],
    ['it gets an EndpointSlice', dropping({ now: [bare(), slice('staff')] })],
    ['it becomes a name', dropping({ now: [bare({ type: 'ExternalName' })] })],
    ['it never had a selector', dropping({ was: [bare({ ports: [] })] })],
    ['a load balancer is slow', { now: [balancer()] }, 'advice/not-there-yet', /no address yet/],
    [
      'a load balancer is refused',
      {
        now: [balancer()],
        beside: [event('Warning', 'SyncLoadBalancerFailed', 1), event('Normal', 'EnsuringLoadBalancer', 2)]
      },
      'advice/load-balancer',
      /subnet/
    ],
    [
      'a load balancer has its address',
      { now: [balancer({ status: { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } } })] }
    ],
    ['a load balancer before the merge', { now: [balancer()], startedAt: undefined }]
  ],
  routes: [
    [
      'the port is edited',
      { beside: [web, shop], was: [ingress()], now: [ingress('shop', 8080)] },
      '!traffic/route',
      /8080/
    ],
    [
      'the Service moves its port alone',
      { beside: [web, ingress()], was: [shop], now: [service({ port: 81 })] },
      '!traffic/route',
      /only 81/
    ],
    [
      'both move together',
      { beside: [web], was: [shop, ingress()], now: [service({ port: 81 }), ingress('shop', 81)] }
    ],
    ['its Service is deleted', { beside: [web, ingress()], was: [shop] }, '!traffic/route', /deleted/],
    ['it is switched off', { beside: [web, shop], was: [ingress()] }],
    ['a new one names a missing Service', { now: [ingress('store')] }, 'advice/broken-route', /store/],
    [
      'an operator may make that Service',
      { now: [ingress('store')], touched: operator },
      'advice/not-there-yet',
      /store/
    ],
    [
      'a new path is wrong',
      {
        beside: [shop],
        was: [ingress()],
        now: [ingress('shop', 80, { rules: [{ http: { paths: [{ backend: backend('api', 80) }] } }] })]
      },
      'advice/broken-route',
      /api/
    ],
    [
      'the fault is older',
      { beside: [shop], was: [ingress('shop', 81)], now: [ingress('shop', 81)] },
      'advice/older-fault',
      /81/
    ],
    ["the fault is older, and another's", { beside: [ingress('shop', 81)], was: [shop], now: [shop] }],
    ['the Services were not read', { now: [ingress('store')], unread: ['Service'] }],
    ['the state before was not read', { beside: [shop], now: [ingress('shop', 81)] }, 'advice/broken-route', /81/],
    [
      "an HTTPRoute's port is edited",
      { beside: [shop], was: [httpRoute('shop', 80)], now: [httpRoute('shop', 81)] },
      '!traffic/route',
      /HTTPRoute.*81/
    ],
    [
      'the class is misspelt',
      { beside: [shop, named('IngressClass', 'nginx')], was: [withClass('nginx')], now: [withClass('ngnix')] },
      '!traffic/route',
      /ngnix/
    ],
    [
      'the classes may not be read',
      { beside: [shop], was: [withClass('nginx')], now: [withClass('ngnix')], unread: ['IngressClass'] }
    ],
    [
      'the TLS Secret is misspelt',
      { beside: [shop, oldSecret], was: [tls('settings')], now: [tls('setings')] },
      '!traffic/route',
      /setings/
    ],
    ['the TLS Secret is deleted', { beside: [shop, tls('settings')], was: [oldSecret] }, '!traffic/route', /deleted/],
    ['a new TLS Secret is missing', { beside: [shop], now: [tls('cert')] }, 'advice/broken-route', /cert/],
    [
      'cert-manager is asked for it',
      { beside: [shop], now: [tls('cert', { annotations: { 'cert-manager.io/issuer': 'a' } })] }
    ],
    [
      'a Certificate is slow',
      { beside: [shop, custom('Certificate', 'c', { secretName: 'cert' })], now: [tls('cert')] }
    ]
  ],
  configuration: [
    [
      'a key is renamed',
      { beside: [reading('configMap')], was: [settings({ mode: 'a' })], now: [settings({ MODE: 'a' })] },
      '!config/missing-key',
      /mode/
    ],
    [
      'the reference is optional',
      { beside: [reading('configMap', { optional: true })], was: [settings({ mode: 'a' })] }
    ],
    [
      'the key was gone before',
      { beside: [reading('configMap')], was: [settings({ a: '1' })], now: [settings({ a: '2' })] }
    ],
    [
      'the ConfigMap is deleted',
      { beside: [reading('configMap')], was: [settings({ mode: 'a' })] },
      '!config/missing-configmap',
      /settings/
    ],
    ['it goes with its reference', { was: [reading('configMap'), settings({ mode: 'a' })], now: [web] }],
    ['no container mounts it', { beside: [mounting({ configMap: { name: 'settings' } }, false)], was: [settings({})] }],
    [
      'a mounted Secret is deleted',
      { beside: [mounting({ secret: { secretName: 'settings' } })], was: [oldSecret] },
      '!config/missing-secret',
      /settings/
    ],
    [
      'an operator makes it again',
      { beside: [reading('secret'), custom('SealedSecret', 'settings')], was: [oldSecret] }
    ],
    [
      'a Secret loses a key',
      { beside: [reading('secret')], was: [oldSecret], now: [secret(['MODE'], 1)] },
      '!config/missing-key',
      /mode/
    ],
    [
      'stringData may have left it there',
      { beside: [reading('secret')], was: [oldSecret], now: [secret(['other'], 1, { field: 'stringData' })] }
    ],
    [
      'a Secret changes',
      { beside: [reading('secret')], was: [oldSecret], now: [secret(['mode'], 1)] },
      'advice/config-not-loaded',
      /if a key that they read changed/
    ],
    [
      'nothing else explains the write',
      rewritten(team('a'), team('a')),
      'advice/config-not-loaded',
      /values are still/
    ],
    [
      'a new writer patches a key',
      rewritten({}, { manager: 'kubectl-patch' }),
      'advice/config-not-loaded',
      /values are still/
    ],
    ['it loses its label', rewritten(team('a'), { fields: { 'f:metadata': {} } })],
    ['its label changes', rewritten(team('a'), team('b'))],
    ['it becomes immutable', rewritten({}, { fields: { 'f:immutable': {} } })],
    ['its first server-side apply', rewritten({}, { manager: 'kubectl', operation: 'Apply' })],
    [
      'Helm changes a value and a label',
      rewritten(team('a'), team('b'), ['mode']),
      'advice/config-not-loaded',
      /values are still/
    ],
    ['Helm changes no value', rewritten(team('a'), {}, [])],
    ['Helm changes a value that is not read', rewritten({}, {}, ['other'])],
    ['kubectl only says that it did', { beside: [reading('secret')], was: [oldSecret], now: [secret(['mode'], -60)] }],
    [
      'perhaps only in a label',
      {
        beside: [reading('secret')],
        was: [oldSecret],
        now: [secret(['mode'], 1, { fields: { 'f:metadata': { 'f:annotations': { 'f:build': {} } } } })]
      }
    ],
    ['it is made anew', { beside: [reading('secret')], was: [oldSecret], now: [secret(['mode'], 1, { created: 1 })] }],
    [
      'its files follow the change',
      { beside: [mounting({ secret: { secretName: 'settings' } })], was: [oldSecret], now: [secret(['mode'], 1)] }
    ],
    [
      'a new reference, before the merge',
      { was: [web], now: [reading('configMap')], startedAt: undefined },
      '!config/missing-configmap',
      /settings/
    ]
  ],
  deleted: [
    ['the workload behind an Ingress', { beside: [shop, ingress()], was: [web] }, '!traffic/selector', /front/],
    ['the workload behind a bare Service', { beside: [shop], was: [web] }, 'advice/no-service-match', /web/],
    ['a workload that is renamed', { beside: [shop, ingress()], was: [web], now: [labelled('app', { app: 'web' })] }],
    ["an operator's pods take over", { beside: [shop, ingress(), operatorsPod], was: [web] }],
    ['the only Service of running pods', { beside: [web], was: [shop] }, 'advice/deleted-service', /still runs/],
    ['a Service that is renamed', { beside: [web], was: [shop], now: [service({}, {}, 'store')] }],
    [
      'but a pod still names it',
      {
        beside: [deployment('web', ({ app }) => app({ env: [{ name: 'API_URL', value: 'http://shop:80' }] }))],
        was: [shop],
        now: [service({}, {}, 'store')]
      },
      'advice/deleted-service',
      /names it/
    ],
    ['everything', { was: [web, shop, ingress(), autoscaler(), budget('web')] }],
    [
      'a service account in use',
      { beside: [deployment('web', ({ pod }) => pod({ serviceAccountName: 'shop' }))], was: [account] },
      '!create/missing-service-account',
      /shop/
    ],
    ['one that is not', { beside: [web], was: [account] }],
    [
      'a claim in use',
      {
        beside: [mounting({ persistentVolumeClaim: { claimName: 'data' } })],
        was: [named('PersistentVolumeClaim', 'data')]
      },
      '!volume/missing-claim',
      /data/
    ]
  ],
  CronJob: [
    ['the tag is empty', { was: [cronJob()], now: [image('registry.test/app:')] }, '!image/invalid-name', /invoices/],
    ['it is new', { now: [image('registry.test/app:')] }, 'image/invalid-name', /invoices/],
    [
      'it is suspended',
      { was: [cronJob()], now: [cronJob(({ app }) => app({ image: 'app:' }), { suspend: true })] },
      'image/invalid-name',
      /invoices/
    ],
    ['the tag is gone', { was: [cronJob()], now: [image('registry.test/app')] }, 'advice/image-lost-tag', /v1/],
    ['the tag is another', { was: [cronJob()], now: [image('registry.test/app:v2')] }],
    [
      'memory has no unit',
      { was: [cronJob()], now: [cronJob(({ app }) => app({ resources: { limits: { memory: '64m' } } }))] },
      '!config/memory-unit',
      /64Mi/
    ],
    [
      'it names a missing Secret',
      { was: [cronJob()], now: [cronJob(({ app }) => app({ envFrom: [{ secretRef: { name: 'db' } }] }))] },
      '!config/missing-secret',
      /db/
    ]
  ],
  autoscalers: [
    [
      'the target is misspelt',
      { beside: [sized()], was: [autoscaler()], now: [autoscaler('wbe')] },
      '!release/autoscaler',
      /wbe/
    ],
    ['a new one has no target', { now: [autoscaler('wbe')] }, 'release/autoscaler', /wbe/],
    [
      'the requests are dropped',
      { beside: [autoscaler()], was: [sized()], now: [web] },
      '!release/autoscaler',
      /no cpu request/
    ],
    ['a limit stands in', { beside: [autoscaler()], was: [sized()], now: [sized('limits')] }],
    [
      'a LimitRange stands in',
      {
        beside: [
          autoscaler(),
          named('LimitRange', 'a', { spec: { limits: [{ type: 'Container', defaultRequest: { cpu: '1' } }] } })
        ],
        was: [sized()],
        now: [web]
      }
    ],
    [
      'the metric needs none',
      { beside: [web], now: [autoscaler('web', [{ resource: { name: 'cpu', target: { type: 'AverageValue' } } }])] }
    ],
    [
      'the manifest sets replicas',
      {
        beside: [sized(), autoscaler()],
        touched: [{ kind: 'Deployment', name: 'web', action: 'changed', replicas: 2 }]
      },
      'advice/replicas-and-autoscaler',
      /replicas/
    ],
    [
      'a budget loses its pods',
      { beside: [web], was: [budget('web')], now: [budget('wbe')] },
      '!release/disruption-budget',
      /app=wbe/
    ],
    ['a new budget has none', { now: [budget('wbe')] }, 'release/disruption-budget', /app=wbe/],
    [
      'a budget moves to a label that pods get while they run',
      { beside: [web, ownedPod('leader')], was: [budget('web')], now: [budget('leader')] }
    ],
    [
      'a budget is left with the pods of the old template',
      { beside: [ownedPod('web'), budget('web')], was: [web], now: [labelled('web', { app: 'shop' })] },
      '!release/disruption-budget',
      /app=web/
    ],
    ["a budget is for an operator's pods", { beside: [operatorsPod], now: [budget('web')] }]
  ],
  access: [
    [
      "a policy has the Service's port",
      { beside: [web, shop], now: [policy([{ ports: [{ port: 80 }] }])] },
      'advice/network-policy',
      /8080/
    ],
    ['a policy denies all', { beside: [web, shop], now: [policy()] }, 'advice/network-policy', /8080/],
    [
      'another allows it by name',
      { beside: [web, shop], now: [policy(), policy([{ ports: [{ port: 'http' }] }], 'http')] }
    ],
    [
      'a policy leaves out only the metrics',
      {
        beside: [web, service({}, { ports: [{ port: 80, targetPort: 8080 }, { port: 9090 }] })],
        now: [policy([{ ports: [{ port: 8000, endPort: 8100 }] }])]
      }
    ],
    [
      'a binding is for another namespace',
      { now: [account, binding(['shop', 'staging'])] },
      'advice/role-binding',
      /staging/
    ],
    ['and for this one too', { now: [account, binding(['shop', 'staging'], ['shop', 'shop'])] }],
    ["a binding is for another team's account", { now: [account, binding(['prometheus', 'monitoring'])] }],
    ['a binding misspells the account', { now: [account, binding(['shpo', 'shop'])] }, 'advice/role-binding', /shpo/]
  ]
}

describe.each(Object.entries(ROWS))('%s', (_, rows) => {
  test.each(rows.map(([name, change, cause, title]) => ({ name, change, cause, title })))(
    '$name',
    ({ change, cause, title }) => {
      const found = check(change).map((each) => [`${each.broke ? '!' : ''}${each.cause}`, String(each.title)])
      expect(found).toEqual(cause ? [[cause, expect.stringMatching(title)]] : [])
    }
  )
})

describe('before the deploy, what the release has yet to make', () => {
  const failures = (change) =>
    check({ startedAt: undefined, ...change }).flatMap(({ broke, cause }) => (broke ? cause : []))
  const job = (...args) =>
    named('Job', 'hook', { spec: { template: { spec: { containers: [{ name: 'app', args }] } } } })

  test('a key of a Secret that an operator writes', () => {
    const change = { beside: [secret(['other'], -600)], was: [web], now: [reading('secret')] }
    expect(failures(change)).toEqual(['config/missing-key'])
    expect(failures({ ...change, touched: operator })).toEqual([])
  })

  test('a Secret that a Job is told to create', () => {
    expect(failures({ now: [reading('secret'), job('migrate', 'settings')] })).toEqual(['config/missing-secret'])
    expect(failures({ now: [reading('secret'), job('create', '--secret-name=settings')] })).toEqual([])
  })
})

test("a CronJob's edit and patch go into its job template", () => {
  const [{ edits, commands }] = check({ was: [cronJob()], now: [image('registry.test/App:v2')] })
  expect(edits).toMatchObject([{ object: { kind: 'CronJob' }, change: { value: 'registry.test/app:v2' } }])
  expect(commands[0].steps[0]).toContain('cronjob/invoices')
  expect(commands[0].steps[0].at(-1).at(-1).path).toBe('/spec/jobTemplate/spec/template/spec/containers/0/image')
})

test.each([
  ['busybox', true],
  ['localhost:5000/a/b_c__d--e:V1.2_3', true],
  ['Registry.test/app', true],
  ['[::1]:5000/app:1', true],
  [`app:v1@sha256:${'a'.repeat(64)}`, true],
  ['app:', false],
  [':v1', false],
  ['registry.test//app', false],
  ['registry.test/App', false],
  ['app:feature/login', false],
  ['app:$TAG', false],
  ['app@sha256:abc', false]
])('the image %s is valid: %s', (name, valid) => expect(isValidImage(name)).toBe(valid))
