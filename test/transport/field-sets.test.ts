import fc from 'fast-check'
import { expect, test } from 'vitest'
import { withEmptyFieldSets } from '../../src/cluster/http/field-sets.js'

const text = fc.string({
  unit: fc.constantFrom('"fieldsV1":{', '"', '\\', '{', '}', '},{', '}]', ',"a":"', 'é'),
  maxLength: 4
})
const key = fc.oneof(
  fc.constant('.'),
  text.map((name) => `f:${name}`),
  text.map((name) => `k:${JSON.stringify({ name })}`)
)
const { set } = fc.letrec((tie) => ({
  set: fc.oneof({ maxDepth: 4 }, fc.constant({}), fc.dictionary(key, tie('set'), { maxKeys: 3 }))
}))
const entry = fc.record({ manager: text, fieldsV1: set, subresource: text }, { requiredKeys: ['fieldsV1'] })
const list = fc.array(fc.record({ annotation: text, managedFields: fc.array(entry, { maxLength: 3 }), spec: set }), {
  maxLength: 3
})

test('the field sets are emptied, and nothing else changes', () => {
  fc.assert(
    fc.property(list, (items) => {
      const emptied = JSON.stringify(items, (name, value) => (name === 'fieldsV1' ? {} : value))
      expect(withEmptyFieldSets(JSON.stringify(items))).toBe(emptied)
    }),
    { seed: 1, numRuns: 1000 }
  )
})

test('JSON that a proxy has indented is left as it is', () => {
  const indented = JSON.stringify({ managedFields: [{ fieldsV1: { 'f:spec': {} } }] }, null, 2)
  expect(withEmptyFieldSets(indented)).toBe(indented)
})
