import { StringDecoder } from 'node:string_decoder'
import { SECOND } from '../../time.js'
import type { Query, Watcher } from '../api.js'
import type { Endpoint } from './endpoint.js'
import { replyFailure, TransientError } from './failures.js'
import { withEmptyFieldSets } from './field-sets.js'
import { parseJson } from './json.js'
import type { Timing } from './timing.js'

type WatchEvent<Item> =
  | { type: Parameters<Watcher<Item>['onEvent']>[0]; object: Item }
  | { type: 'ERROR'; object: { code?: number; message?: string } }

export function watchOnce<Item>(
  endpoint: Endpoint,
  path: string,
  query: Query,
  watcher: Watcher<Item>,
  timing: Timing
): Promise<void> {
  const { resourceVersion, signal } = watcher
  const timeoutSeconds = String(Math.ceil(timing.watchMs / SECOND))
  // A quiet watch is normal, so only outliving the server's own time-out shows that the connection is dead.
  const totalMs = timing.watchMs + timing.silenceMs
  const watching = { ...query, watch: 'true', allowWatchBookmarks: 'true', timeoutSeconds, resourceVersion }
  return endpoint.call({ path, query: watching, silenceMs: totalMs, totalMs, signal }, async (body) => {
    watcher.onOpen()
    const decoder = new StringDecoder()
    let unfinished = ''
    // Not with readline, which makes a promise for every line.
    for await (const chunk of body) {
      const lines = decoder.write(chunk).split('\n')
      lines[0] = unfinished + lines[0]
      unfinished = lines.pop() ?? ''
      for (const line of lines) deliver(line, watcher)
    }
    deliver(unfinished, watcher)
  })
}

function deliver<Item>(line: string, watcher: Watcher<Item>): void {
  if (!line.trim()) return
  const event = parseJson<WatchEvent<Item>>(watcher.skipsFieldSets ? withEmptyFieldSets(line) : line)
  if (!event?.object) throw new TransientError('the watch was cut short')
  // Such as 410, which comes inside a reply of 200.
  if (event.type === 'ERROR') throw replyFailure(event.object.code ?? 500, {}, JSON.stringify(event.object))
  watcher.onEvent(event.type, event.object)
}
