import { TEMPLATE_PATH } from '../../fix/edit.js'
import { sameValue, valueAt } from '../../kube/template.js'
import { say } from '../../prose.js'
import { explainSpecRefusal, missingServiceAccount } from '../create/rules.js'
import { immutableFault } from '../deploy/immutable-field.js'
import type { SpecEvidence } from '../evidence.js'
import { type Fault, quoteText } from '../fault.js'
import { undeclaredProbePort } from '../readiness/port-name.js'
import type { CheckContext, Problem } from '../release/change.js'
import { TEMPLATE_RULES } from '../release/cron-job.js'
import { byTemplateRule, describeMaker, findMaker, podMakers, type TemplateOwner } from '../release/pod-makers.js'
import { missingClaim } from '../volume/rules.js'

/** A workload that would make new pods. */
export interface NewPods {
  kind: string
  name: string
  /** The API server's, for a dry run of one of them. */
  refusal?: string
  /** It is a Helm hook that runs first. What the release creates or changes only after it is given as `kind/name`. */
  hook?: {
    events: string
    createdLater: ReadonlySet<string>
    changedLater: ReadonlySet<string>
    /** Those of both that are hooks of the same event. */
    laterHooks: ReadonlySet<string>
    isCertain: boolean
  }
}

export type NewMaker = TemplateOwner & Pick<NewPods, 'refusal' | 'hook'>

/** The dry run met the namespace as it is now, and these would change what it allows. */
const SETS_RULES = ['Namespace', 'LimitRange', 'ResourceQuota', 'ValidatingAdmissionPolicy']

/** On the state before, there are none: a template that is deployed anew is this change's business. */
export function newMakers({ before, after }: CheckContext, pods: readonly NewPods[]): NewMaker[] {
  if (after === before) return []
  return pods.flatMap(({ kind, name, refusal, hook }): NewMaker[] => {
    const job = kind === 'Job' && after.find('Job', name)
    const maker = job
      ? { kind: job.kind, name, object: job, template: job.spec.template, templatePath: TEMPLATE_PATH, isActive: true }
      : findMaker(after, { kind, name })
    return maker?.isActive ? [{ ...maker, refusal, hook }] : []
  })
}

export function checkSelectors({ before, after, actionOn }: CheckContext): Problem[] {
  return podMakers(after).flatMap((maker): Problem[] => {
    const { kind, name, object } = maker
    const earlier =
      /^(?:Deployment|StatefulSet|DaemonSet)$/.test(kind) && actionOn(kind, name) && findMaker(before, maker)
    const differs = (part: string): boolean =>
      Boolean(earlier) &&
      !sameValue(valueAt(object, ['spec', 'selector', part]), valueAt(earlier, ['object', 'spec', 'selector', part]))
    return differs('matchLabels') ? [{ ...immutableFault({ kind, name }, 'spec.selector', ''), broke: true }] : []
  })
}

function claimTemplatesOf({ object }: TemplateOwner): string[] {
  const templates = (object.kind === 'StatefulSet' && object.spec.volumeClaimTemplates) || []
  return templates.flatMap(({ metadata }) => metadata?.name ?? [])
}

/** Why none of its new pods could be created or could start. */
export function checkTemplates(context: CheckContext, maker: NewMaker): Problem[] {
  const { after, actionOn, startsOperators, writes } = context
  const { template, refusal } = maker
  const by = (rule: (evidence: SpecEvidence) => Fault | undefined, broke = true): Problem[] => {
    const fault = byTemplateRule(context, maker, rule)
    return fault
      ? [{ ...fault, subject: maker.object, broke, title: say`in ${describeMaker(maker)}, ${fault.title}` }]
      : []
  }
  // One that the release deletes has a check of its own.
  const lacks = (kind: 'ServiceAccount' | 'PersistentVolumeClaim', name: string): boolean =>
    !actionOn(kind, name) && after.find(kind, name) === null
  const account = template.spec.serviceAccountName ?? 'default'
  // A StatefulSet's own claims take the place of volumes of the same name.
  const claims = (template.spec.volumes ?? [])
    .filter(({ name }) => !claimTemplatesOf(maker).includes(name))
    .flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? [])
  const isOfAStatefulSet = (claim: string): boolean =>
    podMakers(after).some((set) =>
      claimTemplatesOf(set).some((name) => claim.replace(/-\d+$/, '-N') === `${name}-${set.name}-N`)
    )
  const found = [
    ...(maker.kind === 'CronJob' ? [] : TEMPLATE_RULES.flatMap((rule) => by(rule))),
    ...(/Job$/.test(maker.kind) ? [] : by(undeclaredProbePort)),
    ...(account !== 'default' && lacks('ServiceAccount', account)
      ? by((evidence) => missingServiceAccount(evidence, '', account), !startsOperators)
      : []),
    ...claims
      .filter((name) => lacks('PersistentVolumeClaim', name) && !isOfAStatefulSet(name))
      .flatMap((name) => by((evidence) => missingClaim(evidence, name, '', true), !startsOperators))
  ]
  if (!refusal) return found
  // OpenShift judges a pod by its service account, which the dry run may lack.
  const isCertain = !writes(...SETS_RULES) && !/security context constraint|status unknown for quota/.test(refusal)
  const refused = by(
    (evidence) => ({ quotes: quoteText(refusal), ...explainSpecRefusal(evidence, refusal) }),
    isCertain
  )
  // Room in a quota depends on the old pods, and an account or a namespace may come with the release.
  const isJudgedElsewhere = ({ cause }: Problem): boolean =>
    cause === 'create/missing-service-account' ||
    (cause === 'create/refused' && /exceeded quota|namespaces "[^"]+" not found/.test(refusal))
  return [...found, ...refused.filter((problem) => !isJudgedElsewhere(problem))]
}
