export interface Timing {
  /** The longest wait for a connection, or for the next bytes of a reply's body. */
  silenceMs: number
  /** The longest wait for a reply's headers. A busy API server queues a request for up to 15 s. */
  headersMs: number
  /** The longest that one call may take, with all its pages and retries. */
  callMs: number
  /** The pause before each retry of a read. */
  retryPausesMs: readonly number[]
  /** A longer Retry-After is handed to the caller, who has a log to keep and a deadline to watch. */
  longestRetryAfterMs: number
  pluginMs: number
  pluginRetryPauseMs: number
  /** How long the server is asked to keep one watch open. Cloud load balancers drop a connection that idles for minutes. */
  watchMs: number
}

export const defaultTiming: Timing = {
  silenceMs: 8000,
  headersMs: 20_000,
  callMs: 60_000,
  retryPausesMs: [100, 400],
  longestRetryAfterMs: 2000,
  pluginMs: 60_000,
  pluginRetryPauseMs: 1000,
  watchMs: 60_000
}
