import { type NodeFacts, nodeFacts } from '../causes/check/nodes.js'
import { type Api, ApiError, type Query } from '../cluster/api.js'
import { parseJson } from '../cluster/http/json.js'
import type { Metadata } from '../kube/objects.js'
import type { Fields } from './fields.js'

export interface ServedKind {
  apiVersion: string
  kind: string
  plural: string
  namespaced: boolean
}

export type LiveFields = Fields & { metadata: Metadata }

/** With a `manager`, it is a server-side apply in that name. Otherwise the body is the whole object. */
export interface Update {
  body: Fields
  manager?: string
}

interface ResourceList {
  resources?: { name: string; kind: string; namespaced?: boolean }[]
}

const REQUESTS_AT_ONCE = 12

/** Keeps the order, and has only a few under way at a time. */
export async function mapFewAtOnce<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>
): Promise<Result[]> {
  const results: Result[] = []
  const waiting = items.entries()
  const next = async (): Promise<void> => {
    for (const [index, item] of waiting) results[index] = await work(item)
  }
  await Promise.all(Array.from({ length: REQUESTS_AT_ONCE }, next))
  return results
}

/** An API server, for objects of any kind. A path holds only kinds that the server itself has listed. */
export class ApiServer {
  private constructor(
    private readonly api: Pick<Api, 'text' | 'list' | 'dryRun'>,
    readonly version: string | undefined,
    /** By API version. Undefined for one that is listed and does not answer. */
    readonly kinds: ReadonlyMap<string, readonly ServedKind[] | undefined>
  ) {}

  static async open(api: Api): Promise<ApiServer> {
    const read = async <Shape extends object>(path: string): Promise<Shape | undefined> =>
      parseJson<Shape>(await api.text(path, {}))
    const [version, list] = await Promise.all([
      read<{ gitVersion?: string }>('/version'),
      read<{ groups?: { versions?: { groupVersion: string }[] }[] }>('/apis')
    ])
    const versions = (list?.groups ?? []).flatMap((group) => group.versions ?? []).map((each) => each.groupVersion)
    const kinds = await mapFewAtOnce(['v1', ...versions], async (apiVersion) => {
      const answer = await read<ResourceList>(rootOf(apiVersion)).catch(() => undefined)
      const served = answer?.resources
        ?.filter(({ name }) => !name.includes('/'))
        .map(({ name, kind, namespaced = false }) => ({ apiVersion, kind, plural: name, namespaced }))
      return [apiVersion, served] as const
    })
    return new ApiServer(api, version?.gitVersion, new Map(kinds))
  }

  /** Null if it is not served, and undefined if that is not known. */
  find(apiVersion: string, kind: string): ServedKind | null | undefined {
    const kinds = this.kinds.has(apiVersion) ? this.kinds.get(apiVersion) : []
    return kinds && (kinds.find((each) => each.kind === kind) ?? null)
  }

  /** Null if there is none. Of a Secret, only the metadata is asked for. */
  async get(kind: ServedKind, namespace: string, name: string): Promise<LiveFields | null> {
    const query = { fieldSelector: `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}` }
    const options = { metadataOnly: kind.kind === 'Secret' }
    const { items } = await this.api.list(pathOf(kind, namespace), query, (item: LiveFields) => item, options)
    return items[0] ?? null
  }

  async metadataOf(kind: ServedKind, namespace: string, labelSelector: string): Promise<Metadata[]> {
    const keep = ({ metadata }: LiveFields): Metadata => metadata
    return (await this.api.list(pathOf(kind, namespace), { labelSelector }, keep, { metadataOnly: true })).items
  }

  /** Whole objects, Secrets too. */
  async list(kind: ServedKind, namespace: string, labelSelector: string): Promise<LiveFields[]> {
    return (await this.api.list(pathOf(kind, namespace), { labelSelector }, (item: LiveFields) => item)).items
  }

  async nodes(): Promise<NodeFacts[]> {
    return (await this.api.list('/api/v1/nodes', {}, nodeFacts)).items
  }

  /** A dry run. Resolves to the object as it would be stored. */
  async tryCreate(kind: ServedKind, namespace: string, object: Fields, isStrict = false): Promise<Fields | undefined> {
    return parseJson<Fields>(await this.api.dryRun('create', pathOf(kind, namespace), validation(isStrict), object))
  }

  /** The same. A conflict with another manager is overruled, since the deploy's tool may settle it in ways of its own. */
  async tryUpdate(
    kind: ServedKind,
    namespace: string,
    name: string,
    { body, manager }: Update,
    isStrict: boolean
  ): Promise<Fields | undefined> {
    const path = `${pathOf(kind, namespace)}/${stepOf(name)}`
    const query = { ...validation(isStrict), ...(manager && { fieldManager: manager, force: 'true' }) }
    return parseJson<Fields>(await this.api.dryRun(manager ? 'apply' : 'update', path, query, body))
  }
}

function validation(isStrict: boolean): Query {
  return { fieldValidation: isStrict ? 'Strict' : 'Ignore' }
}

function rootOf(apiVersion: string): string {
  return apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`
}

function pathOf({ apiVersion, plural, namespaced }: ServedKind, namespace: string): string {
  return `${rootOf(apiVersion)}/${namespaced ? `namespaces/${stepOf(namespace)}/` : ''}${plural}`
}

/** A URL resolves `..` even when it is encoded. */
function stepOf(name: string): string {
  if (/^\.{0,2}$/.test(name)) throw new ApiError('rejected', `"${name}" is not a valid name`)
  return encodeURIComponent(name)
}
