import { ApiError } from '../cluster/api.js'
import type { Clock, Cluster } from '../cluster/cluster.js'
import { listKey, logKey, type Recording } from './format.js'
import { Store } from './store.js'

/** A recorded poll comes a little later than the sleep before it asked. */
const POLL_JITTER = 1500

/** The cluster that a recording saw, on a clock that never waits. After its last frame, nothing changes any more. */
export function replay({ frames, startedAt }: Recording): { cluster: Cluster; clock: Clock } {
  const store = new Store()
  let now = startedAt
  let next = 0
  const advance = (until: number): void => {
    const frame = frames[next]
    now = frame && frame.at <= until ? Math.max(now, frame.at) : until - POLL_JITTER
    if (frame && frame.at <= until) store.apply(frames[next++] ?? {})
  }
  advance(Number.POSITIVE_INFINITY)
  const check = (key: string): void => {
    const result = store.reads.get(key) ?? 'not-found'
    if (result !== 'ok')
      throw new ApiError(result, store.reads.has(key) ? `${result} when it was recorded` : 'not in the recording')
  }
  return {
    cluster: {
      list: async (kind, namespace, filter) => {
        check(listKey(namespace, kind))
        return store.list(kind, namespace, filter)
      },
      log: async (request) => {
        check(logKey(request))
        return store.logs.get(logKey(request)) ?? ''
      },
      watch: () => {},
      patch: () => Promise.reject(new ApiError('rejected', 'a recording cannot be changed'))
    },
    clock: {
      now: () => now,
      elapsed: () => now - startedAt,
      sleep: async (milliseconds) => advance(now + milliseconds + POLL_JITTER)
    }
  }
}
