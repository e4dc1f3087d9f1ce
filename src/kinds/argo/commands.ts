import type { ArgoRollout } from '../../kube/argo.js'
import { type Invocation, kubectl } from '../../kube/kubectl.js'
import type { Commands, Rollout } from '../workload.js'

/** kubectl finds a plugin only if no flag stands before its name. */
export function argoCommand({ namespace }: { namespace: string }, ...args: string[]): Invocation {
  return ['kubectl', 'argo', 'rollouts', ...args, '-n', namespace]
}

export function argoCommands({ spec, status }: ArgoRollout, rollout: Rollout): Commands {
  const { name } = rollout
  // With its group, since OpenKruise has a kind of the same name.
  const resource = `rollout.argoproj.io/${name}`
  // A custom resource takes no strategic merge patch, which is kubectl's default.
  const merge = (change: object): Invocation => kubectl(rollout, 'patch', resource, '--type=merge', '-p', change)
  const { workloadRef } = spec
  const holder = workloadRef ? workloadRef.kind === 'Deployment' && `deployment/${workloadRef.name}` : resource
  const resume = merge({ spec: { paused: false } })
  return {
    resume,
    // Where only `spec.paused` holds it, `promote` would also skip the current step.
    promote: status?.pauseConditions?.length ? argoCommand(rollout, 'promote', name) : resume,
    patchTemplate: holder
      ? (operations) => [kubectl(rollout, 'patch', holder, '--type=json', '-p', operations)]
      : undefined,
    withoutSurge: rollout.needsSurge
      ? merge({ spec: { strategy: { canary: { maxSurge: 0, maxUnavailable: 1 } } } })
      : undefined,
    restart: [argoCommand(rollout, 'restart', name)],
    undo: (revision) => [argoCommand(rollout, 'undo', name, `--to-revision=${revision}`)],
    listRevisions: argoCommand(rollout, 'get', 'rollout', name)
  }
}
