import type { CauseId } from '../causes/catalogue.js'
import type { Confidence, Fault } from '../causes/fault.js'
import type { Status, WorkloadStatus } from '../engine/outcome.js'
import type { Replacement } from '../fix/place.js'
import type { Prose } from '../prose.js'

/** As JSON, this is the report file. docs/report.schema.json describes it, and fields are only ever added. */
export interface Report {
  schemaVersion: 1
  status: Status
  cause?: CauseId
  reason?: Fault['reason']
  /** On a pass: this commit may not be what runs, or a part of it was not checked. */
  unconfirmed?: boolean
  /** On a pass: someone must look at it, so it gets an annotation and a comment. */
  needsLook?: boolean
  headline: Prose
  seconds: number
  /** About the run as a whole: why the deploy command failed, why it could not observe, and warnings about objects that it did not follow. */
  findings: Finding[]
  deploy?: DeployReport
  /** Set if the deploy command was only checked. `deleted` is what it would delete, as `kind/name`. */
  check?: { objects: number; deleted: string[]; notChecked: Prose[] }
  /** Failures first. */
  workloads: WorkloadReport[]
  skipped: { kind: string; name: string; reason: Prose }[]
  /** Evidence that could not be read. */
  missing: Prose[]
  rolledBack: boolean
  /** The findings' diffs, for `git apply`. It has lines of context, so it is a file of its own and not part of the JSON. */
  patch?: string
}

export interface DeployReport {
  /** Those that were watched while the command ran. */
  namespaces: readonly string[]
  running?: boolean
  exitCode?: number
  signal?: string
  seconds?: number
  rolledBackBy?: 'Helm' | 'command'
  /** Helm took a first install back. */
  uninstalled?: boolean
  /** Helm tried to take the release back, and that failed too. */
  rollbackFailed?: boolean
  /** Wrappers can't work on this machine, so only the watch saw what it did. */
  unrecorded?: boolean
  /** What its calls created, changed and deleted, without Helm's hooks. */
  objects?: { kind: string; name: string; namespace?: string; action: 'created' | 'changed' | 'deleted' }[]
  applied: string[]
  notApplied: string[]
  /** After a command that failed: a line for each workload that has no finding to say it. */
  servingNow: Prose[]
}

export interface WorkloadReport {
  kind: string
  /** Only for a custom resource. */
  apiGroup?: string
  /** Only where the deploy command wrote to another cluster than the step's. */
  context?: string
  /** It is a Helm hook. */
  hook?: boolean
  namespace: string
  name: string
  status: WorkloadStatus
  headline: Prose
  revision?: number
  lastGoodRevision?: number
  /** False where the last good revision merely left no sign of failure. */
  lastGoodConfirmed?: boolean
  images: string[]
  readyPods: number
  desiredPods: number
  /** Whether users are affected. */
  serving?: { state: 'serving' | 'degraded' | 'down'; text: Prose }
  /** The tool that would overwrite a patch. */
  managedBy?: string
  findings: Finding[]
  changes: TemplateDifference[]
  /** What the clocks did, and what to know about a pass. */
  notes: Prose[]
  rollback?: { written: boolean; revision?: number; status?: WorkloadStatus; text: Prose; findings: Finding[] }
  revisions: { number: number; name: string; images: string[]; pods: number; ready: number }[]
  pods: { name: string; revision?: number; state: string; restarts: number; node?: string }[]
  logs: { pod: string; container: string; crashed: boolean; lines: string[] }[]
  events: { at: string; object: string; type: string; reason: string; times: number; pods?: number; message: string }[]
  timeline: { at: string; text: Prose }[]
}

export interface Finding {
  cause: CauseId
  reason?: Fault['reason']
  severity: 'error' | 'warning'
  confidence: Confidence
  title: Prose
  advice?: Prose
  /** The fault lies with the cluster, not with this change. */
  outside?: boolean
  container?: string
  pods: number
  /** The line that sets the field at fault, in a file that is as Git has it. `url` is added on publishing. */
  location?: { file: string; line: number; url?: string }
  /** What sets that field: a key of a chart's values, or a flag of the command, which has no `location`. */
  origin?: Prose
  /** The fix in the repository. Rendering with all of it applied gave the wanted values. */
  diff?: Replacement[]
  /** The error's stack frames in the app's own code, deepest first, with the image's paths. */
  frames?: { file: string; line: number }[]
  /** The line of the checkout at which the app failed. */
  source?: { file: string; line: number; url?: string }
  evidence: { text: string; fromLog: boolean; times?: number; seconds?: number }[]
  commands: { purpose: 'fix' | 'rollback' | 'inspect'; run: string; explanation: Prose; fromLog?: boolean }[]
  /** A manifest to apply, such as the Role needed. */
  yaml?: string
}

export interface TemplateDifference {
  field: string
  before?: string
  after?: string
  /** To the first finding. */
  relevant: boolean
}
