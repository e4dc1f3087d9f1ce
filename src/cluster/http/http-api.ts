import { pause } from '../abort.js'
import { type Api, ApiError, type Query } from '../api.js'
import { type BodyReader, Endpoint, type Route } from './endpoint.js'
import { readText } from './exchange.js'
import { ExpiredError, TransientError } from './failures.js'
import { readPage } from './list-page.js'
import { keepWatching } from './watch.js'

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

  async list<Item, Kept>(path: string, query: Query, keep: (item: Item) => Kept | undefined): Promise<Kept[]> {
    const deadline = this.deadline()
    const readAllPages = async (): Promise<Kept[]> => {
      const pages: Kept[][] = []
      let next: string | undefined
      do {
        const page = await this.read(path, { ...query, continue: next }, deadline, (body) => readPage(body, keep))
        pages.push(page.kept)
        next = page.next
      } while (next)
      return pages.flat()
    }
    return readAllPages().catch((error: unknown) => {
      if (error instanceof ExpiredError) return readAllPages()
      throw error
    })
  }

  text(path: string, query: Query): Promise<string> {
    return this.read(path, query, this.deadline(), readText)
  }

  async patch(path: string, operations: readonly object[]): Promise<void> {
    const jsonPatch = JSON.stringify(operations)
    await this.endpoint.call({ path, query: {}, jsonPatch, totalMs: this.route.timing.callMs }, readText)
  }

  watch<Item>(path: string, query: Query, onChange: (item: Item) => void): void {
    void keepWatching(this.endpoint, { path, query, onChange }, this.route.timing, this.route.signal)
  }

  private deadline(): number {
    return performance.now() + this.route.timing.callMs
  }

  /** Time-outs and refused connections are not retried here: the next poll is the retry. */
  private async read<Result>(path: string, query: Query, deadline: number, read: BodyReader<Result>): Promise<Result> {
    const { timing, signal } = this.route
    for (let retries = 0; ; retries++) {
      const totalMs = deadline - performance.now()
      if (totalMs <= 0) throw new ApiError('unavailable', 'the reply took too long to finish')
      try {
        return await this.endpoint.call({ path, query, totalMs }, read)
      } catch (error) {
        const pauseMs = timing.retryPausesMs[retries]
        const retriable = error instanceof TransientError && error.retryAfterMs <= timing.longestRetryAfterMs
        if (!retriable || pauseMs === undefined) throw error
        await pause(Math.max(pauseMs, error.retryAfterMs), signal)
      }
    }
  }
}
