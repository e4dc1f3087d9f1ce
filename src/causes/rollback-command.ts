import type { LastGood } from '../kinds/last-good.js'
import type { Rollout } from '../kinds/rollout.js'
import { type Manager, managerOf } from '../kube/manager.js'
import { say } from '../prose.js'
import type { Command } from './fault.js'
import { kubectl, replaceBrokenPods, resourceName } from './fixes.js'

/** How to return to what last worked, by way of the tool that owns the workload. */
export function rollbackCommand(rollout: Rollout, good: LastGood | undefined): Command | undefined {
  if (!good || rollout.paused) return undefined
  const manager = managerOf(rollout.workload)
  if (manager) return managerRollback(manager)
  const { number } = good.revision
  const undo = kubectl(rollout, 'rollout', 'undo', resourceName(rollout), `--to-revision=${number}`)
  return {
    purpose: 'rollback',
    steps: [undo, ...replaceBrokenPods(rollout)],
    explanation: say`Kubernetes won't return to revision ${number} by itself.`
  }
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
