import http from 'node:http'
import https from 'node:https'
import { pipeline, type Readable } from 'node:stream'
import type { ConnectionOptions } from 'node:tls'
import { createGunzip } from 'node:zlib'
import { duration } from '../../prose.js'
import { untilAborted } from '../abort.js'
import { ApiError } from '../api.js'
import { networkFailure, tunnelFailure } from './failures.js'
import type { Timing } from './timing.js'

export interface Outgoing {
  url: URL
  options: https.RequestOptions & Pick<ConnectionOptions, 'secureContext'>
  body: string | undefined
  timing: Timing
  /** For the body, in place of the timing's own. */
  silenceMs?: number
  totalMs: number
  signals: readonly AbortSignal[]
}

export interface Reply {
  status: number
  headers: http.IncomingHttpHeaders
  /** Already unzipped. */
  body: AsyncIterable<Buffer>
}

/** One request and its reply, under deadlines. Errors thrown by `read` itself pass through unchanged. */
export async function exchange<Result>(outgoing: Outgoing, read: (reply: Reply) => Promise<Result>): Promise<Result> {
  const { timing } = outgoing
  const deadline = new AbortController()
  const signal = AbortSignal.any([...outgoing.signals, deadline.signal])
  signal.throwIfAborted()
  const giveUpAfter = (milliseconds: number, fault: string): NodeJS.Timeout =>
    setTimeout(() => deadline.abort(new ApiError('unavailable', `${fault} ${duration(milliseconds)}`)), milliseconds)

  const total = giveUpAfter(outgoing.totalMs, 'the reply was still unfinished after')
  let silence = giveUpAfter(timing.silenceMs, 'the server did not answer in')
  let isAnswered = false
  const onSent = (): void => {
    if (isAnswered) return
    clearTimeout(silence)
    silence = giveUpAfter(timing.headersMs, 'the server did not answer in')
  }
  try {
    // A request that is still waiting for a proxy's tunnel reports no abort by itself.
    const response = await untilAborted(send(outgoing, signal, onSent), signal).finally(() => {
      isAnswered = true
      clearTimeout(silence)
    })
    silence = giveUpAfter(outgoing.silenceMs ?? timing.silenceMs, 'the reply stalled for')
    const body = chunksOf(response, () => silence.refresh())
    const result = await read({ status: response.statusCode ?? 0, headers: response.headers, body })
    // Without a declared length, a body that we cut off looks complete.
    signal.throwIfAborted()
    return result
  } catch (error) {
    throw signal.aborted ? signal.reason : error
  } finally {
    clearTimeout(total)
    clearTimeout(silence)
  }
}

async function send(
  { url, options, body }: Outgoing,
  signal: AbortSignal,
  onSent: () => void
): Promise<http.IncomingMessage> {
  try {
    return await new Promise((resolve, reject) => {
      const request = (url.protocol === 'https:' ? https : http).request(url, { ...options, signal }, resolve)
      request.on('error', reject)
      // The agent replays a proxy's refusal as if it were the server's, and a 403 would be blamed on RBAC.
      request.on('proxyConnect', ({ statusCode }: { statusCode: number }) => {
        if (statusCode !== 200) reject(tunnelFailure(statusCode))
      })
      request.end(body, onSent)
    })
  } catch (error) {
    throw error instanceof ApiError ? error : networkFailure(error)
  }
}

async function* chunksOf(response: http.IncomingMessage, onChunk: () => void): AsyncIterable<Buffer> {
  const zipped = response.headers['content-encoding'] === 'gzip'
  // A failure anywhere in the pipeline also surfaces in the loop below.
  const stream: Readable = zipped ? pipeline(response, createGunzip(), () => {}) : response
  try {
    for await (const chunk of stream) {
      onChunk()
      yield chunk
    }
  } catch (error) {
    throw networkFailure(error)
  }
}
