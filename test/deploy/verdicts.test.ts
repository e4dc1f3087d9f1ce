// The bundle, with stand-ins for kubectl, Helm and the clusters.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, test } from 'vitest'
import { runAction } from '../support/action.js'
import { startGitHub } from '../support/github.js'
import { refuse, startKubernetes, stateOf } from '../support/kubernetes.js'
import { runCli, scratch } from '../support/process.js'
import { recorded } from '../support/recordings.js'
import { sample } from './samples.js'
import { withStandIns } from './stand-ins.js'

const PATH = withStandIns()
const [HEALTHY, BROKEN] = ['three-replicas', 'readiness-wrong-port']
const apply = (flags = '') => `OUT="deployment.apps/web unchanged" kubectl ${flags} apply`

function state(name, namespace = 'shop') {
  const { objects, ...rest } = stateOf(recorded(name))
  return { ...rest, objects: objects.map((each) => ({ ...each, metadata: { ...each.metadata, namespace } })) }
}

/** The context `own` has a healthy shop/web, and `eu`, another cluster, has a broken one. */
async function world(onFinished, { own = state(HEALTHY), intercept } = {}) {
  const [here, there, github] = await Promise.all([
    startKubernetes(own, { intercept }),
    startKubernetes(state(BROKEN)),
    startGitHub()
  ])
  onFinished(() => Promise.all([here.stop(), there.stop(), github.stop()]))
  const KUBECONFIG = join(scratch(), 'config')
  const servers = Object.entries({ own: here.url, eu: there.url })
  const clusters = servers.map(([name, server]) => ({ name, cluster: { server } }))
  const contexts = servers.map(([name]) => ({ name, context: { cluster: name, namespace: 'shop' } }))
  writeFileSync(KUBECONFIG, JSON.stringify({ 'current-context': 'own', clusters, contexts }))
  const env = { PATH, KUBECONFIG }
  const step = (deploy, inputs, more) =>
    runAction({ github, inputs: { deploy, grace: '0', ...inputs }, ...more, env: { ...env, ...more?.env } })
  return { here, github, step, env }
}

describe.skipIf(process.platform === 'win32').concurrent('the verdict on a deploy command', () => {
  test('is that of a write which the script hid, live and in a replay', async ({ expect, onTestFinished }) => {
    const { env } = await world(onTestFinished)
    const file = join(scratch(), 'run.json')
    const script = 'CODE=1 kubectl apply --field-manager sloe-5150 2>/dev/null; echo Deployed.'
    const live = await runCli(['-o', 'json', '--record', file, '--', 'sh', '-c', script], {
      env: { ...env, ERR: sample('selector').output }
    })
    const report = JSON.parse(live.stdout)
    expect(report).toMatchObject({ status: 'failed', cause: 'deploy/immutable-field', deploy: { exitCode: 0 } })
    expect(report.headline).toMatch(/^shop: kubectl apply failed, though the deploy command went on/)
    const replayed = await runCli(['-o', 'json', '--replay', file])
    expect({ ...JSON.parse(replayed.stdout), seconds: 0 }).toEqual({ ...report, seconds: 0 })
  })

  test.for([{}, { workloads: 'web' }])(
    'is not that of a namesake, with %o',
    async (inputs, { expect, onTestFinished }) => {
      const { step } = await world(onTestFinished)
      const { report, summary } = await step(apply('--context eu'), inputs)
      expect(report).toMatchObject({ cause: 'readiness/wrong-port', workloads: [{ context: 'eu', name: 'web' }] })
      expect(summary).toMatch(/^### ❌ In context `eu`: `shop\/web`/)
      expect(summary).toMatch(/kubectl --context[ =]eu/)
    }
  )

  test('is the worst of its clusters', async ({ expect, onTestFinished }) => {
    const { step } = await world(onTestFinished)
    const { report } = await step(`${apply()}; ${apply('--context eu')}`)
    expect(report.status).toBe('failed')
    expect(report.workloads).toMatchObject([
      { context: 'eu', status: 'failed' },
      { context: 'own', status: 'succeeded' }
    ])
  })

  test('keeps its comment when another cluster leads', async ({ expect, onTestFinished }) => {
    const { step, github } = await world(onTestFinished)
    await step(`${apply()}; ${apply('--context eu')}`)
    await step(apply(), {}, { env: { GITHUB_RUN_ID: '2' } })
    expect(github.comments.map(({ body }) => body)).toEqual([expect.stringContaining('✅ Fixed')])
  })

  const forbidsCart = ({ namespace }, response) => namespace === 'cart' && refuse(response, 403, 'forbidden')
  const manifest = 'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {template: {}}'
  test.for([
    ['a dry run', 'helm upgrade shop chart --dry-run', {}, /only a dry run/],
    [
      'a dry run beside a named workload',
      'helm template chart',
      { workloads: 'web' },
      /only a dry run, so it did not deploy `shop\/web`/
    ],
    [
      'a manifest that was never applied',
      'OUT="service/web created" kubectl apply',
      { manifests: 'web.yaml' },
      /did not deploy `shop\/web`/
    ],
    ['only a wait', 'kubectl rollout status deploy/web', {}, /did not deploy `shop\/web`/],
    [
      'a namespace that it may not read',
      apply('-n cart'),
      { workloads: 'web', namespace: 'shop' },
      /namespace `cart` of context `own`, where this step can't look/
    ],
    [
      'a cluster that no kubeconfig has',
      apply('--server https://cluster.invalid'),
      {},
      /of another cluster, where this step can't look/
    ],
    [
      'a workload that is gone',
      'OUT="deployment.apps/cart configured" kubectl apply',
      {},
      /the cluster does not have it/
    ],
    ...[{}, { workloads: 'web' }].map((inputs) => [
      `a fallback to another manifest, with ${JSON.stringify(inputs)}`,
      `CODE=1 kubectl apply -f web.yaml || sed 's/{}/{spec: {}}/' web.yaml | ${apply()} -f -`,
      inputs,
      /only with a fallback for `Deployment\/web`.*`kubectl apply` failed, and the command then wrote something else/s
    ]),
    [
      'a dropped field',
      `ERR='Warning: unknown field "spec.replica"' ${apply()}`,
      {},
      /does not know the field `spec.replica`/
    ]
  ])('needs a look after %s, and is never "Fixed"', async ([, deploy, inputs, words], { expect, onTestFinished }) => {
    const { step, github } = await world(onTestFinished, { intercept: forbidsCart })
    const { code, summary } = await step(deploy, inputs, { files: { 'web.yaml': manifest } })
    expect({ code, summary }).toEqual({ code: 0, summary: expect.stringMatching(/^### ⚠️/) })
    expect(github.comments.map(({ body }) => body)).toEqual([expect.stringMatching(words)])
  })

  test("comes with no value of the release's Secrets that Helm printed", async ({ expect, onTestFinished }) => {
    const { step } = await world(onTestFinished)
    const folder = scratch()
    const helm = `#!/bin/sh
case $1 in
  history) echo '[{"revision": 1, "updated": "2099-01-01T00:00:00Z", "status": "deployed"}]' ;;
  get) echo '{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {login: cedarlantern}}' ;;
  *) echo 'NOTES: log in with cedarlantern'; sleep 1 ;;
esac`
    writeFileSync(join(folder, 'helm'), helm, { mode: 0o755 })
    const { stdout } = await step('helm install shop chart', {}, { env: { PATH: `${folder}:${PATH}` } })
    expect(stdout).toContain('NOTES: log in with [redacted]')
  })

  test('leaves out a broken workload that it only listed', async ({ expect, onTestFinished }) => {
    const { step } = await world(onTestFinished, { own: state(BROKEN) })
    const { report } = await step('OUT=deployment.apps/web kubectl get deploy -o name')
    expect(report).toMatchObject({ status: 'succeeded', workloads: [] })
  })

  test('keeps the state before it through a 429 that asks for an hour', async ({ expect, onTestFinished }) => {
    let refusals = 0
    const intercept = ({ resource }, response) =>
      resource === 'deployments' &&
      !refusals++ &&
      refuse(response.setHeader('retry-after', '3600'), 429, 'too many requests')
    const { step } = await world(onTestFinished, { intercept })
    expect((await step(apply())).report).toMatchObject({ status: 'succeeded', deploy: { namespaces: ['shop'] } })
  })

  test("comes from the watch alone where wrappers can't work", async ({ expect, onTestFinished }) => {
    const { step } = await world(onTestFinished)
    const env = { RUNNER_TEMP: scratch(), TMPDIR: '/no/such/folder' }
    env.RUNNER_TEMP = join(env.RUNNER_TEMP, 'a:b')
    mkdirSync(env.RUNNER_TEMP)
    const { report, summary, stdout } = await step(apply(), {}, { env })
    expect(stdout).toContain('web unchanged')
    expect(report).toMatchObject({ status: 'succeeded', unconfirmed: true, deploy: { unrecorded: true } })
    expect(summary).toContain("can't be recorded on this machine")
  })

  test.for([
    ['yes | head -1', {}, /still writing.*pipefail/],
    ['grep absent /dev/null | cat', {}, /ended with exit code 1, and pipefail/],
    ['(echo "Error: the disk is full" >&2; exit 1) | tee log', {}, /the disk is full/],
    ['true | false', {}, /exit code 1, and printed no error/],
    ['bash deploy.sh', { 'deploy.sh': 'set -euo pipefail\r\necho a\r\n' }, /deploy\.sh has Windows line endings/],
    ['sh deploy.sh', { 'deploy.sh': 'set -e\r\necho a\r\n' }, /deploy\.sh has Windows line endings/],
    ['chmod +x run; ./run', { run: '#!/bin/sh\r\necho a\r\n' }, /run has Windows line endings/],
    ['chmod +x run; ./run', { run: '#!/usr/bin/env bash\r\necho a\r\n' }, /Windows line endings/],
    ['sh deploy.sh', { 'deploy.sh': 'CODE=1 kubectl apply -f web.yaml\r\nexit\n' }, /Windows line endings/]
  ])('names what stopped %s', async ([deploy, files, headline], { expect, onTestFinished }) => {
    const { step } = await world(onTestFinished)
    const { outputs } = await step(deploy, {}, { files })
    expect(outputs).toMatchObject({ cause: 'deploy/failed', headline: expect.stringMatching(headline) })
  })

  test('follows from streams as a `run:` step has them, and from standard input on the command line', async ({
    expect,
    onTestFinished
  }) => {
    const { env } = await world(onTestFinished)
    const script = `echo "$(cat)" | tee /dev/stderr >/dev/stdout; ${apply()}`
    const { code, stderr } = await runCli(['--', 'sh', '-ec', script], { env, input: 'from the pipe' })
    expect({ code, times: stderr.match(/from the pipe/g).length }).toEqual({ code: 0, times: 2 })
  })
})
