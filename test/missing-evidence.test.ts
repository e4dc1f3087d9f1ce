import { expect, test } from 'vitest'
import { couldHaveMattered } from '../src/report/missing.js'

const wrote = (...kinds) => ({ command: { objects: kinds.map((kind) => ({ kind, name: 'web', action: 'changed' })) } })
const failed = (cause) => ({ status: 'failed', cause })
const PASSED = { status: 'succeeded' }

test.for([
  [failed('image/invalid-name'), false],
  [{ ...failed('image/invalid-name'), ...wrote('Deployment', 'Service') }, false],
  [{ ...failed('image/invalid-name'), ...wrote('HTTPRoute', 'Ingress') }, true],
  [failed('traffic/selector'), true],
  [PASSED, true],
  [{ ...PASSED, ...wrote() }, true],
  [{ ...PASSED, ...wrote('Deployment') }, false],
  [{ ...PASSED, ...wrote('Service') }, true]
])('routes that were not read, in %j', ([verdict, expected]) => {
  for (const subject of ['httproutes.gateway.networking.k8s.io', 'httproutes', 'ingresses'])
    expect(couldHaveMattered(subject, verdict)).toBe(expected)
})

test('what only explains a failure is not missed on a pass', () => {
  expect([failed('crash/app-error'), PASSED].map((each) => couldHaveMattered('events', each))).toEqual([true, false])
})
