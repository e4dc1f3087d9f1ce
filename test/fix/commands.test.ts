// Constructed variants of recordings. test/cluster/next-deploy.test.ts runs such commands under the real tools.
import { describe, expect, test } from 'vitest'
import { mostFields } from '../../src/kube/kept-fields.js'
import { managerOf } from '../../src/kube/manager.js'
import { edited, objectsOf, recorded } from '../support/recordings.js'
import { diagnose } from '../support/replay.js'

const writtenBy = (manager, operation, spec = { 'f:selector': {} }) => ({
  managedFields: [{ manager, operation, fieldsV1: { 'f:spec': spec } }]
})
const MARKS = {
  Helm: { annotations: { 'meta.helm.sh/release-name': 'store' } },
  'Argo CD': { annotations: { 'argocd.argoproj.io/tracking-id': 'store:apps/Deployment:shop/web' } },
  Flux: { labels: { 'kustomize.toolkit.fluxcd.io/name': 'apps' } },
  Terraform: writtenBy('HashiCorp', 'Update'),
  'server-side apply': writtenBy('kubectl', 'Apply')
}
const managed = (name, kind, tool) =>
  edited(recorded(name), kind, ({ metadata }) => Object.assign(metadata, MARKS[tool]))
const WRITES = /kubectl .*(patch|create|rollout undo)/

describe.for(Object.keys(MARKS))('under %s', (tool) => {
  test('the value to change is named, and nothing is patched or undone by hand', async () => {
    const { summary, report } = await diagnose(managed('readiness-wrong-path', 'Deployment', tool))
    expect(report.workloads[0].managedBy).toBe(tool)
    expect(summary).toMatch(/to `\/healthz`.* Make the change in /)
    expect(summary).toMatch(/roll back/)
    expect(summary).not.toMatch(WRITES)
  })

  test('no service account is created by hand', async () => {
    const { summary, report } = await diagnose(managed('service-account-missing', 'Deployment', tool))
    expect(report.cause).toBe('create/missing-service-account')
    expect(summary).not.toMatch(WRITES)
  })

  test('the way back from a first service account sets the default one, which a revert would not', async () => {
    const { summary, findings } = await diagnose(managed('service-account-missing', 'Deployment', tool))
    expect(summary).toContain('set `serviceAccountName: default`')
    expect(findings[0].commands.filter(({ purpose }) => purpose === 'rollback')).toEqual([])
  })

  test('`rollback` says why it leaves a first service account', async () => {
    const { summary } = await diagnose(managed('service-account-missing', 'Deployment', tool), { rollback: 'true' })
    expect(summary).toContain('a rollback would keep the new service account')
  })

  test('a Service is not patched, whatever manages the workload', async () => {
    const { fix, report } = await diagnose(managed('traffic-port-renamed', 'Service', tool))
    expect(report.cause).toBe('traffic/target-port')
    expect(fix).toBeUndefined()
  })
})

describe('a Helm release in which a healthy workload got its first service account', () => {
  /** `worker` is the healthy rollout of another recording, moved to the same namespace and time. */
  function release(changed) {
    const web = managed('readiness-wrong-port', 'Deployment', 'Helm')
    const healthy = managed('latest-tag', 'Deployment', 'Helm')
    const shift = web.frames[0].at - healthy.frames[0].at
    const worker = JSON.parse(
      JSON.stringify(healthy)
        .replaceAll(`"${healthy.targets[0].namespace}"`, '"shop"')
        .replace(/\bweb\b/g, 'worker')
        .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, (time) => new Date(Date.parse(time) + shift).toISOString())
    )
    const { image } = objectsOf(worker, 'Deployment').at(-1).spec.template.spec.containers[0]
    for (const { spec } of [...objectsOf(worker, 'Deployment'), ...objectsOf(worker, 'ReplicaSet')])
      if (spec.template.spec.containers[0].image === image) spec.template.spec.serviceAccountName = 'jobs'
    web.frames[0].put.push(...worker.frames[0].put)
    return { ...web, targets: [...web.targets, { ...worker.targets[0], changed }] }
  }

  test.for([true, undefined])('is not sent to `helm rollback` by another that failed: changed %s', async (changed) => {
    const { summary, report } = await diagnose(release(changed), { rollback: 'true' })
    expect(report.workloads.map(({ name, status }) => `${name} ${status}`)).toEqual(['web failed', 'worker succeeded'])
    expect(summary).toContain('set `serviceAccountName: default` in `shop/worker`')
    expect(summary).toContain('a rollback would keep the new service account `jobs` in `shop/worker`')
    expect(summary).not.toMatch(/helm rollback|no Helm call/)
  })

  test('keeps the usual way back if an earlier deploy brought the account', async () => {
    const { summary } = await diagnose(release(false))
    expect(summary).toContain('`helm -n shop history store`')
  })
})

test('a Helm release whose history is not known gets no `helm rollback`, but the way to its number', async () => {
  const { summary, findings } = await diagnose(managed('readiness-wrong-port', 'Deployment', 'Helm'))
  expect(findings[0].commands).toEqual([])
  expect(summary).toContain('`helm -n shop history store`')
})

test.for([
  ['replicas', { 'f:replicas': {} }],
  ['an annotation', { 'f:template': { 'f:metadata': {} } }]
])('a controller that applies only %s does not manage the workload', ([, spec]) => {
  expect(managerOf(mostFields({ metadata: writtenBy('helper', 'Apply', spec) }))).toBeUndefined()
})

test('resources and a strategy that must change together make one patch', async () => {
  const { fix } = await diagnose(recorded('quota-holds-neither-the-new-limit-nor-a-surge-pod'))
  expect(fix.match(/kubectl/g)).toHaveLength(1)
  expect(fix).toMatch(/resources.*maxSurge/)
})

test('a misspelt key is renamed in its ConfigMap, and no variable is added beside it', async () => {
  const { fix } = await diagnose(recorded('why-key-renamed-in-a-configmap'))
  expect(fix).toContain('{"op":"move","from":"/data/QEUUE_URL","path":"/data/QUEUE_URL"}')
  expect(fix).not.toContain('patch deployment')
})

test('the diff shows an address that the patch prints, and hides it where there is no patch', async () => {
  const { fix, report } = await diagnose(recorded('why-host-misspelt'))
  const [{ before }] = report.workloads[0].changes.filter(({ relevant }) => relevant)
  expect(fix).toContain(`"value":"${before}"`)
  const withoutPatch = await diagnose(managed('why-host-misspelt', 'Deployment', 'Helm'))
  expect(withoutPatch.report.workloads[0].changes.map((change) => change.before)).not.toContain(before)
})

test('an undo after a client-side apply says when it brings back a field that was removed on purpose', async () => {
  const LIMIT = "won't remove that again"
  const withoutHostname = edited(recorded('readiness-wrong-path'), 'ReplicaSet', ({ metadata, spec }) => {
    if (metadata.annotations['deployment.kubernetes.io/revision'] === '1') spec.template.spec.hostname = 'shop'
  })
  expect((await diagnose(withoutHostname)).summary).toContain(LIMIT)
  expect((await diagnose(recorded('why-variable-removed'))).summary).not.toContain(LIMIT)
})

test("an Argo Rollout gets no patch while its ReplicaSet's template trails its own", async () => {
  const recording = recorded('argo-probe-has-the-wrong-port')
  expect((await diagnose(recording)).fix).toContain('patch rollout')
  const ahead = edited(recording, 'Rollout', ({ spec }) =>
    Object.assign(spec.template.spec.containers[0], { args: ['-v'] })
  )
  expect((await diagnose(ahead)).fix).toBeUndefined()
})
