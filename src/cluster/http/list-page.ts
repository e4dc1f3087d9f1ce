import { notKubernetes, TransientError } from './failures.js'
import { parseJson } from './json.js'

export interface Page<Kept> {
  kept: Kept[]
  /** The token for the next page. */
  next: string | undefined
  resourceVersion: string | undefined
}

interface Envelope {
  items?: unknown
  metadata?: { continue?: string; resourceVersion?: string }
}

/** Parses items one by one as they arrive, so that neither the whole body nor the whole list is ever in memory. */
export async function readPage<Item, Kept>(
  body: AsyncIterable<Buffer>,
  keep: (item: Item) => Kept | undefined
): Promise<Page<Kept>> {
  const kept: Kept[] = []
  const splitter = new ItemSplitter((json) => {
    const item = parseJson(json)
    if (!item) throw notKubernetes('the reply is not JSON')
    const value = keep(item as Item)
    if (value !== undefined) kept.push(value)
  })
  for await (const chunk of body) splitter.write(chunk)

  const envelope = parseJson<Envelope>(splitter.envelope)
  if (!envelope && splitter.envelope.trimStart().startsWith('{')) throw new TransientError('the reply was cut short')
  if (envelope?.items === undefined) throw notKubernetes('the reply is not a list')
  return { kept, next: envelope.metadata?.continue || undefined, resourceVersion: envelope.metadata?.resourceVersion }
}

const QUOTE = 0x22
const BACKSLASH = 0x5c
const OPEN_BRACE = 0x7b
const CLOSE_BRACE = 0x7d
const OPEN_BRACKET = 0x5b
const CLOSE_BRACKET = 0x5d
const ITEM_DEPTH = 2

/** Finds where each item starts and ends, and leaves the parsing to JSON.parse. */
class ItemSplitter {
  /** The list with a 0 in place of each item. */
  envelope = ''
  private pieces: Buffer[] = []
  private depth = 0
  private inString = false
  private escaped = false
  private inItems = false

  constructor(private readonly onItem: (json: string) => void) {}

  write(chunk: Buffer): void {
    let start = 0
    const takeUpTo = (end: number): string => {
      const text = this.pieces.length
        ? Buffer.concat([...this.pieces, chunk.subarray(start, end)]).toString()
        : chunk.toString('utf8', start, end)
      this.pieces = []
      start = end
      return text
    }

    for (let index = this.inString ? this.skipString(chunk, 0) + 1 : 0; index < chunk.length; index++) {
      const byte = chunk[index]
      if (byte === QUOTE) {
        index = this.skipString(chunk, index + 1)
      } else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
        if (this.depth === ITEM_DEPTH - 1) {
          const before = takeUpTo(index)
          this.inItems = /"items"\s*:\s*$/.test(before)
          this.envelope += before
        }
        if (this.depth === ITEM_DEPTH && this.inItems) this.envelope += `${takeUpTo(index)}0`
        this.depth++
      } else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) {
        this.depth--
        if (this.depth === ITEM_DEPTH && this.inItems) this.onItem(takeUpTo(index + 1))
        if (this.depth === 0) this.envelope += takeUpTo(index + 1)
      }
    }
    this.pieces.push(chunk.subarray(start))
  }

  /** The index of the closing quote, or one past the chunk. Most bytes are in strings, so this loop is kept tight. */
  private skipString(chunk: Buffer, from: number): number {
    let index = this.escaped ? from + 1 : from
    while (index < chunk.length && chunk[index] !== QUOTE) index += chunk[index] === BACKSLASH ? 2 : 1
    this.inString = index >= chunk.length
    this.escaped = index > chunk.length
    return index
  }
}
