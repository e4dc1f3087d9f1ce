import { describe, expect, test } from 'vitest'
import { linesInDiff } from '../../src/publish/diff-lines.js'
import { HIDDEN } from '../../src/redact/spans.js'
import { failed, publish } from './contract.js'
import { startStandIn } from './stand-ins.js'

// Any file of this checkout will do, since its lines are taken from the pull request.
const FILE = 'action.yml'
const patch =
  '@@ -2,3 +2,4 @@\n probe:\n-  path: /healthz\n+  path: /health\r\n+  port: 80\n   period: 5\n\\ No newline at end of file\n'
const files = { [FILE]: { patch, content: 'image: app\nprobe:\n  path: /health\r\n  port: 80\n  period: 5' } }
const path = { file: FILE, startLine: 3, endLine: 3, before: ['  path: /health'], after: ['  path: /healthz'] }
const fixing = (...diff) => failed('404', { diff })

test('the lines of a diff have their numbers in both files', () => {
  expect([...linesInDiff(patch)]).toEqual([
    [2, { text: 'probe:', oldLine: 2 }],
    [3, { text: '  path: /health' }],
    [4, { text: '  port: 80' }],
    [5, { text: '  period: 5', oldLine: 4 }]
  ])
})

describe('on GitLab, a fix', () => {
  test.for([
    [101, 1],
    [102, 0]
  ])('of %i lines makes %i suggestions, since a longer range would be cut short', async ([count, suggested]) => {
    const before = Array.from({ length: count }, (_, index) => `key${index}: 1`)
    const patch = `@@ -0,0 +1,${count} @@\n${before.map((line) => `+${line}\n`).join('')}`
    const forge = await startStandIn('GitLab')
    const run = { ...(await forge.open({ files: { [FILE]: { patch } } })), id: 101 }
    await publish(forge, run, fixing({ file: FILE, startLine: 1, endLine: count, before, after: ['key: 1'] }))
    expect(forge.suggestions()).toMatchObject(Array(suggested).fill({ start: 1, end: count }))
  })

  test('is only in the comment while the diff is being worked out', async () => {
    const forge = await startStandIn('GitLab')
    const run = { ...(await forge.open({ files, preparing: true })), id: 101 }
    expect([await publish(forge, run, fixing(path)), forge.suggestions()]).toEqual([{ url: expect.any(String) }, []])
  })
})

describe.each(['GitHub', 'GitLab', 'Azure DevOps'])('on %s, a fix', (name) => {
  async function setUp(more = {}) {
    const forge = await startStandIn(name)
    return { forge, run: { ...(await forge.open({ files, ...more })), id: 101 } }
  }

  test('is suggested once', async () => {
    const { forge, run } = await setUp()
    await publish(forge, run, fixing(path))
    await publish(forge, { ...run, id: 102 }, fixing(path))
    const body = expect.stringMatching(/the app fails with `404`\.\n\n```suggestion\S*\n {2}path: \/healthz\n```/)
    expect(forge.suggestions()).toEqual([{ path: FILE, start: 3, end: 3, body }])
  })

  test('of several changes is suggested whole, and no line can end its fence', async () => {
    const { forge, run } = await setUp()
    const rest = { file: FILE, startLine: 4, endLine: 5, before: ['  port: 80', '  period: 5'], after: ['```'] }
    await publish(forge, run, fixing(path, rest))
    expect(forge.suggestions()).toMatchObject([
      { start: 3, end: 3, body: expect.stringContaining('change 1 of 2') },
      { start: 4, end: 5, body: expect.stringContaining('\n````suggestion') }
    ])
  })

  test.each([
    ['its file is not in the diff', { diff: [path, { ...path, file: 'README.md' }] }],
    ['its line is not in the diff', { diff: [{ ...path, startLine: 9, endLine: 9 }] }],
    ['the line reads otherwise in the pull request', { diff: [{ ...path, startLine: 4, endLine: 4 }] }],
    ['it holds a hidden value', { diff: [{ ...path, after: [`  token: ${HIDDEN}`] }] }],
    [
      'it quotes a log that may not be shown',
      { diff: [{ ...path, fromLog: true }], inputs: { 'comment-logs': 'false' } }
    ],
    ['the pull request is merged', { pull: { mergedAt: '2026-03-01T12:00:00Z' } }],
    ['the pull request is from a fork', { pull: { fork: true } }],
    ['the pull request has a newer commit', { sha: 'd'.repeat(40) }]
  ])('is not suggested where %s', async (_, { diff = [path], pull, sha, inputs }) => {
    const { forge, run } = await setUp(pull)
    const outcome = await publish(forge, { ...run, sha: sha ?? run.sha }, fixing(...diff), inputs)
    expect([outcome, forge.suggestions()]).toEqual([{ url: expect.any(String) }, []])
  })

  test('that is refused costs no comment, and is no warning', async () => {
    const { forge, run } = await setUp()
    await publish(forge, run, failed())
    forge.faults.push({ on: /^POST (?!\/graphql)/, answer: 403 })
    const outcome = await publish(forge, { ...run, id: 102 }, fixing(path))
    expect(outcome).toEqual({ url: expect.any(String), note: expect.stringContaining('suggested change (403)') })
  })
})
