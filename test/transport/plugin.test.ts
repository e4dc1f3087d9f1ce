import { chmodSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Credentials } from '../../src/cluster/auth/credentials.js'
import {
  authority,
  connected,
  failureOf,
  folderWith,
  kubeconfig,
  list,
  open,
  page,
  patiently,
  serve,
  status,
  trust
} from './harness.js'

const script = fileURLToPath(new URL('plugin.mjs', import.meta.url))
const apiVersion = 'client.authentication.k8s.io/v1'

function plugin(mode, { answer = {}, args = [], ...settings } = {}) {
  const log = path.join(folderWith({ runs: '' }), 'runs')
  const env = [
    { name: 'RUNS', value: log },
    { name: 'STATUS', value: JSON.stringify(answer) }
  ]
  return {
    user: { exec: { apiVersion, command: process.execPath, args: [script, mode, ...args], env, ...settings } },
    runs: () =>
      readFileSync(log, 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line))
  }
}

function moveClock(milliseconds) {
  vi.setSystemTime(Date.now() + milliseconds)
  onTestFinished(() => vi.useRealTimers())
}

test('concurrent requests share one run, and one more after a 401', async () => {
  const { user, runs } = plugin('answer', { provideClusterInfo: true, args: ['$HOME & x', '--client-secret=sloe'] })
  const onlySecond = (response, request) =>
    (request.headers.authorization === 'Bearer token-2' ? page() : status(401, 'Unauthorized'))(response)
  const { api, server, secrets } = await connected([onlySecond], { user })
  expect(runs()).toEqual([])
  await Promise.all(Array.from({ length: 5 }, () => list(api)))
  expect(runs()).toHaveLength(2)
  expect(runs()[0]).toMatchObject({
    args: ['$HOME & x', '--client-secret=sloe'],
    info: { apiVersion, kind: 'ExecCredential', spec: { interactive: false, cluster: { server, ...trust } } }
  })
  expect(secrets()).toEqual(['sloe', 'token-1', 'token-2'])
})

test('tells of each token before a request carries it', async () => {
  const told = []
  const toldAtRequest = []
  const refuseFirst = (response) => (toldAtRequest.push([...told]) > 1 ? page() : status(401, 'Unauthorized'))(response)
  const { api } = await connected([refuseFirst], {
    user: plugin('answer').user,
    onSecret: (secret) => told.push(secret)
  })
  await list(api)
  expect(toldAtRequest).toEqual([['token-1'], ['token-1', 'token-2']])
})

test('takes the token of a plugin that leaves a helper running', async () => {
  const { user, runs } = plugin('leave-helper')
  const { api, requests } = await connected([page()], { user })
  await list(api).finally(() => process.kill(runs()[0].helper))
  expect(requests[0].headers.authorization).toBe('Bearer token-1')
})

test('a second 401 is final', async () => {
  const { api, requests } = await connected([status(401, 'Unauthorized')], plugin('answer'))
  expect((await failureOf(list(api))).failure).toBe('unauthorized')
  expect(requests).toHaveLength(2)
})

test('renews a token shortly before it expires', async () => {
  const { user } = plugin('answer', { answer: { expirationTimestamp: new Date(Date.now() + 900_000) } })
  const { api, requests } = await connected([page()], { user })
  for (const step of [0, 600_000, 250_000]) {
    moveClock(step)
    await list(api)
  }
  expect(requests.map((each) => each.headers.authorization.slice(-1))).toEqual(['1', '1', '2'])
})

test('keeps the old token when an early renewal fails, until the server rejects it', async () => {
  const old = { token: 'old', expiresAt: Date.now() + 900_000 }
  const credentials = new Credentials(vi.fn().mockResolvedValueOnce(old).mockRejectedValue(new Error('down')))
  await credentials.current()
  moveClock(850_000)
  expect(await credentials.current()).toBe(old)
  credentials.discard(old)
  await expect(credentials.current()).rejects.toThrow('down')
})

test('a token that looks expired on arrival does not cost a run for each request', async () => {
  const fetch = vi.fn().mockResolvedValue({ token: 'skewed', expiresAt: Date.now() - 1000 })
  const credentials = new Credentials(fetch)
  await credentials.current()
  await credentials.current()
  expect(fetch).toHaveBeenCalledOnce()
})

test("presents a plugin's client certificate", async () => {
  const { cert, key } = await authority.issue('from-plugin')
  const { user } = plugin('answer', { answer: { token: null, clientCertificateData: cert, clientKeyData: key } })
  const { api, requests, sockets } = await connected([page()], { user })
  await list(api)
  await list(api)
  expect(requests.map((each) => each.client)).toEqual(['from-plugin', 'from-plugin'])
  expect(sockets).toHaveLength(1)
})

test("finds a relative command in the kubeconfig's folder", async () => {
  const { cluster, requests } = await serve([page()])
  const folder = folderWith({
    config: kubeconfig({ cluster, user: plugin('', { command: './bin/login.mjs' }).user }),
    'bin/login.mjs': `#!/usr/bin/env node\nconsole.log('{"status":{"token":"near"}}')`
  })
  chmodSync(path.join(folder, 'bin/login.mjs'), 0o755)
  const env = { PATH: path.dirname(process.execPath) }
  await list((await open({ kubeconfig: path.join(folder, 'config'), env })).api)
  expect(requests[0].headers.authorization).toBe('Bearer near')
})

test.each([
  ['answer', { command: 'no-such-plugin', installHint: 'Ask Sam.' }, /no-such-plugin was not found.*Ask Sam/],
  ['fail', {}, /exit code 3.*the SSO login has expired/],
  ['babble', {}, /printed no ExecCredential/],
  ['flood', {}, /printed without end/],
  ['hang', {}, /gave no answer/]
])('explains a plugin that brings no credential: %s %j', async (mode, settings, words) => {
  const timing = mode === 'hang' ? { pluginMs: 30 } : {}
  const { api, requests } = await connected([page()], { user: plugin(mode, settings).user, timing })
  const refusal = await failureOf(list(api))
  expect(refusal.id).toBe('access/unauthorized')
  expect(`${refusal.message} ${refusal.help?.advice}`).toMatch(words)
  expect(JSON.stringify(refusal)).not.toContain('quince')
  expect(requests).toEqual([])
})

test('closing ends a running plugin', async () => {
  const { user, runs } = plugin('hang')
  const { api } = await connected([page()], { user })
  const failure = failureOf(list(api))
  await vi.waitFor(() => expect(runs()).toHaveLength(1), patiently)
  api.close()
  expect((await failure).name).toBe('AbortError')
  await vi.waitFor(() => expect(() => process.kill(runs()[0].pid, 0)).toThrow(), patiently)
})

test('runs a plugin that fails once more, and no further', async () => {
  const flaky = plugin('fail-once')
  const { api, requests } = await connected([page()], flaky)
  await list(api)
  expect(requests[0].headers.authorization).toBe('Bearer token-2')

  const broken = plugin('fail')
  await failureOf(list((await connected([page()], broken)).api))
  expect(broken.runs()).toHaveLength(2)
})
