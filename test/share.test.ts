import fc from 'fast-check'
import { expect, test } from 'vitest'
import { sharing } from '../src/cluster/share.js'

const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, 0, 'a'),
    fc.array(tie('json'), { maxLength: 2 }),
    fc.dictionary(fc.constantFrom('0', 'a', 'length', '__proto__'), tie('json'), { maxKeys: 2 })
  )
}))

test('sharing changes what neither value says', () => {
  fc.assert(
    fc.property(json.map(JSON.stringify), json.map(JSON.stringify), (text, likeText) => {
      const like = JSON.parse(likeText)
      expect(sharing(JSON.parse(text), like)).toEqual(JSON.parse(text))
      expect(JSON.stringify(like)).toBe(likeText)
    }),
    { seed: 1, numRuns: 2000 }
  )
})

test('equal parts are in memory once', () => {
  const pod = (nodeName) => ({ spec: { nodeName, containers: [{ name: 'app' }] } })
  const first = pod('a')
  const { spec } = sharing(pod('b'), first)
  expect(spec.containers).toBe(first.spec.containers)
  expect(spec.nodeName).toBe('b')
})
