// The objects are constructed.
import { expect, test } from 'vitest'
import { checksBeforeDeploy } from '../../src/causes/check/checks.js'
import { nodeFacts } from '../../src/causes/check/nodes.js'
import { problemsOf } from '../../src/check/change.js'

const node = (labels, memory, ...taints) =>
  nodeFacts({
    metadata: { name: `${labels.pool}-1`, labels },
    spec: { taints },
    status: { allocatable: { cpu: '3920m', memory } }
  })
const DEDICATED = { key: 'dedicated', value: 'db', effect: 'NoSchedule' }
const NODES = [node({ pool: 'apps', cores: '4' }, '8Gi'), node({ pool: 'db' }, '64Gi', DEDICATED)]

const on = (pool) => ({ nodeSelector: { pool } })
const asking = (requests) => ({ containers: [{ name: 'app', image: 'app:1', resources: { requests } }] })
const term = (key, operator, ...values) => ({ matchExpressions: [{ key, operator, values }] })
const requiring = (...nodeSelectorTerms) => ({
  affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } }
})
const tolerating = (toleration) => ({ tolerations: [toleration] })

async function problems(now, { was = undefined, kind = 'Deployment', nodes = NODES, replicas = 1 } = {}) {
  const web = (spec) => ({
    kind,
    metadata: { name: 'web', namespace: 'shop', uid: 'web' },
    spec: { replicas, selector: {}, template: { spec: { ...asking({}), ...spec } } }
  })
  const touched = [{ kind, name: 'web', action: was ? 'changed' : 'created' }]
  const reader = { read: async () => ({ [kind]: was ? [web(was)] : [] }) }
  const checks = checksBeforeDeploy([{ kind, name: 'web' }], nodes)
  return problemsOf({ namespace: 'shop', objects: [web(now)], touched }, checks, reader)
}

test.for([
  ['a tainted pool', on('db'), {}, 'taint', /dedicated/],
  [
    'a toleration of another value',
    { ...on('db'), ...tolerating({ key: 'dedicated', value: 'ci' }) },
    {},
    'taint',
    /dedicated/
  ],
  ['a request that only a tainted node has', asking({ memory: '16Gi' }), {}, 'insufficient-resources', /16Gi.*8Gi/],
  ['all the cores of a node', asking({ cpu: '4' }), { was: {} }, 'insufficient-resources', /3920m/],
  ['a device that no node has', asking({ 'example.com/gpu': '1' }), {}, 'insufficient-resources', /example.com\/gpu/]
])('%s needs a look, and fails nothing', async ([, now, options, cause, says]) => {
  const found = await problems(now, options)
  expect(found.map((each) => [each.cause, each.broke])).toEqual([[`scheduling/${cause}`, undefined]])
  expect(String(found[0].title)).toMatch(says)
  expect(String(found[0].advice)).toMatch(/autoscaler/)
})

test.for([
  ['value', on('aps'), { type: 'set', value: 'apps' }, 'nodeSelector/pool'],
  ['label', { nodeSelector: { Pool: 'apps' } }, { type: 'rename', key: 'pool' }, 'nodeSelector/Pool'],
  ['value of an affinity', requiring(term('pool', 'In', 'gpu', 'aps')), { type: 'set', value: 'apps' }, '0/values/1'],
  ['label of an affinity', requiring(term('coers', 'Exists')), { type: 'set', value: 'cores' }, '0/key']
])('a misspelt %s needs a look, and gets its cure', async ([, now, change, place]) => {
  const found = await problems(now)
  expect(found).toMatchObject([{ cause: 'scheduling/node-selector', isUndecided: false, edits: [{ change }] }])
  expect(found[0].edits[0].path.join('/')).toMatch(new RegExp(`${place}$`))
})

test('a DaemonSet that leaves every node needs a look', async () => {
  const found = await problems(on('gpu'), { was: {}, kind: 'DaemonSet' })
  expect(found).toMatchObject([{ cause: 'scheduling/node-selector', isUndecided: false }])
})

test.for([
  ['a pool that no node has', on('gpu'), /pool=gpu/],
  ['the next pool of a series', on('apps-2'), /pool=apps-2/],
  ['an affinity that nothing meets', requiring(term('cores', 'Gt', '4')), /node affinity/],
  ['a selector and an affinity that differ', { ...on('db'), ...requiring(term('cores', 'Exists')) }, /pool=db/]
])('%s may be for an autoscaler, and is only not checked', async ([, now, says]) => {
  const found = await problems(now)
  expect(found).toMatchObject([{ isUndecided: true }])
  expect(String(found[0].title)).toMatch(says)
})

const starting = { key: 'node.kubernetes.io/not-ready', effect: 'NoSchedule' }
const gpu = {
  ...node({ pool: 'gpu' }, '8Gi', { key: 'example.com/gpu', effect: 'NoSchedule' }),
  allocatable: { 'example.com/gpu': '1' }
}

test.for([
  ['a pool that exists', { ...on('apps'), ...asking({ cpu: '3920m', memory: '8Gi' }) }, {}],
  ['one term of two', requiring(term('pool', 'In', 'gone'), term('cores', 'Lt', '8')), {}],
  [
    'a node by its name',
    requiring({ matchFields: [{ key: 'metadata.name', operator: 'In', values: ['apps-1'] }] }),
    {}
  ],
  ['a tolerated taint', { ...asking({ memory: '16Gi' }), ...tolerating({ operator: 'Exists' }) }, {}],
  ['a pool that was at zero before', { ...on('batch'), ...asking({ cpu: '1' }) }, { was: on('batch') }],
  ['a large request that has not grown', asking({ memory: '200Gi' }), { was: asking({ memory: '256Gi' }) }],
  ["an autoscaler's own pool", { nodeSelector: { 'karpenter.sh/nodepool': 'batch' } }, {}],
  [
    'a size that an autoscaler can add',
    asking({ memory: '200Gi' }),
    { nodes: [node({ 'karpenter.sh/nodepool': 'a' }, '8Gi')] }
  ],
  ['a node that is starting', on('apps'), { nodes: [node({ pool: 'apps' }, '8Gi', starting)] }],
  ["a device's own taint", asking({ 'example.com/gpu': '1' }), { nodes: [gpu] }],
  ['a new DaemonSet for other nodes', on('windows'), { kind: 'DaemonSet' }],
  ['another scheduler', { ...on('virtual'), schedulerName: 'own' }, {}],
  ['a RuntimeClass, which may add tolerations', { ...on('db'), runtimeClassName: 'sandbox' }, {}],
  ['no replicas', on('gone'), { replicas: 0 }],
  ['a cluster with no node, or none that can be read', on('apps'), { nodes: [] }]
])('%s is no fault', async ([, now, options]) => {
  expect(await problems(now, options)).toEqual([])
})
