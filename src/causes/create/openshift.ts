import { valueAt } from '../../kube/template.js'
import { unique } from '../../lists.js'
import { join, say } from '../../prose.js'
import { containerFields, type SpecEvidence } from '../evidence.js'
import type { Fault } from '../fault.js'
import { patch, restoreFields } from '../fixes.js'

/** OpenShift fills these in from the namespace's ranges, if the pod leaves them out. */
const ASSIGNED = ['runAsUser', 'fsGroup', 'supplementalGroups', 'seLinuxOptions']

export function securityContextConstraint(evidence: SpecEvidence, message: string): Fault {
  const refused = unique(
    [...message.matchAll(/([\w.[\]]+): Invalid value/g)].map(
      ([, field = '']) =>
        ASSIGNED.find((key) => field.includes(key)) ?? field.replace(/^.*(securityContext|\])\.|^\.?spec\./, '')
    )
  )
  const contexts = [['spec', 'securityContext'], ...containerFields(evidence, 'securityContext')]
  const removals = refused
    .flatMap((key) => contexts.map((context) => ({ path: [...context, key], value: undefined })))
    .filter(({ path }) => valueAt(evidence.workload.template, path) !== undefined)
  const suspects = [
    ...contexts,
    ...['hostNetwork', 'hostPID', 'hostIPC', 'serviceAccountName'].map((key) => ['spec', key])
  ]
  const fix = refused.every((key) => ASSIGNED.includes(key))
    ? patch(
        evidence,
        removals,
        say`Remove ${join(refused)} from the ${'securityContext'}, so that OpenShift chooses an allowed value. The image must work with any user ID.`,
        say`Removes ${join(refused)}.`
      )
    : undefined
  return {
    cause: 'create/security-context-constraint',
    title: say`no OpenShift security context constraint allows the pod${refused.length > 0 && say`'s ${join(refused)}`}`,
    advice: say`Remove what the message lists from the pod template, or ask the cluster's administrator to let the pod's service account use a constraint that allows it.`,
    fields: contexts,
    ...(fix ??
      (/volume|hostPort/i.test(message) ? undefined : restoreFields(evidence, suspects, say`the security settings`)))
  }
}
