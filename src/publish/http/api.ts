import { setTimeout as sleep } from 'node:timers/promises'
import { HttpClient } from '@actions/http-client'
import { fetch } from 'undici'
import * as v from 'valibot'
import { VERSION } from '../../version.js'
import { ForgeError, failureOf, refusalOf } from './failure.js'

export interface Server {
  /** Of the repository. Paths are added to it, unless they are whole addresses. */
  apiUrl: string
  token: string
  headers?: Record<string, string>
}

/** All in milliseconds. */
export interface Timeouts {
  total: number
  perRequest: number
  retryPauses: number[]
  /** The wait for a rate limit that states no time. One wait of up to this long is added to the total. */
  rateLimit: number
}

type Query = Record<string, string | string[] | number | undefined>

interface Reply {
  status: number
  data: unknown
  hasNextPage: boolean
}

/** JSON requests to one forge, within one budget of time. A reply that does not fit its schema is an error. */
export class ForgeApi {
  private readonly agents = new HttpClient()
  private endsAt: number
  private hasWaitedLong = false

  /** `hasWork` says whether there is something to write that is worth a long wait. */
  constructor(
    private readonly server: Server,
    private readonly timeouts: Timeouts,
    private readonly signal?: AbortSignal,
    private readonly hasWork = (): boolean => false
  ) {
    this.endsAt = performance.now() + timeouts.total
  }

  async get<T>(path: string, schema: v.GenericSchema<unknown, T>, query?: Query): Promise<T> {
    return parseReply(schema, await this.request('GET', path, query))
  }

  async getPages<T>(path: string, schema: v.GenericSchema<unknown, T>, query: Query, most = Infinity): Promise<T[]> {
    const items: T[] = []
    for (let page = 1; ; page++) {
      // By number, so that the token never goes to an address that a reply names.
      const reply = await this.request('GET', path, { ...query, page })
      items.push(...parseReply(v.array(schema), reply))
      if (!reply.hasNextPage || page >= most) return items
    }
  }

  async post<T>(path: string, body: object, schema: v.GenericSchema<unknown, T>): Promise<T> {
    return parseReply(schema, await this.request('POST', path, {}, body))
  }

  async send(method: 'POST' | 'PUT' | 'PATCH' | 'DELETE', path: string, body?: object): Promise<void> {
    await this.request(method, path, {}, body)
  }

  pause(milliseconds: number): Promise<void> {
    return sleep(milliseconds, undefined, { signal: this.signal })
  }

  /** Starts `work` again after a fault that may pass, so it must look before it writes. */
  async retrying<T>(work: () => Promise<T>): Promise<T> {
    const { retryPauses, rateLimit } = this.timeouts
    for (let tries = 0; ; tries++) {
      try {
        return await work()
      } catch (error) {
        const wait = waitAfter(error, retryPauses[tries], rateLimit)
        if (wait === undefined) throw error
        if (wait >= this.timeLeft()) {
          const isLimited = failureOf(error).kind === 'rate-limit'
          if (!isLimited || this.hasWaitedLong || wait > rateLimit || !this.hasWork()) throw error
          this.hasWaitedLong = true
          this.endsAt += wait
        }
        await this.pause(wait)
      }
    }
  }

  private timeLeft(): number {
    return Math.max(0, Math.floor(this.endsAt - performance.now()))
  }

  private async request(method: string, path: string, query: Query = {}, body?: object): Promise<Reply> {
    const { apiUrl, token, headers } = this.server
    const url = new URL(path.startsWith('/') ? apiUrl + path : path)
    for (const [name, value = []] of Object.entries(query))
      for (const each of [value].flat()) url.searchParams.append(name, `${each}`)
    const deadline = AbortSignal.timeout(Math.min(this.timeouts.perRequest, this.timeLeft()))
    const response = await fetch(url, {
      method,
      headers: {
        accept: 'application/json',
        'user-agent': `rollout-doctor/${VERSION}`,
        ...(token && { authorization: `Bearer ${token}` }),
        ...(body && { 'content-type': 'application/json' }),
        ...headers
      },
      body: body && JSON.stringify(body),
      dispatcher: this.agents.getAgentDispatcher(url.href),
      signal: this.signal ? AbortSignal.any([this.signal, deadline]) : deadline
    })
    const { status } = response
    if (!response.ok || status === 203)
      throw new ForgeError(refusalOf(status, response.headers, await response.json().catch(() => undefined)))
    const text = await response.text()
    return {
      status,
      data: text ? JSON.parse(text) : undefined,
      hasNextPage: /rel="next"/.test(response.headers.get('link') ?? '')
    }
  }
}

function parseReply<T>(schema: v.GenericSchema<unknown, T>, { status, data }: Reply): T {
  const result = v.safeParse(schema, data)
  if (!result.success)
    throw new ForgeError({ kind: 'rejected', status, message: 'not the reply that its API describes' })
  return result.output
}

function waitAfter(error: unknown, usualPause: number | undefined, unstatedWait: number): number | undefined {
  if (usualPause === undefined) return undefined
  const failure = failureOf(error)
  if (failure.kind === 'rate-limit') return Math.max(failure.wait ?? unstatedWait, usualPause)
  return failure.kind === 'no-answer' || failure.kind === 'outage' ? usualPause : undefined
}
