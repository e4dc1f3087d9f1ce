import { inspect } from 'node:util'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { stringify as yaml } from 'yaml'
import { Redactor } from '../../src/redact/redactor.js'

const RUNS = { seed: 20_240_611, numRuns: 2000 }
const json = JSON.stringify
const capital = (word) => word[0].toUpperCase() + word.slice(1)

const spelling = fc.constantFrom(
  (words) => words.join('_').toUpperCase(),
  (words) => words.join('_'),
  (words) => words.join('-'),
  (words) => words.join('.'),
  (words) => words.map(capital).join('')
)
const nameOf = (...endings) =>
  fc
    .tuple(fc.constantFrom('db', 'smtp', 'shop admin'), fc.constantFrom(...endings), spelling)
    .map(([owner, ending, spell]) => spell(`${owner} ${ending}`.split(' ')))
const credentialName = nameOf('password', 'passwd', 'pass', 'pwd', 'secret', 'token', 'api key', 'secret key')

/** Both ends are marked, so that a value hidden only in part counts as a leak. */
const markedValue = (characters) =>
  fc.string({ unit: fc.constantFrom(...characters), maxLength: 8 }).map((middle) => `xk7${middle}xk7`)
const WORD = 'aB1!#$%&*+-./:=?@^_~'

/** These quote what needs it, so they can hold any value. */
const QUOTING = [
  (name, value) => json({ [name]: value, host: 'db-1' }),
  (name, value) => json({ [name]: [value, value], host: 'db-1' }, null, 2),
  (name, value) => json({ [name]: { current: value, old: [value] }, host: 'db-1' }),
  (name, value) => json([{ name, value }, 'db-1']),
  (name, value) => json([{ value, name }, 'db-1'], null, 1),
  (name, value) => json([[name, value], 'db-1']),
  (name, value) => yaml({ [name]: value, host: 'db-1' }),
  (name, value) => yaml({ [name]: [value, { old: value }], host: 'db-1' }),
  (name, value) => yaml({ [name]: `${value}\n${value}`, host: 'db-1' }),
  (name, value) => yaml([{ name, value }, 'db-1']),
  (name, value) => yaml([{ value, name }, 'db-1']),
  (name, value) => inspect({ [name]: [value], host: 'db-1' }),
  (name, value) => inspect(new Map([[name, value]]).set('host', 'db-1')),
  (name, value) => `Config { ${name}: Some(${json(value)}), host: "db-1" }`,
  (name, value) => `  ["${name}"]=>\n  string(${value.length}) ${json(value)}\n  ["host"]=>\n  string(4) "db-1"`
]
const UNQUOTED = [
  (name, value) => `${name}=${value}\nhost=db-1`,
  (name, value) => `level=info ${name}=${value} host=db-1`,
  (name, value) => `${name} -> ${value}\nhost -> db-1`,
  (name, value) => `map[${name}:${value} host:db-1]`,
  (name, value) => `Config(${name}=${value}, host=db-1)`,
  (name, value) => `    [${name}] => ${value}\n    [host] => db-1`,
  (name, value) => `│ ${name} │ ${value} │\n│ host │ db-1 │`,
  (name, value) => `${name}    ${value}\nhost    db-1`,
  (name, value) => `serve --${name} ${value} --host db-1`,
  (name, value) => `<${name}>${value}</${name}><host>db-1</host>`,
  (name, value) => `${name} is ${value} on db-1`,
  (name, value) => `user,${name},host\nshop,${value},db-1`,
  (name, value) => `Args:\n  --${name}\n  ${value}\n  --host\n  db-1`,
  (_, value) => `postgres://shop:${value}@db-1/shop`
]
const printed = fc.oneof(
  fc.tuple(fc.constantFrom(...QUOTING), markedValue(`${WORD} "'\\,;()[]{}<>|é`)),
  fc.tuple(fc.constantFrom(...UNQUOTED), markedValue(WORD))
)
const logged = fc.constantFrom(
  (text) => text,
  (text) => `starting\n${text}\nready`.replaceAll('\n', '\r\n'),
  (text) => json({ level: 'info', msg: text }),
  (text) => json({ log: json({ msg: text }) })
)

it('hides any value under any credential name in any format, and keeps the setting after it', () => {
  fc.assert(
    fc.property(credentialName, printed, logged, (name, [print, value], log) => {
      const redacted = new Redactor().text(log(print(name, value)))
      expect(redacted).not.toContain('xk7')
      expect(redacted).toContain('db-1')
    }),
    RUNS
  )
})

it('keeps a plain value under a name that only describes a credential', () => {
  const name = nameOf('host', 'secret name', 'password file', 'token url')
  const format = fc.constantFrom(...QUOTING, ...UNQUOTED.slice(0, -1))
  fc.assert(
    fc.property(name, format, logged, (name, print, log) => {
      const text = log(print(name, 'orders-2'))
      expect(new Redactor().text(text)).toBe(text)
    }),
    { ...RUNS, numRuns: 500 }
  )
})

it('does the same when a logger puts its prefix before each line', () => {
  const prefix = fc.constantFrom('2024-06-11 10:00:01 INFO app: ', '[pod/web/app] ', 'web-1  | ')
  fc.assert(
    fc.property(credentialName, fc.constantFrom(...QUOTING), markedValue(WORD), prefix, (name, print, value, start) => {
      const redacted = new Redactor().text(`starting\n${print(name, value)}`.replace(/^/gm, start))
      expect(redacted).not.toContain('xk7')
      expect(redacted).toContain('db-1')
    }),
    { ...RUNS, numRuns: 500 }
  )
})
