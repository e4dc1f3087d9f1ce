import { type CustomResource, type CustomType, customFields, fullName } from '../kube/custom.js'
import { type Api, ApiError, type Listing, type Query, type Watcher } from './api.js'
import type { Discovery } from './discovery.js'

/** Lists and watches kinds that are known only at run time. A kind that is not installed fails as `not-found`. */
export class LiveCustom {
  /** The version that answered, by `fullName`. */
  private readonly served = new Map<string, string>()

  constructor(
    private readonly api: Api,
    private readonly discovery: Discovery
  ) {}

  async list(
    type: CustomType,
    namespace: string,
    query: Query,
    unchanged: (item: CustomResource) => CustomResource | undefined
  ): Promise<Listing<CustomResource>> {
    const keep = (item: CustomResource): CustomResource => unchanged(item) ?? customFields(item, type, namespace)
    for (const version of type.versions) {
      try {
        const listing = await this.api.list(pathOf(type, version, namespace), query, keep)
        this.served.set(fullName(type), version)
        return listing
      } catch (error) {
        if (!(await this.meansNotServed(error, type, version))) throw error
      }
    }
    throw new ApiError('not-found', `the cluster does not serve ${fullName(type)}`)
  }

  watch(type: CustomType, namespace: string, query: Query, watcher: Watcher<CustomResource>): Promise<void> {
    return this.api.watch<CustomResource>(pathOf(type, this.served.get(fullName(type)) ?? '', namespace), query, {
      ...watcher,
      onEvent: (event, item) =>
        watcher.onEvent(event, event === 'BOOKMARK' ? item : customFields(item, type, namespace))
    })
  }

  /** The server checks permission first, so it refuses a kind that it doesn't have as it does one that it has. */
  private async meansNotServed(error: unknown, { group, plural }: CustomType, version: string): Promise<boolean> {
    if (!(error instanceof ApiError)) return false
    if (error.failure !== 'forbidden') return error.failure === 'not-found'
    return this.discovery.kinds(group, version).then(
      (kinds) => !kinds.some(({ type }) => type.plural === plural),
      () => false
    )
  }
}

function pathOf({ group, plural, clusterScoped }: CustomType, version: string, namespace: string): string {
  const steps = [group, version, ...(clusterScoped ? [] : ['namespaces', namespace]), plural]
  return `/apis/${steps.map(encodeURIComponent).join('/')}`
}
