import { expect, test, vi } from 'vitest'
import { ExpiredError } from '../../src/cluster/http/failures.js'
import { EXPIRED } from '../support/kubernetes.js'
import { connected, failureOf, patiently, status } from './harness.js'

const event = (type, name) => `${JSON.stringify({ type, object: { metadata: { name } } })}\n`
const watcher = (more) => ({
  resourceVersion: '7',
  signal: new AbortController().signal,
  onOpen: vi.fn(),
  onEvent: vi.fn(),
  ...more
})

test('reads events however their bytes are split, and asks for bookmarks and a short life', async () => {
  const bytes = Buffer.from(event('ADDED', 'é😀') + event('BOOKMARK') + event('DELETED', 'b'))
  const { api, requests } = await connected([
    (response) => {
      for (const byte of bytes) response.write(Buffer.of(byte))
      response.end()
    }
  ])
  const seen = watcher()
  await api.watch('/pods', { labelSelector: 'app=web' }, seen)
  expect(seen.onEvent.mock.calls.map(([type, { metadata }]) => [type, metadata.name])).toEqual([
    ['ADDED', 'é😀'],
    ['BOOKMARK', undefined],
    ['DELETED', 'b']
  ])
  expect(requests[0].query).toEqual({
    labelSelector: 'app=web',
    watch: 'true',
    allowWatchBookmarks: 'true',
    timeoutSeconds: '60',
    resourceVersion: '7'
  })
})

test.for([
  ['inside the stream', (response) => response.end(EXPIRED)],
  ['as the reply', status(410, 'too old')]
])('fails on a 410 %s', async ([, handler]) => {
  const { api } = await connected([handler])
  expect(await failureOf(api.watch('/pods', {}, watcher()))).toBeInstanceOf(ExpiredError)
})

test.for([
  ['is cut', (response) => response.write(event('ADDED', 'a'), () => response.destroy())],
  ['sends something else', (response) => response.end('not JSON\n')],
  ['outlives its time-out', (response) => response.flushHeaders()]
])('fails when the connection %s', async ([, handler]) => {
  const { api } = await connected([handler], { timing: { watchMs: 20, silenceMs: 300 } })
  expect((await failureOf(api.watch('/pods', {}, watcher()))).failure).toBe('unavailable')
})

test('hangs up when it is aborted', async () => {
  const { api, sockets } = await connected([(response) => response.write(event('ADDED', 'a'))])
  const stop = new AbortController()
  await failureOf(api.watch('/pods', {}, watcher({ signal: stop.signal, onEvent: () => stop.abort() })))
  await vi.waitFor(() => expect(sockets.every((socket) => socket.destroyed)).toBe(true), patiently)
})
