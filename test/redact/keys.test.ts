import { createHash } from 'node:crypto'
import { expect, it } from 'vitest'
import { shownOfKey, shownOfPair } from '../../src/redact/keys.js'

const shown = (text: string, measure = shownOfKey): string => text.slice(0, measure(text))

it.each([
  'my key',
  'db/url',
  'export DB',
  'secret key',
  'K8S KEY',
  'certs/tls.crt',
  's3/accessKeyID',
  'k8s/oauth2 url'
])('names the key %j', (key) => expect(shown(key)).toBe(key))

it.each([
  ['DB_URL: otter', 'DB_URL: '],
  ['export DB_URL:otter', 'export DB_URL:'],
  ['STRIPE otter', 'STRIPE '],
  ['password otter', 'password '],
  ['"private_key": "otter",', ''],
  ['otter!', '']
])('shows only the name in the key %j', (key, name) => expect(shown(key)).toBe(name))

it('takes a word alone for a value in the place of a pair, unless it is in capitals', () => {
  expect(['DEBUG', 'otter', 'A:otter'].map((text) => shown(text, shownOfPair))).toEqual(['DEBUG', '', 'A:'])
})

it.each([20, 43, 64])('names none of 2,000 lines of %i characters in Base64', (length) => {
  const lines = Array.from({ length: 2000 }, (_, n) =>
    createHash('sha512').update(String(n)).digest('base64').slice(0, length)
  )
  expect(lines.filter((line) => shown(line))).toEqual([])
})
