import { describe, expect, test } from 'vitest'
import { jsonPatch } from '../../src/fix/json-patch.js'

const pod = {
  containers: [
    { name: 'proxy', env: [{ name: 'TOKEN', value: 'plum-4471' }] },
    {
      name: 'app',
      envFrom: [{ configMapRef: { name: 'setings' } }],
      volumeMounts: [
        { name: 'settings', mountPath: '/etc/shop' },
        { name: 'settings', mountPath: '/etc/rates' }
      ]
    }
  ],
  data: { 'a/b': '1' }
}
const patchOf = (...edits) =>
  jsonPatch(
    pod,
    edits.map(([path, change]) => ({ path: path.split(' '), change }))
  ).map((operation) => Object.values(operation))
const set = (value) => ({ type: 'set', value })
const remove = { type: 'remove' }
const IS_APP = ['test', '/containers/1/name', 'app']

describe('the JSON Patch of some edits', () => {
  test('tests each position by name, once, and never by a value that may be a secret', () => {
    expect(
      patchOf(['containers proxy env TOKEN name', set('KEY')], ['containers proxy image', set('proxy:2')])
    ).toEqual([
      ['test', '/containers/0/name', 'proxy'],
      ['test', '/containers/0/env/0/name', 'TOKEN'],
      ['replace', '/containers/0/env/0/name', 'KEY'],
      ['add', '/containers/0/image', 'proxy:2']
    ])
  })

  test('tests the value that it replaces in an item that has no name', () => {
    const path = '/containers/1/envFrom/0/configMapRef/name'
    expect(patchOf(['containers app envFrom 0 configMapRef name', set('settings')])).toEqual([
      IS_APP,
      ['test', path, 'setings'],
      ['replace', path, 'settings']
    ])
  })

  test('adds a second item to the list that it made for the first', () => {
    const [one, two] = ['A', 'B'].map((name) => ({ name, value: '1' }))
    expect(patchOf(['containers app env A', set(one)], ['containers app env B', set(two)])).toEqual([
      IS_APP,
      ['add', '/containers/1/env', [one]],
      ['add', '/containers/1/env/-', two]
    ])
  })

  test('tells two mounts of one volume apart, and follows an item that a removal moved', () => {
    const mounts = 'containers app volumeMounts'
    expect(patchOf([`${mounts} /etc/shop`, remove], [`${mounts} /etc/rates subPath`, set('table')])).toEqual([
      IS_APP,
      ['test', '/containers/1/volumeMounts/0/mountPath', '/etc/shop'],
      ['remove', '/containers/1/volumeMounts/0'],
      ['test', '/containers/1/volumeMounts/0/mountPath', '/etc/rates'],
      ['add', '/containers/1/volumeMounts/0/subPath', 'table']
    ])
  })

  test('renames and copies without showing the value', () => {
    const copy = { type: 'copy', from: ['containers', 'proxy', 'env', 'TOKEN'] }
    const operations = patchOf(['data a/b', { type: 'rename', key: 'c' }], ['containers app env TOKEN', copy])
    expect(operations.filter(([op]) => op !== 'test')).toEqual([
      ['move', '/data/a~1b', '/data/c'],
      ['add', '/containers/1/env', []],
      ['copy', '/containers/0/env/0', '/containers/1/env/-']
    ])
    expect(JSON.stringify(operations)).not.toContain('plum')
  })

  test("renames a list's item by its name", () => {
    expect(patchOf(['containers app', { type: 'rename', key: 'web' }])).toEqual([
      IS_APP,
      ['replace', '/containers/1/name', 'web']
    ])
  })

  test('is empty for the removal of what is not there, and leaves the object as it was', () => {
    const before = structuredClone(pod)
    expect(patchOf(['containers app resources limits', remove])).toEqual([])
    patchOf(['containers proxy', remove])
    expect(pod).toEqual(before)
  })
})
