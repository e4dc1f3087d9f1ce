import { expect, test } from 'vitest'
import { FOUND_BEFORE_THE_MERGE } from '../../src/causes/check/found.js'
import { checkedScenarios, expectedOf } from './expected.js'

test('each cause that the docs mark has a scenario in which the lab test must find it', () => {
  const proved = new Set(checkedScenarios.flatMap((scenario) => expectedOf(scenario).finds))
  expect(FOUND_BEFORE_THE_MERGE.filter((cause) => !proved.has(cause))).toEqual([])
})
