import { fixCommand } from '../../fix/command.js'
import { rulesOf } from '../../kinds/kinds.js'
import type { Owned } from '../../kinds/workload.js'
import {
  type ConfigMapUse,
  changedData,
  type DataWrite,
  dataWrites,
  sourceUses,
  wroteData
} from '../../kube/config-maps.js'
import type { Objects } from '../../kube/object-kinds.js'
import { createdAt, type Template } from '../../kube/objects.js'
import { containersOf } from '../../kube/pods.js'
import { sameTemplate } from '../../kube/template.js'
import { groupBy } from '../../lists.js'
import { say } from '../../prose.js'
import { SECOND } from '../../time.js'
import { mergedUse } from '../config/changed-since.js'
import { lastingCure } from '../config/not-loaded.js'
import { SECRET_MAKERS } from '../config/secret-makers.js'
import type { CheckContext, Problem } from './change.js'
import { describeMaker, findMaker, type PodMaker, podMakers } from './pod-makers.js'

const NOTHING_OWNED: Owned = {
  replicaSets: () => [],
  controllerRevisions: () => [],
  pods: () => [],
  workload: () => undefined
}

/** An operator or a Job writes that Secret, or may. */
export function isOnItsWay(context: CheckContext, name: string): boolean {
  const { after, startsOperators } = context
  const isMade = SECRET_MAKERS.map(({ type, secretOf }) =>
    after.list('CustomResource', { type })?.some((each) => secretOf(each) === name)
  )
  return startsOperators || isMade.includes(true) || isMadeByJob(context, 'Secret', name)
}

/** Before the deploy, a hook that makes a webhook's certificate has not run. It is told the object's name. */
export function isMadeByJob(
  { after, touched, startedAt }: CheckContext,
  store: 'ConfigMap' | 'Secret',
  name: string
): boolean {
  const kindWord = store === 'Secret' ? /secret/i : /config-?map|\bcm\b/i
  const jobs = startedAt ? [] : touched.flatMap((each) => (each.kind === 'Job' && after.find('Job', each.name)) || [])
  return jobs
    .flatMap(({ spec }) => containersOf(spec.template.spec))
    .map(({ command = [], args = [] }) => [...command, ...args].join(' '))
    .some((line) => kindWord.test(line) && line.split(/[^\w.-]+/).includes(name))
}

/** A Secret's values are not read, but the server notes a write only if it changed something. Its times are whole seconds. */
export function writesSince(secret: Objects['Secret'], startedAt: number): DataWrite[] {
  return dataWrites(secret).filter(({ at }) => at > startedAt - SECOND)
}

/** Secrets that changed under pods which read them only when they start. The pods themselves show that of a ConfigMap. */
export function checkSecrets(context: CheckContext): Problem[] {
  const { after, writes, touched } = context
  if (!writes('Secret') || touched.some(({ kind, action }) => kind === 'Pod' && action === 'deleted')) return []
  return podMakers(after).flatMap((maker) => notLoaded(context, maker))
}

export function secretsReadAtStart({ template: { spec } }: PodMaker): ConfigMapUse[] {
  return containersOf(spec)
    .flatMap((container) => sourceUses('Secret', container, spec))
    .filter(({ through }) => through !== 'volume')
}

/** Whether a key that is read changed, or may have. */
function changeOf(
  { before, after, touched }: CheckContext,
  { name, keys }: ConfigMapUse,
  startedAt: number,
  { metadata }: Template
): 'sure' | 'maybe' | undefined {
  const secret = after.find('Secret', name)
  // One that was deleted and made again may hold what it held before.
  if (!secret || createdAt(secret) > startedAt - SECOND) return undefined
  const isRead = (key: string): boolean => !keys || keys.includes(key)
  const writes = writesSince(secret, startedAt).filter((write) => write.keys.some(isRead))
  const { changedKeys } = touched.find((each) => each.kind === 'Secret' && each.name === name) ?? {}
  if (changedKeys) return writes.length && changedKeys.some(isRead) ? 'sure' : undefined
  const earlier = before.find('Secret', name)
  if (!earlier) return writes.some((write) => wroteData(write, secret, metadata?.labels)) ? 'maybe' : undefined
  if (earlier.metadata.resourceVersion === secret.metadata.resourceVersion) return undefined
  const changes = writes.filter((write) => changedData(write, secret, earlier))
  if (!changes.length) return undefined
  return changes.some((write) => write.keys.every(isRead)) ? 'sure' : 'maybe'
}

function notLoaded(context: CheckContext, maker: PodMaker): Problem[] {
  const { before, actionOn, startedAt } = context
  const { object, template, isActive } = maker
  const earlier = findMaker(before, maker)
  if (!startedAt || object.kind === 'CronJob' || !isActive || !earlier?.isActive) return []
  const isReloaded = Object.keys(object.metadata.annotations ?? {}).some((key) => /reloader|wave\.pusher/.test(key))
  if (isReloaded || earlier.object.metadata.uid !== object.metadata.uid) return []
  const uses = secretsReadAtStart(maker).filter(({ name }) => actionOn('Secret', name) === 'changed')
  if (!uses.length || !sameTemplate(earlier.template, template)) return []
  return [...groupBy(uses, ({ name }) => name).values()].map(mergedUse).flatMap((use): Problem[] => {
    const change = changeOf(context, use, startedAt, template)
    if (!change) return []
    const { name, through } = use
    const sure = change === 'sure'
    const rules = rulesOf(object)
    const { restart } = rules.commands(object, rules.read(object, NOTHING_OWNED))
    return [
      {
        cause: 'advice/config-not-loaded',
        subject: object,
        workloads: [maker.name],
        confidence: sure ? 'high' : 'medium',
        title: say`Secret ${name} changed, and the pods of ${describeMaker(maker)} did not. They read it only when they start (through ${through}), so ${sure ? say`the old values are still in use` : say`if a key that they read changed, the old value is still in use`}`,
        advice: say`${lastingCure(object, 'Secret')}${restart && say` To load it now:`}`,
        commands: restart ? [fixCommand(say`Replaces the pods, as a rollout does.`, ...restart)] : []
      }
    ]
  })
}
