// The expected values are those that kubectl 1.34 reads.
import { expect, test } from 'vitest'
import { parseDocument } from 'yaml'
import { parseManifests } from '../src/deploy/release/manifests.js'
import { readObjects } from '../src/source/search/objects.js'
import { readYaml, splitDocuments } from '../src/source/search/yaml.js'
import { at, parseTree } from '../src/targets/manifests/tree.js'

const manifest = (value) => `apiVersion: v1\nkind: Thing\nmetadata:\n  name: a\nspec:\n  one: ${value}\n  two: b\n`

test.for([
  [`'[{\n    "source": "go"\n  }]'`, '[{ "source": "go" }]'],
  ['"one\ntwo"', 'one two'],
  ['"a \\\n  b"', 'a b'],
  ['[\n  "a",\n  b c,\n  ]', ['a', 'b c']],
  ['["sh", "\n    echo a\n  "]', ['sh', ' echo a ']],
  ['{\na: [\nb]}', { a: ['b'] }]
])('a value may go on at any indentation: %j', ([written, one]) => {
  for (const text of [manifest(written), manifest(written).replaceAll('\n', '\r\n')]) {
    // Once the library takes these, LenientLexer can go.
    expect(parseDocument(text).errors).not.toEqual([])
    expect(readYaml(text)).toMatchObject({ spec: { one, two: 'b' } })
    expect(parseManifests(text).objects[0].manifest.spec).toEqual({ one, two: 'b' })
    expect(at(parseTree(text, 1), 'spec', 'two').line).toBe(text.trimEnd().split('\n').length)
  }
})

test.for(['"open', '[open', '{a: [b}'])('one that is never closed is still refused: %s', (written) => {
  expect(readYaml(manifest(written))).toBeUndefined()
  expect(() => parseTree(manifest(written), 1)).toThrow(/not valid YAML/)
})

test.for([undefined, 2])('JSON objects may follow each other, with an indent of %s', (indent) => {
  const text = ['a', 'b'].map((name) => `${JSON.stringify({ kind: 'Thing', metadata: { name } }, null, indent)}\n`)
  expect(readObjects(splitDocuments(text.join(''))).map(({ name }) => name)).toEqual(['a', 'b'])
})

test.for([
  ...Object.entries({ '0o17': 15, '017': 15, '-0o7': -7, '0X1f': 31, '0b11': 3, '08': 8, '1_000': 1000, '-_1': -1 }),
  [String.raw`"it\'s \\'"`, String.raw`it's \'`],
  ['!!binary aGk=', 'hi'],
  ...Object.entries({ '1e3': 1000, '1.': 1, '.5': 0.5, '-.5e1': -5, '09.5': 9.5, '+1': 1 }),
  ...['.', 'e4', 'E12', '._5', '8e21234', '0x', '0o8', '1e', '1.2.3', '1:30', '2020-01-01', '64Mi'].map((text) => [
    text,
    text
  ])
])('%s is read as %j', ([written, value]) => {
  expect(readYaml(`key: ${written}`)).toEqual({ key: value })
})
