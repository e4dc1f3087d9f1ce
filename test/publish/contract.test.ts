import { describe } from 'vitest'
import { contract, historyContract } from './contract.js'
import { FORGE_NAMES, startStandIn } from './stand-ins.js'

describe.each(FORGE_NAMES)('%s', (name) => {
  contract(() => startStandIn(name))
  if (name !== 'GitHub') historyContract(() => startStandIn(name))
})
