// A JSON server on loopback that keeps its requests, and fails on demand. Every stand-in for a forge runs on it.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'

export interface Fault {
  /** Tested against `METHOD /path`. Default: every request. */
  on?: RegExp
  /** `cut` ends the connection in the middle of the body; `stall` goes silent there. */
  answer: number | 'hang' | 'reset' | 'cut' | 'stall'
  message?: string | object
  errors?: object[]
  headers?: Record<string, string>
  /** Default: for ever. */
  times?: number
  /** The request takes effect all the same: at once, or `late`, along with the next write. */
  lands?: 'now' | 'late'
}

/** `route` gives [status, reply, headers]. `describe` adds to a request, or changes it, before anything else sees it. */
export async function startServer(route, given: Fault[] = [], describe = (_request) => ({})) {
  const faults = given.map((fault) => ({ ...fault }))
  const requests = []
  const lateWrites = []

  function takeFault({ method, path }) {
    const fault = faults.find(({ on, times }) => times !== 0 && (!on || on.test(`${method} ${path}`)))
    if (fault?.times) fault.times--
    return fault
  }

  const server = createServer(async (incoming, response) => {
    const { pathname, searchParams } = new URL(incoming.url, url)
    const sent = await text(incoming).catch(() => '')
    const request = {
      method: incoming.method,
      path: pathname,
      query: Object.fromEntries(searchParams),
      body: sent ? JSON.parse(sent) : undefined,
      token: incoming.headers.authorization?.split(' ')[1],
      search: searchParams,
      headers: incoming.headers
    }
    requests.push(Object.assign(request, describe(request)))
    const send = ([status, reply, headers]) => {
      Object.assign(request, { status, reply })
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(reply))
    }

    const fault = takeFault(request)
    if (request.method !== 'GET' && request.path !== '/graphql') lateWrites.splice(0).forEach(route)
    if (!fault) return send(await route(request))
    if (fault.lands === 'now') await route(request)
    if (fault.lands === 'late') lateWrites.push(request)
    if (typeof fault.answer === 'number')
      send([
        fault.answer,
        { message: fault.message ?? 'Refused', errors: fault.errors, documentation_url: '' },
        fault.headers
      ])
    if (fault.answer === 'reset') response.destroy()
    if (fault.answer === 'cut' || fault.answer === 'stall') {
      response.writeHead(200, { 'content-type': 'application/json' })
      response.write('[', () => fault.answer === 'cut' && response.destroy())
    }
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const url = `http://127.0.0.1:${server.address().port}`

  async function stop() {
    const closed = new Promise((resolve) => server.close(resolve))
    server.closeAllConnections()
    await closed
  }
  return { url, requests, faults, stop }
}

export function page(items, { path, query }, usualSize: number) {
  const size = Math.min(Number(query.per_page ?? usualSize), 100)
  const number = Number(query.page ?? 1)
  const next = { link: `<${path}?per_page=${size}&page=${number + 1}>; rel="next"` }
  return [200, items.slice((number - 1) * size, number * size), number * size < items.length ? next : {}]
}
