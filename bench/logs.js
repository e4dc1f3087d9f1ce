// Times the log reader on hostile logs of two sizes, and on an ordinary log beside a whole replay.
import { execFileSync } from 'node:child_process'

const READER = new URL('../lib/logs/app-error.js', import.meta.url)
const RECORDING = 'test/recordings/crash-with-a-buried-error.json'

const SIZE = 50_000
/** Ten times the text takes 10 times as long if linear and 100 times if quadratic. */
const WORST_GROWTH = 30
/** Below this, timer noise would decide the ratio. */
const FLOOR_MS = 5
const SLOWEST_MS = 1000

/** Each is repeated as one endless line, and as many lines just short of the length at which the reader cuts them. */
const RUNS = String.raw`a A 1 a. A_ a/ /a a: a:1 - [ ( " \" \ = a= a.b( A:: a.Error lock file migrate error 0a. ://a@`
  .split(' ')
  .concat(' ', 'at ', 'connection to ', 'port ', 'ERROR ', 'a in ', '\u001b[')
const OPENINGS = ['', 'at ', 'Error: ', 'FATAL permission denied ', 'ERROR connection refused ', 'level=error msg="']
const LINES = [
  'ERROR failed to start',
  'WARN cannot connect, retrying',
  'TypeError: a',
  'Caused by: a.b.CException: d',
  '    at a (/app/a.js:1:1)',
  '  File "/app/a.py", line 1',
  'Traceback (most recent call last):\nKeyError: 1\nDuring handling of the above exception',
  'APPLICATION FAILED TO START',
  'Usage:',
  '{"level":50,"err":{"message":"a","stack":"Error: a\\n    at b (/c.js:1:1)"}}'
]

const fill = (unit, size) => unit.repeat(Math.ceil(size / unit.length))

/** Lines that differ in their letters, since the reader takes repeats for one. */
function variedLines(line, size) {
  const word = (index) => String(index).replace(/\d/g, (digit) => 'ghijklmnop'[digit])
  return Array.from({ length: size / line.length }, (_, index) => `${line}${word(index)}`).join('\n')
}

const HOSTILE = [
  ...OPENINGS.flatMap((opening) =>
    RUNS.flatMap((run) => [(size) => opening + fill(run, size), (size) => variedLines(opening + fill(run, 950), size)])
  ),
  ...LINES.flatMap((line) => [(size) => fill(`${line}\n`, size), (size) => variedLines(line, size)]),
  (size) => `${fill('{"err":', size)}1${'}'.repeat(Math.ceil(size / 7))}`,
  (size) => JSON.stringify({ level: 'error', stack: fill('Error: a\n    at b (/c.js:1:1)\n', size) })
]

/** CPU time, so that a busy machine does not count. */
function cpuMs(work) {
  const start = process.cpuUsage()
  work()
  const { user, system } = process.cpuUsage(start)
  return (user + system) / 1000
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

function onHostileLogs(findError) {
  const time = (log) => Math.min(...[false, true].map((running) => cpuMs(() => findError(log, { running }))))
  const runs = HOSTILE.map((make) => [SIZE, 10 * SIZE].map((size) => time(make(size))))
  const growth = Math.max(...runs.map(([small, large]) => large / Math.max(small, FLOOR_MS)))
  const slowest = Math.max(...runs.map(([, large]) => large))
  return [
    {
      measure: `Time for ten times the log, worst of ${runs.length} hostile logs`,
      target: `at most ${WORST_GROWTH} times`,
      result: `${growth.toFixed(1)} times`,
      met: growth <= WORST_GROWTH
    },
    {
      measure: `The slowest of them, at ${SIZE / 100} kB`,
      target: `under ${SLOWEST_MS} ms`,
      result: `${slowest.toFixed(0)} ms`,
      met: slowest < SLOWEST_MS
    }
  ]
}

/** In a new process, so that it pays for compiling the patterns as a real run does. */
function firstReadMs(file) {
  const script = `import { readFileSync } from 'node:fs'
import { findError } from '${READER}'
const log = readFileSync(process.argv[1], 'utf8')
const start = performance.now()
if (!findError(log)?.reason) throw new Error('no reason found')
console.log(performance.now() - start)`
  return Number(execFileSync(process.execPath, ['--input-type=module', '-e', script, file]))
}

function replayMs(file) {
  const start = performance.now()
  try {
    execFileSync(process.execPath, ['dist/index.js', '--replay', file], { stdio: 'pipe' })
  } catch (error) {
    // The rollout in the recording fails.
    if (error.status !== 1) throw error
  }
  return performance.now() - start
}

function besideReplay() {
  const log = 'test/samples/logs/python-chained.log'
  const runs = Array.from({ length: 11 }, () => [firstReadMs(log), replayMs(RECORDING)])
  const [read, replay] = [0, 1].map((column) => median(runs.map((run) => run[column])))
  return {
    measure: 'First read of an ordinary log, against a whole replay, median of 11',
    target: 'under 10 %',
    result: `${read.toFixed(0)} ms of ${replay.toFixed(0)} ms: ${((100 * read) / replay).toFixed(1)} %`,
    met: read < replay / 10
  }
}

/** Needs lib/ and dist/, which `npm run bundle` makes. */
export async function readingLogs() {
  const { findError } = await import(READER)
  return [...onHostileLogs(findError), besideReplay()]
}
