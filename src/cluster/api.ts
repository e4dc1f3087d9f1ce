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

/** `apply` is a server-side apply. */
export type DryRunVerb = 'create' | 'update' | 'apply'

export interface Listing<Item> {
  items: Item[]
  /** Where a watch goes on from. */
  resourceVersion?: string
}

export interface ParseOptions {
  /** Nothing reads the `fieldsV1` of these objects. */
  skipsFieldSets?: boolean
}

export interface ListOptions extends ParseOptions {
  pageSize?: number
  metadataOnly?: boolean
}

export interface Watcher<Item> extends ParseOptions {
  resourceVersion: string
  signal: AbortSignal
  /** What the watcher holds, by UID. A new version shares its unchanged parts with these. */
  known?: ReadonlyMap<string, object>
  /** The server has accepted the watch. */
  onOpen(): void
  /** A bookmark has only a version. */
  onEvent(type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK', item: Item): void
}

/** Raw access to one API server. Calls reject with an ApiError, a UserError from a credential plugin, or the signal's reason. */
export interface Api {
  /** The server's clock in epoch milliseconds; the local one until the first reply. */
  now(): number
  /** Hands every item of every page to `keep`, and collects what that returns. */
  list<Item, Kept>(
    path: string,
    query: Query,
    keep: (item: Item) => Kept,
    options?: ListOptions
  ): Promise<Listing<Kept>>
  /** With `lastBytes`, only about that many from the end are kept, after a line that says so. */
  text(path: string, query: Query, lastBytes?: number): Promise<string>
  /** Sends a JSON Patch, once: a write is never repeated. */
  patch(path: string, operations: readonly object[]): Promise<void>
  /** Sends an object with `dryRun=All`, so that nothing is stored. Resolves to the server's answer. */
  dryRun(verb: DryRunVerb, path: string, query: Query, object: object): Promise<string>
  /** One connection. Resolves when the server ends it, which is normal. */
  watch<Item>(path: string, query: Query, watcher: Watcher<Item>): Promise<void>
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
  /** Told each credential before it is used, also one that a plugin or an OIDC issuer renews later. */
  onSecret?: (secret: string) => void
}
