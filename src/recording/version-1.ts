// A recording, version 1. Add an optional field here when the program gets one, and change nothing else: after a rename
// in the program, targets.ts or command.ts must convert to and from these names. format.ts says what they mean.
// Stored files can also have a target's `source` and an end's `location`. Only places.ts reads those.
import type { CustomResource } from '../kube/custom.js'
import type { EnvVar } from '../kube/env.js'
import type { KubernetesValue, None, OnlyIn } from '../stored-fields.js'
import type { Recording } from './format.js'

/** A frame holds custom resources among the other objects, but in a form of this program's own. */
type Written = Omit<Recording, 'inputs'> & {
  inputs: Record<string, string>
  customResource: Omit<CustomResource, 'metadata'>
}
type Frozen = RecordingV1 & { customResource: StoredCustomResource }

export type RecordingFieldsNotFrozen = None<OnlyIn<Written, Frozen>>
export type RecordingFieldsLost = None<OnlyIn<Frozen, Written>>

interface RecordingV1 {
  format: 'rollout-doctor-recording'
  version: 1
  note?: string
  startedAt: number
  runStartedAt?: number
  /** By the names of the action's inputs. */
  inputs: Record<string, string>
  targets: Workload[]
  custom?: CustomTargets
  release?: Change[]
  frames: Frame[]
}

interface Change {
  namespace: string
  before: Record<string, KubernetesValue[]>
  after: Record<string, KubernetesValue[]>
  touched: {
    kind: string
    name: string
    action: 'created' | 'changed' | 'unchanged' | 'deleted'
    custom?: boolean
    replicas?: number
    changedKeys?: string[]
  }[]
  startedAt?: number
  chart?: {
    unusedValues: { path: string[]; meant: string; lacking: Named[]; differing: Named[]; isOlder?: boolean }[]
    definitions: { file: string; name: string; fields: string[] }[]
  }
  unread?: { subject: string; reason: string }[]
}

interface Named {
  kind: string
  name: string
}

interface Frame {
  at: number
  took?: number
  put?: KubernetesValue[]
  remove?: string[]
  deleted?: KubernetesValue[]
  lookUp?:
    | { followed: Workload[]; custom?: CustomTargets; skipped: Skipped[] }
    | { noMatch: Phrase[] }
    | { failure: Failure }
  command?: { startedAt: number; namespaces: string[]; end?: End | EndWithoutCalls }
  reads?: Record<string, 'ok' | Failure>
  logs?: Record<string, string>
}

type Failure = 'unauthorized' | 'forbidden' | 'not-found' | 'conflict' | 'rejected' | 'misconfigured' | 'unavailable'

type Phrase = { words: string; replacement?: string } | { code: string; replacement?: string }

interface Skipped {
  kind: string
  name: string
  reason: Phrase[]
  unchecked?: boolean
  hasFallback?: boolean
}

interface Workload {
  kind: 'Deployment' | 'StatefulSet' | 'DaemonSet' | 'Job' | 'Rollout' | 'BarePod'
  namespace: string
  name: string
  cameAlong?: boolean
  changed?: boolean
  appliedBy?: string
  matched?: boolean
  unwritten?: boolean
  services?: string[]
  before?: { template?: KubernetesValue; healthy?: boolean; configMaps: KubernetesValue[]; services: KubernetesValue[] }
}

interface CustomTargets {
  targets: CustomTarget[]
  unread: { subject: string; reason: string }[]
  unsearched?: { reason: string; groups: string[] }[]
  searching?: boolean
}

interface CustomTarget {
  kind: string
  type: CustomType
  namespace: string
  name: string
  named?: boolean
  changed?: boolean
  owned?: Workload[]
  delivery?: {
    expected?: { commit: string; later?: string[] }
    uncheckedCommit?: string
    branch?: string
    folders?: { path: string; namespace?: string; recursive?: boolean; release?: string; valueFiles?: string[] }[]
    sourceError?: Condition
    workloadsListed?: boolean
  }
}

interface CustomType {
  group: string
  versions: string[]
  kind: string
  plural: string
  clusterScoped?: boolean
  hasStatus?: boolean
  checks?: { label: string; steps: (string | { every: true } | { field: string[]; is: string })[]; value?: string }[]
}

interface StoredCustomResource {
  kind: 'CustomResource'
  resource: string
  ownKind?: string
  readyWhen?: { unmet?: Condition }
  spec?: {
    suspend?: boolean
    replicas?: number
    parents?: number
    secretName?: string
    target?: { name?: string }
    backends?: { at: string; name: string; port?: number }[]
  }
  status?: {
    observedGeneration?: number
    conditions: Condition[]
    parents?: Condition[][]
    parts?: Record<string, string>
    [operatorsOwnField: string]: unknown
  }
}

interface Condition {
  type: string
  status?: string
  reason?: string
  message?: string
  severity?: string
  observedGeneration?: number
  lastTransitionTime?: string
}

interface End {
  at: number
  exitCode?: number
  signal?: string
  objects: {
    kind: string
    name: string
    namespace?: string
    action: 'created' | 'changed' | 'unchanged' | 'deleted' | 'refused'
  }[]
  failure?: {
    result: Result
    namespace: string
    objects?: { kind: string; name: string; namespace: string }[]
    helm?: { release?: string; deployed?: number }
    variable?: { path: string[]; name: string; valueFrom?: EnvVar['valueFrom']; hasValue: boolean }
    hiddenCall?: string
    stopped?: boolean
    crlf?: { file?: string }
  }
  undo?: { helm?: 'rolled-back' | 'uninstalled' | 'failed' }
  onlyDryRun?: boolean
  droppedFields?: string[]
  unrecorded?: 'all' | 'some'
}

interface EndWithoutCalls {
  at: number
  result: Result
  commandLine: { helm?: { release?: string }; namespace?: string }
  namespace: string
}

interface Result {
  exitCode?: number
  signal?: string
  startError?: string
  output: string
  cut: boolean
  pipefail?: boolean
}
