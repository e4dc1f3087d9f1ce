// Constructed from the recordings of Argo Rollouts: states and refusals that those don't hold.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { ApiError } from '../src/cluster/api.js'
import { sameOnceRewritten } from '../src/kinds/argo/template.js'
import { analysisRunFields } from '../src/kube/argo.js'
import { readSettings } from '../src/settings/settings.js'
import { resolveTargets } from '../src/targets/resolve.js'
import { workload } from './scenarios/build.js'
import { refuse, startKubernetes, stateOf } from './support/kubernetes.js'
import { runCli, scratch } from './support/process.js'
import { edited, recorded, startingAt } from './support/recordings.js'
import { diagnose } from './support/replay.js'

const HOUR = 3_600_000
const atItsEnd = (name) => startingAt(recorded(name), recorded(name).frames.length - 1)
const statusOf = async (...args) => (await diagnose(...args)).report.status

describe('the status of a Rollout', () => {
  test.for([
    ['1', 'timed-out'],
    ['10', 'succeeded'],
    ['7d9c5b6f4', 'succeeded']
  ])('with observedGeneration %j at generation 9 gives %s', async ([observed, status]) => {
    const recording = edited(atItsEnd('argo-blue-green-promotes-itself'), 'Rollout', (rollout) => {
      rollout.metadata.generation = 9
      rollout.status.observedGeneration = observed
    })
    expect(await statusOf(recording, { timeout: '20s' })).toBe(status)
  })

  test("is not believed until the controller has seen the Deployment's new template", async () => {
    const recording = edited(atItsEnd('argo-template-in-a-deployment'), 'Deployment', (holder) => {
      holder.metadata.generation++
    })
    expect(await statusOf(recording, { timeout: '20s' })).toBe('timed-out')
  })

  test('an abort of the stable revision is no failure', async () => {
    const recording = edited(atItsEnd('argo-blue-green-promotes-itself'), 'Rollout', ({ status }) => {
      status.abort = true
    })
    expect(await statusOf(recording)).toBe('succeeded')
  })

  test('an abort by a person blames no metric of an earlier try', async () => {
    const recording = edited(atItsEnd('argo-analysis-fails'), 'Rollout', ({ status }) => {
      status.message = 'RolloutAborted: Rollout aborted update to revision 2'
    })
    const { summary } = await diagnose(recording)
    expect(summary).toMatch(/A person may have aborted it/)
    expect(summary).not.toMatch(/error-rate/)
  })

  test('an analysis that never ends does not hold the step for ever', async () => {
    const recording = edited(atItsEnd('argo-analysis-outlasts-the-timeout'), 'Rollout', ({ spec }) => {
      spec.progressDeadlineSeconds = 10
    })
    const { report } = await diagnose({ ...recording, inputs: {} })
    expect(report.headline).toMatch(/still waiting for analysis/)
    expect(report.status).toBe('timed-out')
    expect(report.seconds).toBeGreaterThan(3600)
  })

  test('a pause that outlasts the timeout is no pass for a Rollout that is named', async () => {
    const recording = atItsEnd('argo-came-along-and-outlasts-the-timeout')
    const named = JSON.parse(JSON.stringify(recording, (key, value) => (key === 'cameAlong' ? undefined : value)))
    const { report, summary } = await diagnose(named)
    expect(report.status).toBe('timed-out')
    expect(summary).toMatch(/a pause of 1 h|a pause of 60 min/)
  })
})

describe('a template that the controller has written back', () => {
  const withApp = (app) => ({ spec: { containers: [{ name: 'app', image: 'app:v2', ...app }] } })
  test.for([
    [{}, { resources: {} }, true],
    [
      { resources: { limits: { cpu: 0.7, memory: '1024Mi' } } },
      { resources: { limits: { cpu: '700m', memory: '1Gi' } } },
      true
    ],
    [{ env: [{ name: 'A', value: '' }], tty: false }, { env: [{ name: 'A' }] }, true],
    [{ resources: { limits: { cpu: 1 } } }, { resources: { limits: { cpu: '2' } } }, false],
    [{}, { image: 'app:v3' }, false]
  ])('%j and %j are the same: %s', ([before, after, same]) => {
    expect(sameOnceRewritten(withApp(before), withApp(after))).toBe(same)
  })

  test('is no newer deploy', async () => {
    const recording = recorded('argo-canary-awaits-promotion')
    const early = structuredClone(recording.frames[0])
    const rollout = early.put.find(({ kind }) => kind === 'Rollout')
    delete rollout.spec.template.spec.containers[0].resources
    Object.assign(rollout.status, { observedGeneration: '1' })
    Object.assign(rollout.metadata, { resourceVersion: '1' })
    const frames = [{ ...early, at: early.at - 2000 }, ...recording.frames]
    expect(await statusOf({ ...recording, startedAt: recording.startedAt - 2000, frames })).toBe('succeeded')
  })
})

test('of an AnalysisRun, no argument, provider or response is kept', () => {
  const secret = 'tangerine-submarine'
  const measurements = [{ value: `{"token":"${secret}"}` }, { value: '[0.2]' }]
  const kept = analysisRunFields({
    kind: 'AnalysisRun',
    metadata: { name: 'web', annotations: { note: secret } },
    spec: { args: [{ value: secret }], metrics: [{ name: 'up', provider: { web: { url: secret } } }] },
    status: { metricResults: [{ name: 'up', measurements, metadata: { ResolvedPrometheusQuery: secret } }] }
  })
  expect(JSON.stringify(kept)).not.toContain(secret)
  expect(JSON.stringify(kept)).toContain('[0.2]')
})

test('a context follows the name of the plugin, where kubectl accepts it', async () => {
  const { summary } = await diagnose(recorded('argo-analysis-fails'), { context: 'prod' })
  expect(summary).toMatch(/kubectl argo rollouts undo web --to-revision=1 -n \S+ --context prod/)
})

test.for([
  ['argo-probe-in-a-deployment-has-the-wrong-port', /workloadRef/],
  ['argo-analysis-is-inconclusive', /decision to a person/],
  ['argo-service-is-missing', /spec is invalid/]
])('%s is not rolled back', async ([name, reason]) => {
  const { report } = await diagnose(recorded(name), { rollback: 'true' })
  expect(report.workloads[0].rollback).toMatchObject({ written: false, text: expect.stringMatching(reason) })
})

describe('a step that names nothing', () => {
  const { objects, now } = stateOf(recorded('argo-analysis-fails'))
  const rollout = objects.find(({ kind }) => kind === 'Rollout')
  const { namespace } = rollout.metadata
  const api = { ...workload(), metadata: { name: 'api', namespace } }
  test.for([
    ['follows a Rollout that was just aborted', [api, rollout], 0, ['api', 'web']],
    ['skips one that was aborted hours ago', [api, rollout], 2, ['api']],
    ['follows that one if there is nothing else', [rollout], 2, ['web']]
  ])('%s', async ([, all, hours, names]) => {
    const list = async (wanted) => {
      if (wanted === 'CustomResource') throw new ApiError('not-found', 'no such kind')
      return { items: all.filter(({ kind }) => kind === wanted) }
    }
    const { selection } = readSettings({})
    const search = { cluster: { list }, selection, namespace, manifests: [], now: () => now + hours * HOUR }
    const { followed, skipped } = await resolveTargets(search)
    expect(followed.map(({ name }) => name)).toEqual(names)
    expect(followed.length + skipped.length).toBe(all.length)
  })
})

describe.for([
  [403, 'access/forbidden', /may not list/],
  [404, 'input/no-match', /does not have Argo Rollouts/]
])('a cluster that answers %i for Rollouts', ([code, cause, reason]) => {
  async function follow(...args) {
    const state = stateOf(recorded('three-replicas'))
    state.objects.find(({ kind }) => kind === 'Deployment').metadata.labels = { app: 'web' }
    const intercept = ({ resource }, response) =>
      resource === 'rollouts' && Boolean(refuse(response, code, 'no') ?? true)
    const server = await startKubernetes(state, { intercept })
    const cwd = scratch()
    writeFileSync(join(cwd, 'config'), server.kubeconfig)
    writeFileSync(
      join(cwd, 'all.yaml'),
      [workload(), workload('Rollout', 'api')].map((each) => JSON.stringify(each)).join('\n---\n')
    )
    const { stdout } = await runCli(['--kubeconfig=config', '--output=json', ...args], { cwd })
    await server.stop()
    return {
      report: JSON.parse(stdout),
      asked: server.requests.filter(({ resource }) => resource === 'rollouts').length
    }
  }

  test.for([
    [['web'], 0],
    [['--selector=app=web'], 1],
    [[], 1]
  ])('passes %j without a word, after %i requests for them', async ([args, requests]) => {
    const { report, asked } = await follow(...args)
    expect(report.status).toBe('succeeded')
    expect(JSON.stringify(report)).not.toMatch(/rollouts/i)
    expect(asked).toBe(requests)
  })

  test('lists one that came along in the manifests', async () => {
    const { report, asked } = await follow('-f', 'all.yaml')
    expect(report).toMatchObject({
      status: 'succeeded',
      skipped: [{ name: 'api', reason: expect.stringMatching(reason) }]
    })
    expect(asked).toBe(1)
  })

  test('is an error for one that is named', async () => {
    expect((await follow('ro/api')).report).toMatchObject({ status: 'error', cause })
  })
})
