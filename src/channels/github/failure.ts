import { duration, type Prose, say } from '../../prose.js'
import type { Run } from './run.js'

export type Failure =
  | { kind: 'no-answer'; code?: string }
  | { kind: 'rate-limit'; wait: number }
  | { kind: 'outage' | 'bad-token' | 'forbidden' | 'not-found' | 'rejected'; status: number; message?: string }

interface OctokitError {
  status?: number
  code?: unknown
  cause?: OctokitError
  response?: { headers?: ResponseHeaders; data?: { message?: unknown } }
  /** GraphQL reports failures inside a 200. */
  errors?: { type?: string; message?: string }[]
  headers?: ResponseHeaders
}

type ResponseHeaders = Record<string, string | undefined>

const UNSTATED_RATE_LIMIT_WAIT = 60_000

/** Never takes the error's own message, which can quote the request's headers. */
export function failureOf(thrown: unknown): Failure {
  const { status, response, errors, headers, cause } = (thrown ?? {}) as OctokitError
  if (errors?.[0]?.type?.startsWith('RATE_LIMIT')) return { kind: 'rate-limit', wait: rateLimitWait(headers) }
  if (errors) return { kind: 'rejected', status: 200, message: errors[0]?.message }
  if (!response || !status) {
    const code = cause?.cause?.code
    return { kind: 'no-answer', code: typeof code === 'string' ? code : undefined }
  }
  const message = typeof response.data?.message === 'string' ? response.data.message.slice(0, 200) : undefined
  const limited =
    response.headers?.['retry-after'] ||
    response.headers?.['x-ratelimit-remaining'] === '0' ||
    /rate limit/i.test(message ?? '')
  if (status === 429 || (status === 403 && limited)) {
    return { kind: 'rate-limit', wait: rateLimitWait(response.headers) }
  }
  if (status >= 500) return { kind: 'outage', status, message }
  const kinds = { 401: 'bad-token', 403: 'forbidden', 404: 'not-found' } as const
  return { kind: kinds[status as keyof typeof kinds] ?? 'rejected', status, message }
}

function rateLimitWait(headers: ResponseHeaders = {}): number {
  const stated = Number(headers['retry-after']) * 1000
  if (stated >= 0) return stated
  // Measured on GitHub's clock, as the runner's may be off.
  const untilReset = Number(headers['x-ratelimit-reset']) * 1000 - Date.parse(headers.date ?? '')
  return headers['x-ratelimit-remaining'] === '0' && untilReset >= 0 ? untilReset : UNSTATED_RATE_LIMIT_WAIT
}

export function explain(failure: Failure, run: Run): Prose {
  if (failure.kind === 'no-answer') {
    const reason = failure.code && say` (${failure.code})`
    return say`GitHub did not answer${reason}. Check that the runner can reach ${run.apiUrl}, then re-run the job.`
  }
  if (failure.kind === 'rate-limit') {
    return say`the token hit GitHub's rate limit. Re-run the job in ${duration(failure.wait)}, or pass another ${'github-token'}.`
  }
  const answer = say`GitHub answered ${failure.status}${failure.message && say` (${failure.message})`}.`
  switch (failure.kind) {
    case 'outage':
      return say`${answer} Re-run the job once GitHub has recovered.`
    case 'bad-token':
      return say`${answer} Pass a ${'github-token'} that has not expired, or leave it out to use the job's own.`
    case 'forbidden':
      return say`${answer} ${adviceForForbidden(failure.message, run)}`
    case 'not-found':
      return say`${answer} Check ${'pr-number'}, and that the job's ${'permissions'} include ${'pull-requests: write'}.`
    case 'rejected':
      return say`${answer} Check that the pull request still takes comments, or set ${'comment: never'}.`
  }
}

function adviceForForbidden(message: string | undefined, run: Run): Prose {
  if (/\blocked\b/i.test(message ?? '')) return say`Unlock the pull request's conversation.`
  const permission = say`Add ${'pull-requests: write'} to the job's ${'permissions'}, or grant it to the token in ${'github-token'}.`
  if (!run.origin.forkOwner) return permission
  return say`${permission} A fork's ${'pull_request'} run only ever gets a read-only token; there, set ${'comment: never'}.`
}
