import { expect, test } from 'vitest'
import { isMisspelling } from '../src/causes/misspelling.js'

test.for([
  ['log-level', 'LOG_LEVEL', true],
  ['app-confg', 'app-config', true],
  ['app-cofnig', 'app-config', true],
  ['DB_PORT', 'DB_HOST', false],
  ['data-0', 'data-1', false],
  ['m5.xlarge', 'm5.large', false],
  ['cache-small', 'cache-xsmall', false],
  ['http', 'https', false],
  ['m5.lrage', 'm5.large', true],
  ['config-eu', 'config-us', false],
  ['app-config', 'app-config', false]
])('%s is a slip for %s: %s', ([wrong, right, expected]) => {
  expect(isMisspelling(wrong, right)).toBe(expected)
})
