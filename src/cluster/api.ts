export type Query = Record<string, string | undefined>

export type ApiFailure =
  | 'unauthorized' // 401, after the credentials were fetched afresh
  | 'forbidden' // 403
  | 'not-found' // 404
  | 'conflict' // 409
  | 'rejected' // any other 4xx but 408, 410 and 429
  | 'misconfigured' // waiting won't help: an untrusted certificate, an unknown host, a reply from something else
  | 'unavailable' // waiting may help: the network, a time-out, 429, 5xx

/** The message holds neither a credential nor the server's address, so it can be published. */
export class ApiError extends Error {
  constructor(
    readonly failure: ApiFailure,
    message: string,
    readonly retryAfterMs = 0
  ) {
    super(message)
  }
}

/** Raw access to one API server. Calls reject with an ApiError, a UserError from a credential plugin, or the signal's reason. */
export interface Api {
  /** The server's clock in epoch milliseconds; the local one until the first reply. */
  now(): number
  /** Hands every item of every page to `keep`, and collects what that returns other than undefined. */
  list<Item, Kept>(path: string, query: Query, keep: (item: Item) => Kept | undefined): Promise<Kept[]>
  text(path: string, query: Query): Promise<string>
  /** Sends a JSON Patch, once: a write is never repeated. */
  patch(path: string, operations: readonly object[]): Promise<void>
  /** Reports added, changed and deleted objects until closed. Best effort: it reconnects, and never throws. */
  watch<Item>(path: string, query: Query, onChange: (item: Item) => void): void
  /** Ends requests, watches, plugins and connections, so that the process can exit. */
  close(): void
}

export interface Connection {
  api: Api
  context: string
  server: string
  /** The context's namespace, or `default`. */
  namespace: string
  /** Credentials known so far, for the redactor. */
  secrets(): string[]
}

export interface ConnectOptions {
  /** A path, several joined as in KUBECONFIG, the file's text, or that text in base64. */
  kubeconfig?: string
  context?: string
  env: NodeJS.ProcessEnv
  signal: AbortSignal
}
