// The objects are constructed.
import { expect, test } from 'vitest'
import { checkServicePods } from '../../src/causes/check/traffic.js'
import { problemsOf } from '../../src/check/change.js'
import { deployment, named } from '../release/namespace.js'

const container = (name, containerPort, portName) => ({
  name,
  image: 'app:1',
  ports: [{ name: portName, containerPort }],
  readinessProbe: { tcpSocket: { port: containerPort } }
})
const web = (containers) => deployment('web', ({ pod }) => pod({ containers }))
const APP = container('app', 8080, 'http')
const EXPORTER = container('exporter', 9090, 'metrics')

test.for([
  ['is removed', 'metrics', [APP], undefined],
  ['is removed, and had a number', 9090, [APP], undefined],
  ['is removed while the app moves', 'metrics', [container('app', 8081, 'http')], undefined],
  ['is removed while the app moves and renames its port', 9090, [container('app', 8081, 'public')], undefined],
  ['renames its port', 'metrics', [APP, container('exporter', 9090, 'stats')], 'stats'],
  ['is replaced', 'metrics', [APP, container('agent', 9100, 'stats')], 'stats'],
  ['moves while the app does', 9090, [container('app', 8081), container('exporter', 9100)], 9100]
])("a sidecar's Service never gets the app's port when it %s", async ([, targetPort, containers, expected]) => {
  const Service = [
    named('Service', 'metrics', { spec: { selector: { app: 'web' }, ports: [{ port: 90, targetPort }] } })
  ]
  const touched = [{ kind: 'Deployment', name: 'web', action: 'changed' }]
  const reader = { read: async () => ({ Deployment: [web([APP, EXPORTER])], Service }) }
  const found = await problemsOf({ namespace: 'shop', objects: [web(containers)], touched }, [checkServicePods], reader)
  expect(found).toMatchObject([{ cause: 'traffic/target-port', broke: true }])
  expect(found[0].edits[0].change?.value).toBe(expected)
  if (!expected) expect(String(found[0].advice)).toMatch(/Put container exporter back/)
})

const withSidePort = (subject, containerPort) => ({ ...subject, ports: [...subject.ports, { containerPort }] })
const BACK = container('app', 3000)

test.for([
  ['is renamed', [withSidePort(container('app', 8080), 9090)], [container('web', 8081)], 8081],
  [
    'is swapped',
    [withSidePort(container('nginx', 8080), 9113), BACK],
    [withSidePort(container('envoy', 10000), 9901), BACK],
    10000
  ]
])('the probe shows where the port went when a container with two ports %s', async ([, was, now, value]) => {
  const Service = [named('Service', 'shop', { spec: { selector: { app: 'web' }, ports: [{ port: 8080 }] } })]
  const touched = [{ kind: 'Deployment', name: 'web', action: 'changed' }]
  const reader = { read: async () => ({ Deployment: [web(was)], Service }) }
  const found = await problemsOf({ namespace: 'shop', objects: [web(now)], touched }, [checkServicePods], reader)
  expect(found).toMatchObject([{ cause: 'traffic/target-port', broke: true, edits: [{ change: { value } }] }])
})
