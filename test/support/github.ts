// A stand-in for the part of GitHub's API that the action uses, on loopback, for the repository acme/shop.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { filled } from './github-openapi.js'

export const ACTIONS_BOT = 'github-actions[bot]'
const LONGEST_COMMENT = 65_536

export interface Pull {
  number: number
  /** The commits for which the look-up lists it. */
  commits?: string[]
  head?: { sha?: string; ref?: string; label?: string }
  base?: string
  repository?: string
  mergedAt?: string
  mergeCommit?: string
  closed?: boolean
}

export interface Fault {
  /** Tested against `METHOD /path`. Default: every request. */
  on?: RegExp
  /** `cut` ends the connection in the middle of the body; `stall` goes silent there. */
  answer: number | 'hang' | 'reset' | 'cut' | 'stall'
  message?: string
  errors?: object[]
  headers?: Record<string, string>
  /** Default: for ever. */
  times?: number
  /** The request takes effect all the same: at once, or `late`, along with the next write. */
  lands?: 'now' | 'late'
}

export interface Options {
  /** Default: pull request 7. */
  pulls?: Pull[]
  comments?: { body: string; author?: string; pull?: number }[]
  /** Whose each token is. Any other is the job's. */
  logins?: Record<string, string>
  /** How many look-ups by commit come back empty first. */
  lag?: number
  /** Serves under /api/v3 and /api/graphql. */
  enterprise?: boolean
  faults?: Fault[]
}

export async function startGitHub(options: Options = {}) {
  const { pulls = [{ number: 7 }], logins = {}, enterprise } = options
  const faults = (options.faults ?? []).map((fault) => ({ ...fault }))
  const comments = []
  const requests = []
  const lateWrites = []
  let lag = options.lag ?? 0
  let lastId = 0

  function addComment({ body, author = ACTIONS_BOT, pull = 7 }) {
    const id = ++lastId
    const comment = filled('issue-comment', {
      id,
      body,
      user: { login: author, type: author.endsWith('[bot]') ? 'Bot' : 'User' },
      html_url: `https://github.com/acme/shop/pull/${pull}#issuecomment-${id}`,
      issue_url: `https://api.github.com/repos/acme/shop/issues/${pull}`
    })
    comments.push(comment)
    return comment
  }
  options.comments?.forEach(addComment)

  function route({ method, path, query, body, login }) {
    const at = (pattern) => `${method} ${path}`.match(`^${pattern.replace(' ', ' /repos/acme/shop')}$`)?.[1]
    if (path === '/graphql') return [200, { data: { viewer: { login } } }]
    if (body?.body?.length > LONGEST_COMMENT) return refusal(422, 'Validation Failed')

    const thread = pulls.find((pull) => pull.number === Number(at('(?:GET|POST) /issues/(\\d+)/comments')))
    if (thread && method === 'POST') return [201, addComment({ body: body.body, author: login, pull: thread.number })]
    if (thread) {
      const all = comments.filter((comment) => comment.issue_url.endsWith(`/${thread.number}`))
      return page(all, `${url}${path}`, query)
    }

    // Write access is enough to edit or delete anybody's comment, so the author is not checked.
    const index = comments.findIndex(({ id }) => id === Number(at('(?:PATCH|DELETE) /issues/comments/(\\d+)')))
    if (index >= 0 && method === 'PATCH') return [200, { ...Object.assign(comments[index], { body: body.body }) }]
    if (index >= 0) {
      comments.splice(index, 1)
      return [204]
    }

    const listOf = (wanted) => [200, pulls.filter(wanted).map((pull) => pullReply('pull-request-simple', pull))]
    const sha = at('GET /commits/(\\w+)/pulls')
    if (sha) return lag-- > 0 ? [200, []] : listOf((pull) => pull.commits?.includes(sha))
    if (at('GET /(pulls)')) return listOf((pull) => isOpen(pull) && pull.head?.label === query.head)
    const pull = pulls.find(({ number }) => number === Number(at('GET /pulls/(\\d+)')))
    return pull ? [200, pullReply('pull-request', pull)] : refusal(404, 'Not Found')
  }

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
      path: enterprise ? (pathname.match(/^\/api(?:\/v3(?!\/graphql)|(?=\/graphql))(.*)/)?.[1] ?? '') : pathname,
      query: Object.fromEntries(searchParams),
      body: sent ? JSON.parse(sent) : undefined,
      login: logins[incoming.headers.authorization?.split(' ')[1]] ?? ACTIONS_BOT
    }
    requests.push(request)
    const send = ([status, reply, headers]) => {
      Object.assign(request, { status, reply })
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(reply))
    }

    const fault = takeFault(request)
    if (request.method !== 'GET' && request.path !== '/graphql') lateWrites.splice(0).forEach(route)
    if (!fault) return send(route(request))
    if (fault.lands === 'now') route(request)
    if (fault.lands === 'late') lateWrites.push(request)
    if (typeof fault.answer === 'number')
      send([...refusal(fault.answer, fault.message ?? 'Refused', fault.errors), fault.headers])
    if (fault.answer === 'reset') response.destroy()
    if (fault.answer === 'cut' || fault.answer === 'stall') {
      response.writeHead(200, { 'content-type': 'application/json' })
      response.write('[', () => fault.answer === 'cut' && response.destroy())
    }
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const url = `http://127.0.0.1:${server.address().port}${enterprise ? '/api/v3' : ''}`

  async function stop() {
    const closed = new Promise((resolve) => server.close(resolve))
    server.closeAllConnections()
    await closed
  }
  return { url, comments, requests, faults, stop }
}

function page(items, address, query) {
  const size = Math.min(Number(query.per_page ?? 30), 100)
  const number = Number(query.page ?? 1)
  const next = { link: `<${address}?per_page=${size}&page=${number + 1}>; rel="next"` }
  return [200, items.slice((number - 1) * size, number * size), number * size < items.length ? next : {}]
}

const refusal = (status, message, errors?) => [
  status,
  { message, errors, documentation_url: 'https://docs.github.com/rest' }
]

const isOpen = (pull: Pull) => !pull.mergedAt && !pull.closed

function pullReply(schemaName: string, pull: Pull) {
  return filled(schemaName, {
    number: pull.number,
    state: isOpen(pull) ? 'open' : 'closed',
    merged_at: pull.mergedAt,
    merge_commit_sha: pull.mergeCommit,
    head: pull.head,
    base: { ref: pull.base ?? 'main', repo: { full_name: pull.repository ?? 'acme/shop' } }
  })
}
