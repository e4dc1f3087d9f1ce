// The command line, with no cluster or with a constructed API server that has no objects.
import { execFileSync } from 'node:child_process'
import { symlinkSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { say } from '../../src/prose.js'
import { planComment } from '../../src/publish/comment/plan.js'
import { readSettings } from '../../src/settings/settings.js'
import { writeFiles } from '../deploy/stage.js'
import { editor, fromKey, object, workload } from '../scenarios/build.js'
import { lacks } from '../source/repository.js'
import { runCli, scratch } from '../support/process.js'
import { expectValid } from '../support/schema.js'

const APPLY = 'kubectl apply -n shop -f web.json'

function web(change) {
  const subject = workload()
  change?.(editor(subject))
  return subject
}

function checkout(files, prepare) {
  const cwd = scratch()
  const texts = Object.entries(files).map(([name, each]) => [name, each.kind ? JSON.stringify(each, null, 2) : each])
  writeFiles(cwd, Object.fromEntries(texts))
  prepare?.(cwd)
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd })
  git('init', '-q')
  git('add', '-A')
  git('commit', '-qm', 'files')
  return cwd
}

async function check(command, cwd, ...flags) {
  const env = { PATH: process.env.PATH, HOME: scratch() }
  const { code, stdout } = await runCli([`--check=${command}`, '--output=json', ...flags], { cwd, env })
  return { code, stdout, report: JSON.parse(stdout) }
}

async function emptyCluster(refusal) {
  const requests = []
  const kinds = (...names) => ({
    resources: names.map((kind) => ({ kind, name: `${kind.toLowerCase()}s`, namespaced: true }))
  })
  const answers = {
    '/version': { gitVersion: 'v1.34.0' },
    '/apis': { groups: [{ versions: [{ groupVersion: 'apps/v1' }] }] },
    '/api/v1': kinds('Pod', 'Secret'),
    '/apis/apps/v1': kinds('Deployment')
  }
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://localhost')
    const isRead = request.method === 'GET'
    requests.push({ isRead, pathname, dryRun: searchParams.get('dryRun') })
    response.writeHead(isRead || !refusal ? 200 : 403, { 'content-type': 'application/json' })
    response.end(JSON.stringify(isRead ? (answers[pathname] ?? { metadata: {}, items: [] }) : { message: refusal }))
  })
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening))
  onTestFinished(() => void server.close())
  const kubeconfig = JSON.stringify({
    'current-context': 'lab',
    contexts: [{ name: 'lab', context: { cluster: 'lab' } }],
    clusters: [{ name: 'lab', cluster: { server: `http://127.0.0.1:${server.address().port}` } }]
  })
  return { requests, kubeconfig, flag: `--kubeconfig=${kubeconfig}` }
}

test('with no cluster, a reference to what may be there is no fault, and the pass is not confirmed', async () => {
  const files = { 'web.json': web((edit) => edit.app({ env: [fromKey('A', 'secret', 'db', 'url')] })) }
  const { code, report } = await check(APPLY, checkout(files))
  expect({ code, ...report }).toMatchObject({ code: 0, status: 'succeeded', unconfirmed: true, findings: [] })
  expect(report.check.notChecked[0]).toMatch(/no kubeconfig/)
  expectValid(report)
})

test.each([
  ['config/memory-unit', (edit) => edit.app({ resources: { limits: { memory: 64 } } })],
  ['image/invalid-name', (edit) => edit.app({ image: 'registry.test/app:' })],
  ['config/missing-key', (edit) => edit.app({ env: [fromKey('A', 'configMap', 'settings', 'mod')] })]
])('with no cluster, it finds %s and its file', async (cause, change) => {
  const files = { 'web.json': web(change), 'settings.json': object('ConfigMap', 'settings', { data: { mode: 'a' } }) }
  const { code, report } = await check(`${APPLY} -f settings.json`, checkout(files))
  expect({ code, ...report }).toMatchObject({ code: 1, cause, findings: [{ location: { file: 'web.json' } }] })
  expect(report.findings[0].commands.filter(({ purpose }) => purpose !== 'inspect')).toEqual([])
})

test.each([
  ['kind: Service\nmetadata:\n  name: a\n   b: c\n'],
  ['apiVersion: v1\nmetadata:\n  name: a\n'],
  ['kind: Service\nmetadata:\n  name: a\n'],
  ['\t\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n'],
  ['apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n---\n\t\n'],
  ['apiVersion: v1\nkind: ConfigMap\n\t\nmetadata: {name: a}\n'],
  ['apiVersion: v1\r\nkind: "ConfigMap"\r\n\t# note\r\nmetadata: {name: a}\r\n'],
  ['apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {path: "^\\/api"}\n']
])('a manifest that kubectl would refuse never passes: %j', async (text) => {
  const { report } = await check('kubectl apply -f a.yaml', checkout({ 'a.yaml': text }))
  expect(report).toMatchObject({ status: 'failed', cause: 'deploy/invalid-manifest' })
})

test.skipIf(lacks('helm'))('values that are not valid YAML are named by their own path, with the line', async () => {
  const files = { 'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n', 'env/prod.yaml': 'a: b\n c: d\n' }
  const { report } = await check('helm upgrade --install shop chart -f env/prod.yaml', checkout(files))
  expect(report.headline).toMatch(/could not read env\/prod.yaml: line 2/)
  expect(report.findings).toMatchObject([{ location: { file: 'env/prod.yaml', line: 2 } }])
})

const SETTINGS = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n'

test.each([
  ['UTF-16', Buffer.from(`\uFEFF${SETTINGS}`, 'utf16le')],
  ['tabs in a text and between brackets', `${SETTINGS}data: {a: "b\n\tc",\n\t\n\td: e}`],
  ['JSON with tabs in a text', `${SETTINGS}data:\n  a: '{\n\t"b": 1\n}'\n`],
  ['a Latin-1 comment', Buffer.from(`${SETTINGS}# café`, 'latin1')],
  ['a slash after a backslash', String.raw`${SETTINGS}data: {a: "\\/", b: '\/', c: \/}`],
  ['an escaped slash in JSON', JSON.stringify(object('ConfigMap', 'a')).replace('"a"', String.raw`"a","x":"\/"`)]
])('a manifest that kubectl takes passes: %s', async (_, content) => {
  const { report } = await check('kubectl apply -f a.yaml', checkout({ 'a.yaml': content }))
  expect(report).toMatchObject({ status: 'succeeded', check: { objects: 1 } })
})

test.each(['|', '>', '*', '@', '!a!'])(
  'a password that starts with %s is not valid YAML, and is not shown',
  async (first) => {
    const text = `apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n  login: ${first}plumOrchard\n`
    const { report, stdout } = await check('kubectl apply -f a.yaml', checkout({ 'a.yaml': text }))
    expect(report.headline).toMatch(/not valid YAML/)
    expect(stdout).not.toContain('plumOrchard')
  }
)

const PLACEHOLDER = { 'web.json': web((edit) => edit.app({ image: 'IMAGE' })) }

test.each([
  ['deploy/web app=registry.test/app:v2', { status: 'succeeded', findings: [] }],
  ["deployment web '*=registry.test/app:v2'", { status: 'succeeded', findings: [] }],
  ['deploy/web app=registry.test/app:', { status: 'failed', cause: 'image/invalid-name' }],
  ['deploy/web api=registry.test/app:v2', { status: 'failed', headline: expect.stringMatching(/container api/) }],
  ['deploy/other app=registry.test/app:v2', { status: 'error', cause: 'input/invalid' }],
  ['deploy/web app=', { status: 'error', cause: 'input/invalid' }],
  ['deploy/web', { status: 'error', cause: 'input/invalid' }]
])('an image that a later call sets takes the place of the one in the file: %s', async (words, expected) => {
  const { report } = await check(`${APPLY}\nkubectl set image -n shop ${words}`, checkout(PLACEHOLDER))
  expect(report).toMatchObject(expected)
  expect(report.findings.filter(({ location }) => location)).toEqual([])
})

test.each([
  ['resources: [web.yml]', 'deploy/template-error', /web.yml does not exist/],
  ['resources: [../base]', 'deploy/template-error', /base does not exist/],
  ['resources: [plain]', 'deploy/template-error', /plain has no/],
  ['patches: [{path: patches/a.yaml}]', 'deploy/template-error', /a.yaml does not exist/],
  ['secretGenerator: [{name: db, envs: [db.env]}]', 'input/invalid', /db.env is not on the disk/],
  ['resources: ["git@git.test:a/b"]', 'input/invalid', /remote base/],
  ['resources: [a/_git/b]', 'input/invalid', /remote base/]
])('a kustomization that names what is not there: %s', async (text, cause, says) => {
  const files = { 'k8s/kustomization.yaml': text, 'k8s/plain/web.json': web() }
  const { report } = await check('kubectl apply -k k8s', checkout(files))
  expect(report).toMatchObject({ cause, headline: expect.stringMatching(says) })
})

test('every request is a read or a dry run, of a kind that the server listed', async () => {
  const { requests, flag } = await emptyCluster()
  const files = { 'web.json': web(), 'odd.json': object('Thing', 'a', {}, 'apps/v1/namespaces/shop/elsewhere') }
  const { report } = await check(`${APPLY} -f odd.json`, checkout(files), flag)
  expect(report.cause).toBe('deploy/unknown-kind')
  expect(requests.filter(({ isRead }) => !isRead)).toEqual([
    { isRead: false, pathname: '/apis/apps/v1/namespaces/shop/deployments', dryRun: 'All' },
    { isRead: false, pathname: '/api/v1/namespaces/shop/pods', dryRun: 'All' }
  ])
  expect(requests.filter(({ pathname }) => pathname.includes('elsewhere'))).toEqual([])
})

test('an account that may only read passes, and is told what is left out', async () => {
  const { flag } = await emptyCluster('deployments.apps is forbidden: User "ci" cannot create resource "deployments"')
  const { report } = await check(APPLY, checkout({ 'web.json': web() }), flag)
  expect(report).toMatchObject({ status: 'succeeded', findings: [] })
  expect(report.check.notChecked[0]).toMatch(/may not send a dry run/)
})

test("a refusal that repeats a Secret's value does not publish it", async () => {
  const value = 'plum-Orchard-7731'
  const { flag } = await emptyCluster(`admission webhook "policy.test" denied the request: ${value} is too weak`)
  const cwd = checkout({ 'web.json': object('Secret', 'db', { stringData: { a: value } }) })
  const { report, stdout } = await check(APPLY, cwd, flag)
  expect(report.cause).toBe('deploy/admission-denied')
  expect(stdout).not.toContain(value)
})

test('a kubeconfig that is in Git is not used', async () => {
  const { requests, kubeconfig } = await emptyCluster()
  const { code, report } = await check(
    APPLY,
    checkout({ 'web.json': web(), config: kubeconfig }),
    '--kubeconfig=config'
  )
  expect({ code, requests }).toEqual({ code: 2, requests: [] })
  expect(report.headline).toMatch(/a pull request can change it/)
})

test('a link is followed only to a file that Git has', async () => {
  const outside = scratch()
  writeFiles(outside, { 'web.json': JSON.stringify(web()) })
  const linked = (target) => checkout({ 'real.json': web() }, (cwd) => symlinkSync(target, join(cwd, 'web.json')))
  expect((await check(APPLY, linked('real.json'))).report.status).toBe('succeeded')
  expect((await check(APPLY, linked(join(outside, 'web.json')))).report.headline).toMatch(/not in Git/)
  expect((await check(APPLY, linked('.git/config'))).report.headline).toMatch(/Git's own files/)
})

test.each([
  'kubectl apply -f https://manifests.test/web.yaml',
  'helm upgrade shop oci://charts.test/shop',
  'kubectl apply -k .'
])('nothing is downloaded: %s', async (command) => {
  const { code, report } = await check(command, checkout({ 'kustomization.yaml': 'resources: [git.test/a/b]\n' }))
  expect(code).toBe(2)
  expect(report.headline).toMatch(/downloaded|remote base/)
})

test("a clean check shortens its own comment, and neither a deploy's nor one on a merged pull request", () => {
  const pass = { status: 'succeeded', headline: say`No fault`, findings: [], workloads: [], skipped: [], missing: [] }
  const plan = (input, more) =>
    planComment(
      { report: { ...pass, ...more }, settings: readSettings({ [input]: APPLY }) },
      { run: { workflow: 'ci', job: 'test', folder: '' } },
      false
    )
  expect(plan('check')).toMatchObject({ create: false, fixedLater: undefined })
  expect(plan('check').body()).toMatch(/Fixed/)
  expect(plan('check', { unconfirmed: true }).body()).not.toMatch(/Fixed/)
  expect(plan('check').key).not.toBe(plan('deploy').key)
})
