import { text as readText } from 'node:stream/consumers'
import type { ParseOptions } from '../api.js'
import { notKubernetes, TransientError } from './failures.js'
import { withEmptyFieldSets } from './field-sets.js'
import { parseJson } from './json.js'

/** As client-go asks. Only one page is ever in memory whole. */
export const PAGE_SIZE = 500

export interface Page<Item> {
  items: Item[]
  /** The token for the next page. */
  next: string | undefined
  resourceVersion: string | undefined
}

interface List<Item> {
  items?: Item[] | null
  metadata?: { continue?: string; resourceVersion?: string }
}

export async function readPage<Item, Kept>(
  body: AsyncIterable<Buffer>,
  keep: (item: Item) => Kept,
  { skipsFieldSets }: ParseOptions = {}
): Promise<Page<Kept>> {
  const text = await readText(body)
  const list = parseJson<List<Item>>(skipsFieldSets ? withEmptyFieldSets(text) : text)
  if (!list && text.trimStart().startsWith('{')) throw new TransientError('the reply was cut short')
  if (list?.items !== null && !Array.isArray(list?.items)) throw notKubernetes('the reply is not a list')
  return {
    items: (list.items ?? []).map((item) => keep(item)),
    next: list.metadata?.continue || undefined,
    resourceVersion: list.metadata?.resourceVersion
  }
}
