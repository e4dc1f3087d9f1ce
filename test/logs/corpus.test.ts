import { expect, it } from 'vitest'
import { findError } from '../../src/logs/app-error.js'
import { FILES, readRows, score } from './score.js'

it.each(Object.entries(score(FILES.flatMap(readRows), ({ log, running }) => findError(log, { running }))))(
  '%s, on logs of real programs',
  (_, { of, misses }) => {
    expect(of).toBeGreaterThan(200)
    expect(misses).toEqual([])
  }
)
