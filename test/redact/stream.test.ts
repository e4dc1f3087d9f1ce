import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { LineSplitter } from '../../src/deploy/record/kept-output.js'
import { ShownOutput } from '../../src/deploy/record/shown-output.js'
import { HIDDEN, Redactor } from '../../src/redact/redactor.js'
import { StreamRedactor } from '../../src/redact/stream.js'

function lineByLine(text, redactor = new Redactor()) {
  const stream = new StreamRedactor(redactor)
  const shown = text.split('\n').map((line) => stream.write(`${line}\n`))
  return (shown.join('') + stream.end()).split('\n').slice(0, -1)
}

it('holds back the data of a manifest until its kind is known, or the output ends', () => {
  const stream = new StreamRedactor(new Redactor())
  expect(stream.write('apiVersion: v1\ndata:\n  a: swordfish\n')).toBe('apiVersion: v1\n')
  expect(stream.write('kind: Secret\n')).toBe(`data:\n  a: ${HIDDEN}\nkind: Secret\n`)
  expect(stream.write('- value: 1\n')).toBe('')
  expect(stream.end()).toBe('- value: 1\n')
})

const pem = (edge) => `-----${edge} PRIVATE KEY-----`
const filler = (indent) => Array.from({ length: 40 }, (_, n) => `${indent}file${n}: x`).join('\n')

it.each(['', '10:02:11 INFO ', '+ echo '])('hides a private key with %j before each line', (prefix) => {
  const lines = [pem('BEGIN'), 'madeUpForThisTest', 'notARealKeyAtAll', 'aB3=', pem('END'), 'Done']
  const shown = lineByLine(lines.map((line) => prefix + line).join('\n'))
  expect(shown.join('\n')).not.toMatch(/madeUp|notAReal|aB3/)
  expect(shown.at(-1)).toBe(`${prefix}Done`)
})

it('keeps the sentences after a key that has no end', () => {
  const sentence = 'error: the key could not be read'
  expect(lineByLine(`${pem('BEGIN')}\nshort\n${sentence}`).slice(1)).toEqual([HIDDEN, sentence])
})

it.each([
  ['a name, then its value', '- name: DB_PASSWORD\n  value: swordfish'],
  ['a flag, then its value', '--password\nswordfish'],
  ['a block of text', 'password: |\n  first\n  swordfish'],
  ['the end of a long Secret', `kind: Secret\nmetadata:\n${filler('  ')}\ndata:\n${filler('  ')}\n  last: swordfish`],
  ['a value that is printed again much later', `password=swordfish1\n${filler('')}\nsaw swordfish1`],
  ['a value that is named many lines later', `saw swordfish1\n${filler('').slice(0, 300)}\npassword=swordfish1`],
  ['a value, then its name', '{\n  "value": "swordfish",\n  "name": "DB_PASSWORD"\n}'],
  ['a string over several lines', "password='first\nswordfish\nlast'"],
  ['a refused string over several lines', '"swordfish\n" is an invalid header value'],
  ['an element over several lines', '<password>\n  swordfish\n</password>'],
  ['arguments over several lines', "name: 'auth',\nargs: [\n  'swordfish'\n]"]
])('hides %s', (_, text) => {
  expect(lineByLine(text).join('\n')).not.toContain('swordfish')
})

it('hides each line of a known value', () => {
  const redactor = new Redactor()
  redactor.hide(['first line\nsecond line'])
  redactor.hideSecretData(['third line\nfourth line'])
  expect(lineByLine('first line\nsecond line\nthird line\nfourth line', redactor)).toEqual(Array(4).fill(HIDDEN))
})

it('shows the data of a ConfigMap that follows a Secret', () => {
  const text = `kind: Secret\ndata:\n  a: swordfish\n---\nkind: ConfigMap\nmetadata:\n${filler('  ')}\ndata:\n  mode: plain\n---`
  expect(lineByLine(text).slice(-3).join('\n')).toBe('data:\n  mode: plain\n---')
})

const samples = JSON.parse(readFileSync(new URL('../samples/redaction/samples.json', import.meta.url), 'utf8'))
const SECRET = /xk7|WGs3|eGs3|p4azd|[57]8 6b 37|(?:88|120) 107 55|x,k,7|horse/i

it('returns each plain sample unchanged', () => {
  for (const [name, text] of Object.entries(samples))
    if (name.includes('/plain-')) expect(lineByLine(text), name).toEqual(text.split('\n'))
})

it('hides the secrets of every sample that is printed line by line', () => {
  expect(Object.keys(samples).filter((name) => SECRET.test(lineByLine(samples[name]).join('\n')))).toEqual([])
})

const chunkSizes = fc.array(fc.integer({ min: 1, max: 300 }), { minLength: 1, maxLength: 20 })

it.each([[1], ...fc.sample(chunkSizes, { seed: 20_261_231, numRuns: 4 })].map((sizes) => [sizes]))(
  'hides the secrets of every sample that is printed in chunks of %j bytes',
  { timeout: 60_000 },
  async (sizes) => {
    for (const [name, text] of Object.entries(samples)) expect(await inChunks(text, sizes), name).not.toMatch(SECRET)
  }
)

it('reads a line end that two writes share as one', async () => {
  expect(await inChunks('passwords:\r\n- swordfish\r\n', [1])).toBe(`passwords:\n- ${HIDDEN}\n`)
})

/** What the job's log gets of a command's output. */
async function inChunks(text, sizes) {
  const [bytes, splitter, written] = [Buffer.from(text), new LineSplitter(), []]
  const output = new ShownOutput(new Redactor(), { stream: { write: (lines, done) => done(written.push(lines)) } })
  for (let from = 0, count = 0; from < bytes.length; count++) {
    const to = from + sizes[count % sizes.length]
    const lines = splitter.write(bytes.subarray(from, to))
    if (lines) await output.add(lines)
    from = to
  }
  await output.add(splitter.end())
  await output.end('')
  return written.join('')
}

it.each([
  'deployment.apps/web configured',
  'secret/shop-db unchanged',
  'Waiting for deployment "web" rollout to finish: 1 of 3 updated replicas are available...',
  'web-7c9x8d6z5b-x7k2p   1/1   Running   0   3m12s   10.0.0.7   <none>',
  'Release "shop" has been upgraded. Happy Helming!',
  'LAST DEPLOYED: Thu Dec 31 02:12:37 2026',
  `v1.4.2: digest: sha256:${'a1'.repeat(32)} size: 1570`,
  "2026-12-31T02:12:37Z can't reach registry.example.com:5000"
])('returns %j at once', (line) => {
  expect(new StreamRedactor(new Redactor()).write(`${line}\n`)).toBe(`${line}\n`)
})

it('holds a line in doubt for 40 lines', () => {
  const stream = new StreamRedactor(new Redactor())
  expect(stream.write(`first\nbuild x7k2pq9z\n${'next\n'.repeat(39)}`)).toBe('first\n')
  expect(stream.write('next\n')).toBe(`build x7k2pq9z\n${'next\n'.repeat(40)}`)
})

it('holds each line in doubt for a whole tick', () => {
  const stream = new StreamRedactor(new Redactor())
  expect([stream.write('build x7k2pq9z\n'), stream.tick(), stream.write('saw swordfish1\n')]).toEqual(['', '', ''])
  expect(stream.tick()).toBe('build x7k2pq9z\n')
  expect(stream.write('password=swordfish1\n') + stream.tick() + stream.tick()).toBe(
    `saw ${HIDDEN}\npassword=${HIDDEN}\n`
  )
})
