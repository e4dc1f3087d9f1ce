export type Failure =
  | { kind: 'no-answer'; code?: string }
  | { kind: 'rate-limit'; wait?: number; message?: string }
  | { kind: 'outage' | 'bad-token' | 'forbidden' | 'not-found' | 'rejected'; status: number; message?: string }

export class ForgeError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.kind)
  }
}

interface ResponseHeaders {
  get(name: string): string | null
}

/** What GitHub asks for when its reply states no time. */
export const USUAL_RATE_LIMIT_WAIT = 60_000
const THROTTLED = /rate limit|too quickly|abuse|spammed/i
const LONGEST_MESSAGE = 300
/** Azure DevOps answers a bad token with 203 and its sign-in page. */
const KINDS: Record<number, 'bad-token' | 'forbidden' | 'not-found'> = {
  203: 'bad-token',
  401: 'bad-token',
  403: 'forbidden',
  404: 'not-found'
}

/** Never takes another error's own message, which can quote the request's headers. */
export function failureOf(thrown: unknown): Failure {
  if (thrown instanceof ForgeError) return thrown.failure
  const code = (thrown as { cause?: { code?: unknown } } | undefined)?.cause?.code
  return { kind: 'no-answer', code: typeof code === 'string' ? code : undefined }
}

export function refusalOf(status: number, headers: ResponseHeaders, body: unknown): Failure {
  const message = messageIn(body ?? {})
  const throttled = headers.get('retry-after') || THROTTLED.test(message ?? '')
  const exhausted = headers.get('x-ratelimit-remaining') === '0'
  if (status === 429 || (status === 403 && (throttled || exhausted)) || (status === 422 && throttled)) {
    return { kind: 'rate-limit', wait: rateLimitWait(headers), message }
  }
  return { kind: status >= 500 ? 'outage' : (KINDS[status] ?? 'rejected'), status, message }
}

/** A forge answers 404 for an unknown pull request, and GitHub 422 for an unknown commit. */
export function unlessUnknown(error: unknown): undefined {
  const { kind } = failureOf(error)
  if (kind !== 'not-found' && kind !== 'rejected') throw error
}

/** GitHub's 422 says only "Validation Failed", with the reason in `errors`. GitLab names a missing scope in `error`. */
function messageIn({
  message,
  error,
  errors
}: {
  message?: unknown
  error?: unknown
  errors?: unknown
}): string | undefined {
  const reasons = (Array.isArray(errors) ? errors : []).map((each) => {
    if (typeof each === 'string') return each
    return each?.message ?? [each?.field, each?.code].filter(Boolean).join(' ')
  })
  // A long part is dropped whole, since a secret that was cut short would not be masked.
  const parts = [...textsIn(message).slice(0, 3), error, ...reasons.slice(0, 3)].filter(
    (part) => typeof part === 'string' && part && part.length <= LONGEST_MESSAGE
  )
  return parts.join(': ') || undefined
}

/** GitLab's `message` can be a list of complaints for each field, or hold an `error`. */
function textsIn(message: unknown): unknown[] {
  if (typeof message !== 'object' || !message) return [message]
  return Object.entries(message).flatMap(([field, texts]) =>
    Array.isArray(texts) ? texts.map((text) => `${field} ${text}`) : texts
  )
}

function rateLimitWait(headers: ResponseHeaders): number | undefined {
  const stated = Number(headers.get('retry-after') ?? Number.NaN) * 1000
  if (stated >= 0) return stated
  // Measured on the forge's clock, as the runner's may be off.
  const untilReset = Number(headers.get('x-ratelimit-reset')) * 1000 - Date.parse(headers.get('date') ?? '')
  return headers.get('x-ratelimit-remaining') === '0' && untilReset >= 0 ? untilReset : undefined
}
