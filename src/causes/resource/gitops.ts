import type { CustomQuery, CustomResource } from '../../kube/custom.js'
import { statusOf } from '../../kube/custom-status.js'
import { managerOf } from '../../kube/manager.js'
import { OPERATOR_TYPES } from '../../kube/operators.js'
import type { WorkloadObject } from '../../kube/resources.js'
import { type Prose, say, words } from '../../prose.js'
import { type Fault, type Quote, quoteText } from '../fault.js'
import { describeCommand, describeStatus, quoteCondition, quoteStatus } from './rules.js'

/** A workload names its Application's namespace only where that is not Argo CD's own, which is usually this. */
const ARGO_CD_NAMESPACE = 'argocd'

type Manager = CustomQuery & { name: string }

interface Account {
  /** Completes "it …". */
  state: Prose
  quotes: Quote[]
  /** It explains why nothing was applied. */
  isTrouble: boolean
}

/** The Argo CD or Flux object that applies a workload. */
export function managingObject(workload: WorkloadObject): Manager | undefined {
  const manager = managerOf(workload)
  if (manager?.tool === 'Flux') {
    const type = manager.source === 'helmrelease' ? OPERATOR_TYPES.HelmRelease : OPERATOR_TYPES.Kustomization
    return { type, namespace: manager.namespace, name: manager.name }
  }
  if (manager?.tool !== 'Argo CD' || !manager.name) return undefined
  const [name = '', namespace = ARGO_CD_NAMESPACE] = manager.name.split('/').reverse()
  return { type: OPERATOR_TYPES.Application, namespace, name }
}

/** Adds to `rollout/not-deployed` what the object that should have deployed it says. */
export function withManagerStatus(fault: Fault, manager: Manager, object: CustomResource): Fault {
  const { kind } = manager.type
  const { state, quotes, isTrouble } = kind === 'Application' ? argoAccount(object) : fluxAccount(object)
  const subject = say`${words(kind)} ${`${manager.namespace}/${manager.name}`}`
  return {
    ...fault,
    title: isTrouble ? say`${fault.title}, and ${subject} ${state}` : fault.title,
    advice: isTrouble
      ? say`${subject} applies this workload. Start with what it reports.`
      : say`${subject} applies this workload, and it ${state}. ${fault.advice}`,
    quotes: [...quotes, ...(fault.quotes ?? [])],
    commands: [...(fault.commands ?? []), describeCommand(manager)]
  }
}

function fluxAccount(object: CustomResource): Account {
  if (object.spec?.suspend) return { state: say`is suspended`, quotes: [], isTrouble: true }
  const { is, condition } = statusOf(object)
  const isTrouble = is === 'stalled' || condition?.status === 'False'
  return { state: describeStatus(object), quotes: quoteStatus(object), isTrouble }
}

function argoAccount({ status }: CustomResource): Account {
  const { conditions = [], operationState: operation, sync } = status ?? {}
  const errors = conditions.filter(({ type }) => type.endsWith('Error'))
  if (errors[0])
    return { state: say`reports ${errors[0].type}`, quotes: errors.flatMap(quoteCondition), isTrouble: true }
  const quotes = quoteText(operation?.message)
  // A failed sync stays in the status after the cluster has come to match Git in another way.
  if (sync?.status !== 'Synced' && /^(Failed|Error)$/.test(operation?.phase ?? ''))
    return { state: say`failed to sync`, quotes, isTrouble: true }
  if (operation?.phase === 'Running') return { state: say`is still syncing`, quotes, isTrouble: false }
  return { state: say`is ${sync?.status ?? 'Unknown'}`, quotes: [], isTrouble: false }
}
