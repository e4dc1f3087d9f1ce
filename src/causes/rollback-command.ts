import { commandsOf } from '../kinds/kinds.js'
import type { LastGood } from '../kinds/last-good.js'
import type { Rollout } from '../kinds/workload.js'
import { type Manager, managerOf } from '../kube/manager.js'
import { say } from '../prose.js'
import type { Command } from './fault.js'

/** How to return to what last worked, by way of the tool that owns the workload. */
export function rollbackCommand(workload: Rollout, good: LastGood | undefined): Command | undefined {
  if (!good || workload.paused) return undefined
  const manager = managerOf(workload.object)
  if (manager) return managerRollback(manager)
  const { number } = good.revision
  const steps = commandsOf(workload).undo?.(number)
  return (
    steps && {
      purpose: 'rollback',
      steps,
      explanation:
        workload.halted?.why === 'aborted'
          ? say`The abort sends traffic back to revision ${number}. This command also restores its template.`
          : say`Kubernetes won't return to revision ${number} by itself.`
    }
  )
}

function managerRollback(manager: Manager): Command | undefined {
  // Annotations are free text, and quoting doesn't stop a program from reading a word as a flag.
  if (Object.values(manager).some((word) => word?.startsWith('-'))) return undefined
  if (manager.tool === 'Helm') {
    return {
      purpose: 'rollback',
      steps: [['helm', '-n', manager.namespace, 'rollback', manager.name]],
      explanation: say`This returns to Helm's previous release. If that one failed too, add the number of a good one from ${'helm history'}.`
    }
  }
  if (manager.tool === 'Flux') {
    return {
      purpose: 'rollback',
      steps: [['flux', '-n', manager.namespace, 'reconcile', manager.source, manager.name, '--with-source']],
      explanation: say`Revert the commit in Git, and then have Flux apply it at once.`
    }
  }
  return manager.name
    ? {
        purpose: 'rollback',
        steps: [['argocd', 'app', 'sync', manager.name]],
        explanation: say`Revert the commit in Git, and then have Argo CD apply it.`
      }
    : undefined
}
