import { once } from 'node:events'
import http from 'node:http'
import net from 'node:net'
import { expect, test, vi } from 'vitest'
import { chooseProxy } from '../../src/cluster/http/proxy.js'
import {
  authority,
  base64,
  failureOf,
  kubeconfig,
  list,
  listen,
  open,
  page,
  patiently,
  serve,
  trust
} from './harness.js'

function splice(socket, port) {
  const upstream = net.connect(port, '127.0.0.1').on('error', () => {})
  socket.pipe(upstream).pipe(socket)
}

async function httpProxy(onConnect) {
  const tunnels = []
  const server = http.createServer().on('connect', (request, socket) => {
    tunnels.push(request)
    onConnect(socket)
  })
  const { port, sockets } = await listen(server)
  return { address: `127.0.0.1:${port}`, tunnels, sockets }
}

const tunnelTo = (port) => (socket) => {
  socket.write('HTTP/1.1 200 OK\r\n\r\n')
  splice(socket, port)
}

test.each([
  ['api.corp.test', '', true],
  ['api.corp.test', '*', false],
  ['api.corp.test', 'other.test, CORP.test', false],
  ['api.corp.test', 'orp.test', true],
  ['api.corp.test', '*.corp.test', false],
  ['corp.test', '.corp.test', true],
  ['corp.test', 'corp.test:443', false],
  ['corp.test:6443', 'corp.test:443', true],
  ['192.0.2.9', '192.0.2.0/24', false],
  ['192.0.2.9', '192.0.2.0/30,2.9,192.0.2.0/99', true],
  ['192.0.2.9:6443', '192.0.2.9:6443', false],
  ['[2001:db8::1]', '2001:db8::/32', false],
  ['[2001:db8::1]', '[2001:db8::1]:443', false],
  ['localhost', '', false],
  ['127.0.0.2', '', false],
  ['[::1]', '', false]
])('%s with NO_PROXY=%s goes through the proxy: %s', (host, no_proxy, proxied) => {
  const proxy = chooseProxy(new URL(`https://${host}`), undefined, { https_proxy: 'proxy.test:3128', no_proxy })
  expect(proxy?.href).toBe(proxied ? 'http://proxy.test:3128/' : undefined)
})

test('each scheme has its own variable, and proxy-url overrides them all', () => {
  const env = { HTTPS_PROXY: 'http://secure.test', NO_PROXY: 'b.test' }
  expect(chooseProxy(new URL('http://a.test'), undefined, env)).toBeUndefined()
  expect(chooseProxy(new URL('https://b.test'), 'http://own.test', env)?.host).toBe('own.test')
})

test('logs in to HTTPS_PROXY and reuses one tunnel', async () => {
  const { port } = await serve([page()])
  const { address, tunnels } = await httpProxy(tunnelTo(port))
  const env = { HTTPS_PROXY: `http://me:p%40ss@${address}` }
  const { api, secrets } = await open({ kubeconfig: kubeconfig({ cluster: trust }), env })
  for (let poll = 0; poll < 3; poll++) await list(api)
  expect(tunnels).toMatchObject([
    { url: 'api.cluster.test:443', headers: { 'proxy-authorization': `Basic ${base64('me:p@ss')}` } }
  ])
  expect(secrets()).toContain('p@ss')
})

test("checks a server given by IP address against that address, not the proxy's", async () => {
  const through = async (name) => {
    const { port, cluster } = await serve([page()], { tls: await authority.issue(name) })
    const { address } = await httpProxy(tunnelTo(port))
    return list((await open({ kubeconfig: kubeconfig({ cluster: { ...cluster, 'proxy-url': address } }) })).api)
  }
  await through('127.0.0.1')
  expect((await failureOf(through('localhost'))).message).toMatch(/for another name/)
})

test('lets a SOCKS proxy resolve the name', async () => {
  const served = await serve([page()])
  const asked = []
  const socks = net.createServer(async (socket) => {
    await once(socket, 'data')
    socket.write(Buffer.from([5, 0]))
    asked.push(String(await once(socket, 'data')))
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]))
    splice(socket, served.port)
  })
  const cluster = { ...trust, 'proxy-url': `socks5://127.0.0.1:${(await listen(socks)).port}` }
  const { api } = await open({ kubeconfig: kubeconfig({ cluster }) })
  await list(api)
  await list(api)
  expect(asked).toEqual([expect.stringContaining('api.cluster.test')])
})

test('keeps the token from a plain http server beyond this machine', async () => {
  const { port, server, requests } = await serve([page()], { plain: true })
  const cluster = { server, 'proxy-url': (await httpProxy(tunnelTo(port))).address }
  await list((await open({ kubeconfig: kubeconfig({ cluster, user: { token: 'plum' } }) })).api)
  expect(requests[0].headers.authorization).toBeUndefined()
})

test("does not take a proxy's 403 for the cluster's", async () => {
  const { address } = await httpProxy((socket) => socket.end('HTTP/1.1 403 Forbidden\r\n\r\n'))
  const { api } = await open({ kubeconfig: kubeconfig(), env: { HTTPS_PROXY: address } })
  expect(await failureOf(list(api))).toMatchObject({
    failure: 'misconfigured',
    message: expect.stringMatching(/proxy/)
  })
})

test('gives up on a silent proxy, and hangs up on close', async () => {
  const { address, tunnels, sockets } = await httpProxy((socket) => socket.resume())
  const { api } = await open({ kubeconfig: kubeconfig(), env: { HTTPS_PROXY: address } }, { silenceMs: 30 })
  expect((await failureOf(list(api))).message).toMatch(/did not answer/)
  await vi.waitFor(() => expect(tunnels).toHaveLength(1), patiently)
  api.close()
  await vi.waitFor(() => expect(sockets[0].readable).toBe(false), patiently)
})
