import { fixCommand } from '../../fix/command.js'
import { commandsOf } from '../../kinds/kinds.js'
import type { Rollout } from '../../kinds/workload.js'
import { configMapUses } from '../../kube/config-maps.js'
import { managerOf } from '../../kube/manager.js'
import { timeOf } from '../../kube/objects.js'
import { containersWithStatus, isLive } from '../../kube/pods.js'
import type { SourceKind } from '../../kube/references.js'
import type { WorkloadObject } from '../../kube/resources.js'
import { groupBy, unique } from '../../lists.js'
import { count, join, type Prose, say, words } from '../../prose.js'
import { CLOCK_ALLOWANCE, HOUR, SECOND } from '../../time.js'
import type { Evidence } from '../evidence.js'
import type { Fault } from '../fault.js'
import { type ConfigMapChange, changedSince, describeConfigMap, mergedUse, templateUses } from './changed-since.js'
import { lostConfig } from './old-pods.js'

/** A warning for pods that still run with what a ConfigMap held when their containers started. */
export function configNotLoaded(evidence: Evidence<Rollout>): Fault | undefined {
  const { workload } = evidence
  if (!workload.desired || templateUses(workload.template).every(({ through }) => through === 'volume'))
    return undefined
  // Asked for while the rollout runs, so that a pass need not wait for them.
  if (!evidence.lookUp('ConfigMap') || !workload.complete) return undefined
  const all = staleReads(evidence)
  if (!all.length) return undefined
  const news = all.filter((change) => !change.isCreation && !isEarlier(evidence, change))
  const stale = news.length ? news : all
  const pods = unique(stale.map(({ pod }) => pod))
  const changes = [...groupBy(stale, ({ name }) => name).values()].map((same) => ({
    name: same[0].name,
    keys: unique(same.flatMap(({ keys }) => keys))
  }))
  const sure = news.some((change) => change.sure)
  const which =
    pods.length < workload.desired ? say`${pods.length} of ${count(workload.desired, 'pod')}` : say`the pods`
  const lost = lostConfig(evidence, workload.template)
  const restart = lost ? undefined : commandsOf(workload).restart
  const what = news.length
    ? say`${join(changes.map(describeConfigMap), ' and ')} changed`
    : say`${join(
        changes.map(({ name }) => describeConfigMap({ name, keys: [] })),
        ' and '
      )} ${changes.length > 1 ? say`were` : say`was`} written`
  return {
    cause: news.length ? 'advice/config-not-loaded' : 'advice/config-may-be-stale',
    confidence: sure ? 'high' : 'medium',
    pods,
    title: say`${what} after ${which} started. They read it only when they start (through ${join(unique(stale.map(({ through }) => through)), ' and ')}), so ${sure ? say`the old values are still in use` : say`if a key that they read changed, the old value is still in use`}.`,
    advice: say`${lost && say`${lost.what}, so the pods ${lost.isRequired ? say`could not` : say`may not`} start again. Check that before one of them restarts. `}${lastingCure(workload.object, 'ConfigMap')}${restart && say` To load it now:`}`,
    commands: restart ? [fixCommand(say`Replaces the pods, as a rollout does.`, ...restart)] : []
  }
}

/** Only a time shows such a write, and it would show on every deploy until the pods restart. */
function isEarlier({ deploy, isPast }: Evidence, { at }: ConfigMapChange): boolean {
  const { commandStartedAt, runStartedAt } = deploy()
  if (commandStartedAt !== undefined) return at <= commandStartedAt - SECOND
  return runStartedAt === undefined ? isPast(at + HOUR) : at < runStartedAt - CLOCK_ALLOWANCE
}

function staleReads(evidence: Evidence<Rollout>): (ConfigMapChange & { pod: string; through: string })[] {
  const own = new Set(templateUses(evidence.workload.template).map(({ name }) => name))
  return evidence.workload.newPods.filter(isLive).flatMap((pod) =>
    containersWithStatus(pod).flatMap(({ container, status: { state } }) => {
      const startedAt = timeOf((state?.running ?? state?.terminated)?.startedAt)
      const uses = configMapUses(container, pod.spec).filter(
        ({ name, through }) => through !== 'volume' && own.has(name)
      )
      return [...groupBy(startedAt ? uses : [], ({ name }) => name).values()].map(mergedUse).flatMap((use) => {
        const change = changedSince(evidence, use, startedAt, pod.metadata.labels)
        return change && !change.mayBeMetadata ? [{ ...change, pod: pod.metadata.name, through: use.through }] : []
      })
    })
  )
}

export function lastingCure(object: WorkloadObject, store: SourceKind): Prose {
  const checksum = say`put a checksum of the ${words(store)} in an annotation of the pod template`
  return managerOf(object)?.tool === 'Helm'
    ? say`So that each change starts a rollout, ${checksum}, with ${'sha256sum'} in the chart.`
    : say`So that each change starts a rollout, use kustomize's ${store === 'Secret' ? 'secretGenerator' : 'configMapGenerator'}, or ${checksum}.`
}
