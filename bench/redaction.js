// Times redaction on hostile text at two sizes, and fails if the time grows much faster than the text.
// Run `npx tsc` first.
import { Redactor } from '../lib/redact/redactor.js'

const SIZE = 50_000
/** Ten times the text takes 10 times as long if linear and 100 times if quadratic. */
const WORST_GROWTH = 30
/** Below this, timer noise would decide the ratio. */
const FLOOR_MS = 1

const pem = (edge) => `-----${edge} PRIVATE KEY-----`
const REPEATED = [
  ...String.raw`a A aB3 - . \ " ' = : @ / < key= token: password= password=" password=\" --token ://a: a://a:b@ a:b a:b@
    %3A%2F%2Fa%3A eyJ eyJaaaaaaaa- sk- SG.aaaaaaaaaaaaaaaa- <password> <a name=a ?sig= [redacted] aaaaaa cat \u001b[`.split(
    /\s+/
  ),
  ...[
    ' ',
    '\n',
    'mysql ',
    'login -p ',
    '-u a',
    'Bearer ',
    'Basic ',
    "password '",
    'cookie: a',
    'key: |\n ',
    'name: a ',
    "('token', '",
    'token\n  ',
    'input_value={'
  ],
  ...['\u001b[', '\u001b]', '\u001b];', '\u001b]a', pem('BEGIN'), pem('END'), 'GET /health 200 took=3ms\n']
]
const OPENINGS = [
  'password=',
  'password: ',
  'password="',
  '://a:',
  'eyJ',
  '<token>',
  '\u001b[',
  '\u001b]',
  pem('BEGIN')
]
const FILLERS = ['a', ' ', ';', '\\', ')', '\n', '1;']

const fill = (unit, size) => unit.repeat(Math.ceil(size / unit.length))
const inputs = [
  ...REPEATED.map((unit) => ['', unit]),
  ...OPENINGS.flatMap((opening) => FILLERS.map((unit) => [opening, unit]))
]

function work(text) {
  const redactor = new Redactor()
  redactor.hide(['cat', 'aaaaaaaaab'])
  redactor.text(text)
}

function bestOfThree(text) {
  const times = [1, 2, 3].map(() => {
    const start = process.cpuUsage()
    work(text)
    const { user, system } = process.cpuUsage(start)
    return (user + system) / 1000
  })
  return Math.min(...times)
}

console.log(`${'input'.padEnd(44)}${`${SIZE / 1000} kB`.padStart(10)}${`${SIZE / 100} kB`.padStart(12)}  growth`)
for (const [opening, unit] of inputs) {
  const [small, large] = [SIZE, 10 * SIZE].map((size) => bestOfThree(opening + fill(unit, size)))
  const growth = large / Math.max(small, FLOOR_MS)
  const name = `${opening && `${JSON.stringify(opening)} + `}${JSON.stringify(unit)}…`
  const times = `${small.toFixed(1).padStart(7)} ms${large.toFixed(1).padStart(9)} ms`
  console.log(`${name.padEnd(44)}${times}${growth.toFixed(1).padStart(8)}${growth > WORST_GROWTH ? '  TOO STEEP' : ''}`)
  if (growth > WORST_GROWTH) process.exitCode = 1
}
