import { setTimeout } from 'node:timers/promises'
import type { CustomType } from '../kube/custom.js'
import type { Kind, KubeObject, Objects } from '../kube/objects.js'
import { type KnownKind, keptFields, resourceOf } from '../kube/resources.js'
import { selectorText } from '../kube/selector.js'
import type { Api, Listing, Query, Watcher } from './api.js'
import type { Clock, Cluster, Filter } from './cluster.js'
import { liveDiscovery } from './discovery.js'
import { LiveCustom } from './live-custom.js'
import { sharing } from './share.js'

/** Far more than is published, since the lines that explain a crash can be far from the end. */
const LOG_LINES_SEARCHED = 2000
/** Counted from the end. The server's own `limitBytes` counts from the start, and would lose the error. */
const LOG_BYTES = 2 ** 20

function pathOf(kind: KnownKind, namespace: string, ...rest: string[]): string {
  const { group, version = 'v1', plural } = resourceOf(kind)
  const steps = ['namespaces', namespace, plural, ...rest].map(encodeURIComponent)
  return `${group ? `/apis/${group}` : '/api'}/${version}/${steps.join('/')}`
}

function queryOf({ name, selector, about }: Filter): Query {
  return {
    fieldSelector: name ? `metadata.name=${name}` : about && `involvedObject.uid=${about}`,
    labelSelector: (typeof selector === 'object' ? selectorText(selector) : selector) || undefined
  }
}

function typeIn({ type }: Filter): CustomType {
  if (!type) throw new Error('a custom resource was asked for without its kind')
  return type
}

export function liveCluster(api: Api): Cluster {
  const discovery = liveDiscovery(api)
  const custom = new LiveCustom(api, discovery)
  const list = (
    kind: Kind,
    namespace: string,
    filter: Filter = {},
    known?: ReadonlyMap<string, KubeObject>
  ): Promise<Listing<KubeObject>> => {
    const unchanged = <Item extends KubeObject>({ metadata: { uid, resourceVersion } }: Item): Item | undefined => {
      const earlier = known?.get(uid)
      return resourceVersion && earlier?.metadata.resourceVersion === resourceVersion ? (earlier as Item) : undefined
    }
    if (kind === 'CustomResource') return custom.list(typeIn(filter), namespace, queryOf(filter), unchanged)
    // A list is in the order of names, so an object is most like the one before it.
    let last: KubeObject | undefined
    return api.list(pathOf(kind, namespace), queryOf(filter), (item: Objects[KnownKind]) => {
      last = unchanged(item) ?? sharing(keptFields(kind, item), known?.get(item.metadata.uid) ?? last)
      return last
    })
  }
  const watch = (kind: Kind, namespace: string, filter: Filter, watcher: Watcher<KubeObject>): Promise<void> =>
    kind === 'CustomResource'
      ? custom.watch(typeIn(filter), namespace, queryOf(filter), watcher)
      : api.watch<Objects[KnownKind]>(pathOf(kind, namespace), queryOf(filter), {
          ...watcher,
          onEvent: (type, item) =>
            watcher.onEvent(
              type,
              type === 'BOOKMARK' ? item : sharing(keptFields(kind, item), watcher.known?.get(item.metadata.uid))
            )
        })
  return {
    list: list as Cluster['list'],
    watch,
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
