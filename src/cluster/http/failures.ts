import { type IncomingHttpHeaders, STATUS_CODES } from 'node:http'
import { ApiError, type ApiFailure } from '../api.js'
import { parseJson } from './json.js'

/** A failure that a read may repeat at once: a reset, 429 or 5xx. */
export class TransientError extends ApiError {
  constructor(message: string, retryAfterMs = 0) {
    super('unavailable', message, retryAfterMs)
  }
}

/** 410: the version that a page or a watch goes on from is no longer kept. */
export class ExpiredError extends ApiError {
  constructor(message: string) {
    super('unavailable', message)
  }
}

const FAILURE_BY_STATUS: Record<number, ApiFailure> = { 403: 'forbidden', 404: 'not-found', 409: 'conflict' }
const LONGEST_PLAIN_MESSAGE = 300

export function notKubernetes(detail: string): ApiError {
  return new ApiError('misconfigured', `something other than a Kubernetes API server answered (${detail})`)
}

export function replyFailure(status: number, headers: IncomingHttpHeaders, body: string): ApiError {
  const statusLine = `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim()
  const isWebPage = body.trimStart().startsWith('<')
  const message = (!isWebPage && messageIn(body)) || statusLine

  // A server-side apply gets a 500 for an unknown field or a wrong type.
  if (message.startsWith('failed to create typed patch object')) return new ApiError('rejected', message)
  if (status === 408 || status === 429 || status >= 500) return new TransientError(message, retryAfterMs(headers))
  if (status === 401) return new ApiError('unauthorized', message)
  if (status === 410) return new ExpiredError(message)
  if (status < 400 || isWebPage) return notKubernetes(statusLine)
  if (body.includes('HTTP request to an HTTPS server')) {
    return new ApiError('misconfigured', 'the server expects https, and the kubeconfig says http')
  }
  return new ApiError(FAILURE_BY_STATUS[status] ?? 'rejected', message)
}

function messageIn(body: string): string | undefined {
  const status = parseJson<{ message?: unknown }>(body)
  if (status) return typeof status.message === 'string' ? status.message : undefined
  const [firstLine = ''] = body.trim().split(/[\r\n]/, 1)
  return firstLine.length <= LONGEST_PLAIN_MESSAGE ? firstLine : undefined
}

/** A proxy may ask for an hour, and the rollout does not wait. */
const LONGEST_RETRY_AFTER_MS = 10_000

function retryAfterMs({ 'retry-after': value = '', date = '' }: IncomingHttpHeaders): number {
  const wait = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - (Date.parse(date) || Date.now())
  return Math.min(Math.max(wait || 0, 0), LONGEST_RETRY_AFTER_MS)
}

export function tunnelFailure(status: number): ApiError {
  const message = `the proxy refused to connect to the server (HTTP ${status})`
  return new ApiError(status === 408 || status === 429 || status >= 500 ? 'unavailable' : 'misconfigured', message)
}

const NETWORK_FAILURES: readonly [RegExp, ApiFailure, string][] = [
  [/^ECONNREFUSED$/, 'unavailable', 'the connection was refused'],
  [/^ETIMEDOUT$/, 'unavailable', 'the connection timed out'],
  [/^E(HOST|NET)(UNREACH|DOWN)$/, 'unavailable', 'there is no route to the server'],
  [/^EAI_AGAIN$/, 'unavailable', 'the name server did not answer'],
  [/^ENOTFOUND$/, 'misconfigured', "the server's host name is unknown"],
  [/ALTNAME/, 'misconfigured', "the server's certificate is for another name; tls-server-name can say which"],
  [/^CERT_(HAS_EXPIRED|NOT_YET_VALID)$/, 'misconfigured', "the server's certificate has expired or is not yet valid"],
  [/_ALERT_.*(CERTIFICATE|UNKNOWN_CA)/, 'misconfigured', 'the server did not accept the client certificate'],
  [
    /CERT|^UNABLE_TO_|^INVALID_CA$/,
    'misconfigured',
    "the kubeconfig does not trust the server's certificate; give it the certificate authority, or, if it names none, set NODE_EXTRA_CA_CERTS to that authority's file"
  ],
  [/^(EPROTO$|ERR_SSL_)/, 'misconfigured', 'the TLS handshake failed; the server may not speak https'],
  [/^HPE_/, 'misconfigured', 'the reply was not HTTP'],
  [/^ERR_INVALID_(CHAR|HTTP_TOKEN)$/, 'misconfigured', 'the kubeconfig holds a value that no header can carry']
]

/** Goes by the code alone, since Node's messages hold the address. */
export function networkFailure(error: unknown): ApiError {
  const code = String((error as NodeJS.ErrnoException).code ?? '')
  if (/^(ECONNRESET|ECONNABORTED|EPIPE|ERR_STREAM_PREMATURE_CLOSE|Z_BUF_ERROR)$/.test(code)) {
    return new TransientError(`the connection was cut (${code})`)
  }
  const [, failure = 'unavailable', words = 'the connection failed'] =
    NETWORK_FAILURES.find(([pattern]) => pattern.test(code)) ?? []
  return new ApiError(failure, code ? `${words} (${code})` : words)
}
