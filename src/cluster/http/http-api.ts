import { text as readText } from 'node:stream/consumers'
import { pause } from '../abort.js'
import {
  type Api,
  ApiError,
  type DryRunVerb,
  type Listing,
  type ListOptions,
  type Query,
  type Watcher
} from '../api.js'
import { type ApiRequest, type BodyReader, Endpoint, type Route } from './endpoint.js'
import { ExpiredError, TransientError } from './failures.js'
import { PAGE_SIZE, type Page, readPage } from './list-page.js'
import { readTail } from './tail.js'
import { watchOnce } from './watch.js'

const DRY_RUNS = {
  create: { method: 'POST', type: 'application/json' },
  update: { method: 'PUT', type: 'application/json' },
  apply: { method: 'PATCH', type: 'application/apply-patch+yaml' }
} as const

export class HttpApi implements Api {
  private readonly endpoint: Endpoint

  constructor(
    private readonly route: Route,
    readonly close: () => void
  ) {
    this.endpoint = new Endpoint(route)
  }

  now(): number {
    return this.endpoint.clock.now()
  }

  async list<Item, Kept>(
    path: string,
    query: Query,
    keep: (item: Item) => Kept,
    { pageSize = PAGE_SIZE, metadataOnly, ...parsing }: ListOptions = {}
  ): Promise<Listing<Kept>> {
    const deadline = this.deadline()
    const readAllPages = async (): Promise<Listing<Kept>> => {
      const items: Kept[] = []
      let page: Page<Kept> | undefined
      do {
        const paged: Query = { ...query, limit: String(pageSize), continue: page?.next }
        page = await this.read({ path, query: paged, metadataOnly }, deadline, (body) => readPage(body, keep, parsing))
        for (const item of page.items) items.push(item)
      } while (page.next)
      return { items, resourceVersion: page.resourceVersion }
    }
    return readAllPages().catch((error: unknown) => {
      if (error instanceof ExpiredError) return readAllPages()
      throw error
    })
  }

  text(path: string, query: Query, lastBytes = Number.POSITIVE_INFINITY): Promise<string> {
    return this.read({ path, query }, this.deadline(), (body) => readTail(body, lastBytes))
  }

  async patch(path: string, operations: readonly object[]): Promise<void> {
    const send = { method: 'PATCH', type: 'application/json-patch+json', body: JSON.stringify(operations) } as const
    await this.endpoint.call({ path, query: {}, send, totalMs: this.route.timing.callMs }, readText)
  }

  dryRun(verb: DryRunVerb, path: string, query: Query, object: object): Promise<string> {
    const send = { ...DRY_RUNS[verb], body: JSON.stringify(object) }
    return this.read({ path, query: { ...query, dryRun: 'All' }, send }, this.deadline(), readText)
  }

  watch<Item>(path: string, query: Query, watcher: Watcher<Item>): Promise<void> {
    return watchOnce(this.endpoint, path, query, watcher, this.route.timing)
  }

  private deadline(): number {
    return performance.now() + this.route.timing.callMs
  }

  /** Time-outs and refused connections are not retried here: the next poll is the retry. */
  private async read<Result>(
    call: Omit<ApiRequest, 'totalMs'>,
    deadline: number,
    read: BodyReader<Result>
  ): Promise<Result> {
    const { timing, signal } = this.route
    for (let retries = 0; ; retries++) {
      const totalMs = deadline - performance.now()
      if (totalMs <= 0) throw new ApiError('unavailable', 'the reply took too long to finish')
      try {
        return await this.endpoint.call({ ...call, totalMs }, read)
      } catch (error) {
        const pauseMs = timing.retryPausesMs[retries]
        const retriable = error instanceof TransientError && error.retryAfterMs <= timing.longestRetryAfterMs
        if (!retriable || pauseMs === undefined) throw error
        await pause(Math.max(pauseMs, error.retryAfterMs), signal)
      }
    }
  }
}
