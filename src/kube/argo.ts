import { mostFields } from './kept-fields.js'
import type { LabelSelector, Metadata, Template } from './objects.js'

type PodMetadata = Template['metadata']

export interface CanaryStep {
  setWeight?: number
  setCanaryScale?: object
  /** Without a duration it lasts until a person promotes the Rollout. */
  pause?: { duration?: number | string }
  analysis?: object
  experiment?: object
  plugin?: object
}

export interface RunStatus {
  name: string
  status: string
  message?: string
}

/** The fields of an Argo Rollout that are read. */
export interface ArgoRollout {
  kind: 'Rollout'
  metadata: Metadata
  spec: {
    replicas?: number
    selector?: LabelSelector
    /** As it was written: the server adds no defaults to it. It has no containers where `workloadRef` is used. */
    template: Template
    workloadRef?: { kind?: string; name?: string }
    paused?: boolean
    minReadySeconds?: number
    progressDeadlineSeconds?: number
    strategy?: {
      canary?: {
        steps?: CanaryStep[]
        maxUnavailable?: number | string
        trafficRouting?: object
        canaryMetadata?: PodMetadata
        stableMetadata?: PodMetadata
      }
      blueGreen?: {
        autoPromotionEnabled?: boolean
        autoPromotionSeconds?: number
        previewReplicaCount?: number
        previewMetadata?: PodMetadata
        activeMetadata?: PodMetadata
      }
    }
  }
  status?: {
    observedGeneration?: string
    workloadObservedGeneration?: string
    phase?: string
    message?: string
    abort?: boolean
    abortedAt?: string
    currentPodHash?: string
    stableRS?: string
    currentStepIndex?: number
    updatedReplicas?: number
    availableReplicas?: number
    pauseConditions?: { reason: string; startTime?: string }[]
    conditions?: { type: string; status?: string; reason?: string; message?: string; lastUpdateTime?: string }[]
    canary?: { currentStepAnalysisRunStatus?: RunStatus; currentBackgroundAnalysisRunStatus?: RunStatus }
    blueGreen?: { prePromotionAnalysisRunStatus?: RunStatus; postPromotionAnalysisRunStatus?: RunStatus }
  }
}

export interface MetricResult {
  name: string
  phase?: string
  message?: string
  dryRun?: boolean
  measurements?: { phase?: string; value?: string; message?: string }[]
}

export interface AnalysisRun {
  kind: 'AnalysisRun'
  metadata: Metadata
  spec?: { metrics?: { name: string; successCondition?: string; failureCondition?: string }[] }
  status?: { phase?: string; metricResults?: MetricResult[] }
}

export const POD_HASH_LABEL = 'rollouts-pod-template-hash'

/** Their settings can hold credentials, and only their presence is read. */
const OPAQUE = new Set([
  'analysis',
  'experiment',
  'plugin',
  'prePromotionAnalysis',
  'postPromotionAnalysis',
  'setHeaderRoute',
  'setMirrorRoute',
  'trafficRouting'
])
/** A number, or a list of them. A web metric's value can be a whole response. */
const NUMERIC = /^(?:[-+\d.,e[\] ]|NaN|Inf){1,200}$/

function withoutSettings<Part extends object>(part: Part): Part {
  return Object.fromEntries(Object.entries(part).map(([key, value]) => [key, OPAQUE.has(key) ? {} : value])) as Part
}

export function argoRolloutFields(rollout: ArgoRollout): ArgoRollout {
  const spec: Partial<ArgoRollout['spec']> = rollout.spec ?? {}
  const { canary, blueGreen } = spec.strategy ?? {}
  return {
    ...mostFields(rollout),
    spec: {
      ...spec,
      template: spec.template?.spec?.containers ? spec.template : { spec: { containers: [] } },
      strategy: {
        canary: canary && { ...withoutSettings(canary), steps: canary.steps?.map(withoutSettings) },
        blueGreen: blueGreen && withoutSettings(blueGreen)
      }
    }
  }
}

/** Without its arguments and providers, which can hold credentials. */
export function analysisRunFields({ kind, metadata, spec, status }: AnalysisRun): AnalysisRun {
  const metrics = spec?.metrics?.map(({ name, successCondition, failureCondition }) => ({
    name,
    successCondition,
    failureCondition
  }))
  const metricResults = status?.metricResults?.map(({ name, phase, message, dryRun, measurements }) => ({
    name,
    phase,
    message,
    dryRun,
    measurements: measurements?.map(({ phase, value = '', message }) => ({
      phase,
      message,
      value: NUMERIC.test(value) ? value : undefined
    }))
  }))
  return {
    kind,
    metadata: { ...metadata, annotations: undefined, managedFields: undefined },
    spec: { metrics },
    status: { phase: status?.phase, metricResults }
  }
}
