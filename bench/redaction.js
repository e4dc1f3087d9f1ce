// Times redaction on hostile text at two sizes, and fails if the time grows much faster than the text.
// Then times the short, ordinary strings that make up most of a report.
// Run `npx tsc` first. An argument sets the smaller size, in characters.
import { ManifestFilter } from '../lib/redact/echoed-manifest.js'
import { Redactor } from '../lib/redact/redactor.js'

const SIZE = Number(process.argv[2] ?? 50_000)
/** Ten times the text takes 10 times as long if linear and 100 times if quadratic. */
const WORST_GROWTH = 30
/** Below this, timer noise would decide the ratio. */
const FLOOR_MS = 1

const pem = (edge) => `-----${edge} PRIVATE KEY-----`
const REPEATED = [
  ...String.raw`a A aB3 - . \ " ' = : @ / < key= token: password= password=" password=\" --token ://a: a://a:b@ a:b a:b@ //a:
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
  ...String.raw`key=[ password=[ password:{a:[ token=[" token=['"key=[ password=[a] "a=b" \" \\\\" \n 'password', [password,
    value: value:" value:' login(' login('a', connect("a", ://a:b@c@ a:b/ for=a:b password=a& ;password=a s:1:"key";a:1:
    password=aB3aB3 a=aB3aB3aB3aB3aB3aB3aB3+ map[a] []a`.split(/\s+/),
  ...['password:\n', 'key:\n ', 'key:\n- ', '- key:\n', 'password: |\n ', 'value: a\n', 'env: name: A value: b '],
  ...[
    '│ password ',
    '│ password │\n',
    'password  ',
    'password is ',
    'password for ',
    'password=a b ',
    'AUTH ',
    'echo a '
  ],
  ...['#0 a(1): a("', 'password=>\n', '"password=a b" ', 'kind: Secret data: { ', 'password "', "name:'auth',args:[ "],
  ...[
    'a token:\n',
    'a token:\nb token:\n',
    'a key: [\n',
    'token="\n',
    'token="a\n\n',
    '--token\n',
    'a,',
    'token,',
    "['a', "
  ],
  ...[
    '%22token%22%3A',
    '&quot;token&quot;:',
    'token""',
    'header value "',
    '"a',
    'http://a/a/',
    'a:5432:',
    'a/a@',
    '{a '
  ],
  ...[
    'sed s/KEY/',
    'token hunter22 ',
    "token\n'hunter22'",
    '+ aB3aB3 ',
    'a(aB3aB3,',
    ', ..."',
    'ENOTFOUND ',
    'login a '
  ],
  ...['data[', ']: Invalid value: ', 'data[a]: Invalid value', "anchor '", 'cannot decode !a `', 'line [1 1 1 1 '],
  ...[': invalid literal source ', 'unable to parse "', 'error: "', 'file sources: [=', 'Ignoring non-table value ('],
  ...["- at '/a': '", 'unsupported map key of type: ', 'unknown field "a=', 'node contents:\n', 'mapping key "'],
  ...['\u001b[', '\u001b]', '\u001b];', '\u001b]a', pem('BEGIN'), pem('END'), 'GET /health 200 took=3ms\n']
]
const OPENINGS = [
  'password=',
  'password: ',
  'password="',
  'password=[',
  'password:\n',
  'password => ',
  'password ',
  'password  ',
  'login("',
  '://a:',
  'eyJ',
  '<token>',
  'data[',
  'mapping key "',
  'node contents:\n\n',
  '\u001b[',
  '\u001b]',
  pem('BEGIN')
]
const FILLERS = ['a', ' ', ';', '\\', ')', '\n', '1;', '[', '"', '[]', 'A_']

const fill = (unit, size) => unit.repeat(Math.ceil(size / unit.length))
const inputs = [
  ...REPEATED.map((unit) => ['', unit]),
  ...OPENINGS.flatMap((opening) => FILLERS.map((unit) => [opening, unit]))
]

function work(text) {
  const redactor = new Redactor()
  redactor.hide(['cat', 'aaaaaaaaab'])
  redactor.text(text)
  new ManifestFilter().write(text)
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

const ORDINARY = {
  names: (n) => `shop-web-${n}-5d8f7c6b9d-x7k2p`,
  images: (n) => `registry.example.com/shop/web-${n}:1.4.2`,
  messages: (n) => `Readiness probe failed: Get "http://10.0.0.${n}:8080/health": connection refused`,
  'messages about Secrets': (n) => `MountVolume.SetUp failed for volume "tls" : secret "shop-${n}" not found`
}
const STRINGS = 100_000

console.log()
for (const [name, make] of Object.entries(ORDINARY)) {
  const texts = Array.from({ length: STRINGS }, (_, n) => make(n))
  const redactor = new Redactor()
  const start = process.cpuUsage()
  for (const text of texts) redactor.text(text)
  const { user, system } = process.cpuUsage(start)
  console.log(`${name.padEnd(44)}${((user + system) / STRINGS).toFixed(1).padStart(7)} µs each`)
}
