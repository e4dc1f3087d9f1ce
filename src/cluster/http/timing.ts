export interface Timing {
  /** The longest wait for a reply's headers, or for the next bytes of its body. */
  silenceMs: number
  /** The longest that one call may take, with all its pages and retries. */
  callMs: number
  /** The pause before each retry of a read. */
  retryPausesMs: readonly number[]
  /** A longer Retry-After is handed to the caller, who has a log to keep and a deadline to watch. */
  longestRetryAfterMs: number
  pluginMs: number
  /** How long the server is asked to keep one watch open. */
  watchMs: number
  firstWatchPauseMs: number
  longestWatchPauseMs: number
}

export const defaultTiming: Timing = {
  silenceMs: 8000,
  callMs: 60_000,
  retryPausesMs: [100, 400],
  longestRetryAfterMs: 2000,
  pluginMs: 20_000,
  watchMs: 300_000,
  firstWatchPauseMs: 500,
  longestWatchPauseMs: 30_000
}
