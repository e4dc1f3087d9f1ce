import { createCommand, fixCommand } from '../../fix/command.js'
import type { Rollout } from '../../kinds/workload.js'
import { firstSeen, lastSeen, messageOf } from '../../kube/events.js'
import { kubectl, resourceName } from '../../kube/kubectl.js'
import { specWrittenAt } from '../../kube/objects.js'
import { isLive } from '../../kube/pods.js'
import { countRepeats } from '../../kube/repeated-events.js'
import { say, words } from '../../prose.js'
import type { Evidence, SpecEvidence } from '../evidence.js'
import { type Fault, quoteEvent, quoteText } from '../fault.js'
import { ACCOUNT_FIELD, restoreFields } from '../fixes.js'
import { limitRange } from './limit-range.js'
import { defaultBelowRequest, REQUEST_ABOVE_LIMIT } from './limit-range-default.js'
import { securityContextConstraint } from './openshift.js'
import { podSecurity } from './pod-security.js'
import { quotaFull, quotaNeedsValues } from './quota.js'

type Rule = (evidence: SpecEvidence, message: string, name: string) => Fault

// A webhook's or policy's own words come first, since they can quote any of the others.
const REFUSALS: [RegExp, Rule][] = [
  [/admission webhook "([^"]+)" denied/, denied],
  [/ValidatingAdmissionPolicy '([^']+)'/, denied],
  [/failed calling webhook "([^"]+)"/, webhookDown],
  [/failed quota: ([^\s:]+)/, quotaNeedsValues],
  [/usage per (Container|Pod) is|limit to request ratio/, limitRange],
  [REQUEST_ABOVE_LIMIT, defaultBelowRequest],
  [/unable to validate against any security context constraint/, securityContextConstraint],
  [/violates PodSecurity "([^":]+)/, podSecurity],
  [/serviceaccount "([^"]+)" not found/, missingServiceAccount],
  [/no PriorityClass with name (\S+) was found/, (evidence, _, name) => missingClass(evidence, 'PriorityClass', name)],
  [/RuntimeClass "([^"]+)" not found/, (evidence, _, name) => missingClass(evidence, 'RuntimeClass', name)]
]

/** For a workload whose pods the API server refuses. */
export function creationFault(evidence: Evidence): Fault | undefined {
  const { creator, newPods, desired, object } = evidence.workload
  if (!creator || creator.refusing === false || newPods.filter(isLive).length >= desired) return undefined
  const attempts = evidence.events
    .about(creator.uid)
    .filter(({ reason }) => reason === 'FailedCreate' || reason === 'SuccessfulCreate')
  const event = attempts.findLast(({ reason }) => reason === 'FailedCreate')
  // Other kinds have no condition, and their events outlast the spec that caused them.
  const current =
    event &&
    attempts.every((each) => lastSeen(each) <= lastSeen(event)) &&
    lastSeen(event) >= (specWrittenAt(object) ?? 0)
  if (!creator.refusing && !current) return undefined
  const message = (current ? messageOf(event) : creator.refusal) ?? ''
  const streak = attempts.slice(attempts.findLastIndex(({ reason }) => reason === 'SuccessfulCreate') + 1)
  const began = Math.max(Math.min(...streak.map(firstSeen)), specWrittenAt(object) ?? 0)
  const fault = explainRefusal(evidence, message)
  // Each try names another pod, and so is an event of its own.
  const repeats = countRepeats(streak).find(({ latest }) => latest === event)
  const counted = repeats && { times: repeats.times, span: repeats.span }
  return {
    quotes: current ? quoteEvent(event).map((quote) => ({ ...quote, ...counted })) : quoteText(message),
    since: Number.isFinite(began) ? began : undefined,
    ...fault,
    // The namespace may have been fixed since a refusal that is older than this spec.
    ...(event && !current && { certainty: 'possible' })
  }
}

export function explainRefusal(evidence: Evidence, message: string): Fault {
  const fault = explainSpecRefusal(evidence, message)
  const quota = fault.cause === 'create/refused' && /exceeded quota: ([^\s,]+)/.exec(message)?.[1]
  return quota ? quotaFull(evidence, message, quota) : fault
}

/** For all but a full quota, whose cure depends on the pods that run. */
export function explainSpecRefusal(evidence: SpecEvidence, message: string): Fault {
  for (const [pattern, rule] of REFUSALS) {
    const match = pattern.exec(message)
    if (match) return rule(evidence, message, match[1] ?? '')
  }
  return {
    cause: 'create/refused',
    title: say`the API server refuses to create the new pods`,
    advice: say`Correct the setting that the message names.`,
    certainty: /status unknown for quota|timeout|timed out|try again/i.test(message) ? 'possible' : undefined
  }
}

function denied(_: SpecEvidence, message: string, name: string): Fault {
  return {
    cause: 'create/admission-denied',
    title: say`admission ${/admission webhook/.test(message) ? say`webhook` : say`policy`} ${name} refuses the new pods`,
    advice: say`Change the pod template as its message says, or ask the policy's owner for an exception.`
  }
}

function webhookDown(_: SpecEvidence, __: string, name: string): Fault {
  return {
    cause: 'create/webhook-unreachable',
    title: say`admission webhook ${name} doesn't answer, so no pod can be created`,
    advice: say`Ask the cluster's administrator to check the webhook's pods, Service and certificate. The rollout continues once it answers.`,
    outside: true
  }
}

export function missingServiceAccount(evidence: SpecEvidence, _: string, name: string): Fault {
  const { workload, good } = evidence
  const create = say`Add service account ${name} to the manifests. It starts with no permissions, so bind it to the roles that the app needs.`
  const restored = good?.template.spec.serviceAccountName
    ? restoreFields(evidence, [ACCOUNT_FIELD], say`${'serviceAccountName'}`)
    : undefined
  return {
    cause: 'create/missing-service-account',
    title: say`service account ${name} doesn't exist`,
    advice: create,
    commands: [
      createCommand(say`Creates it, without permissions.`, kubectl(workload, 'create', 'serviceaccount', name))
    ],
    fields: [ACCOUNT_FIELD, ['spec', 'serviceAccount']],
    ...(restored && { ...restored, advice: say`${restored.advice} Or create ${name}, if the new name is meant.` })
  }
}

function missingClass(evidence: SpecEvidence, kind: 'PriorityClass' | 'RuntimeClass', name: string): Fault {
  const field = kind === 'PriorityClass' ? 'priorityClassName' : 'runtimeClassName'
  return {
    cause: 'create/missing-class',
    title: say`${words(kind)} ${name} doesn't exist`,
    advice: say`Correct ${field}, or ask the cluster's administrator to create the class.`,
    fields: [['spec', field]],
    ...restoreFields(evidence, [['spec', field]], say`${field}`)
  }
}

export function replicaSetFault({ workload }: Evidence<Rollout>): Fault | undefined {
  const message = workload.controller?.replicaSetError
  if (!message) return undefined
  const quota = /exceeded quota: ([^\s,]+)/.exec(message)?.[1]
  const unused = workload.older.filter(({ pods }) => !pods.length).at(-1)
  const prune = quota && unused
  return {
    cause: 'create/replica-set',
    title: quota
      ? say`quota ${quota} allows no more ReplicaSets`
      : say`the API server refuses to create the new ReplicaSet`,
    quotes: quoteText(message),
    advice: quota
      ? say`Lower ${'revisionHistoryLimit'}, which keeps old ReplicaSets, or raise the quota. You can't roll back to a revision that has been removed.`
      : say`Correct the setting that the message names.`,
    commands: prune
      ? [
          fixCommand(
            say`Deletes unused revision ${unused.number} to make room.`,
            kubectl(workload, 'delete', resourceName({ kind: 'ReplicaSet', name: unused.name }))
          )
        ]
      : [],
    outside: Boolean(quota)
  }
}
