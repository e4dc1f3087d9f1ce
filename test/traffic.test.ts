// Variants of the recorded rollouts, constructed by editing them.
import { describe, expect, test } from 'vitest'
import { ApiError } from '../src/cluster/api.js'
import { configMapUses } from '../src/kube/config-maps.js'
import configuration from './scenarios/configuration.js'
import { edited, objectsOf, recorded, startingAt } from './support/recordings.js'
import { diagnose } from './support/replay.js'

const causes = ({ findings }) => findings.map(({ cause }) => cause)
const atItsEnd = (recording) => startingAt(recording, recording.frames.length - 1)
const forbidding = (forbidden) => ({
  tamper: (cluster) => ({
    ...cluster,
    list: (kind, ...rest) =>
      kind === forbidden ? Promise.reject(new ApiError('forbidden', 'no')) : cluster.list(kind, ...rest)
  })
})

describe('what cannot be read is said, and fails nothing', () => {
  test.for([
    ['traffic-label-changed', 'Service', 'services', undefined],
    ['traffic-label-changed', 'EndpointSlice', 'endpointslices', 'advice/no-service-match'],
    ['traffic-port-renamed', 'EndpointSlice', 'endpointslices', 'advice/broken-route'],
    ['traffic-ingress-names-another-port', 'Ingress', 'ingresses', undefined],
    ['config-in-env-changed', 'ConfigMap', 'configmaps', undefined]
  ])('%s without %s', async ([name, kind, plural, warning]) => {
    const result = await diagnose(recorded(name), {}, forbidding(kind))
    expect(result.report.status).toBe('succeeded')
    expect(result.report.missing).toEqual([`The ${plural} could not be read (forbidden).`])
    expect(causes(result).filter((cause) => cause !== 'advice/nothing-rolled-out')).toEqual(warning ? [warning] : [])
  })
})

describe.for(['traffic-label-changed', 'traffic-port-renamed', 'traffic-port-moved-for-two-services'])('%s', (name) => {
  test('gets the whole grace, however late the step starts', async () => {
    const { report } = await diagnose(atItsEnd(recorded(name)), { grace: '45s' })
    expect(report.status).toBe('failed')
    expect(report.seconds).toBeGreaterThanOrEqual(45)
    expect(report.seconds).toBeLessThan(48)
  })

  test('does not fail a later run that changed nothing', async () => {
    const recording = atItsEnd(recorded(name))
    const later = recording.startedAt + 300_000
    const frames = recording.frames.map((frame) => ({ ...frame, at: later }))
    const { report } = await diagnose({ ...recording, startedAt: later, frames }, {}, { runStartedAt: later - 60_000 })
    expect(report.status).toBe('succeeded')
  })

  test('is a warning with on-unreachable: warn', async () => {
    const { report, findings } = await diagnose(recorded(name), { 'on-unreachable': 'Warn' })
    expect(report.status).toBe('succeeded')
    expect(findings[0]).toMatchObject({ cause: expect.stringMatching(/^traffic\//), severity: 'warning' })
  })
})

test('a Service that came after the revision never served the old one', async () => {
  const recording = recorded('traffic-label-changed')
  const creationTimestamp = new Date(recording.startedAt + 5000).toISOString()
  const result = await diagnose(
    edited(recording, 'Service', ({ metadata }) => Object.assign(metadata, { creationTimestamp }))
  )
  expect(result.report.status).toBe('succeeded')
  expect(causes(result)).toContain('advice/no-service-match')
})

test('an old pod that the EndpointSlice still lists does not count as another workload', async () => {
  const recording = recorded('traffic-label-changed')
  const old = objectsOf(recording, 'ReplicaSet').find(({ metadata }) => metadata.labels.track === 'live')
  const endpoints = [
    { addresses: ['10.0.0.1'], conditions: { ready: true }, targetRef: { name: `${old.metadata.name}-x7k2p` } }
  ]
  const { report } = await diagnose(edited(recording, 'EndpointSlice', (slice) => Object.assign(slice, { endpoints })))
  expect(report.cause).toBe('traffic/selector')
})

test.for(['argo-blue-green-promotes-itself', 'argo-blue-green-awaits-promotion'])(
  '%s passes while its Service is pinned to the stable revision',
  async (name) => {
    const recording = recorded(name)
    const [{ namespace }] = recording.targets
    for (const frame of recording.frames) {
      const hash = frame.put?.find(({ kind }) => kind === 'Rollout')?.status.stableRS
      const spec = { selector: { app: 'web', 'rollouts-pod-template-hash': hash }, ports: [{ port: 8080 }] }
      if (hash) frame.put.push({ kind: 'Service', metadata: { name: 'web', namespace, uid: 'service' }, spec })
    }
    Object.assign(recording.frames[0].reads, { [`${namespace}/Service`]: 'ok', [`${namespace}/EndpointSlice`]: 'ok' })
    expect(objectsOf(recording, 'Service')).not.toEqual([])
    const { report, summary } = await diagnose(recording)
    expect(report.status).toBe('succeeded')
    expect(summary).not.toMatch(/Service/)
  }
)

test.for([
  ['traffic-label-changed', undefined],
  ['traffic-port-renamed', undefined],
  ['traffic-label-changed-for-one-of-two-services', /Service admin needs the new labels/],
  ['traffic-command-breaks-the-selector', /would not make Service shop select/],
  ['config-change-breaks-restarted-pods', /same changed ConfigMap/]
])('rollback writes only where it helps: %s', async ([name, refusal]) => {
  const writes = []
  const tamper = (cluster) => ({ ...cluster, patch: async (...write) => void writes.push(write) })
  const { report } = await diagnose(recorded(name), { rollback: 'true' }, { tamper })
  expect(writes).toHaveLength(refusal ? 0 : 1)
  if (refusal) expect(report.workloads[0].rollback.text).toMatch(refusal)
})

describe('ConfigMaps', () => {
  test.for(configuration)('$name is recorded without a value or its hash', ({ name }) => {
    const recording = recorded(name)
    const earlier = recording.targets.flatMap(({ before }) => before?.configMaps ?? [])
    for (const { data } of [...objectsOf(recording, 'ConfigMap'), ...earlier])
      for (const value of Object.values(data)) expect(value).toMatch(/^\W*\w*\W*#\d+$/)
    expect(JSON.stringify(recording)).not.toContain('private-')
  })

  test('a write with labels that the running pods have too was a write of data', async () => {
    const recording = edited(recorded('config-applied-with-another-label'), 'Pod', ({ metadata }) => {
      metadata.labels.version = '2'
    })
    expect(causes(await diagnose(recording))).toContain('advice/config-not-loaded')
  })

  test('a write from before the run needs no look', async () => {
    const recording = recorded('config-in-env-changed')
    const result = await diagnose(recording, {}, { runStartedAt: recording.startedAt + 60_000 })
    expect(causes(result)).toContain('advice/config-may-be-stale')
    expect(result.report.needsLook).toBeUndefined()
  })

  test('a container that restarted since has loaded the change', async () => {
    const recording = recorded('config-in-env-changed')
    const restarted = edited(recording, 'Pod', ({ status }) => {
      status.containerStatuses[0].state.running.startedAt = new Date(recording.startedAt).toISOString()
    })
    expect(causes(await diagnose(restarted))).not.toContain('advice/config-not-loaded')
  })

  test('a subPath reads the key that is mounted at that path', () => {
    const items = [
      { key: 'prod', path: 'app.yml' },
      { key: 'other', path: 'app.yml.old' }
    ]
    const volumes = [
      { name: 'files', projected: { sources: [{ secret: {} }, { configMap: { name: 'settings', items } }] } }
    ]
    expect(configMapUses({ volumeMounts: [{ name: 'files', subPath: 'app.yml' }] }, { volumes })).toEqual([
      { name: 'settings', keys: ['prod'], through: 'subPath' }
    ])
  })
})
