import { dataWrites } from '../../kube/config-maps.js'
import type { Objects } from '../../kube/object-kinds.js'
import type { Template } from '../../kube/objects.js'
import { containersOf } from '../../kube/pods.js'
import { isOptional, type Reference, referencesOf } from '../../kube/references.js'
import { type Prose, say, words } from '../../prose.js'
import { missingKey, missingObject } from '../config/missing.js'
import type { Fault } from '../fault.js'
import { type CheckContext, isWritten, type Problem } from './change.js'
import { byTemplateRule, describeMaker, findMaker, type PodMaker, podMakers, wasWorking } from './pod-makers.js'
import { isMadeByJob, isOnItsWay, writesSince } from './secret.js'

/** The cluster puts these ConfigMaps into each new namespace. */
const IN_EVERY_NAMESPACE = ['kube-root-ca.crt', 'openshift-service-ca.crt']

/** ConfigMaps, Secrets and keys without which the next pod can't start. */
export function checkConfig(context: CheckContext): Problem[] {
  const { before, after, actionOn, writes, startedAt } = context
  if (startedAt && !writes('ConfigMap', 'Secret', 'CronJob')) return []
  return podMakers(after).flatMap((maker) => {
    if (!maker.isActive) return []
    const earlier = findMaker(before, maker)
    const needed = earlier ? requiredBy(earlier.template) : []
    // Once a workload is deployed, its new pods show what they lack.
    const isUntried = isWritten(actionOn(maker.kind, maker.name)) && (maker.kind === 'CronJob' || !startedAt)
    return requiredBy(maker.template).flatMap((reference) => {
      const { store, name = '', keys } = reference
      const same = needed.filter((each) => each.store === store && each.name === name)
      const hadKey = (key: string): boolean => same.some((each) => each.keys.some((old) => old.key === key))
      const isOld = same.length > 0 && keys.every(({ key }) => hadKey(key))
      const action = actionOn(store, name)
      if (isOld ? !action || action === 'unchanged' : !isUntried) return []
      const worked = isOld || maker.kind === 'CronJob' ? wasWorking(earlier) : true
      return lacking(context, maker, reference, isOld).map((each) => ({ ...each, broke: worked && each.broke }))
    })
  })
}

/** The kubelet leaves out a volume that no container mounts. */
export function requiredBy(template: Template): Reference[] {
  const mounted = containersOf(template.spec).flatMap(({ volumeMounts = [] }) => volumeMounts.map(({ name }) => name))
  return referencesOf(template).filter((reference) => {
    const [, list, volume = ''] = reference.namePath
    return reference.name && !isOptional(template, reference) && (list !== 'volumes' || mounted.includes(volume))
  })
}

function lacking(context: CheckContext, maker: PodMaker, reference: Reference, isOld: boolean): Problem[] {
  const { before, after, startedAt } = context
  const { store, name = '', keys } = reference
  const user = describeMaker(maker)
  const shared = { subject: maker.object, workloads: [maker.name], outside: undefined, certainty: undefined }
  const source =
    store === 'Secret' ? after.find(store, name) : keys.length ? after.configMap(name) : after.find(store, name)
  if (source === undefined) return []
  // A warning, since any custom resource counts as one that may write it, and the name may still be wrong.
  const uncertain = store === 'ConfigMap' && !startedAt && context.startsOperators && !context.actionOn(store, name)
  const asWarning = ({ advice }: Fault): Partial<Problem> | false =>
    uncertain && {
      broke: false,
      advice: say`That is fine if an operator writes it for a custom resource of this release. ${advice}`
    }
  if (!source) {
    const willBeMade =
      store === 'Secret'
        ? isOnItsWay(context, name)
        : IN_EVERY_NAMESPACE.includes(name) || isMadeByJob(context, store, name)
    if (willBeMade) return []
    const fault = byTemplateRule(context, maker, (evidence) => missingObject(evidence, store, name, user))
    const advice = say`${consequence(maker)} Put ${words(store)} ${name} back, or take it out of ${user}.`
    return [{ ...fault, ...shared, broke: true, ...(isOld && { advice }), ...asWarning(fault) }]
  }
  // The key may come with the custom resource that the Secret is made from.
  if (store === 'Secret' && context.startsOperators && !context.actionOn(store, name)) return []
  const held = keysOf(source)
  // What a ConfigMap held before is known if it was read. Of a Secret, only that this deploy wrote it.
  const isItsDoing =
    source.kind === 'Secret'
      ? !startedAt || writesSince(source, startedAt).length > 0
      : Boolean(before.configMap(name)?.data)
  // Before the merge, a live Secret may hold a key that its metadata no longer lists, and that no deploy then removes.
  const live = isOld && !startedAt && source.kind === 'Secret' && before.find('Secret', name)
  const mayBeKept = (key: string): boolean => Boolean(live && !keysOf(live) && !listedKeys(live).includes(key))
  return keys
    .filter(({ key }) => held && !held.includes(key) && !mayBeKept(key))
    .map(({ key }) => {
      const fault = byTemplateRule(context, maker, (evidence) => missingKey(evidence, store, name, key, user))
      const cure = context.emptyKeys?.includes(`${store}/${name}/${key}`)
        ? say`Its manifest has the key with no value, which removes it. Give it one, or write ${'""'}. In a chart, add ${'| quote'}.`
        : fault.advice
      const advice = isOld ? say`${consequence(maker)} ${cure}` : cure
      return { ...fault, ...shared, advice, broke: !isOld || isItsDoing, ...asWarning(fault) }
    })
}

/** A Secret's metadata names its keys, but a server-side apply of `stringData` leaves out those that it set earlier. */
export function keysOf(source: Objects['ConfigMap' | 'Secret']): string[] | undefined {
  if (source.data || source.kind === 'ConfigMap') return source.data && Object.keys(source.data)
  const { managedFields = [] } = source.metadata
  const isWhole = managedFields.length > 0 && managedFields.every(({ fieldsV1 = {} }) => !('f:stringData' in fieldsV1))
  return isWhole ? listedKeys(source) : undefined
}

export function listedKeys(source: Objects['ConfigMap' | 'Secret']): string[] {
  return dataWrites(source).flatMap(({ keys }) => keys)
}

function consequence({ kind }: PodMaker): Prose {
  return kind === 'CronJob'
    ? say`Its next run can't start.`
    : say`The pods that run keep what they read, but none can start again, so do not restart them.`
}
