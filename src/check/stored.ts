// What a manifest becomes in the cluster, as far as the rules read it. It must hold without a dry run too.

import { dataWrites, namesAt } from '../kube/config-maps.js'
import { customFields, groupOf } from '../kube/custom.js'
import type { KubeObject, Objects } from '../kube/object-kinds.js'
import { OPERATOR_TYPES } from '../kube/operators.js'
import { type KnownKind, keptFields, RESOURCES, resourceOf } from '../kube/resources.js'
import { valueAt } from '../kube/template.js'
import { AMOUNTS, type Fields, isFields, keysIn } from './fields.js'
import type { PlannedObject } from './objects.js'
import type { LiveFields } from './server.js'
import { lastApplied, ownWrites, staysWithout } from './update.js'

/** Undefined for a kind that no rule reads. */
export function storedForm(object: PlannedObject, live: LiveFields | null | undefined): KubeObject | undefined {
  const { apiVersion, kind, name, namespace } = object
  const value = plain(object.value) as Fields
  const { uid = `${namespace}/${kind}/${name}`, creationTimestamp } = live?.metadata ?? {}
  const metadata = { ...(value.metadata as Fields), name, namespace, uid, creationTimestamp }
  const group = groupOf(apiVersion)
  const type = Object.values(OPERATOR_TYPES).find((each) => each.kind === kind && each.group === group)
  if (type) return customFields({ ...value, metadata }, type, namespace)
  if (!Object.hasOwn(RESOURCES, kind) || resourceOf(kind as KnownKind).group !== group) return undefined
  if (kind === 'Pod' || kind === 'CustomResourceDefinition') return undefined
  const stored = { ...value, metadata, spec: withDefaults(object, value.spec, live) }
  if (kind === 'ConfigMap' || kind === 'Secret') {
    const keys = keysAfter(object, live)
    const data = keys && Object.fromEntries(keys.map((key) => [key, '']))
    return { ...keptFields(kind, { metadata } as Objects[typeof kind]), data }
  }
  return keptFields(kind as KnownKind, stored as Objects[KnownKind])
}

function hasItems(list: unknown): boolean {
  return Array.isArray(list) && list.length > 0
}

/** Undefined for a Secret that no deploy has filled, which is there for a controller to fill. */
function keysAfter(object: PlannedObject, live: LiveFields | null | undefined): string[] | undefined {
  const { kind, value, from } = object
  const stated = ['data', 'binaryData', 'stringData'].flatMap((at) => keysIn(value[at]))
  const written = live ? dataWrites(live).flatMap(({ keys }) => keys) : []
  const own = ownWrites(object, live)
  const last = lastApplied(object, live)
  // The server copies `stringData` into `data`, so a key that is taken out of it stays. Helm 3 leaves no sign of which it was.
  const wasText = value.stringData && own.every(({ operation }) => operation !== 'Apply')
  const earlierKeys = (at: string): string[] =>
    last ? keysIn(last[at]) : own.flatMap(({ fieldsV1 }) => namesAt(fieldsV1, at))
  const dropped = new Set(!last && wasText ? [] : ['data', 'binaryData'].flatMap(earlierKeys))
  const held = from.verb === 'replace' ? [] : written.filter((key) => !dropped.has(key))
  const isKnown = kind === 'ConfigMap' || stated.length > 0 || written.length > 0
  const empty = emptyKeysOf(object, live)
  return isKnown ? [...held, ...stated].filter((key) => !empty.includes(key)) : undefined
}

/** In a patch, null removes a key. `kubectl apply` leaves it out of a new object too. Any other write stores it as empty. */
export function emptyKeysOf({ value, from, hook }: PlannedObject, live: LiveFields | null | undefined): string[] {
  const isPatch = !from.isServerSide && (from.release ? live && !hook : from.verb === 'apply')
  const isEmpty = (key: string): boolean =>
    valueAt(value, ['data', key]) === null && typeof valueAt(value, ['stringData', key]) !== 'string'
  return isPatch ? keysIn(value.data).filter(isEmpty) : []
}

/** Without empty fields, and with amounts as text. */
function plain(value: unknown, key = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => plain(item))
  if (!isFields(value)) return value
  const isData = /^(?:data|binaryData|stringData)$/.test(key)
  return Object.fromEntries(
    Object.entries(value).flatMap(([name, field]) =>
      field === null && !isData ? [] : [[name, AMOUNTS.test(key) ? String(field) : plain(field, name)]]
    )
  )
}

function withDefaults(object: PlannedObject, spec: unknown, live: LiveFields | null | undefined): Fields {
  const { kind } = object
  const own = isFields(spec) ? spec : {}
  if (/^(?:Deployment|StatefulSet|Rollout)$/.test(kind))
    return { replicas: valueAt(live, ['spec', 'replicas']) ?? 1, ...own }
  if (kind === 'NetworkPolicy' && !hasItems(own.policyTypes))
    return { ...own, policyTypes: hasItems(own.egress) ? ['Ingress', 'Egress'] : ['Ingress'] }
  if (kind === 'HorizontalPodAutoscaler' && !hasItems(own.metrics)) {
    // `autoscaling/v1` has only this metric, and it is the default of v2.
    const target = { type: 'Utilization', averageUtilization: own.targetCPUUtilizationPercentage ?? 80 }
    return { ...own, metrics: [{ type: 'Resource', resource: { name: 'cpu', target } }] }
  }
  if (kind !== 'Service') return own
  const ports = Array.isArray(own.ports) ? (own.ports as Fields[]) : []
  return {
    type: 'ClusterIP',
    // One from `kubectl set selector` or `expose` stays.
    selector: staysWithout(object, live, ['spec', 'selector']) ? valueAt(live, ['spec', 'selector']) : undefined,
    ...own,
    ports: ports.map((port) => ({ protocol: 'TCP', targetPort: port.port, ...port }))
  }
}
