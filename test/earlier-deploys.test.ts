// What earlier deploys left in the cluster, constructed from recordings, is not held against this one.
import { describe, expect, test, vi } from 'vitest'
import { readSettings } from '../src/settings/settings.js'
import { releaseTargets } from '../src/targets/helm.js'
import { resolveTargets } from '../src/targets/resolve.js'
import { startKubernetes, stateOf } from './support/kubernetes.js'
import { runCli } from './support/process.js'
import { recorded } from './support/recordings.js'
import { diagnose } from './support/replay.js'

const MINUTE = 60_000
const DAY = 1440 * MINUTE
const iso = (time) => new Date(time).toISOString()

/** The end of a recording, seen days later, when its events have expired. */
function daysAfter(name, days, edit = () => {}) {
  const recording = recorded(name)
  const state = stateOf(recording)
  const at = state.now + days * DAY
  const put = state.objects.filter(({ kind }) => kind !== 'Event')
  edit((kind) => put.filter((object) => object.kind === kind), at)
  const reads = Object.assign({}, ...recording.frames.map((frame) => frame.reads))
  return { ...recording, inputs: {}, startedAt: at, frames: [{ at, put, reads }] }
}
const isNew = ({ spec }) => (spec.template?.spec ?? spec).containers[0].image.endsWith('v2')

describe('a rollback', () => {
  async function attempt(recording) {
    const writes = []
    const tamper = (cluster) => ({ ...cluster, patch: async (...write) => writes.push(write) })
    const { report } = await diagnose(recording, { rollback: 'true', grace: '0' }, { tamper })
    return { writes, rollback: report.workloads.find(({ name }) => name === 'web').rollback }
  }
  const refused = { writes: [], rollback: { written: false, text: expect.stringContaining('did not change it') } }

  test.for(['statefulset-wrong-port', 'daemonset-wrong-path', 'readiness-wrong-port'])(
    'leaves %s alone among other workloads, weeks after it broke',
    async (name) => {
      const recording = daysAfter(name, 21)
      const other = { ...recording.targets[0], name: 'other' }
      expect(await attempt({ ...recording, targets: [...recording.targets, other] })).toMatchObject(refused)
    }
  )

  test('does not answer a failed scale-up of a revision that was once returned to', async () => {
    const recording = daysAfter('three-replicas', 21, (all, now) => {
      const [deployment] = all('Deployment')
      deployment.spec.replicas = 4
      for (const write of deployment.metadata.managedFields) write.time = iso(now - 1000)
      const set = all('ReplicaSet').find(isNew)
      set.metadata.annotations['deployment.kubernetes.io/revision-history'] = '0'
      const message = 'pods "web-x" is forbidden: exceeded quota: q, requested: pods=1, used: pods=3, limited: pods=3'
      set.status.conditions = [{ type: 'ReplicaFailure', status: 'True', reason: 'FailedCreate', message }]
    })
    recording.frames[0].put = recording.frames[0].put.filter((object) => object.kind !== 'Pod' || isNew(object))
    expect(await attempt(recording)).toMatchObject(refused)
  })
})

test("yesterday's restart is no fault of today's scale-up", async () => {
  const recording = daysAfter('three-replicas', 4, (all, now) => {
    const [restarted, starting] = all('Pod').filter(isNew)
    const terminated = { exitCode: 137, reason: 'OOMKilled', startedAt: iso(now - 4 * DAY), finishedAt: iso(now - DAY) }
    Object.assign(restarted.status.containerStatuses[0], {
      restartCount: 1,
      lastState: { terminated },
      state: { running: { startedAt: iso(now - DAY) } }
    })
    starting.metadata.creationTimestamp = iso(now)
    starting.status.conditions = [{ type: 'Ready', status: 'False', lastTransitionTime: iso(now) }]
    Object.assign(starting.status.containerStatuses[0], { ready: false, state: { running: { startedAt: iso(now) } } })
    all('Deployment')[0].status.availableReplicas = 2
  })
  const { report } = await diagnose(recording, { grace: '0', timeout: '3s' })
  expect(report).toMatchObject({ status: 'timed-out', cause: 'rollout/timeout-too-short' })
})

describe.concurrent('a Job that a selector matches', () => {
  async function follow(onFinished, jobs, ...flags) {
    const state = stateOf(recorded('three-replicas'))
    const { metadata } = state.objects.find(({ kind }) => kind === 'Deployment')
    metadata.labels = { part: 'shop' }
    const job = ([type, age, name = 'migrate'], index) => ({
      kind: 'Job',
      metadata: {
        name: `${name}-${index}`,
        uid: `job-${index}`,
        namespace: metadata.namespace,
        labels: metadata.labels,
        creationTimestamp: iso(state.now - age - MINUTE)
      },
      spec: {
        selector: { matchLabels: { job: `${index}` } },
        template: { spec: { containers: [{ name: 'migrate', image: 'registry.test/app:v1' }] } }
      },
      status: { conditions: [{ type, status: 'True', lastTransitionTime: iso(state.now - age) }] }
    })
    state.objects.push(...jobs.map(job))
    const { kubeconfig, stop } = await startKubernetes(state)
    onFinished(stop)
    const { stdout } = await runCli([
      '--kubeconfig',
      kubeconfig,
      '-o',
      'json',
      '-l',
      'part=shop',
      '--wait=false',
      ...flags
    ])
    const { status, workloads, skipped } = JSON.parse(stdout)
    const names = (list) => list.map(({ name }) => name).sort()
    return { status, followed: names(workloads), skipped: names(skipped) }
  }

  test('fails the step if it has just failed', async ({ expect, onTestFinished }) => {
    expect(await follow(onTestFinished, [['Failed', MINUTE]])).toMatchObject({ status: 'failed', skipped: [] })
  })

  test('fails the step though a different Job was made afterwards', async ({ expect, onTestFinished }) => {
    const jobs = [
      ['Failed', 10 * MINUTE, 'db-migrate'],
      ['Complete', 0, 'db-seed']
    ]
    expect(await follow(onTestFinished, jobs)).toMatchObject({ status: 'failed', skipped: [] })
  })

  test('is followed while it runs', async ({ expect, onTestFinished }) => {
    expect((await follow(onTestFinished, [['Running', 10 * MINUTE]])).followed).toEqual(['migrate-0', 'web'])
  })

  test.for([
    ['has been stuck for days', [['Running', 3 * DAY]]],
    ['failed days ago', [['Failed', 3 * DAY]]],
    [
      'failed before the next was made',
      [
        ['Failed', 10 * MINUTE],
        ['Complete', 0]
      ]
    ]
  ])('is skipped if it %s', async ([, jobs], { expect, onTestFinished }) => {
    expect(await follow(onTestFinished, jobs)).toMatchObject({ status: 'succeeded', skipped: ['migrate-0'] })
  })

  test.for(['Complete', 'Failed'])(
    'need not carry the expected image once it is %s',
    async (type, { expect, onTestFinished }) => {
      expect(await follow(onTestFinished, [[type, MINUTE]], '--expect-image', ':v2')).toMatchObject({
        status: 'succeeded',
        followed: ['web']
      })
    }
  )
})

describe('a hook of a Helm release', () => {
  const NOW = Date.parse('2026-03-01T12:00:00Z')
  const member = (release) => ({
    kind: 'Deployment',
    metadata: {
      name: release,
      namespace: 'shop',
      annotations: { 'meta.helm.sh/release-name': release },
      managedFields: [{ manager: 'helm', time: iso(NOW - 10 * MINUTE) }]
    },
    spec: { replicas: 1 }
  })
  const unfinished = (age) => ({
    kind: 'Job',
    metadata: {
      name: 'store-migrate',
      namespace: 'shop',
      annotations: { 'helm.sh/hook': 'pre-upgrade' },
      creationTimestamp: iso(NOW - age)
    },
    spec: { template: {} }
  })
  const ended = (reason, age, name = 'store-migrate') => ({
    kind: 'Event',
    metadata: {},
    involvedObject: { kind: 'Job', name, uid: name },
    reason,
    lastTimestamp: iso(NOW - age)
  })
  const failed = (...rest) => ended('BackoffLimitExceeded', ...rest)
  const manifests = [
    { kind: 'Deployment', name: 'store', followable: true },
    { kind: 'Job', name: 'store-migrate', followable: true, helmHook: 'pre-upgrade' }
  ]
  const WAYS = {
    release: { selection: readSettings({ 'helm-release': 'store' }).selection, manifests: [] },
    manifests: { selection: readSettings({ manifests: 'rendered.yaml' }).selection, manifests }
  }
  async function followsHook(way, object, afterFailedDeploy = true, deployedAfter = undefined) {
    const objects = [member('store'), member('store-admin'), object]
    const cluster = { list: async (wanted) => ({ items: objects.filter(({ kind }) => kind === wanted) }) }
    const { followed } = await resolveTargets({
      ...WAYS[way],
      cluster,
      namespace: 'shop',
      afterFailedDeploy,
      deployedAfter,
      now: () => NOW
    })
    return followed.some(({ kind }) => kind === 'Job')
  }

  test.for([
    [true, 'is running', unfinished(MINUTE)],
    [false, 'has been stuck for days', unfinished(3 * DAY)],
    [true, 'failed and was deleted', failed(MINUTE)],
    [false, 'completed and was deleted', ended('Completed', MINUTE)],
    [false, "failed before Helm's last write", failed(20 * MINUTE)],
    [false, "was another release's", failed(MINUTE, 'store-admin-migrate')],
    [false, "was a CronJob's run", failed(MINUTE, 'store-report-29538000')]
  ])('is followed (%s) if it %s', async ([expected, , object]) => {
    expect(await followsHook('release', object)).toBe(expected)
  })

  const keptFailure = {
    ...unfinished(3 * MINUTE),
    status: { conditions: [{ type: 'Failed', status: 'True', lastTransitionTime: iso(NOW - 2 * MINUTE) }] }
  }

  test.for([keptFailure, failed(2 * MINUTE)])('is not blamed if it failed before this run: $kind', async (object) => {
    expect(await followsHook('release', object, true, NOW - 5 * MINUTE)).toBe(true)
    expect(await followsHook('release', object, true, NOW - MINUTE)).toBe(false)
  })

  test("belongs to the namespace's only release, whatever its name", () => {
    const hook = unfinished(MINUTE)
    hook.metadata.name = 'migrate'
    const followed = (...objects) => releaseTargets('store', objects, NOW).followed.map(({ name }) => name)
    expect(followed(member('store'), hook)).toEqual(['store', 'migrate'])
    expect(followed(member('store'), member('other'), hook)).toEqual(['store'])
  })

  test('costs one list of events, however many are deleted', async () => {
    const list = vi.fn(async (kind) => ({ items: kind === 'Deployment' ? [member('store')] : [] }))
    const twoHooks = [...manifests, { ...manifests[1], name: 'store-seed' }]
    await resolveTargets({
      ...WAYS.manifests,
      manifests: twoHooks,
      cluster: { list },
      namespace: 'shop',
      now: () => NOW
    })
    expect(list.mock.calls.filter(([kind]) => kind === 'Event')).toHaveLength(1)
  })

  test('once deleted, fails a step that waits only if a manifest names it', async () => {
    expect(await followsHook('release', failed(MINUTE), false)).toBe(false)
    expect(await followsHook('manifests', failed(MINUTE), false)).toBe(true)
    expect(await followsHook('manifests', failed(20 * MINUTE), false)).toBe(false)
  })
})
