import { say, words } from '../../prose.js'
import { missingObject } from '../config/missing.js'
import { missingServiceAccount } from '../create/rules.js'
import type { SpecEvidence } from '../evidence.js'
import type { Fault } from '../fault.js'
import type { CheckContext, Problem } from '../release/change.js'
import { requiredBy } from '../release/config.js'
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
    name && hook.comesLater.has(`${kind}/${name}`) ? [{ kind, name, rule }] : []
  return [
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
      advice: say`Give the Job a copy of its own, with ${`helm.sh/hook: ${hook.events}`} and a lower ${'helm.sh/hook-weight'}.`,
      // The name is right, so only its place is shown.
      edits: edits.map(({ object, path }) => ({ object, path }))
    }
  })
}
