import { once } from 'node:events'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import http from 'node:http'
import https from 'node:https'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { onTestFinished } from 'vitest'
import { stringify } from 'yaml'
import { connect } from '../../src/cluster/connect.js'
import { createAuthority } from '../support/tls.js'

export const authority = await createAuthority()
const identity = await authority.issue('api.cluster.test', '127.0.0.1')

export const base64 = (text) => Buffer.from(text).toString('base64')
export const trust = { 'certificate-authority-data': base64(authority.cert) }

export function folderWith(files) {
  const folder = mkdtempSync(path.join(tmpdir(), 'transport-'))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true })
    writeFileSync(path.join(folder, name), content)
  }
  return folder
}

export function kubeconfig({ name = 'test', cluster = {}, user = undefined, namespace = undefined } = {}) {
  return stringify({
    apiVersion: 'v1',
    'current-context': name,
    contexts: [{ name, context: { cluster: name, user: user && name, namespace } }],
    clusters: [{ name, cluster: { server: 'https://api.cluster.test', ...cluster } }],
    users: user ? [{ name, user }] : null
  })
}

export async function open(options, timing = {}) {
  const quick = { retryPausesMs: [1, 1], pluginRetryPauseMs: 1, ...timing }
  const connection = await connect({ env: {}, signal: new AbortController().signal, ...options }, quick)
  onTestFinished(() => connection.api.close())
  return connection
}

/** Listens on loopback until the test ends, and keeps every socket it accepted. */
export async function listen(server) {
  const sockets = []
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy()
    server.close()
  })
  return { port: server.address().port, sockets }
}

/** Gives each request to the next handler; the last one takes all that remain. */
export async function serve(handlers, { plain = false, tls = {} } = {}) {
  const requests = []
  const handle = (request, response) => {
    const url = new URL(request.url, 'http://unused')
    const client = request.socket.getPeerCertificate?.().subject?.CN
    requests.push(Object.assign(request, { client, path: url.pathname, query: Object.fromEntries(url.searchParams) }))
    handlers[Math.min(requests.length, handlers.length) - 1](response, request)
  }
  const secure = { ...identity, ca: authority.cert, requestCert: true, rejectUnauthorized: false, ...tls }
  const { port, sockets } = await listen(plain ? http.createServer(handle) : https.createServer(secure, handle))
  const server = `${plain ? 'http' : 'https'}://127.0.0.1:${port}`
  return { port, sockets, requests, server, cluster: { server, ...trust } }
}

export async function connected(handlers, { user = undefined, timing = {}, ...options } = {}) {
  const served = await serve(handlers)
  const connection = await open({ kubeconfig: kubeconfig({ cluster: served.cluster, user }), ...options }, timing)
  return { ...served, ...connection }
}

export const reply =
  (code, body, headers = {}) =>
  (response) => {
    const isText = typeof body === 'string' || Buffer.isBuffer(body)
    response.writeHead(code, { 'content-type': isText ? 'text/plain' : 'application/json', ...headers })
    response.end(isText ? body : JSON.stringify(body))
  }
export const page = (items = [], next = undefined) => reply(200, { metadata: { continue: next }, items })
export const status = (code, message, headers = {}) => reply(code, { kind: 'Status', code, message }, headers)
export const reset = (response) => response.destroy()
export const hang = () => {}

export const list = (api) => api.list('/api/v1/pods', {}, (item) => item).then(({ items }) => items)
export const failureOf = (promise) =>
  promise.then(
    () => Promise.reject(new Error('expected a failure')),
    (error) => error
  )
export const patiently = { timeout: 10_000, interval: 5 }
