import { expect, test, vi } from 'vitest'
import { connected, hang, patiently, reply, reset, status } from './harness.js'

const event = (type, resourceVersion) => `${JSON.stringify({ type, object: { metadata: { resourceVersion } } })}\n`
const expired = `${JSON.stringify({ type: 'ERROR', object: { kind: 'Status', code: 410 } })}\n`
const listAt = (resourceVersion, items = []) => reply(200, { metadata: { resourceVersion }, items })
const stream =
  (...lines) =>
  (response) =>
    response.end(lines.join(''))

test('goes on from the last version after any fault, and from a new list after a 410', async () => {
  const { api, requests } = await connected([
    listAt('0'),
    stream(event('ADDED', '1'), event('BOOKMARK', '2')),
    reset,
    status(403, 'forbidden'),
    stream('not JSON\n'),
    stream(event('MODIFIED', '3'), expired),
    listAt('5', [{ metadata: { resourceVersion: '4' } }]),
    stream(event('DELETED', '6')),
    status(410, 'expired'),
    listAt('7'),
    hang
  ])
  const seen = []
  api.watch('/deployments', { fieldSelector: 'metadata.name=web' }, (item) => seen.push(item.metadata.resourceVersion))
  await vi.waitFor(() => expect(requests).toHaveLength(11), patiently)
  expect(seen).toEqual(['1', '3', '4', '6'])
  expect(requests.map((each) => each.query.resourceVersion ?? '-').join('')).toBe('-02222-56-7')
  expect(requests[10].query).toMatchObject({ watch: 'true', fieldSelector: 'metadata.name=web' })
})

test('survives a listener that throws, and hangs up on close', async () => {
  const { api, sockets } = await connected([listAt('0'), (response) => response.write(event('ADDED', '1'))])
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
  const { api, requests } = await connected([listAt('0'), (response) => response.flushHeaders()], { timing })
  api.watch('/deployments', {}, () => {})
  await vi.waitFor(() => expect(requests.length).toBeGreaterThan(2), patiently)
})
