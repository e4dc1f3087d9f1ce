import { expect, it } from 'vitest'
import { findError } from '../../src/logs/app-error.js'
import { FILES, KNOWN_MISSES, readRows, score } from './score.js'

it.each(Object.entries(score(FILES.flatMap(readRows), ({ log, running }) => findError(log, { running }))))(
  '%s, on logs of real programs',
  (name, { of, misses }) => {
    expect(of).toBeGreaterThan(250)
    expect(misses.map((miss) => miss.split(':')[0])).toEqual(KNOWN_MISSES[name] ?? [])
  }
)
