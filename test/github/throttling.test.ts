import { expect, test } from 'vitest'
import { setUp } from './setup.js'

const POST = /^POST \/repos/
// As in a real run, the wait is longer than the total.
const timeouts = { total: 2000, rateLimit: 2001 }
const secondary = { answer: 403, message: 'You have exceeded a secondary rate limit' }
const tooQuick = {
  answer: 422,
  message: 'Validation Failed',
  errors: [{ code: 'custom', message: 'was submitted too quickly' }]
}

test.each([secondary, tooQuick])('waits beyond the total after a $answer', async (fault) => {
  const github = await setUp({ faults: [{ on: POST, times: 1, ...fault }] })
  expect((await github.keep({ timeouts })).warning).toBeUndefined()
  expect(github.bodies()).toEqual(['It failed'])
})

test('waits once, and then quotes the reason', async () => {
  const github = await setUp({ faults: [{ on: POST, ...tooQuick }] })
  expect((await github.keep({ timeouts })).warning).toMatch(/rate limit.*was submitted too quickly/)
  expect(github.sent(POST)).toBe(2)
})

test('a success waits only if it has seen a comment to fix', async () => {
  const github = await setUp()
  await github.keep()
  const fix = { create: false, body: 'Fixed', timeouts }
  github.faults.push({ on: /^GET/, times: 1, ...secondary })
  expect((await github.keep(fix)).warning).toContain('rate limit')
  github.faults.push({ on: /^PATCH/, times: 1, ...secondary })
  await github.keep(fix)
  expect(github.bodies()).toEqual(['Fixed'])
})
