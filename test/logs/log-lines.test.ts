import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { explainingLines, looksLikeTrouble } from '../../src/logs/log-lines.js'

/** Lines that differ by more than a number, so that none counts as a repeat. */
const chatter = (length) => Array.from({ length }, (_, index) => `loaded plugin ${'z'.repeat(index + 1)}`)

describe('explainingLines', () => {
  // A leading » marks the lines that should be picked.
  it.each([
    ['an empty log', ['', ' ']],
    ['a log without errors', ['one', '»two', '', '»three', '»checked, 0 errors']],
    ['repeats', ['starting', 'try 1: connection refused after 5ms', '»try 12: connection refused after 1.5s']],
    ['repeats without errors', ['»starting', 'waiting for db (1)', '»waiting for db (2)']],
    ['an error that much chatter follows', ['»FATAL: QUEUE_URL is not set', ...chatter(300)]],
    ['an earlier error', ['ERROR no flags', 'loading', '»ERROR schema is too old']],
    ['an error long outlived', ['ERROR no flags', 'listening on 80', ...chatter(20), '»one', '»two', '»three']],
    ['an error just outlived', ['»ERROR cannot reach db', 'listening on 80', '»GET /ready 503']],
    ['errors after a fatal one', ['»FATAL bad licence', 'ERROR flush failed', 'bye', 'ERROR socket failed']],
    ['only warnings', ['INFO starting', 'WARN cannot reach db (1)', '»WARN cannot reach db (2)']],
    ['a list of faults', ['»Invalid configuration:', '» - PORT is text', '» - HOST is blank', 'bye']],
    ["npm's epilogue", ['»Error: no config', 'npm error Lifecycle script failed', 'npm error code 1']],
    ['a usage text', ['»unknown flag: --prot', 'Usage:', '  serve [flags]', '  --strict   fail on invalid input']],
    ['colours', ['»\u001b[31mERROR\u001b[0m disk is full', 'bye']],
    [
      'glog',
      ['I0304 10:15:01.1 1 a.go:1] up', '»F0304 10:15:02.2 1 a.go:9] no leader', 'I0304 10:15:03.3 1 a.go:2] x']
    ],
    ['a log that starts inside a traceback', ['  File "a.py", line 3, in f', '    raise Failed(error)', '»Failed: x']],
    ['a bare system call', ['starting', '»bind() failed (98: Address in use)']]
  ])('handles %s', (_, lines) => {
    const log = lines.map((line) => line.replace('»', '')).join('\r\n')
    expect(explainingLines(log)).toEqual(lines.filter((line) => line.startsWith('»')).map((line) => line.slice(1)))
  })

  it('returns one to six whole lines of any log, in order', () => {
    const opening = fc.constantFrom(
      ...['', '  ', 'ERROR ', 'WARN failed ', 'panic: ', 'Caused by: ', 'TypeError: ', '    at ', 'listening ', '- '],
      ...['Traceback (most recent call last):\n', 'During handling of the above exception', '  ^\n', '{"level":50}']
    )
    const line = fc.tuple(opening, fc.string({ maxLength: 8 })).map((parts) => parts.join(''))
    fc.assert(
      fc.property(fc.array(line, { maxLength: 30, size: 'max' }), (parts) => {
        const log = [...parts, 'end'].join('\n')
        const picked = explainingLines(log).filter((each) => each !== '…')
        const remaining = log.split('\n')
        expect(picked.length).toBeGreaterThan(0)
        expect(picked.length).toBeLessThanOrEqual(6)
        for (const one of picked) {
          expect(remaining).toContain(one)
          remaining.splice(0, remaining.indexOf(one) + 1)
        }
      }),
      { seed: 20_240_611, numRuns: 300 }
    )
  })
})

describe('looksLikeTrouble', () => {
  it.each([
    'dial tcp 10.0.0.7:5432: connect: connection refused',
    'getaddrinfo ENOTFOUND db',
    'INFO could not reach the broker, retrying',
    'db:5432 - no response',
    "KeyError: 'PORT'",
    '{"level":"error","msg":"schema is too old"}',
    '{"level":"info","msg":"retrying","error":"dial tcp: i/o timeout"}',
    'level=error msg="schema is too old"'
  ])('is true of %s', (line) => {
    expect(looksLikeTrouble(line)).toBe(true)
  })

  it.each([
    'warming cache',
    'compiled with 0 errors',
    'tests: 12 passed, failed: 0',
    'registered error handler',
    'GET /error 200',
    'logging to /var/log/nginx/error.log',
    'log level: error',
    'LOG_LEVEL=error',
    'read timeout: 30s',
    'WARN this option is deprecated',
    'level=info msg=done err=<nil>',
    '{"level":"info","msg":"done","error":null}'
  ])('is false of %s', (line) => {
    expect(looksLikeTrouble(line)).toBe(false)
  })
})
