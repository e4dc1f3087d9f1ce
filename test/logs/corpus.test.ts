import { expect, it } from 'vitest'
import { findError } from '../../src/logs/app-error.js'
import { CORPUS, readRows, score } from './score.js'

it.each(Object.entries(score(readRows(CORPUS), ({ log, running }) => findError(log, { running }))))(
  '%s, on logs of real programs',
  (_, { of, misses }) => {
    expect(of).toBeGreaterThan(100)
    expect(misses).toEqual([])
  }
)
