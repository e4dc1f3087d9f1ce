import { expect, test } from 'vitest'
import { say } from '../../src/prose.js'
import { withEnvironment } from '../../src/publish/environment.js'

test.for([
  [say`${'shop/web'} rolled out`, ['shop'], undefined, 'shop/web rolled out'],
  [say`${'shop/web'} rolled out`, ['shop'], 'staging', 'staging: shop/web rolled out'],
  [say`All 2 workloads are healthy`, ['shop', 'shop'], undefined, 'shop: All 2 workloads are healthy'],
  [say`All 2 workloads are healthy`, ['shop', 'jobs'], undefined, 'All 2 workloads are healthy'],
  [say`It refused ${'shop-eu/web'}`, [], undefined, 'prod: It refused shop-eu/web']
])('the headline "%s" in %j and %s', ([headline, namespaces, environment, expected]) => {
  const report = {
    headline,
    workloads: namespaces.map((namespace) => ({ namespace })),
    deploy: { namespaces: ['prod'] }
  }
  expect(String(withEnvironment(report, environment).headline)).toBe(expected)
})
