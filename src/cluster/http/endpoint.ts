import type { Agent, OutgoingHttpHeaders } from 'node:http'
import { text as readText } from 'node:stream/consumers'
import { untilAborted } from '../abort.js'
import { ApiError, type Query } from '../api.js'
import type { Credentials } from '../auth/credentials.js'
import type { Credential, Secrets } from '../auth/secrets.js'
import { hostOf } from './address.js'
import { exchange, type Outgoing } from './exchange.js'
import { replyFailure } from './failures.js'
import { ServerClock } from './server-clock.js'
import type { Timing } from './timing.js'

export interface Route {
  /** With any path prefix, and no slash at the end. */
  server: string
  agent: Agent
  headers: OutgoingHttpHeaders
  credentials: Credentials
  secrets: Secrets
  timing: Timing
  signal: AbortSignal
}

export interface ApiRequest {
  path: string
  query: Query
  /** Absent for a GET. */
  send?: { method: 'PATCH' | 'POST' | 'PUT'; type: string; body: string }
  /** For a list. */
  metadataOnly?: boolean
  silenceMs?: number
  totalMs: number
  /** Aborts this call alone, which then rejects with the signal's reason. */
  signal?: AbortSignal
}

export type BodyReader<Result> = (body: AsyncIterable<Buffer>) => Promise<Result>

const METADATA_LIST = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1'
const SHORTEST_SECRET_HIDDEN = 6

/** Makes one authenticated call to the API server, and turns whatever goes wrong into an error fit to publish. */
export class Endpoint {
  readonly clock = new ServerClock()
  private hasWorked = false

  constructor(private readonly route: Route) {}

  async call<Result>(call: ApiRequest, read: BodyReader<Result>): Promise<Result> {
    try {
      const result = await this.authenticated(call, read)
      this.hasWorked = true
      return result
    } catch (error) {
      if (!(error instanceof ApiError)) throw error
      error.message = this.publishable(error.message)
      // Settings that have worked are not wrong: a name server or a load balancer is having a bad moment.
      throw error.failure === 'misconfigured' && this.hasWorked ? new ApiError('unavailable', error.message) : error
    }
  }

  private async authenticated<Result>(call: ApiRequest, read: BodyReader<Result>): Promise<Result> {
    const credential = await this.credential(call)
    try {
      return await this.attempt(call, credential, read)
    } catch (error) {
      if (!(error instanceof ApiError && error.failure === 'unauthorized')) throw error
      // Safe for a write too: a 401 comes before the server acts.
      this.route.credentials.discard(credential)
      return this.attempt(call, await this.credential(call), read)
    }
  }

  /** Other calls share the login, so it goes on when this call is aborted. */
  private credential({ signal }: ApiRequest): Promise<Credential> {
    this.route.signal.throwIfAborted()
    signal?.throwIfAborted()
    const credential = this.route.credentials.current()
    return signal ? untilAborted(credential, signal) : credential
  }

  private attempt<Result>(call: ApiRequest, credential: Credential, read: BodyReader<Result>): Promise<Result> {
    return exchange(this.outgoing(call, credential), async ({ status, headers, body }) => {
      const succeeded = status >= 200 && status < 300
      // A gateway's error page carries the gateway's time.
      if (succeeded || headers['content-type']?.includes('json')) this.clock.observe(headers.date)
      if (succeeded) return read(body)
      throw replyFailure(status, headers, await readText(body))
    })
  }

  private outgoing(call: ApiRequest, { token, basic, certificate, secureContext }: Credential): Outgoing {
    const { server, agent, timing, signal } = this.route
    const url = new URL(server + call.path)
    for (const [name, value] of Object.entries(call.query)) if (value !== undefined) url.searchParams.set(name, value)
    const headers = {
      ...this.route.headers,
      accept: call.metadataOnly ? `${METADATA_LIST}, application/json` : 'application/json, */*',
      'accept-encoding': 'gzip',
      'user-agent': 'rollout-doctor',
      ...(token && { authorization: `Bearer ${token}` }),
      ...(call.send && { 'content-type': call.send.type })
    }
    return {
      url,
      // The agent pools connections by certificate, so a renewed one gets its own.
      options: { method: call.send?.method ?? 'GET', agent, headers, auth: basic, secureContext, ...certificate },
      body: call.send?.body,
      timing,
      silenceMs: call.silenceMs,
      totalMs: call.totalMs,
      signals: call.signal ? [signal, call.signal] : [signal]
    }
  }

  /** Gateways echo headers, and the server's own errors name addresses. */
  private publishable(message: string): string {
    const url = new URL(this.route.server)
    // A bare name such as "kubernetes" is also a word, and gives nothing away.
    const addresses = [url.host, hostOf(url)].filter((address) => /[.:]/.test(address))
    const secrets = this.route.secrets.all().filter((secret) => secret.length >= SHORTEST_SECRET_HIDDEN)
    let text = message
    for (const secret of secrets) text = text.replaceAll(secret, '***')
    for (const address of addresses) text = text.replaceAll(address, '[server]')
    return text
  }
}
