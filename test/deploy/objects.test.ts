// The list of what the command wrote. The objects are constructed.

import { expect, test } from 'vitest'
import { builtInKind } from '../../src/causes/deploy/built-in-kinds.js'
import { namespaceOf } from '../../src/causes/deploy/subject.js'
import { withCommand } from '../../src/engine/command/conclude.js'
import { objectBlocks } from '../../src/report/layout-release.js'

test.for([
  [['Namespace default shop', 'Service shop web'], 'Namespace shop, Service web.'],
  [
    ['ClusterRole shop reads', 'Service shop web', 'Service eu web'],
    'ClusterRole reads, Service shop/web, Service eu/web.'
  ]
])('an object of the whole cluster has no namespace: %j', ([written, expected]) => {
  const objects = written
    .map((each) => each.split(' '))
    .map(([kind, namespace, name]) => ({ kind, namespace, name, action: 'created' }))
  const run = { startedAt: 0, namespaces: [], end: { at: 1, exitCode: 0, objects } }
  const { command } = withCommand({ status: 'succeeded', outcomes: [], skipped: [] }, run, new Map())
  expect(command.objects[0].namespace).toBeUndefined()
  expect(String(objectBlocks({ deploy: command })[0].text)).toBe(expected)
})

test.for([
  ['ClusterClass', 'small', 'fleet'],
  ['ClusterRole', 'reads', 'shop'],
  ['Service', 'web', '']
])("a command about %s %s has its object's namespace, if it can have one", ([kind, name, expected]) => {
  const objects = [{ kind: 'ClusterClass', name: 'small', namespace: 'fleet' }]
  expect(namespaceOf({ kind, name }, { namespace: 'shop', objects })).toBe(expected)
})

test('Endpoints that kubectl patched by name have the kind by which the checks know them', () => {
  expect(builtInKind('endpoints')).toBe('Endpoints')
})
