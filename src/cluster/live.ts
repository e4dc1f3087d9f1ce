import { setTimeout } from 'node:timers/promises'
import type { Kind, Objects } from '../kube/objects.js'
import { keptFields, resourceOf } from '../kube/resources.js'
import { selectorText } from '../kube/selector.js'
import type { Api, Query, Watcher } from './api.js'
import type { Clock, Cluster, Filter } from './cluster.js'

/** Far more than is published, since the lines that explain a crash can be far from the end. */
const LOG_LINES_SEARCHED = 2000
/** Counted from the end. The server's own `limitBytes` counts from the start, and would lose the error. */
const LOG_BYTES = 2 ** 20

function pathOf(kind: Kind, namespace: string, ...rest: string[]): string {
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

export function liveCluster(api: Api): Cluster {
  return {
    list: <Name extends Kind>(
      kind: Name,
      namespace: string,
      filter: Filter = {},
      known?: ReadonlyMap<string, Objects[Name]>
    ) =>
      api.list(pathOf(kind, namespace), queryOf(filter), (item: Objects[Name]) => {
        const { uid, resourceVersion } = item.metadata
        const earlier = known?.get(uid)
        return earlier && resourceVersion && earlier.metadata.resourceVersion === resourceVersion
          ? earlier
          : keptFields(kind, item)
      }),
    watch: <Name extends Kind>(kind: Name, namespace: string, filter: Filter, watcher: Watcher<Objects[Name]>) =>
      api.watch<Objects[Name]>(pathOf(kind, namespace), queryOf(filter), {
        ...watcher,
        onEvent: (type, item) => watcher.onEvent(type, type === 'BOOKMARK' ? item : keptFields(kind, item))
      }),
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
