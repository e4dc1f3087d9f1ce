import { type CustomQuery, type CustomResource, queryKey } from '../../kube/custom.js'
import { Index } from '../../kube/object-index.js'
import { ApiError } from '../api.js'
import { Feed, type FeedContext } from './feed.js'

const NONE: readonly CustomResource[] = []

/** The custom resources of all namespaces, with a feed for each query. */
export class CustomStore {
  private readonly feeds = new Map<string, Feed<'CustomResource'>>()
  private readonly indexes = new Map<string, Index<CustomResource>>()
  private readonly notInstalled = new Set<string>()
  private followed: readonly CustomQuery[] = []

  constructor(private readonly context: FeedContext) {}

  /** Those that a verdict needs. */
  follow(queries: readonly CustomQuery[]): void {
    this.followed = queries
  }

  async sync(confirming: boolean): Promise<void> {
    const due = this.followed
      .map((query) => this.feed(query))
      .filter((feed) => feed.isDue || (confirming && feed.needsConfirming))
    await Promise.all(due.map((feed) => feed.list(!confirming)))
  }

  get needsConfirming(): boolean {
    return this.followed.some((query) => this.feed(query).needsConfirming)
  }

  /** Undefined if they were not read, which is not the same as none. */
  objects(query: CustomQuery): readonly CustomResource[] | undefined {
    const key = queryKey(query)
    if (this.notInstalled.has(key)) return NONE
    return this.feeds.get(key)?.listedIn === undefined ? undefined : this.indexes.get(key)?.get(key)
  }

  isInstalled(query: CustomQuery): boolean {
    return !this.notInstalled.has(queryKey(query))
  }

  /** For evidence, where a kind that is not installed is an answer and no failure. */
  async listIfInstalled(query: CustomQuery, checking: boolean): Promise<void> {
    try {
      await this.feed(query).list(checking)
    } catch (error) {
      if (!(error instanceof ApiError && error.failure === 'not-found')) throw error
      this.notInstalled.add(queryKey(query))
    }
  }

  feed(query: CustomQuery): Feed<'CustomResource'> {
    const key = queryKey(query)
    const known = this.feeds.get(key)
    if (known) return known
    const { namespace, type, name } = query
    const index = new Index<CustomResource>(() => key)
    const feed = new Feed('CustomResource', namespace, { type, name }, index, this.context)
    this.indexes.set(key, index)
    this.feeds.set(key, feed)
    return feed
  }

  stop(): void {
    for (const feed of this.feeds.values()) feed.stop()
  }
}
