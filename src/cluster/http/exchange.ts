import http from 'node:http'
import https from 'node:https'
import { pipeline, type Readable } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import { createGunzip } from 'node:zlib'
import { duration } from '../../prose.js'
import { untilAborted } from '../abort.js'
import { ApiError } from '../api.js'
import { networkFailure, tunnelFailure } from './failures.js'

export interface Outgoing {
  url: URL
  options: https.RequestOptions
  body: string | undefined
  headersWithinMs: number
  silenceMs: number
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
  for (const signal of outgoing.signals) signal.throwIfAborted()
  const stop = new AbortController()
  const cancel = (): void => stop.abort(outgoing.signals.find((signal) => signal.aborted)?.reason)
  const giveUpAfter = (milliseconds: number, fault: string): NodeJS.Timeout =>
    setTimeout(() => stop.abort(new ApiError('unavailable', `${fault} ${duration(milliseconds)}`)), milliseconds)

  for (const signal of outgoing.signals) signal.addEventListener('abort', cancel)
  const total = giveUpAfter(outgoing.totalMs, 'the reply was still unfinished after')
  let silence = giveUpAfter(outgoing.headersWithinMs, 'the server did not answer in')
  try {
    // A request that is still waiting for a proxy's tunnel reports no abort by itself.
    const response = await untilAborted(send(outgoing, stop.signal), stop.signal)
    clearTimeout(silence)
    silence = giveUpAfter(outgoing.silenceMs, 'the reply stalled for')
    const body = chunksOf(response, () => silence.refresh())
    const result = await read({ status: response.statusCode ?? 0, headers: response.headers, body })
    // Without a declared length, a body that we cut off looks complete.
    stop.signal.throwIfAborted()
    return result
  } catch (error) {
    throw stop.signal.aborted ? stop.signal.reason : error
  } finally {
    clearTimeout(total)
    clearTimeout(silence)
    for (const signal of outgoing.signals) signal.removeEventListener('abort', cancel)
  }
}

export async function readText(body: AsyncIterable<Buffer>): Promise<string> {
  return (await buffer(body)).toString()
}

async function send({ url, options, body }: Outgoing, signal: AbortSignal): Promise<http.IncomingMessage> {
  try {
    return await new Promise((resolve, reject) => {
      const request = (url.protocol === 'https:' ? https : http).request(url, { ...options, signal }, resolve)
      request.on('error', reject)
      // The agent replays a proxy's refusal as if it were the server's, and a 403 would be blamed on RBAC.
      request.on('proxyConnect', ({ statusCode }: { statusCode: number }) => {
        if (statusCode !== 200) reject(tunnelFailure(statusCode))
      })
      request.end(body)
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
