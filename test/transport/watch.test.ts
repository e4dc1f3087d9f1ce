import { expect, test, vi } from 'vitest'
import { connected, hang, patiently, reset, status } from './harness.js'

const event = (type, resourceVersion) => `${JSON.stringify({ type, object: { metadata: { resourceVersion } } })}\n`
const expired = `${JSON.stringify({ type: 'ERROR', object: { kind: 'Status', code: 410 } })}\n`
const stream =
  (...lines) =>
  (response) =>
    response.end(lines.join(''))

test('goes on from the last version after any fault, and from the start after a 410', async () => {
  const { api, requests } = await connected([
    stream(event('ADDED', '1'), event('BOOKMARK', '2')),
    reset,
    status(403, 'forbidden'),
    stream('not JSON\n'),
    stream(event('MODIFIED', '3'), expired),
    stream(event('DELETED', '4')),
    status(410, 'expired'),
    hang
  ])
  const seen = []
  api.watch('/deployments', { fieldSelector: 'metadata.name=web' }, (item) => seen.push(item.metadata.resourceVersion))
  await vi.waitFor(() => expect(requests).toHaveLength(8), patiently)
  expect(seen).toEqual(['1', '3', '4'])
  expect(requests.map((each) => each.query.resourceVersion ?? '-').join('')).toBe('-2222-4-')
  expect(requests[7].query).toMatchObject({ watch: 'true', fieldSelector: 'metadata.name=web' })
})

test('survives a listener that throws, and hangs up on close', async () => {
  const { api, sockets } = await connected([(response) => response.write(event('ADDED', '1'))])
  const listener = vi.fn().mockImplementationOnce(() => {
    throw new Error('bug')
  })
  api.watch('/deployments', {}, listener)
  await vi.waitFor(() => expect(listener).toHaveBeenCalledTimes(2), patiently)
  api.close()
  await vi.waitFor(() => expect(sockets.every((socket) => socket.destroyed)).toBe(true), patiently)
})

test('replaces a connection that has gone dead', async () => {
  const timing = { watchMs: 20, silenceMs: 100 }
  const { api, requests } = await connected([(response) => response.flushHeaders()], { timing })
  api.watch('/deployments', {}, () => {})
  await vi.waitFor(() => expect(requests.length).toBeGreaterThan(1), patiently)
})
