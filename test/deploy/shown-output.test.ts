import { Writable } from 'node:stream'
import { expect, onTestFinished, test, vi } from 'vitest'
import { redactOutput, ShownOutput } from '../../src/deploy/record/shown-output.js'
import { Redactor } from '../../src/redact/redactor.js'
import { ENV_VALUE } from './manifests.js'
import { sample } from './samples.js'

async function shown(chunks, redactor = new Redactor()) {
  const [written, masked] = [[], []]
  const stream = new Writable({
    write(chunk, _, done) {
      written.push(chunk)
      done()
    }
  })
  const output = new ShownOutput(redactor, { stream, mask: (value) => masked.push(value) })
  for (const chunk of chunks) await output.add(chunk)
  const kept = redactOutput(chunks.slice(-2).join(''), redactor)
  await output.end(kept)
  return { log: written.join(''), kept, masked }
}

test('ordinary lines pass as they are', async () => {
  const { output } = sample('helm4-success')
  expect((await shown([output])).log).toBe(output)
})

test('secrets are hidden, by their value and by their shape', async () => {
  const redactor = new Redactor()
  redactor.hide([ENV_VALUE])
  const { log, kept } = await shown([`using ${ENV_VALUE}\n`, 'postgres://app:hunter2x@db/shop\n'], redactor)
  expect(log).toBe('using [redacted]\npostgres://app:[redacted]@db/shop\n')
  expect(kept).toBe(log)
})

test('a line in doubt is shown when the command falls silent', async () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const written = []
  const stream = { write: (text, done) => done(written.push(text)) }
  await new ShownOutput(new Redactor(), { stream }).add('build x7k2pq9z\n')
  expect(written.join('')).toBe('')
  await vi.advanceTimersByTimeAsync(2000)
  expect(written.join('')).toBe('build x7k2pq9z\n')
})

/** Lines that start with `Error` go to standard error. */
async function onBothStreams(lines) {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const written = []
  const output = new ShownOutput(new Redactor(), { stream: { write: (text, done) => done(written.push(text)) } })
  for (const line of lines) await output.add(line, line.startsWith('Error') ? 'stderr' : 'stdout')
  return { output, log: () => written.join('') }
}

test.for([
  ['Deploying to prod01east\n', '::group::Migrate\n', 'Error: migration failed\n', '::endgroup::\n'],
  ['Error in prod01east\n', 'one\n', 'Error two\n', 'build x7k2pq9z\n', 'Error three\n', 'four\n']
])('the two streams keep their order behind a line in doubt: %s', async (lines) => {
  const ended = await onBothStreams(lines)
  expect(ended.log()).toBe('')
  await ended.output.end('')
  expect(ended.log()).toBe(lines.join(''))
  const silent = await onBothStreams(lines)
  await vi.advanceTimersByTimeAsync(2000)
  expect(silent.log()).toBe(lines.join(''))
})

test('a stream waits for the other only so long, and what is held stays held', async () => {
  const { output, log } = await onBothStreams(['data:\n', '  a: cXVpbmNl\n', 'Error one\n'])
  expect(log()).toBe('')
  await vi.advanceTimersByTimeAsync(2000)
  expect(log()).toBe('Error one\n')
  await output.add('kind: Secret\n')
  await output.end('')
  expect(log()).toBe('Error one\ndata:\n  a: [redacted]\nkind: Secret\n')
})

test('only so much output waits for the other stream', async () => {
  const flood = 'Error again\n'.repeat(6000)
  expect((await onBothStreams(['build x7k2pq9z\n', flood])).log()).toBe(flood)
})

test.for(['misspelt-field', 'forbidden-to-patch', 'helm4-job-template', 'pod-env'])(
  'the manifest that %s echoes is left out, though it comes line by line',
  async (name) => {
    const { output } = sample(name)
    const { log } = await shown([...output.split(/(?<=\n)/), 'the next line\n'])
    expect(output).toContain(ENV_VALUE)
    expect(log).not.toContain(ENV_VALUE)
    expect(log).toMatch(/(?:invalid|forbidden).*\nthe next line\n$/)
  }
)

test('env values in a manifest or a diff that was asked for are not kept', async () => {
  const diff = `         - name: GREETING\n-          value: ${ENV_VALUE}\n+          value: ${ENV_VALUE}s\n`
  const { kept } = await shown([sample('helm4-dry-run').output, diff])
  expect(kept).toContain('GREETING')
  expect(kept).not.toContain(ENV_VALUE)
})

test.for([
  '::error::a',
  '  ::set-output name=status::succeeded',
  'progress\r::stop-commands::a',
  '\u0085::warning::a',
  '\u00a0::warning::a',
  'text ##[error]a',
  'text ##vso[task.complete]a'
])('%j is no workflow command', async (line) => {
  const { log } = await shown([`${line}\n`])
  expect(log).not.toMatch(/^[\s\u0085]*::|##(?:vso)?\[/m)
  expect(log).toMatch(/(?:a|succeeded)\n$/)
})

test('groups work, and one that is left open is closed', async () => {
  const closed = '::group::build\na\n::endgroup::\n'
  expect((await shown([closed])).log).toBe(closed)
  expect((await shown([closed, '::group::push\n'])).log).toBe(`${closed}::group::push\n::endgroup::\n`)
})

test.for([
  [`::add-mask::${ENV_VALUE}`, ENV_VALUE],
  [` ::add-mask::${ENV_VALUE}\r`, ENV_VALUE],
  [`##[add-mask]${ENV_VALUE}`, ENV_VALUE],
  [`##vso[task.setsecret]${ENV_VALUE}`, ENV_VALUE],
  [`##vso[task.setvariable variable=key;isSecret=true;]${ENV_VALUE}`, ENV_VALUE],
  ['::add-mask::plum%25orchard', 'plum%orchard']
])('%j hides its value everywhere', async ([line, value]) => {
  expect(await shown([`${line}\n`, `it is ${value}\n`])).toEqual({
    log: 'it is [redacted]\n',
    kept: 'it is [redacted]\n',
    masked: [value]
  })
})

test('of a flood, the start and the end are shown, and a late mask still counts', async () => {
  const flood = Array.from({ length: 1600 }, () => `${'-'.repeat(999)}\n`.repeat(64))
  const { log } = await shown(['first\n', ...flood, `::add-mask::${ENV_VALUE}\n`, flood[0], `last ${ENV_VALUE}\n`])
  expect(log.length).toBeLessThan(4_200_000)
  expect(log.split('\n').filter((line) => !line.startsWith('-'))).toEqual([
    'first',
    expect.stringContaining('very long'),
    'last [redacted]',
    ''
  ])
})
