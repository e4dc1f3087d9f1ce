// The live objects are constructed. test/check/updates.ts has the same kinds of change for the lab.
import { expect, test } from 'vitest'
import { planCalls } from '../../src/check/calls.js'
import { helmAppliesOnServer, wouldUpgrade } from '../../src/check/installed.js'
import { mergedPorts } from '../../src/check/services.js'
import { storedForm } from '../../src/check/stored.js'
import { serverSideApply, updateOf } from '../../src/check/update.js'

const APPLY = 'kubectl apply -f a.yaml'
const HELM = 'helm upgrade shop chart'
const HELM_4 = `${HELM} --server-side=true`

function planned(command, fields, kind = 'Backup') {
  const [from] = planCalls([[command.split(' ')]], '/work')
  const value = { apiVersion: 'v1', kind, ...fields, metadata: { name: 'a', ...fields.metadata } }
  const isServerSide = from.isServerSide || command === HELM_4
  return {
    apiVersion: 'v1',
    kind,
    name: 'a',
    namespace: 'shop',
    value,
    from: { ...from, namespace: 'shop', isServerSide }
  }
}

/** An item of a list has no kind. */
function applied(fields, live = fields, kind = 'Backup') {
  const { value } = planned(APPLY, fields, kind)
  const last = JSON.stringify({ ...value, metadata: { ...value.metadata, namespace: 'shop' } })
  const annotations = { ...live.metadata?.annotations, 'kubectl.kubernetes.io/last-applied-configuration': last }
  return { ...live, metadata: { name: 'a', resourceVersion: '7', ...live.metadata, annotations } }
}

const managed = (manager, operation, fieldsV1, fields = {}) => ({
  ...fields,
  metadata: { name: 'a', resourceVersion: '7', managedFields: [{ manager, operation, fieldsV1 }] }
})

test('kubectl sends nothing for an object that is as it applied it', () => {
  const fields = { spec: { list: [{ a: 1, b: 2 }] } }
  expect(updateOf(planned(APPLY, fields), applied(fields))).toBeUndefined()
  expect(updateOf(planned(APPLY, { spec: { list: [{ a: 1 }] } }), applied(fields))).toBeDefined()
  expect(updateOf(planned(APPLY, fields), applied(fields, { spec: { list: [] } }))).toBeDefined()
})

test("kubectl removes what it applied before, and keeps what others and the server's defaults set", () => {
  const was = { metadata: { labels: { team: 'a' } }, spec: { s3: 'b' } }
  const live = applied(was, { metadata: { labels: { team: 'a', other: 'b' } }, spec: { s3: 'b', id: 'c' } })
  const { body } = updateOf(planned(APPLY, { spec: { gcs: 'b' } }), live)
  expect([body.metadata.labels, body.spec]).toEqual([{ other: 'b' }, { id: 'c', gcs: 'b' }])
})

test('Helm 3 replaces a map that is only written whole, and marks the object as its own', () => {
  const live = managed('helm', 'Update', { 'f:spec': { 'f:auth': {} } }, { spec: { auth: { role: 'r' }, id: 'c' } })
  const { body, manager } = updateOf(planned(HELM, { spec: { auth: { secret: 's' } } }), live)
  expect([manager, body.spec]).toEqual([undefined, { id: 'c', auth: { secret: 's' } }])
  expect(body.metadata.annotations['meta.helm.sh/release-name']).toBe('shop')
})

test('replace keeps nothing', () => {
  const { body } = updateOf(planned('kubectl replace -f a.yaml', { spec: {} }), applied({}, { spec: { id: 'c' } }))
  expect([body.spec, body.metadata]).toEqual([{}, { name: 'a', resourceVersion: '7' }])
})

test.for([
  [HELM_4, 'helm', 'Backup', 'helm'],
  [HELM, 'helm', 'Backup', undefined],
  [`${APPLY} --server-side`, 'kubectl', 'Backup', 'kubectl'],
  [`${APPLY} --server-side --field-manager=ci`, 'ci', 'Backup', 'ci'],
  [`${APPLY} --server-side`, 'ci', 'Backup', 'kubectl'],
  [HELM_4, 'helm', 'Secret', undefined]
])('%s, after an apply by %s to a %s, is applied on the server as %s', ([command, earlier, kind, manager]) => {
  expect(updateOf(planned(command, {}, kind), managed(earlier, 'Apply', {})).manager).toBe(manager)
})

test('a new object is applied on the server too, but not one that Helm has yet to take over', () => {
  expect(serverSideApply(planned(HELM_4, {}), null).manager).toBe('helm')
  expect(serverSideApply(planned(APPLY, {}), null)).toBeUndefined()
  expect(serverSideApply(planned(HELM_4, {}), managed('helm', 'Update', {}))).toBeUndefined()
})

test.for([
  ['v4.0.1', '', undefined, true],
  ['v4.0.1', '', [], false],
  ['v3.19.0', '', ['Apply'], false],
  ['v4.0.1', '', ['Apply', 'Update'], false],
  ['v4.0.1', '', ['Update', 'Apply'], true],
  ['v4.0.1', ' --server-side=true', ['Update'], true],
  ['v4.0.1', ' --server-side=false', undefined, false]
])('Helm %s%s, after the writes %j, applies on the server: %s', ([version, flag, writes, expected]) => {
  const managedFields = writes?.map((operation, day) => ({ manager: 'helm', operation, time: `2026-01-0${day + 1}` }))
  const call = { ...planned(HELM + flag, {}).from, installed: [{ metadata: { managedFields } }], isUpgrade: !!writes }
  expect(helmAppliesOnServer(call, version)).toBe(expected)
})

const KEPT = { metadata: { annotations: { 'helm.sh/resource-policy': 'keep' } } }

test.for([
  [HELM, undefined, [], true],
  ['helm install shop chart', 'deployed', [], false],
  [`${HELM} --install`, 'failed', [], true],
  [`${HELM} --install`, 'uninstalled', [KEPT], false],
  [`${HELM} --install`, undefined, [KEPT], false],
  [`${HELM} --install`, undefined, [KEPT, { metadata: {} }], true]
])('%s, after a revision that is %s, with the objects %j, upgrades: %s', ([command, status, installed, expected]) => {
  expect(wouldUpgrade({ ...planned(command, {}).from, installed }, status)).toBe(expected)
})

test.for([
  [APPLY, [{ port: 80 }], 1],
  [HELM, [{ port: 80, protocol: 'TCP' }], 1],
  [`${APPLY} --server-side`, [{ port: 80 }], 0],
  [APPLY, [{ port: 81 }], 0],
  [APPLY, [{ port: 80 }, { port: 80, protocol: 'UDP' }], 0]
])('%s of TCP and UDP on one port, where the Service has %j, gives %i warnings', ([command, ports, count]) => {
  const object = planned(command, { spec: { ports: [{ port: 80 }, { port: 80, protocol: 'UDP' }] } }, 'Service')
  expect(mergedPorts({ object, live: { spec: { ports } } })).toHaveLength(count)
})

test.for([
  [APPLY, false, ['a']],
  [HELM, true, ['a']],
  [HELM, false, ['a', 'b']],
  [HELM_4, true, ['a', 'b']],
  ['kubectl create -f a.yaml', false, ['a', 'b']]
])('a key with no value, under %s, where the object exists: %s', ([command, exists, keys]) => {
  const live = exists ? managed('helm', 'Update', { 'f:data': { 'f:a': {}, 'f:b': {} } }) : null
  expect(Object.keys(storedForm(planned(command, { data: { a: 'x', b: null } }, 'ConfigMap'), live).data)).toEqual(keys)
})

const BOTH = { 'f:data': { 'f:a': {}, 'f:b': {} } }
const MIXED = { data: { b: 'eA==' }, stringData: { a: 'x' } }
const withKeys = (live) => ({ metadata: { ...live.metadata, ...managed('kubectl', 'Update', BOTH).metadata } })

test.for([
  ['data', APPLY, withKeys(applied(MIXED, {}, 'Secret')), ['a']],
  ['stringData', APPLY, withKeys(applied({ stringData: { a: 'x', b: 'y' } }, {}, 'Secret')), ['a', 'b']],
  ['data', HELM, managed('helm', 'Apply', { 'f:data': { 'f:b': {} }, 'f:stringData': { 'f:a': {} } }), ['a']],
  ['stringData', HELM, managed('helm', 'Apply', { 'f:stringData': { 'f:a': {}, 'f:b': {} } }), ['a', 'b']],
  ['stringData', HELM, managed('helm', 'Update', BOTH), ['a', 'b']],
  ['stringData', 'kubectl replace -f a.yaml', managed('kubectl-replace', 'Update', BOTH), ['a']]
])("a key that leaves a Secret's %s under %s", ([, command, live, keys]) => {
  expect(Object.keys(storedForm(planned(command, { stringData: { a: 'x' } }, 'Secret'), live).data)).toEqual(keys)
})

const SELECTS = { spec: { selector: { app: 'web' } } }
const OWNS_IT = { 'f:spec': { 'f:selector': {} } }

test.for([
  [APPLY, 'kubectl expose', managed('kubectl-expose', 'Update', OWNS_IT, SELECTS), { app: 'web' }],
  [APPLY, 'kubectl set', applied({ spec: {} }, SELECTS, 'Service'), { app: 'web' }],
  [APPLY, 'the last apply', applied(SELECTS, SELECTS, 'Service'), undefined],
  [HELM, 'the last release', managed('helm', 'Apply', OWNS_IT, SELECTS), undefined],
  ['kubectl replace -f a.yaml', 'kubectl set', applied({ spec: {} }, SELECTS, 'Service'), undefined]
])('%s of a Service with no selector, after one from %s', ([command, , live, selector]) => {
  expect(storedForm(planned(command, { spec: {} }, 'Service'), live).spec.selector).toEqual(selector)
})
