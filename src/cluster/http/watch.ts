import { StringDecoder } from 'node:string_decoder'
import { pause } from '../abort.js'
import { ApiError, type Query } from '../api.js'
import type { Endpoint } from './endpoint.js'
import { ExpiredError } from './failures.js'
import { readPage } from './list-page.js'
import type { Timing } from './timing.js'

export interface Subscription<Item> {
  path: string
  query: Query
  onChange: (item: Item) => void
}

interface WatchEvent {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK' | 'ERROR'
  object: { code?: number; metadata?: { resourceVersion?: string } }
}

/** Resolves once the signal aborts, and never rejects: polling reports any fault that matters. */
export async function keepWatching<Item>(
  endpoint: Endpoint,
  { path, query, onChange }: Subscription<Item>,
  timing: Timing,
  signal: AbortSignal
): Promise<void> {
  let resourceVersion: string | undefined
  const readEvents = async (body: AsyncIterable<Buffer>): Promise<void> => {
    for await (const line of linesOf(body)) {
      const { type, object }: WatchEvent = JSON.parse(line)
      if (type === 'ERROR')
        throw object.code === 410 ? new ExpiredError('the watch expired') : new Error('the watch failed')
      resourceVersion = object.metadata?.resourceVersion ?? resourceVersion
      if (type !== 'BOOKMARK') onChange(object as Item)
    }
  }

  // A watch without a version needs an etcd feature that some clusters lack, so a list supplies one.
  const readList = async (body: AsyncIterable<Buffer>): Promise<string | undefined> =>
    (await readPage(body, onChange)).resourceVersion

  // A quiet watch is normal, so only outliving the server's own time-out shows that the connection is dead.
  const totalMs = timing.watchMs + timing.silenceMs
  const watching = { watch: 'true', allowWatchBookmarks: 'true', timeoutSeconds: `${Math.ceil(timing.watchMs / 1000)}` }
  let pauseMs = timing.firstWatchPauseMs
  while (!signal.aborted) {
    const startedAt = performance.now()
    let retryAfterMs = 0
    try {
      resourceVersion ??= await endpoint.call({ path, query, totalMs: timing.callMs }, readList)
      const call = { path, query: { ...query, ...watching, resourceVersion }, silenceMs: totalMs, totalMs }
      await endpoint.call(call, readEvents)
    } catch (error) {
      if (error instanceof ExpiredError) resourceVersion = undefined
      if (error instanceof ApiError) retryAfterMs = Math.min(error.retryAfterMs, timing.watchMs)
    }
    if (performance.now() - startedAt > timing.longestWatchPauseMs) pauseMs = timing.firstWatchPauseMs
    await pause(Math.max(pauseMs, retryAfterMs), signal).catch(() => {})
    pauseMs = Math.min(pauseMs * 2, timing.longestWatchPauseMs)
  }
}

async function* linesOf(body: AsyncIterable<Buffer>): AsyncIterable<string> {
  const decoder = new StringDecoder()
  let unfinished = ''
  for await (const chunk of body) {
    const lines = (unfinished + decoder.write(chunk)).split('\n')
    unfinished = lines.pop() ?? ''
    yield* lines.filter((line) => line.trim())
  }
}
