import type { UserError } from '../errors.js'
import type { Outcome, Status, WorkloadStatus } from '../follow/outcome.js'
import { count, type Prose, say, words } from '../prose.js'
import type { Redactor } from '../redact/redactor.js'
import type { Skipped } from '../targets/target.js'
import { SECOND } from '../time.js'
import type { Finding, Report, WorkloadReport } from './model.js'
import { redactAll } from './redact.js'
import { type Circumstances, reportWorkload } from './workload.js'

/** The worst first. */
const STATUSES: readonly WorkloadStatus[] = [
  'failed',
  'error',
  'timed-out',
  'cancelled',
  'superseded',
  'progressing',
  'succeeded'
]

export interface Results {
  outcomes: readonly Outcome[]
  skipped: readonly Skipped[]
  missing: readonly { subject: string; reason: string }[]
  refusal?: UserError
  elapsed: number
}

export function buildReport(
  { outcomes, skipped, missing, refusal, elapsed }: Results,
  circumstances: Circumstances
): Report {
  const workloads = outcomes
    .map((outcome) => reportWorkload(outcome, circumstances))
    .sort((one, other) => STATUSES.indexOf(one.status) - STATUSES.indexOf(other.status))
  const [worst] = workloads
  // Sight can be lost while others are given a moment after a failure, and the failure stands.
  const blind = refusal && worst?.status !== 'failed'
  const status = (
    blind ? 'error' : worst?.status === 'progressing' ? 'failed' : (worst?.status ?? 'cancelled')
  ) satisfies Status
  const report: Report = {
    schemaVersion: 1,
    status,
    cause: blind ? refusal.id : worst?.findings.find(({ severity }) => severity === 'error')?.cause,
    headline: blind ? refusal.sentence : headlineOf(workloads),
    seconds: Math.round(elapsed / (SECOND / 10)) / 10,
    findings: refusal ? [errorFinding(refusal)] : [],
    workloads,
    skipped: [...skipped],
    missing:
      status === 'succeeded'
        ? []
        : missing.map(({ subject, reason }) => say`The ${words(subject)} could not be read (${reason}).`),
    rolledBack: workloads.some(({ rollback }) => rollback?.written)
  }
  return redactAll(report, circumstances.redactor)
}

/** For a run that ended before it saw any workload. */
export function bareReport(
  status: 'error' | 'cancelled',
  headline: Prose,
  redactor: Redactor,
  refusal?: UserError
): Report {
  const findings = refusal ? [errorFinding(refusal)] : []
  const cause = status === 'error' ? (refusal?.id ?? 'rollout/unknown') : undefined
  const seconds = Math.round(performance.now() / (SECOND / 10)) / 10
  return redactAll(
    {
      schemaVersion: 1,
      status,
      cause,
      headline,
      seconds,
      findings,
      workloads: [],
      skipped: [],
      missing: [],
      rolledBack: false
    },
    redactor
  )
}

function errorFinding({ id, sentence, help }: UserError): Finding {
  return {
    cause: id,
    severity: 'error',
    confidence: 'high',
    title: sentence,
    advice: help?.advice,
    yaml: help?.yaml,
    pods: 0,
    evidence: [],
    commands: []
  }
}

function headlineOf(workloads: readonly WorkloadReport[]): Prose {
  const [worst] = workloads
  if (!worst) return say`The job was cancelled before the first look at the cluster`
  if (workloads.length === 1) return worst.headline
  const all = count(workloads.length, 'workload')
  if (worst.status !== 'succeeded') {
    const others = workloads.filter(({ status }) => status === worst.status).length - 1
    return say`${worst.headline} (${others ? say`and ${others} more` : say`1`} of ${all})`
  }
  const idle = workloads.filter(({ findings }) => findings.some(({ cause }) => cause === 'advice/nothing-rolled-out'))
  if (idle.length < workloads.length)
    return say`All ${all} are healthy: ${workloads.length - idle.length} rolled out${idle.length > 0 && say`, ${idle.length} unchanged`}`
  const sure = idle.every(({ findings }) =>
    findings.some(({ cause, confidence }) => cause === 'advice/nothing-rolled-out' && confidence === 'high')
  )
  return say`All ${all} are healthy, but nothing was rolled out${!sure && say` while this step watched`}`
}
