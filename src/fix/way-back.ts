import { commandsOf } from '../kinds/kinds.js'
import type { LastGood } from '../kinds/last-good.js'
import type { Rollout } from '../kinds/workload.js'
import type { Invocation } from '../kube/kubectl.js'
import { type HelmReleaseName, type Manager, managerOf } from '../kube/manager.js'
import { accountOf, differences, type FieldPath } from '../kube/template.js'
import { type Prose, say } from '../prose.js'
import type { Command } from './command.js'
import { isWithin } from './edit.js'
import type { TemplateChange } from './helm-revision.js'

/** How to return to what last worked: a command, or a note where no single command is safe. */
export interface WayBack {
  command?: Command
  note?: Prose
  /** It takes back the deploy's other objects too, and not only the pod template. */
  isWhole: boolean
}

export interface WayBackEvidence {
  workload: Rollout
  good?: LastGood
  /** The fields of the pod template that bear on the fault. */
  suspects?: readonly FieldPath[]
}

/** It goes through the tool that manages the workload. */
export function wayBack({ workload, good, suspects = [] }: WayBackEvidence): WayBack | undefined {
  if (!good || workload.paused) return undefined
  const manager = managerOf(workload.object)
  if (manager && keepsAccount({ kind: workload.kind, good: good.revision.template, current: workload.template })) {
    const note = say`To roll back, revert the change, set ${'serviceAccountName: default'}, and deploy. A revert or a rollback alone would keep service account ${workload.template.spec.serviceAccountName}, since Kubernetes keeps that field when a manifest leaves it out.`
    return { note, isWhole: true }
  }
  if (manager) return { ...throughManager(manager), isWhole: true }
  const { number } = good.revision
  const steps = commandsOf(workload).undo?.(number)
  const explanation =
    workload.halted?.why === 'aborted'
      ? say`The abort sends traffic back to revision ${number}. This command also restores its template.`
      : say`Kubernetes won't return to revision ${number} by itself.`
  return steps && { ...rollback(say`${explanation}${leftBehind(workload, good, suspects)}`, ...steps), isWhole: false }
}

/**
 * The API server copies `serviceAccountName` to the deprecated `serviceAccount`, and back when a patch removes it. So no
 * tool can take back the first account of a built-in kind, and one that deletes the account stops every new pod.
 */
export function keepsAccount({ kind, good, current }: Omit<TemplateChange, 'name'>): boolean {
  return kind !== 'Rollout' && !good.spec.serviceAccountName && accountOf(current) !== 'default'
}

/** A client-side apply removes only what the apply before it set, and an undo does not change that record. */
function leftBehind({ object, template }: Rollout, good: LastGood, suspects: readonly FieldPath[]): Prose | undefined {
  if (!object.metadata.managedFields?.some(({ manager }) => manager === 'kubectl-client-side-apply')) return undefined
  const removed = differences(good.revision.template, template).some(
    ({ path, after }) => after === undefined && !suspects.some((suspect) => isWithin(path, suspect))
  )
  return removed
    ? say` The undo also brings back what this deploy removed, and ${'kubectl apply'} won't remove that again. To avoid this, deploy the last good commit instead.`
    : undefined
}

/** A workload's first service account, which stands in the way of rolling back its whole release. */
export interface KeptAccount {
  account: string
  /** The label of the workload. */
  workload: string
}

export function keptAccountNote({ account, workload }: KeptAccount): Prose {
  return say`To roll back, revert the change, set ${'serviceAccountName: default'} in ${workload}, and deploy. A revert or a rollback of the release alone would leave it on service account ${account}, and may delete that account, which stops its new pods.`
}

export function keptAccountRefusal({ account, workload }: KeptAccount): Prose {
  return say`a rollback would keep the new service account ${account} in ${workload}, and may delete that account`
}

export function helmRollbackCommand({ name, namespace }: HelmReleaseName, revision: number): Command {
  return {
    purpose: 'rollback',
    steps: [['helm', '-n', namespace, 'rollback', name, String(revision)]],
    explanation: say`Revision ${revision} of the Helm release is the last that worked.`
  }
}

function rollback(explanation: Prose, ...steps: Invocation[]): Pick<WayBack, 'command'> {
  return { command: { purpose: 'rollback', steps, explanation } }
}

function throughManager(manager: Manager): Omit<WayBack, 'isWhole'> {
  // Annotations are free text, and quoting doesn't stop a program from reading a word as a flag.
  if (Object.values(manager).some((word) => word?.startsWith('-'))) return {}
  switch (manager.tool) {
    case 'Helm': {
      const { name, namespace } = manager
      return {
        note: say`To roll back, find the last revision that worked with ${`helm -n ${namespace} history ${name}`}, and give its number to ${'helm rollback'}. Without a number, Helm can return to a broken one.`
      }
    }
    case 'Flux':
      return rollback(say`Revert the commit in Git, and then have Flux apply it at once.`, [
        'flux',
        '-n',
        manager.namespace,
        'reconcile',
        manager.source,
        manager.name,
        '--with-source'
      ])
    case 'Argo CD':
      return manager.name
        ? rollback(say`Revert the commit in Git, and then have Argo CD apply it.`, [
            'argocd',
            'app',
            'sync',
            manager.name
          ])
        : { note: say`To roll back, revert the commit in Git.` }
    case 'Terraform':
      return {
        note: say`To roll back, revert the change and apply it with Terraform, which would overwrite an undo by hand.`
      }
    case 'server-side apply':
      return {
        note: say`To roll back, deploy the last good commit again. After an undo by hand, the next server-side apply can fail with a conflict.`
      }
  }
}
