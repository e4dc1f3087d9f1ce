// The objects are constructed.
import { expect, test } from 'vitest'
import { checksBeforeDeploy } from '../../src/causes/check/checks.js'
import { problemsOf } from '../../src/check/change.js'

const HTTP = [{ name: 'http', containerPort: 8080 }]
const fails = (value) => [{ cause: 'readiness/wrong-port', broke: true, edits: [value ? { change: { value } } : {}] }]

const deployment = (container) => ({
  kind: 'Deployment',
  metadata: { name: 'web', namespace: 'shop', uid: 'web' },
  spec: {
    replicas: 1,
    selector: {},
    template: {
      metadata: { labels: { app: 'web' } },
      spec: { containers: [{ name: 'app', image: 'app:1', ...container }] }
    }
  }
})

function problems(container, live = {}) {
  const touched = [{ kind: 'Deployment', name: 'web', action: live.Deployment ? 'changed' : 'created' }]
  const change = { namespace: 'shop', objects: [deployment(container)], touched }
  return problemsOf(change, checksBeforeDeploy([{ kind: 'Deployment', name: 'web' }]), { read: async () => live })
}

test("a port of another name is not taken for the probe's while there is a second one", async () => {
  const ports = [{ containerPort: 8080 }, { name: 'metrics', containerPort: 9090 }]
  const [{ edits }] = await problems({ ports, readinessProbe: { httpGet: { port: 'http' } } })
  expect(edits.map(({ change }) => change)).toEqual([undefined])
})

test.for([
  [{ ports: HTTP, readinessProbe: { httpGet: { port: 'web' } } }, fails('http')],
  [{ startupProbe: { tcpSocket: { port: 'web' } } }, fails()],
  [{ ports: HTTP, readinessProbe: { httpGet: { port: 'http' } } }, []],
  [{ ports: HTTP, readinessProbe: { httpGet: { port: 9090 } } }, []],
  [{ readinessProbe: { exec: { command: ['true'] } } }, []]
])("a probe's port in %j", async ([container, expected]) => {
  expect(await problems(container)).toMatchObject(expected)
})

const METRICS = { name: 'metrics', containerPort: 9090 }
const RENAMED = [METRICS, { name: 'public', containerPort: 8080 }]
const PROBES = { readinessProbe: { httpGet: { port: 'http' } }, livenessProbe: { tcpSocket: { port: 'http' } } }

test.for([
  ['renamed', RENAMED, [], ['readinessProbe/httpGet/port public', 'livenessProbe/tcpSocket/port public']],
  ['renamed under a Service', RENAMED, ['http'], ['ports/public http']],
  ['renamed, with a Service on each name', RENAMED, ['http', 'public'], []],
  ['left with no name', [METRICS, { containerPort: 8080 }], ['http'], ['ports/1/name http']],
  ['removed', [METRICS], [], []]
])('the cure for a port that is %s keeps the traffic', async ([, ports, targets, expected]) => {
  const Service = targets.map((targetPort) => ({
    kind: 'Service',
    metadata: { name: targetPort, namespace: 'shop' },
    spec: { selector: { app: 'web' }, ports: [{ port: 80, targetPort }] }
  }))
  const live = { Deployment: [deployment({ ports: [METRICS, ...HTTP], ...PROBES })], Service }
  const { edits } = (await problems({ ports, ...PROBES }, live)).find(({ cause }) => cause === 'readiness/wrong-port')
  const changes = edits.flatMap(({ path, change }) =>
    change ? `${path.slice(5).join('/')} ${change.value ?? change.key}` : []
  )
  expect(changes).toEqual(expected)
})

const onPort = (port, ports = [METRICS]) => ({ ports, readinessProbe: { httpGet: { port } } })
const leadingTo = (targetPort) => ({
  kind: 'Service',
  metadata: { name: 'web', namespace: 'shop' },
  spec: { selector: { app: 'web' }, ports: [{ port: 80, targetPort }] }
})

test.for([
  ['the probe worked on another', onPort('http'), { Deployment: [deployment(onPort(8080))] }, 8080],
  ['a Service leads to another', onPort('http'), { Service: [leadingTo(8080)] }, undefined],
  ['the probe was meant for it', onPort('metrisc'), { Deployment: [deployment(onPort(8080))] }, 'metrics'],
  ['the app has moved to it', onPort('web'), { Deployment: [deployment(onPort('http', HTTP))] }, 'metrics']
])('the cure where one port is declared, and %s', async ([, container, live, value]) => {
  const { edits } = (await problems(container, live)).find(({ cause }) => cause === 'readiness/wrong-port')
  expect(edits[0].change?.value).toBe(value)
})

test.for([
  ['a Service may mean another than the probe', [{ name: 'management', containerPort: 9000 }], 9000, ['http'], []],
  ['its name is near that of the TLS port', [{ name: 'https', containerPort: 8443 }], 8080, [], ['ports/0/name http']]
])('the cure where a port has no name, and %s', async ([, others, probed, targets, expected]) => {
  const ports = [{ containerPort: 8080 }, ...others]
  const live = { Deployment: [deployment(onPort(probed, ports))], Service: targets.map(leadingTo) }
  const { edits } = (await problems(onPort('http', ports), live)).find(({ cause }) => cause === 'readiness/wrong-port')
  const changes = edits.flatMap(({ path, change }) => (change ? `${path.slice(5).join('/')} ${change.value}` : []))
  expect(changes).toEqual(expected)
})

test("a sidecar's probe counts too", async () => {
  const web = deployment({})
  web.spec.template.spec.initContainers = [
    { name: 'proxy', image: 'a:1', restartPolicy: 'Always', ...onPort('metrisc') }
  ]
  const change = {
    namespace: 'shop',
    objects: [web],
    touched: [{ kind: 'Deployment', name: 'web', action: 'created' }]
  }
  const found = await problemsOf(change, checksBeforeDeploy([{ kind: 'Deployment', name: 'web' }]))
  expect(found).toMatchObject(fails('metrics'))
})
