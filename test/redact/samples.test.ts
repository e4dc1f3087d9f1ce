import { readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { Redactor } from '../../src/redact/redactor.js'

const file = new URL('../samples/redaction/samples.json', import.meta.url)
const samples: Record<string, string> = JSON.parse(readFileSync(file, 'utf8'))
const names = Object.keys(samples)
const redacted = (name) => new Redactor().text(samples[name])

/** The ends of each secret as text, in base64 and as bytes, and the middle of the passphrase. */
const SECRET = /xk7|WGs3|eGs3|p4azd|[57]8 6b 37|(?:88|120) 107 55|x,k,7|horse/i

it.each(names.filter((name) => !name.includes('/plain-')))('hides every secret in %s', (name) => {
  expect(samples[name]).toMatch(SECRET)
  expect(redacted(name)).not.toMatch(SECRET)
})

it.each(names.filter((name) => name.includes('/plain-')))('keeps all of %s', (name) => {
  expect(samples[name].trim()).not.toBe('')
  expect(redacted(name)).toBe(samples[name])
})

it.each([
  ['shell/kubectl-unknown-field', 'unknown field "spec.template.spec.containers[0].imagePolicy"'],
  ['shell/kubectl-unknown-field', 'shop-db'],
  ['shell/trace-psql', 'Connection refused'],
  ['python/requests', '[Errno 111] Connection refused'],
  ['python/pydantic', 'Input should be a valid integer'],
  ['php/trace-pdo', "db_connect('127.0.0.1', 'shop_rw', "],
  ['java/no-driver', 'No suitable driver found for jdbc:sqlserver://db;user=shop_rw'],
  ['ruby/no-method', "undefined method `deliver'"],
  ['python-frameworks/psycopg-at-sign', 'could not translate host name "[redacted]@127.0.0.1"'],
  ['python-frameworks/sqlalchemy-parameters', 'no such table: users'],
  ['python-frameworks/httpx-header', "Illegal header value b'[redacted]\\n'"],
  ['python-frameworks/prefixed-yaml', 'host: db'],
  ['php-frameworks/laravel-connect', 'Connection refused'],
  ['node/invalid-url', '@db:5432/shop']
])('keeps what explains %s', (name, words) => {
  expect(redacted(name)).toContain(words)
})
