// What a manifest becomes in the cluster, as far as the rules read it. It must hold without a dry run too.

import { customFields, groupOf } from '../kube/custom.js'
import type { KubeObject, Objects } from '../kube/object-kinds.js'
import { OPERATOR_TYPES } from '../kube/operators.js'
import { amountOf } from '../kube/quantity.js'
import { type KnownKind, keptFields, RESOURCES, resourceOf } from '../kube/resources.js'
import { valueAt } from '../kube/template.js'
import type { PlannedObject } from './render.js'
import type { Fields, LiveFields } from './server.js'

const AMOUNTS = /^(?:limits|requests|hard)$/
/** The field managers of a deploy. It leaves the keys that others wrote. */
export const DEPLOY_TOOLS = /^(?:helm|kubectl|kubectl-client-side-apply)$/i

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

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
  const stored = { ...value, metadata, spec: withDefaults(kind, value.spec, live) }
  if (kind === 'ConfigMap' || kind === 'Secret') {
    const [own, foreign] = [liveKeys(live, true), liveKeys(live, false)]
    const stated = ['data', 'binaryData', 'stringData'].flatMap((at) => keysIn(value[at]))
    // The server copies `stringData` into `data`, so a key that is taken out of it stays.
    const keys = [...foreign, ...stated, ...(value.stringData && object.from.verb !== 'replace' ? own : [])]
    // A Secret that the deploy has never filled is there for a controller to fill.
    const isKnown = keys.length > 0 || own.length > 0 || kind === 'ConfigMap'
    const data = isKnown ? Object.fromEntries(keys.map((key) => [key, ''])) : undefined
    return { ...keptFields(kind, { metadata } as Objects[typeof kind]), data }
  }
  return keptFields(kind as KnownKind, stored as Objects[KnownKind])
}

function hasItems(list: unknown): boolean {
  return Array.isArray(list) && list.length > 0
}

function keysIn(map: unknown): string[] {
  return isFields(map) ? Object.keys(map) : []
}

function liveKeys(live: LiveFields | null | undefined, byDeploy: boolean): string[] {
  return (live?.metadata.managedFields ?? [])
    .filter(({ manager = '' }) => DEPLOY_TOOLS.test(manager) === byDeploy)
    .flatMap(({ fieldsV1 }) => ['f:data', 'f:stringData'].flatMap((at) => keysIn(valueAt(fieldsV1, [at]))))
    .flatMap((key) => (key.startsWith('f:') ? key.slice('f:'.length) : []))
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

function withDefaults(kind: string, spec: unknown, live: LiveFields | null | undefined): Fields {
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
    ...own,
    ports: ports.map((port) => ({ protocol: 'TCP', targetPort: port.port, ...port }))
  }
}

/** Whether the live value has all that the manifest states. The server leaves out what is empty, false or 0. */
export function isStatedIn(stated: unknown, live: unknown, key = ''): boolean {
  if (Array.isArray(stated)) {
    const items = Array.isArray(live) ? live : []
    return stated.length === items.length && stated.every((item, index) => isStatedIn(item, items[index]))
  }
  if (!isFields(stated)) return stated === live || stated === null || (!stated && !live)
  return Object.entries(stated).every(([name, field]) => {
    const other = isFields(live) ? live[name] : undefined
    return AMOUNTS.test(key) ? amountOf(String(field)) === amountOf(String(other)) : isStatedIn(field, other, name)
  })
}
