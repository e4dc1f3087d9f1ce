import type { Edit } from '../../fix/edit.js'
import { type Prose, say, words } from '../../prose.js'
import { missingKey, missingObject } from '../config/missing.js'
import { missingServiceAccount } from '../create/rules.js'
import type { SpecEvidence } from '../evidence.js'
import type { Fault } from '../fault.js'
import type { CheckContext, Problem } from '../release/change.js'
import { keysOf, listedKeys, requiredBy } from '../release/config.js'
import { byTemplateRule, describeMaker } from '../release/pod-makers.js'
import { missingClaim } from '../volume/rules.js'
import type { NewMaker } from './templates.js'

interface Need {
  kind: string
  name: string
  rule(evidence: SpecEvidence, name: string): Fault
}

/** What a Job that Helm runs first needs, and Helm would only create once that Job is done. */
export function checkEarlyHook(context: CheckContext, maker: NewMaker): Problem[] {
  const { template, hook } = maker
  if (!hook) return []
  const { serviceAccountName, volumes = [] } = template.spec
  const need = (kind: string, name: string | undefined, rule: Need['rule']): Need[] =>
    name && hook.createdLater.has(`${kind}/${name}`) ? [{ kind, name, rule }] : []
  const missing = [
    ...need('ServiceAccount', serviceAccountName, (evidence, name) => missingServiceAccount(evidence, '', name)),
    ...volumes.flatMap(({ persistentVolumeClaim: claim }) =>
      need('PersistentVolumeClaim', claim?.claimName, (evidence, name) => missingClaim(evidence, name, '', true))
    ),
    ...requiredBy(template).flatMap(({ store, name: wanted }) =>
      need(store, wanted, (evidence, name) => missingObject(evidence, store, name, describeMaker(maker)))
    )
  ].map(({ kind, name, rule }) => {
    const { cause, edits = [] } = byTemplateRule(context, maker, (evidence) => rule(evidence, name))
    return {
      cause,
      subject: maker.object,
      broke: hook.isCertain,
      title: say`${describeMaker(maker)} needs ${words(kind)} ${name}, but is a hook and runs before Helm creates it`,
      advice: comeFirst(hook, kind, name),
      edits: placesOf(edits)
    }
  })
  return [...missing, ...laterKeys(context, maker)]
}

/** The keys that the Job reads, and that the upgrade adds to an object which is there already. */
function laterKeys(context: CheckContext, maker: NewMaker): Problem[] {
  const { template, hook } = maker
  return requiredBy(template).flatMap(({ store, name = '', keys }) => {
    if (!keys.length || !hook?.changedLater.has(`${store}/${name}`)) return []
    const live = store === 'Secret' ? context.before.find(store, name) : context.before.configMap(name)
    if (!live) return []
    const held = keysOf(live)
    // Where not all of a Secret's keys are known, one that the manifest has and the last one had not is new.
    const isAdded = (key: string): boolean =>
      store === 'Secret' && !listedKeys(live).includes(key) && key in (context.after.find(store, name)?.data ?? {})
    return keys
      .filter(({ key }) => (held ? !held.includes(key) : isAdded(key)))
      .map(({ key }): Problem => {
        const user = describeMaker(maker)
        const { cause, edits = [] } = byTemplateRule(context, maker, (each) => missingKey(each, store, name, key, user))
        return {
          cause,
          subject: maker.object,
          broke: hook.isCertain,
          title: say`${user} needs the key ${key} of ${words(store)} ${name}, but is a hook and runs before Helm changes that`,
          advice: comeFirst(hook, store, name),
          edits: placesOf(edits)
        }
      })
  })
}

function comeFirst({ events, laterHooks }: NonNullable<NewMaker['hook']>, kind: string, name: string): Prose {
  if (laterHooks.has(`${kind}/${name}`))
    return say`Give ${words(kind)} ${name} a ${'helm.sh/hook-weight'} below the Job's, which is 0 unless it states one. Helm runs hooks by weight, and then by name.`
  return say`Give the Job a copy of its own, with ${`helm.sh/hook: ${events}`} and a ${'helm.sh/hook-weight'} below the Job's.`
}

/** The name is right, so only its place is shown. */
function placesOf(edits: readonly Edit[]): Edit[] {
  return edits.map(({ object, path }) => ({ object, path }))
}
