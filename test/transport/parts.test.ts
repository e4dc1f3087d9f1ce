import { Readable } from 'node:stream'
import { afterEach, expect, test, vi } from 'vitest'
import { readPage } from '../../src/cluster/http/list-page.js'
import { ServerClock } from '../../src/cluster/http/server-clock.js'

afterEach(() => vi.useRealTimers())

test('null items are an empty list', async () => {
  expect((await readPage(Readable.from([Buffer.from('{"items":null}')]), (item) => item)).items).toEqual([])
})

test.each([-600_000, 0, 600_000])('a clock %d ms off closes in on the server, and never runs backwards', (skew) => {
  let serverTime = Date.parse('2030-01-01T00:00:00.300Z')
  vi.useFakeTimers({ now: serverTime + skew })
  const clock = new ServerClock()
  expect(clock.now()).toBe(serverTime + skew)

  const readings = []
  for (let poll = 0; poll < 20; poll++) {
    clock.observe(new Date(serverTime).toUTCString())
    readings.push(clock.now())
    vi.advanceTimersByTime(130)
    serverTime += 130
  }
  clock.observe(undefined)
  vi.setSystemTime(0)
  expect(readings).toEqual(readings.toSorted((a, b) => a - b))
  expect(Math.abs(serverTime - clock.now())).toBeLessThan(130)
})
