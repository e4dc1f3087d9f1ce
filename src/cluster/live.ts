import { setTimeout } from 'node:timers/promises'
import type { Kind, KubeObject, Objects, Workload } from '../kube/objects.js'
import { selectorText } from '../kube/selector.js'
import type { Api, Query } from './api.js'
import type { Clock, Cluster, Filter } from './cluster.js'
import { slim } from './slim.js'

/** Far more than is published, since the lines that explain a crash can be far from the end. */
const LOG_LINES_SEARCHED = 2000
const LOG_BYTES = 4 * 2 ** 20

const GROUPS: Partial<Record<Kind, string>> = {
  Deployment: 'apps',
  StatefulSet: 'apps',
  DaemonSet: 'apps',
  ReplicaSet: 'apps',
  ControllerRevision: 'apps',
  Job: 'batch'
}

export function resourceOf(kind: Kind): { group: string; plural: string } {
  return { group: GROUPS[kind] ?? '', plural: `${kind.toLowerCase()}s` }
}

function pathOf(kind: Kind, namespace: string, ...rest: string[]): string {
  const { group, plural } = resourceOf(kind)
  const steps = ['namespaces', namespace, plural, ...rest].map(encodeURIComponent)
  return `${group ? `/apis/${group}` : '/api'}/v1/${steps.join('/')}`
}

function queryOf({ name, selector }: Filter): Query {
  return {
    fieldSelector: name && `metadata.name=${name}`,
    labelSelector: (typeof selector === 'object' ? selectorText(selector) : selector) || undefined
  }
}

export function liveCluster(api: Api): Cluster {
  // What has not changed since the last poll is kept, so that a large namespace is not held twice over.
  const lastListed = new Map<string, Map<string, KubeObject>>()
  return {
    list: async <Name extends Kind>(kind: Name, namespace: string, filter: Filter = {}) => {
      const [path, query] = [pathOf(kind, namespace), queryOf(filter)]
      const key = JSON.stringify([path, query])
      const known = lastListed.get(key)
      const items = await api.list(path, query, (item: Objects[Name]) => {
        const { uid, resourceVersion } = item.metadata
        const earlier = known?.get(uid) as Objects[Name] | undefined
        return resourceVersion && earlier?.metadata.resourceVersion === resourceVersion ? earlier : slim(kind, item)
      })
      lastListed.set(key, new Map(items.map((item) => [item.metadata.uid, item])))
      return items
    },
    log: ({ namespace, pod, container, previous }) =>
      api.text(pathOf('Pod', namespace, pod, 'log'), {
        container,
        previous: String(previous),
        tailLines: String(LOG_LINES_SEARCHED),
        limitBytes: String(LOG_BYTES)
      }),
    watch: (kind, namespace, filter, onChange) =>
      api.watch(pathOf(kind, namespace), queryOf(filter), (item: Workload) => onChange(slim(kind, item))),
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
