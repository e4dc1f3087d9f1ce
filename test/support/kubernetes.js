// A stand-in API server on loopback that serves fixed objects. Plain JavaScript, since the benchmark uses it too.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'

/** What the cluster held at a recording's last frame, or the one given. */
export function stateOf(recording, index = recording.frames.length - 1) {
  const objects = new Map()
  const logs = {}
  for (const frame of recording.frames.slice(0, index + 1)) {
    for (const uid of frame.remove ?? []) objects.delete(uid)
    for (const object of frame.put ?? []) objects.set(object.metadata.uid, object)
    Object.assign(logs, frame.logs)
  }
  return { objects: [...objects.values()], logs, now: recording.frames[index].at }
}

/** That many workloads in one namespace, named web-0, web-1 and so on, each with copies of its pods and their events. */
export function multiplied({ objects, logs, now }, workloads, { pods = 1, events = 1 } = {}) {
  const copy = (object, from, to, suffix) =>
    JSON.parse(
      JSON.stringify(object)
        .replace(from, to)
        .replace(/"uid":"[^"]+/g, (uid) => uid + suffix)
    )
  const one = objects.flatMap((object) => {
    const times = { Pod: pods, Event: events }[object.kind] ?? 1
    return Array.from({ length: times }, (_, index) => {
      const { name, uid } = object.metadata
      return index
        ? { ...object, metadata: { ...object.metadata, name: `${name}${index}`, uid: `${uid}.${index}` } }
        : object
    })
  })
  const numbers = [...Array(workloads).keys()]
  return {
    now,
    objects: numbers.flatMap((number) => copy(one, /\bweb\b/g, `web-${number}`, `-${number}`)),
    logs: Object.assign({}, ...numbers.map((number) => copy(logs, /\bweb\b/g, `web-${number}`, '')))
  }
}

function matches(selector, labels = {}) {
  return (selector?.match(/[^,(]+(\([^)]*\))?/g) ?? []).every((term) => {
    const [, key, values] = /^(.+?)(?:=| in \()(.*?)\)?$/.exec(term)
    return values.split(',').includes(labels[key])
  })
}

/** `intercept(request, response)` returns true if it has taken the request. The server's clock runs on from `now`. */
export async function startKubernetes(state, { intercept } = {}) {
  const requests = []
  const began = performance.now()
  let connections = 0
  const server = createServer(async (incoming, response) => {
    const { pathname, searchParams } = new URL(incoming.url, 'http://stand-in')
    const [, namespace, resource, name, part] =
      /namespaces\/([^/]+)\/([^/]+)(?:\/([^/]+))?(?:\/([^/]+))?/.exec(pathname) ?? []
    const request = {
      method: incoming.method,
      namespace,
      resource: part ?? resource,
      name,
      query: Object.fromEntries(searchParams),
      body: await text(incoming),
      at: performance.now()
    }
    requests.push(request)
    response.setHeader('date', new Date(state.now + performance.now() - began).toUTCString())
    if (intercept?.(request, response)) return
    const { watch, labelSelector, fieldSelector, container, previous } = request.query
    if (watch) return response.flushHeaders()
    if (part === 'log') {
      const log = state.logs[`${namespace}/${name}/${container}/${previous === 'true' ? 'previous' : 'current'}`]
      return log === undefined ? refuse(response, 400, 'no such log') : response.end(log)
    }
    if (request.method !== 'GET') return response.end('{}')
    const items = state.objects.filter(
      ({ kind, metadata }) =>
        `${kind.toLowerCase()}s` === resource &&
        metadata.namespace === namespace &&
        (!fieldSelector || fieldSelector === `metadata.name=${metadata.name}`) &&
        matches(labelSelector, metadata.labels)
    )
    request.served = items.length
    response.setHeader('content-type', 'application/json')
    response.write('{"kind":"List","metadata":{"resourceVersion":"1"},"items":[')
    for (let start = 0; start < items.length; start += 500)
      response.write(`${start ? ',' : ''}${JSON.stringify(items.slice(start, start + 500)).slice(1, -1)}`)
    response.end(']}')
  })
  server.keepAliveTimeout = 60_000
  server.on('connection', () => connections++)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const url = `http://127.0.0.1:${server.address().port}`
  const namespace = state.objects[0]?.metadata.namespace
  return {
    url,
    requests,
    namespace,
    connections: () => connections,
    kubeconfig: JSON.stringify({
      'current-context': 'stand-in',
      clusters: [{ name: 'stand-in', cluster: { server: url } }],
      users: [{ name: 'ci', user: { token: 'stand-in-token-5521' } }],
      contexts: [{ name: 'stand-in', context: { cluster: 'stand-in', user: 'ci', namespace } }]
    }),
    stop: () => {
      server.close()
      server.closeAllConnections()
    }
  }
}

export function refuse(response, code, message) {
  response
    .writeHead(code, { 'content-type': 'application/json' })
    .end(JSON.stringify({ kind: 'Status', code, message }))
  return true
}
