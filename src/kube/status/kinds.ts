import type { CustomResource } from '../custom.js'
import type { CustomCondition, StatusFields } from './fields.js'
import { conditionsInForce, type Sign } from './signs.js'

/** What an operator's own API says of a kind, where the general rules could only guess. */
export interface OperatorKind {
  /** Matches `Kind.group`. The first row that matches counts. */
  name: RegExp
  /** Each must be there, and be true. */
  needs?: string[]
  /** The patterns match `Type=Status:Reason:Severity`, or `path=value:` for a field. This one means not ready. */
  unready?: RegExp
  /** Its controller does not try again, or not for a long time. `Stalled=True` always means that. */
  final?: RegExp
  /** What it made earlier still works, so while its needs are met, `final` is only a doubt. */
  outlivesFailure?: boolean
  /** It passes, but is not called ready, even where a needed condition is missing. */
  doubt?: RegExp
  /** A healthy one may never get a status. */
  passive?: boolean
}

const OPERATOR_KINDS: readonly OperatorKind[] = [
  // After a failed issuance, cert-manager waits for an hour. A certificate that it failed to renew is still valid.
  {
    name: /^Certificate\.cert-manager\.io$/,
    needs: ['Ready'],
    unready: /^Issuing=True/,
    final: /^Issuing=False:(Failed|Denied|InvalidRequest)/,
    outlivesFailure: true
  },
  {
    name: /^(Issuer|ClusterIssuer|CertificateRequest)\.cert-manager\.io$/,
    needs: ['Ready'],
    final: /^Ready=False:(Failed|Denied):/
  },

  {
    name: /^Gateway\.gateway\.networking\.k8s\.io$/,
    needs: ['Accepted', 'Programmed'],
    unready: /^(ResolvedRefs=False|Conflicted=True)/,
    final: /^Accepted=False:(Invalid|Unsupported)/
  },
  {
    name: /^(GatewayClass|\w+Route|\w+Policy)\.gateway\.networking\.k8s\.io$/,
    needs: ['Accepted'],
    unready: /^(ResolvedRefs=False|Programmed=False|PartiallyInvalid=True)/,
    final: /^Accepted=False:(NotAllowedByListeners|NoMatchingListenerHostname|UnsupportedValue|Invalid)/
  },

  { name: /^\w+\.external-secrets\.io$/, needs: ['Ready'] },
  { name: /^SealedSecret\.bitnami\.com$/, needs: ['Synced'] },

  {
    name: /^(Composition|\w*(Provider|Environment|Runtime|Store|Image)Config(Usage)?)\..*\b(crossplane|upbound)\.io$/,
    passive: true
  },
  { name: /^CompositeResourceDefinition\.apiextensions\.crossplane\.io$/, needs: ['Established'] },
  { name: /^(Provider|Configuration|Function)\.pkg\.crossplane\.io$/, needs: ['Installed', 'Healthy'] },
  { name: /\.ops\.crossplane\.io$/, unready: /^(Scheduling|Watching)=False:\w+(Invalid|Failed)/ },
  {
    name: /^\w+\.(?!pkg\.|apiextensions\.).+\.(crossplane|upbound)\.io$/,
    needs: ['Ready'],
    unready: /^(Synced|LastAsyncOperation)=False/
  },

  // Knative's `Ready` is Unknown while there is hope, and a revision that failed is not tried again.
  {
    name: /^\w+\.serving\.knative\.dev$/,
    needs: ['Ready'],
    final: /^(Configurations)?Ready=False:(RevisionFailed|ContainerMissing|ProgressDeadlineExceeded)/
  },
  { name: /^\w+\.(eventing|messaging|sources|operator)\.knative\.dev$/, needs: ['Ready'] },

  // `Active=False` only means that there is nothing to do.
  { name: /^Scaled(Object|Job)\.keda\.sh$/, needs: ['Ready'], unready: /^Fallback=True/ },
  { name: /^\w*TriggerAuthentication\.keda\.sh$/, passive: true },

  // A HelmRepository of type `oci` is only an address.
  { name: /^(HelmRepository\.source|(Alert|Provider)\.notification)\.toolkit\.fluxcd\.io$/, passive: true },
  { name: /\.toolkit\.fluxcd\.io$/, needs: ['Ready'], unready: /^Reconciling=True/ },

  {
    name: /^ApplicationSet\.argoproj\.io$/,
    needs: ['ResourcesUpToDate'],
    unready: /^(ErrorOccurred|RolloutProgressing)=True/
  },
  { name: /^(ControllerConfiguration|RevertCommit)\.promoter\.argoproj\.io$/, passive: true },
  // In GitOps Promoter, `Ready` says that it was reconciled, and not that a change has been promoted.
  {
    name: /^(PromotionStrategy|ChangeTransferPolicy|ArgoCDCommitStatus)\.promoter\.argoproj\.io$/,
    needs: ['Ready'],
    doubt: /^Ready=True/
  },
  { name: /\.promoter\.argoproj\.io$/, needs: ['Ready'], unready: /^environments\[\d+\]\.phase=(pending|failure)/ },

  {
    name: /^(Prometheus(Agent)?|Alertmanager|ThanosRuler)\.monitoring\.coreos\.com$/,
    needs: ['Available'],
    unready: /^Reconciled=False/
  },
  { name: /\.monitoring\.coreos\.com$/, passive: true },

  // A topic that Strimzi is told to leave alone has `Unmanaged` in place of `Ready`.
  {
    name: /^Kafka(?!NodePool|Rebalance)\w*\.kafka\.strimzi\.io$/,
    needs: ['Ready'],
    unready: /^(NotReady=True|connectorStatus\S*=FAILED)/,
    final: /^(NotReady=True|Ready=False):(InvalidResource|InvalidConfiguration|NotSupported)/,
    doubt: /^Unmanaged=True/
  },

  // Its `Ready` stays true through a rolling update, which only the phase shows. An image catalog may still come.
  {
    name: /^Cluster\.postgresql\.cnpg\.io$/,
    needs: ['Ready'],
    unready: /^phase=(?!Cluster in healthy state)/,
    final: /^phase=(.*unrecoverable|Invalid)/
  },

  // A FieldExport gets a condition only when it fails.
  {
    name: /^(FieldExport|IAMRoleSelector)\.services\.k8s\.aws$/,
    unready: /^ACK\.Recoverable=True/,
    final: /^ACK\.Terminal=True/,
    passive: true
  },
  { name: /^AdoptedResource\.services\.k8s\.aws$/, needs: ['ACK.Adopted'] },
  {
    name: /\.services\.k8s\.aws$/,
    needs: ['ACK.ResourceSynced'],
    unready: /^ACK\.Recoverable=True/,
    final: /^ACK\.Terminal=True/
  },
  // Config Connector keeps trying: its `DependencyInvalid` is a key that a Secret does not have yet.
  { name: /^\w+\.(?!core\.|customize\.).+\.cnrm\.cloud\.google\.com$/, needs: ['Ready'] },
  { name: /^\w+\.(?!secrets\.).+\.azure\.com$/, final: /^Ready=False:.*:Error$/ },
  { name: /^(Node(Pool|Claim)\.karpenter\.sh|EC2NodeClass\.karpenter\.k8s\.aws)$/, needs: ['Ready'] },

  // Istio writes no status by default.
  { name: /\.(networking|security|telemetry|extensions)\.istio\.io$/, passive: true },
  // By their names, in any group.
  { name: /^(Cron\w+|\w*(Schedule|Template|Hook))\./, passive: true }
]

export function operatorKind({ ownKind, resource }: CustomResource): OperatorKind | undefined {
  const group = resource.slice(resource.indexOf('.') + 1)
  return OPERATOR_KINDS.find(({ name }) => name.test(`${ownKind}.${group}`))
}

export function operatorSigns(
  { needs = [], unready, final, outlivesFailure, doubt }: OperatorKind,
  object: CustomResource,
  status: StatusFields
): Sign[] {
  const conditions = conditionsInForce(object, status)
  const message = (status.phaseReason ?? status.message) as string | undefined
  const fields = Object.entries({ ...status, ...status.parts }).flatMap(([type, value]): CustomCondition | [] =>
    typeof value === 'string' ? { type, status: value, message } : []
  )
  const isExcused = conditions.some((condition) => doubt?.test(textOf(condition)))
  const needed = needs.flatMap((type): Sign[] => {
    const found = conditions.filter((each) => each.type === type)
    if (!found.length && !isExcused) return [{ meaning: 'busy', condition: { type, status: 'Unknown' } }]
    return found.map((condition) => ({ meaning: condition.status === 'True' ? 'good' : 'bad', condition }))
  })
  const stillWorks = outlivesFailure && needed.every(({ meaning }) => meaning === 'good')
  const meaningOf = (text: string): Sign['meaning'] | undefined => {
    if (text.startsWith('Stalled=True')) return 'final'
    if (final?.test(text)) return stillWorks ? 'doubt' : 'final'
    if (unready?.test(text)) return 'bad'
    return doubt?.test(text) ? 'doubt' : undefined
  }
  const faults = [...conditions, ...fields].flatMap((condition): Sign[] => {
    const meaning = meaningOf(textOf(condition))
    return meaning ? [{ meaning, condition }] : []
  })
  return [...needed, ...faults]
}

function textOf({ type, status, reason = '', severity = '' }: CustomCondition): string {
  return `${type}=${status}:${reason}:${severity}`
}
