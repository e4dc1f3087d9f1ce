import fc from 'fast-check'
import { expect, it } from 'vitest'
import { HIDDEN, Redactor } from '../../src/redact/redactor.js'
import { credentials } from '../support/credentials.js'

const RUNS = { seed: 20_240_611, numRuns: 300 }

const fragment = fc.oneof(
  fc.constantFrom(...'password token key Bearer --secret -u mysql -p :// = : @ " \' \\ ; & , ) ] [ < > {'.split(' ')),
  fc.constantFrom(' ', ': ', '\n', '\u001b[31m', '\u001b', HIDDEN),
  fc.string({ maxLength: 6 }),
  fc.constantFrom(...credentials.map(({ line }) => line))
)
const jumble = fc.array(fragment, { maxLength: 14 }).map((fragments) => fragments.join(''))

it('changes nothing on a second pass', () => {
  const redactor = new Redactor()
  redactor.hide(['red', 'ted] x', 'swordfish'])
  fc.assert(
    fc.property(jumble, (text) => {
      const once = redactor.text(text)
      expect(redactor.text(once)).toBe(once)
    }),
    RUNS
  )
})

it('hides a planted credential whatever the lines around it say', () => {
  fc.assert(
    fc.property(jumble, fc.constantFrom(...credentials), jumble, (before, { secret, line }, after) => {
      fc.pre(!before.includes(secret) && !after.includes(secret))
      expect(new Redactor().text(`${before}\n${line}\n${after}`)).not.toContain(secret)
    }),
    RUNS
  )
})

it('hides any given value in each encoding, whatever is glued to it', () => {
  const values = fc.string({ unit: 'grapheme', minLength: 8 }).filter((value) => value.trim().length >= 8)
  const encodings = fc.constantFrom(
    (value) => value.trim(),
    (value) => JSON.stringify(value.trim()).slice(1, -1),
    (value) => encodeURIComponent(value),
    (value) => Buffer.from(value).toString('base64')
  )
  fc.assert(
    fc.property(values, encodings, fc.string(), (value, encode, glue) => {
      const redactor = new Redactor()
      redactor.hide([value])
      expect(redactor.text(glue + encode(value) + glue)).not.toContain(encode(value))
    }),
    RUNS
  )
})

it('hides any quoted password in JSON, at each depth of escaping', () => {
  fc.assert(
    fc.property(fc.string(), fc.integer({ min: 0, max: 2 }), (middle, depth) => {
      const encode = (password) =>
        Array.from({ length: depth }).reduce((text) => JSON.stringify(text), JSON.stringify({ password, port: 80 }))
      expect(new Redactor().text(encode(`x${middle}x`))).toBe(encode(HIDDEN))
    }),
    RUNS
  )
})

it('keeps digests, commit ids and UUIDs', () => {
  const hex = (bytes) =>
    fc.uint8Array({ minLength: bytes, maxLength: bytes }).map((a) => Buffer.from(a).toString('hex'))
  fc.assert(
    fc.property(hex(32), hex(20), fc.uuid(), (digest, commit, uuid) => {
      const text = `example.com:5000/token:${commit}@sha256:${digest} uid=${uuid}\n${digest}`
      expect(new Redactor().text(text)).toBe(text)
    }),
    RUNS
  )
})
