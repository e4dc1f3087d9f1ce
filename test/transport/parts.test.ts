import { Readable } from 'node:stream'
import fc from 'fast-check'
import { afterEach, expect, test, vi } from 'vitest'
import { readPage } from '../../src/cluster/http/list-page.js'
import { ServerClock } from '../../src/cluster/http/server-clock.js'

afterEach(() => vi.useRealTimers())

test('a list reads as JSON.parse would, however its bytes are split', async () => {
  const awkward = fc.string({ unit: fc.constantFrom('"', '\\', '{', '}', '[', ']', 'é', '😀', '"items":') })
  const item = fc.record({ text: awkward, items: fc.array(fc.jsonValue(), { maxLength: 2 }) })
  const property = fc.asyncProperty(
    fc.array(item),
    awkward,
    fc.integer({ min: 1, max: 60 }),
    fc.nat(2),
    async (items, token, size, indent) => {
      const bytes = Buffer.from(
        JSON.stringify({ other: [{}], items, metadata: { continue: token, nested: {} } }, null, indent)
      )
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
        bytes.subarray(n * size, (n + 1) * size)
      )
      const page = await readPage(Readable.from(chunks), (each) => each)
      expect(page).toEqual({ kept: JSON.parse(bytes.toString()).items, next: token || undefined })
    }
  )
  await fc.assert(property, { seed: 1 })
})

test('null items are an empty list', async () => {
  expect((await readPage(Readable.from([Buffer.from('{"items":null}')]), (each) => each)).kept).toEqual([])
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
