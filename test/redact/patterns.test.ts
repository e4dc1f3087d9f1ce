// Every pattern of the redactor is a row with a sample, and the sample comes out differently without it.
import { readdirSync, readFileSync } from 'node:fs'
import ts from 'typescript'
import { describe, expect, it, onTestFinished } from 'vitest'
import { PREFIXED } from '../../src/redact/patterns/vendors.js'
import { HIDDEN, Redactor } from '../../src/redact/redactor.js'
import { RULES } from './patterns/rules.js'
import { inText } from './patterns/sample.js'
import { SHAPES } from './patterns/shapes.js'
import { TOKENS } from './patterns/tokens.js'

const FOLDER = new URL('../../src/redact/', import.meta.url)
const FILES = readdirSync(FOLDER, { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => file.slice(0, -3).replace('\\', '/'))
const MODULES = import.meta.glob('../../src/redact/**/*.ts')
const SAMPLES = { ...SHAPES, ...RULES }
const redacted = (text) => new Redactor().text(text)
const patternOf = (row) => row?.pattern ?? row

/** By file and name: each exported object that holds patterns. */
const TABLES = {}
for (const file of FILES)
  for (const [name, table] of Object.entries(await MODULES[`../../src/redact/${file}.ts`]()))
    if (table !== PREFIXED && Object.values(table).some((row) => patternOf(row) instanceof RegExp))
      TABLES[`${file} ${name}`] = table

it('has one sample for each row', () => {
  const idsOf = (tables) =>
    Object.keys(tables).flatMap((name) => Object.keys(tables[name]).map((id) => `${name} ${id}`))
  expect(idsOf(SAMPLES).sort()).toEqual(idsOf(TABLES).sort())
})

describe.each(Object.keys(TABLES))('%s', (name) => {
  it.each(Object.keys(TABLES[name]))('%s is needed for its samples', (id) => {
    const samples = [SAMPLES[name][id]].flat().map((each) => (typeof each === 'string' ? inText(each) : each))
    for (const { run, expected } of samples) expect(run()).toBe(expected)
    const pattern = patternOf(TABLES[name][id])
    const { source, flags } = pattern
    onTestFinished(() => void pattern.compile(source, flags))
    const alternatives = alternativesOf(source)
    const needless = alternatives.filter((_, off) => {
      pattern.compile(alternatives.map((each, index) => (index === off ? `(?!)${each}` : each)).join('|'), flags)
      return samples.every(({ run, expected }) => run() === expected)
    })
    expect(needless).toEqual([])
  })
})

/** Split at each `|` outside brackets. A pattern without one is its only alternative. */
function alternativesOf(source) {
  const alternatives = ['']
  let depth = 0
  for (const [piece] of source.matchAll(/\\.|\[(?:\\.|[^\]\\])*\]|./g)) {
    depth += Number(piece === '(') - Number(piece === ')')
    if (piece === '|' && !depth) alternatives.push('')
    else alternatives.push(alternatives.pop() + piece)
  }
  return alternatives
}

/** A test for one class of characters, such as `\d` or `^[a-z]+$`. */
const ONE_CLASS = /^\/\^?(?:\[(?:\\.|[^\]\\])+\]|\\?.)[+*]?\$?\/\w*$/
/** They cut text into parts, or name the field that an error is about. Neither hides anything. */
const DECIDE_NOTHING = ['lexing', 'echoed-object']

it.each(FILES.filter((file) => !DECIDE_NOTHING.includes(file)))('%s has no pattern outside a table', (file) => {
  const strays = []
  const visit = (node) => {
    const name = ts.isVariableDeclaration(node) && node.name.getText()
    // COMMANDS and PREFIXED are put together from these.
    if (`${file} ${name}` in TABLES || ['SHORT_FLAGS', 'SHELL_WORD', 'PREFIXED', 'WORD_START'].includes(name)) return
    if (ts.isRegularExpressionLiteral(node) && !ONE_CLASS.test(node.text)) strays.push(node.text)
    ts.forEachChild(node, visit)
  }
  visit(ts.createSourceFile(file, readFileSync(new URL(`${file}.ts`, FOLDER), 'utf8'), ts.ScriptTarget.Latest, true))
  expect(strays).toEqual([])
})

describe('tokens with a prefix', () => {
  it('has samples for each row', () => {
    expect(Object.keys(PREFIXED)).toEqual(Object.keys(TOKENS))
  })

  it.each(Object.entries(TOKENS))('%s is the only one to find its samples', (id, templates) => {
    for (const token of templates.replace(/\{(\d+)\}/g, (_, length) => '7'.repeat(length)).split(' ')) {
      expect(redacted(`got ${token} back`)).toBe(`got ${HIDDEN} back`)
      expect(Object.keys(PREFIXED).filter((each) => token.search(PREFIXED[each]) === 0)).toEqual([id])
    }
  })
})

// More forms, which no output of a real program has shown yet.
it.each([
  'loading token: Os { code: 2 }',
  'secret: shop/db-credentials',
  'at password.js:12',
  'the API_TOKEN is gone: NoCredentialProviders',
  'token: ioException',
  'invalid value many for flag -token',
  'the password uses scram-sha-256',
  'password for db:5432/shop',
  'using OAuth2Client for the token',
  'sent AUTH CRAM-MD5',
  "login('shop')",
  'secrets: {provider: vault}',
  'key Orders/2024 is gone',
  'missing the following secrets:\n  - orders'
])('keeps %j', (text) => {
  expect(redacted(text)).toBe(text)
})

it.each([
  'invalid percent-encoded token: "«ot%ter»"',
  "login('«otter22»')",
  'the api key is «otter22»',
  'key=«0123456789abcdef0123456789abcdef»',
  'got passphrase=blue «otter» and more',
  'run DB_PASSWORD=blue «otter»',
  '{&#39;password&#39;: &#39;«otter»&#39;}',
  'DB_PASSWORD=«otter2»('
])('hides %j', (sample) => {
  const [before, secret, after] = sample.split(/[«»]/)
  expect(redacted(before + secret + after)).not.toContain(secret)
})
