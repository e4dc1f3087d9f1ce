// Each test runs a library and shows where it falls short. The group names the code of ours that fills the gap:
// when an upgrade makes a whole group fail, that code can go.
import { readFileSync } from 'node:fs'
import path from 'node:path'
import { CoreV1Api, KubeConfig, makeInformer, Watch } from '@kubernetes/client-node'
import { getProxyForUrl } from 'proxy-from-env'
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { createAuthority } from '../support/tls.js'
import {
  authority,
  base64,
  failureOf,
  folderWith,
  kubeconfig,
  page,
  patiently,
  reply,
  reset,
  serve,
  status
} from './harness.js'
import { issuer, jwt } from './issuer.js'

afterEach(() => vi.unstubAllEnvs())

function load(text) {
  const config = new KubeConfig()
  config.loadFromString(text)
  return config
}

async function client(handlers, user = { token: 'plum' }, options = {}) {
  const served = await serve(handlers, options)
  const config = load(kubeconfig({ cluster: served.cluster, user }))
  const api = config.makeApiClient(CoreV1Api)
  return { ...served, config, pods: () => api.listNamespacedPod({ namespace: 'shop' }) }
}

async function optionsOf(config) {
  const options = { headers: {} }
  await config.applyToHTTPSOptions(options)
  return options
}

describe("auth/kubeconfig-sources.ts: client-node's search", () => {
  test('falls back on a cluster that nobody named', () => {
    vi.stubEnv('KUBECONFIG', '')
    vi.stubEnv('HOME', folderWith({}))
    const config = new KubeConfig()
    config.loadFromDefault()
    expect(config.getCurrentCluster().server).toMatch(/^http/)
  })

  test('throws on a missing file in KUBECONFIG, which kubectl skips', () => {
    const folder = folderWith({ config: kubeconfig() })
    vi.stubEnv('KUBECONFIG', ['absent', 'config'].map((name) => path.join(folder, name)).join(path.delimiter))
    expect(() => new KubeConfig().loadFromDefault()).toThrow(/ENOENT/)
  })
})

describe("auth/kubeconfig.ts and kubeconfig-schema.ts: client-node's loader", () => {
  test('lets the last current-context win, where kubectl takes the first', () => {
    const config = load(kubeconfig({ name: 'first' }))
    config.mergeConfig(load(kubeconfig({ name: 'last' })))
    expect(config.currentContext).toBe('last')
  })

  test('throws when two files define one name', () => {
    expect(() => load(kubeconfig()).mergeConfig(load(kubeconfig()))).toThrow(/Duplicate/)
  })

  test('quotes the token in a YAML error', () => {
    expect(() => load(`${kubeconfig({ user: { token: 'quince' } })}  oops: [\n`)).toThrow(/quince/)
  })

  test('checks no types', () => {
    expect(load(kubeconfig({ user: { token: ['a', 'b'] } })).getCurrentUser().token).toEqual(['a', 'b'])
  })
})

describe("auth/user.ts: client-node's user", () => {
  test('ignores tokenFile', async () => {
    const { pods, requests } = await client([page()], { tokenFile: path.join(folderWith({ token: 'plum' }), 'token') })
    await pods()
    expect(requests[0].headers.authorization).toBeUndefined()
  })

  test('drops as-groups', async () => {
    const { pods, requests } = await client([page()], { token: 'plum', as: 'me', 'as-groups': ['deployers'] })
    await pods()
    expect(requests[0].headers['impersonate-user']).toBe('me')
    expect(requests[0].headers['impersonate-group']).toBeUndefined()
  })
})

describe("auth/tls-options.ts: client-node's TLS options", () => {
  test('lose the authority in a context without a user', async () => {
    const { cluster } = await serve([page()])
    const api = load(kubeconfig({ cluster })).makeApiClient(CoreV1Api)
    expect((await failureOf(api.listNamespacedPod({ namespace: 'shop' }))).cause.code).toMatch(/CERT|UNABLE_TO/)
  })

  test('do not trust an intermediate authority without its root', async () => {
    const intermediate = await createAuthority('intermediate', authority)
    const { server } = await serve([page()], { tls: await intermediate.issue('127.0.0.1') })
    const cluster = { server, 'certificate-authority-data': base64(intermediate.cert) }
    const api = load(kubeconfig({ cluster, user: { token: 'plum' } })).makeApiClient(CoreV1Api)
    expect((await failureOf(api.listNamespacedPod({ namespace: 'shop' }))).cause.code).toMatch(/UNABLE_TO_GET_ISSUER/)
  })
})

describe("auth/exec-plugin.ts and credentials.ts: client-node's plugin runner", () => {
  function plugin() {
    const log = path.join(folderWith({ runs: '' }), 'runs')
    const script = `fs.appendFileSync(process.argv[1], process.env.KUBERNETES_EXEC_INFO + '\\n')
      console.log('{"status":{"token":"plum"}}')`
    return {
      user: { exec: { command: process.execPath, args: ['-e', script, log], provideClusterInfo: true } },
      runs: () => readFileSync(log, 'utf8').trim().split('\n')
    }
  }

  test('starts a process for each concurrent request, with no KUBERNETES_EXEC_INFO', async () => {
    const { user, runs } = plugin()
    const { pods } = await client([page()], user)
    await Promise.all([pods(), pods(), pods()])
    expect(runs()).toEqual(['undefined', 'undefined', 'undefined'])
  })

  test('keeps a token that got a 401', async () => {
    const { user, runs } = plugin()
    const { pods, requests } = await client([status(401, 'Unauthorized')], user)
    await failureOf(pods())
    await failureOf(pods())
    expect([requests.length, runs().length]).toEqual([2, 1])
  })
})

describe("auth/oidc-provider.ts: client-node's OIDC", () => {
  test('cannot renew, as it passes openid-client a string for a URL', async () => {
    const { user, requests } = await issuer()
    await expect(optionsOf(load(kubeconfig({ user: user() })))).rejects.toThrow(/instance of URL/)
    expect(requests).toEqual([])
  })

  test('does not try to renew after a 401', async () => {
    const { user } = await issuer()
    const { pods, requests } = await client([status(401, 'Unauthorized')], user({ 'id-token': jwt({ exp: 9e9 }) }))
    await failureOf(pods())
    expect((await failureOf(pods())).code).toBe(401)
    expect(requests[1].headers.authorization).toBe(requests[0].headers.authorization)
  })
})

describe('http/proxy.ts and address.ts', () => {
  test('client-node ignores HTTPS_PROXY', async () => {
    vi.stubEnv('HTTPS_PROXY', 'http://proxy.test')
    const { agent } = await optionsOf(load(kubeconfig({ user: { token: 'plum' } })))
    expect(agent.constructor.name).toBe('Agent')
  })

  test.each([
    ['a CIDR block', 'https://192.0.2.9', '192.0.2.0/24'],
    ['a parent domain', 'https://api.corp.test', 'corp.test'],
    ['loopback', 'https://127.0.0.1:6443', 'other.test']
  ])('proxy-from-env does not exempt %s, as kubectl does', (_, server, exceptions) => {
    vi.stubEnv('https_proxy', 'http://proxy.test')
    vi.stubEnv('no_proxy', exceptions)
    expect(getProxyForUrl(server)).toBe('http://proxy.test')
  })
})

describe("http/endpoint.ts, exchange.ts, failures.ts and server-clock.ts: client-node's requests", () => {
  test('drop the fields that its version does not know', async () => {
    const { pods } = await client([page([{ metadata: { name: 'web' }, status: { phase: 'Running', novel: 1 } }])])
    expect({ ...(await pods()).items[0].status }).toEqual({ phase: 'Running' })
  })

  test('say only "fetch failed" when the connection is cut', async () => {
    const { pods } = await client([reset])
    expect((await failureOf(pods())).message).toBe('fetch failed')
  })

  test("put the reply's headers in an error's message", async () => {
    const { pods } = await client([reply(502, 'Bad gateway', { 'x-echo': 'Bearer plum' })])
    expect((await failureOf(pods())).message).toContain('Bearer plum')
  })
})

describe("the store: client-node's watch and informer", () => {
  const added = (response) =>
    response.end(`${JSON.stringify({ type: 'ADDED', object: { metadata: { name: 'a' } } })}\n`)
  const watchOnce = (config, onEvent, watch = new Watch(config)) =>
    new Promise((done) => watch.watch('/api/v1/pods', {}, onEvent, done))

  test("the watch discards the server's reason for a refusal", async () => {
    const { config } = await client([status(403, 'User "ci" cannot watch resource "pods"')])
    expect((await watchOnce(config, () => {})).message).toBe('Forbidden')
  })

  test("the watch swallows the caller's errors", async () => {
    const { config } = await client([added])
    const onEvent = vi.fn(() => {
      throw new Error('a bug')
    })
    expect(await watchOnce(config, onEvent)).toBeNull()
    expect(onEvent).toHaveBeenCalledOnce()
  })

  test('the informer asks for no bookmarks, and gives up after one reset', async () => {
    const { config, pods, requests } = await client([page(), reset, added])
    const informer = makeInformer(config, '/api/v1/pods', pods)
    onTestFinished(() => informer.stop())
    const [onError, onConnect] = [vi.fn(), vi.fn()]
    informer.on('error', onError)
    informer.on('connect', onConnect)
    await informer.start()
    await vi.waitFor(() => expect(onError).toHaveBeenCalled(), patiently)
    // It announces each new try at once, before any pause.
    expect(onConnect).toHaveBeenCalledOnce()
    expect(requests.map((each) => each.query)).toEqual([{}, { watch: 'true', resourceVersion: '' }])
  })
})
