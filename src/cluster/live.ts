import { setTimeout } from 'node:timers/promises'
import { customFields, fullName } from '../kube/custom.js'
import type { CustomType } from '../kube/custom-type.js'
import type { Kind, KubeObject, Objects } from '../kube/object-kinds.js'
import { type KnownKind, keptFields, resourceOf } from '../kube/resources.js'
import { selectorText } from '../kube/selector.js'
import { type Api, ApiError, type Listing, type Query, type Watcher } from './api.js'
import type { Clock, Cluster, Filter } from './cluster.js'
import { type Discovery, liveDiscovery } from './discovery.js'
import { listConfigMaps } from './list-config-maps.js'
import { sharing } from './share.js'

/** Far more than is published, since the lines that explain a crash can be far from the end. */
const LOG_LINES_SEARCHED = 2000
/** Counted from the end. The server's own `limitBytes` counts from the start, and would lose the error. */
const LOG_BYTES = 2 ** 20
/** A watch from this version begins with an ADDED for each object that exists. */
const FROM_PRESENT_STATE = '0'

function pathOf(kind: KnownKind, namespace: string, ...rest: string[]): string {
  const { group, version = 'v1', plural, clusterScoped } = resourceOf(kind)
  const steps = [...(clusterScoped ? [] : ['namespaces', namespace]), plural, ...rest].map(encodeURIComponent)
  return `${group ? `/apis/${group}` : '/api'}/${version}/${steps.join('/')}`
}

function queryOf({ name, selector, about }: Filter): Query {
  return {
    fieldSelector: name ? `metadata.name=${name}` : about && `involvedObject.uid=${about}`,
    labelSelector: (typeof selector === 'object' ? selectorText(selector) : selector) || undefined
  }
}

function customPath({ group, plural, clusterScoped }: CustomType, version: string, namespace: string): string {
  const steps = [group, version, ...(clusterScoped ? [] : ['namespaces', namespace]), plural]
  return `/apis/${steps.map(encodeURIComponent).join('/')}`
}

/** The server checks permission first, so it refuses a kind that it doesn't have as it does one that it has. */
async function meansNotServed(
  error: unknown,
  type: CustomType,
  version: string,
  discovery: Discovery
): Promise<boolean> {
  if (!(error instanceof ApiError)) return false
  if (error.failure !== 'forbidden') return error.failure === 'not-found'
  return discovery.kinds(type.group, version).then(
    (kinds) => !kinds.some((each) => each.type.plural === type.plural),
    () => false
  )
}

/** `like` is an object that it probably has much in common with. */
function kept(item: KubeObject, kind: Kind, namespace: string, { type }: Filter, like?: object): KubeObject {
  if (type) return customFields(item, type, namespace)
  return sharing(keptFields(kind as KnownKind, item as Objects[KnownKind]), like)
}

export function liveCluster(api: Api): Cluster {
  const discovery = liveDiscovery(api)
  /** The version of each custom kind that answered, by `fullName`. */
  const served = new Map<string, string>()
  const list = async (
    kind: Kind,
    namespace: string,
    filter: Filter = {},
    known?: ReadonlyMap<string, KubeObject>
  ): Promise<Listing<KubeObject>> => {
    if (filter.dataOf)
      return listConfigMaps(
        api,
        pathOf('ConfigMap', namespace),
        filter.dataOf,
        known as Map<string, Objects['ConfigMap']>
      )
    // A list is in the order of names, so an object is most like the one before it.
    let last: KubeObject | undefined
    const keep = (item: KubeObject): KubeObject => {
      const { uid, resourceVersion } = item.metadata
      const earlier = known?.get(uid)
      const isSame = resourceVersion && earlier?.metadata.resourceVersion === resourceVersion
      last = isSame ? earlier : kept(item, kind, namespace, filter, earlier ?? last)
      return last
    }
    const { type } = filter
    if (!type) {
      const { metadataOnly, skipsFieldSets } = resourceOf(kind as KnownKind)
      return api.list(pathOf(kind as KnownKind, namespace), queryOf(filter), keep, { metadataOnly, skipsFieldSets })
    }
    for (const version of type.versions) {
      try {
        const listing = await api.list(customPath(type, version, namespace), queryOf(filter), keep)
        served.set(fullName(type), version)
        return listing
      } catch (error) {
        if (!(await meansNotServed(error, type, version, discovery))) throw error
      }
    }
    throw new ApiError('not-found', `the cluster does not serve ${fullName(type)}`)
  }
  const watch = (kind: Kind, namespace: string, filter: Filter, watcher: Watcher<KubeObject>): Promise<void> => {
    const { type } = filter
    const path = type
      ? customPath(type, served.get(fullName(type)) ?? '', namespace)
      : pathOf(kind as KnownKind, namespace)
    return api.watch<KubeObject>(path, queryOf(filter), {
      ...watcher,
      skipsFieldSets: !type && resourceOf(kind as KnownKind).skipsFieldSets,
      onEvent: (event, item) =>
        watcher.onEvent(
          event,
          event === 'BOOKMARK' ? item : kept(item, kind, namespace, filter, watcher.known?.get(item.metadata.uid))
        )
    })
  }
  const tryWatch: Cluster['tryWatch'] = async (kind, namespace, name, signal) => {
    const delivered = new AbortController()
    const watcher: Watcher<KubeObject> = {
      resourceVersion: FROM_PRESENT_STATE,
      signal: AbortSignal.any([signal, delivered.signal]),
      onOpen: () => {},
      onEvent: () => delivered.abort()
    }
    // Whatever makes it fail also fails the watches that matter, which deal with it.
    await api.watch(pathOf(kind, namespace), queryOf({ name }), watcher).catch(() => {})
    return delivered.signal.aborted
  }
  return {
    list: list as Cluster['list'],
    watch,
    tryWatch,
    discovery,
    log: ({ namespace, pod, container, previous }) =>
      api.text(
        pathOf('Pod', namespace, pod, 'log'),
        {
          container,
          previous: String(previous),
          tailLines: String(LOG_LINES_SEARCHED)
        },
        LOG_BYTES
      ),
    patch: ({ kind, namespace, name }, operations) => api.patch(pathOf(kind, namespace, name), operations)
  }
}

export function liveClock(api: Api): Clock {
  return {
    now: () => api.now(),
    elapsed: () => performance.now(),
    sleep: (milliseconds, wake) => setTimeout(Math.max(0, milliseconds), undefined, { signal: wake }).catch(() => {})
  }
}
