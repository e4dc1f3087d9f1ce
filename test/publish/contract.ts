// What every platform must do. It runs against four stand-ins, and in the lab suite against a real Gitea.
import { expect, test } from 'vitest'
import { say } from '../../src/prose.js'
import { keepComment } from '../../src/publish/comment/keep.js'
import { planComment } from '../../src/publish/comment/plan.js'
import { runCommitOf } from '../../src/publish/run-commit.js'
import { readSettings } from '../../src/settings/settings.js'
import type { Fault } from '../support/forges/server.js'

export interface TestForge {
  /** Opens a pull request, and gives what a run on it is told. */
  open(options?: { base?: string }): Promise<{ request: number; sha: string }>
  /** Gives what a run on the merge commit is told. */
  merge(request: number): Promise<{ sha: string; branch?: string }>
  /** A commit on main that no pull request brought. */
  push(): Promise<{ sha: string }>
  platform(run: { id: number; sha: string; request?: number; branch?: string; token?: string })
  /** As someone else. */
  addComment(request: number, body: string): Promise<unknown>
  bodiesOn(request: number): Promise<string[]>
  deleteComments(request: number): Promise<unknown>
  /** The lines that the forge took for commands. */
  commands?: string[]
  faults: Fault[]
  requests: { method: string; path: string }[]
}

const finding = (cause, title, more = {}) => ({ cause, severity: 'error', title, evidence: [], commands: [], ...more })
const report = (status, headline, findings = []) => ({
  status,
  headline,
  findings,
  workloads: [],
  skipped: [],
  missing: []
})

export const failed = (why = 'it crashed', more = {}) =>
  report('failed', say`web failed: ${why}`, [finding('crash/app-error', say`the app fails with ${why}`, more)])
const passed = () => report('succeeded', say`web rolled out`)
const needsLook = () => ({ ...report('succeeded', say`web may not be deployed`), unconfirmed: true, needsLook: true })

export async function publish(forge: TestForge, run, result, inputs = {}) {
  const place = { context: 'lab', server: 'https://cluster.example' }
  const plan = planComment({ report: result, settings: readSettings(inputs), place }, forge.platform(run), false)
  const { url, warning, note } = await keepComment({
    ...plan,
    timeouts: { retryPauses: [1, 1], settle: run.settle ?? 0 }
  })
  return { url, warning: warning?.toString(), note: note?.toString() }
}

const WRITES = /^(POST|PUT|PATCH) .*\/(comments|notes|threads)/
const saying = (text: string | RegExp) => expect.stringMatching(text)

/** For the commit that Argo CD or Flux must sync. test/gitops.test.ts has GitHub's case. */
export function historyContract(start: () => Promise<TestForge>): void {
  test('it says whether a commit contains another', async () => {
    const forge = await start()
    const [{ sha: earlier }, { sha: later }] = [await forge.push(), await forge.push()]
    const { contains } = runCommitOf(forge.platform({ id: 101, sha: earlier }), new AbortController().signal)
    const unknown = 'e'.repeat(40)
    expect([await contains(later, earlier), await contains(earlier, later)]).toEqual([true, false])
    expect([await contains(unknown, earlier), await contains(later, unknown)]).toEqual([undefined, undefined])
  })
}

export function contract(start: () => Promise<TestForge>): void {
  async function withRequest() {
    const forge = await start()
    const pull = await forge.open()
    const step = (id: number, result, inputs = {}) => publish(forge, { ...pull, id }, result, inputs)
    return { forge, pull, step, bodies: () => forge.bodiesOn(pull.request) }
  }

  /** Merges a new pull request, and deploys its commit. */
  async function afterMerge(forge: TestForge, id: number, result, { inputs = {}, base = undefined } = {}) {
    const { request } = await forge.open({ base })
    const outcome = await publish(forge, { ...(await forge.merge(request)), id }, result, inputs)
    return { ...outcome, bodies: () => forge.bodiesOn(request) }
  }

  test('a failure makes one comment, a second updates it, and a success shortens it', async () => {
    const { step, bodies } = await withRequest()
    expect(await step(100, passed())).toEqual({})
    const { url } = await step(101, failed('one'))
    expect(await bodies()).toEqual([saying(/❌ web failed: `one`/)])
    expect(await step(102, failed('two'))).toEqual({ url })
    expect(await bodies()).toEqual([saying(/`two`/)])
    await step(103, needsLook())
    expect(await bodies()).toEqual([saying(/⚠️ web may not be deployed/)])
    expect(await step(104, passed())).toEqual({ url })
    expect(await bodies()).toEqual([saying(/✅ Fixed\. web rolled out/)])
  })

  test('the same holds after the merge', async () => {
    const { forge, pull, bodies } = await withRequest()
    const merged = await forge.merge(pull.request)
    for (const [id, result, text] of [
      [101, failed('one'), '`one`'],
      [102, failed('two'), '`two`'],
      [103, passed(), '✅ Fixed\\.']
    ]) {
      expect((await publish(forge, { ...merged, id }, result)).warning).toBeUndefined()
      expect(await bodies()).toEqual([saying(text)])
    }
  })

  test("it finds its own past the first page, and leaves someone else's copy alone", async () => {
    const { forge, pull, step, bodies } = await withRequest()
    for (let count = 0; count < 101; count++) await forge.addComment(pull.request, 'Looks good')
    await step(101, failed('one'))
    const [own] = (await bodies()).slice(-1)
    await forge.addComment(pull.request, own)
    await step(102, failed('two'))
    expect((await bodies()).slice(101)).toEqual([saying(/`two`/), own])
  })

  test('it waits out a short rate limit, and names a long one', async () => {
    const { forge, step, bodies } = await withRequest()
    forge.faults.push({ on: WRITES, times: 1, answer: 429, headers: { 'retry-after': '0' } })
    expect((await step(101, failed('one'))).warning).toBeUndefined()
    forge.faults.push({ on: WRITES, answer: 429, headers: { 'retry-after': '3600' } })
    expect((await step(102, failed('two'))).warning).toMatch(/rate limit. Re-run the job in 60 min/)
    expect(await bodies()).toEqual([saying(/`one`/)])
  })

  test('a write that lands without an answer is not repeated', async () => {
    const { forge, step, bodies } = await withRequest()
    forge.faults.push({ on: WRITES, times: 1, answer: 'reset', lands: 'now' })
    expect((await step(101, failed())).warning).toBeUndefined()
    expect(await bodies()).toHaveLength(1)
  })

  test('a comment that someone deletes is made anew', async () => {
    const { forge, pull, step, bodies } = await withRequest()
    await step(101, failed('one'))
    await forge.deleteComments(pull.request)
    expect((await step(102, failed('two'))).warning).toBeUndefined()
    expect(await bodies()).toEqual([saying(/`two`/)])
  })

  test("two runs at once leave one comment, the newer one's", async () => {
    const { forge, pull, bodies } = await withRequest()
    await Promise.all([102, 101].map((id) => publish(forge, { ...pull, id, settle: 200 }, failed(`run ${id}`))))
    expect(await bodies()).toEqual([saying(/`run 102`/)])
  })

  test('a report over the limit is cut to fit', async () => {
    const { step, bodies } = await withRequest()
    const result = { ...failed(), status: 'error' }
    result.findings.push(...Array(700).fill(finding('input/invalid', say`Bad`, { advice: say`${'x'.repeat(250)}` })))
    expect((await step(101, result, { comment: 'always' })).warning).toBeUndefined()
    const [body] = await bodies()
    expect(body).toMatch(/❌ web failed[\s\S]*\[commit /)
    expect(Buffer.byteLength(body)).toBeGreaterThan(60_000)
    expect(Buffer.byteLength(body)).toBeLessThan(65_000)
  })

  test('text from outside stays text', async () => {
    const { forge, step, bodies } = await withRequest()
    const result = failed('x\n/close\n\n/merge @all <!--', { cause: 'input/invalid', yaml: '```\n/approve\n' })
    await step(101, { ...result, status: 'error' }, { comment: 'always' })
    expect(await bodies()).toEqual([
      saying(/failed: `x \/close \/merge @all <!--`\n[\s\S]*\n````yaml\n```\n ?\/approve\n````/)
    ])
    expect(forge.commands ?? []).toEqual([])
  })

  test('a missing token or permission says what to set, and only on a failure', async () => {
    const { forge, pull } = await withRequest()
    const names = /github-token|GITLAB_TOKEN|SYSTEM_ACCESSTOKEN|Contribute to pull requests/
    expect(await publish(forge, { ...pull, id: 101, token: '' }, failed())).toEqual({ warning: saying(names) })
    expect(await publish(forge, { ...pull, id: 101, token: '' }, passed())).toEqual({})
    for (const answer of [401, 403]) {
      forge.faults.unshift({ answer })
      expect(await publish(forge, { ...pull, id: 101 }, failed())).toEqual({ warning: saying(names) })
      expect(await publish(forge, { ...pull, id: 101 }, passed())).toEqual({})
    }
  })

  test('a pull request is blamed only for a fault that it brought', async () => {
    const forge = await start()
    const first = await afterMerge(forge, 101, failed('no tag 1a2b3c4'))
    const later = [
      await afterMerge(forge, 102, failed('no tag 5d6e7f8')),
      await afterMerge(forge, 103, failed('no tag 9a0b1c2'))
    ]
    for (const { bodies } of later)
      expect((await bodies())[0]).toContain(`before this one. [See the first failure](${first.url})`)
    const others = [
      await afterMerge(forge, 104, failed('another')),
      await afterMerge(forge, 105, failed('no tag 3d4e5f6'))
    ]
    for (const { bodies } of [first, ...others]) expect((await bodies())[0]).not.toContain('first failure')
    await afterMerge(forge, 106, passed())
    const again = await afterMerge(forge, 107, failed('no tag 3d4e5f6'))
    expect((await again.bodies())[0]).not.toContain('first failure')
  })

  test("a success shortens this job's comments on earlier pull requests, and no others", async () => {
    const forge = await start()
    const red = await afterMerge(forge, 101, failed())
    const open = await forge.open()
    await publish(forge, { ...open, id: 102 }, failed())
    const untouched = [
      { bodies: () => forge.bodiesOn(open.request) },
      await afterMerge(forge, 103, failed(), { inputs: { environment: 'staging' } }),
      await afterMerge(forge, 104, failed(), { base: 'next' }),
      await afterMerge(forge, 200, failed())
    ]
    await publish(forge, { ...(await forge.open()), id: 105 }, passed())
    await afterMerge(forge, 106, needsLook(), { inputs: { comment: 'on-failure' } })
    expect(await red.bodies()).toEqual([saying('❌')])
    expect(await publish(forge, { ...(await forge.push()), id: 107 }, passed())).toEqual({})
    expect(await red.bodies()).toEqual([saying('✅ Fixed by a later deploy. web rolled out')])
    for (const { bodies } of untouched) expect(await bodies()).toEqual([saying('❌')])
  })

  test('a push with no pull request is looked up once', async () => {
    const forge = await start()
    const { warning } = await publish(forge, { ...(await forge.push()), id: 101 }, failed())
    expect(warning).toMatch(/no (pull|merge) request was found for commit/)
    expect(forge.requests).toHaveLength(2)
  })
}
