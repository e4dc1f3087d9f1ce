import type { CommandSummary, RunVerdict } from '../engine/outcome.js'
import type { UserError } from '../errors.js'
import { count, join, type Prose, say, words } from '../prose.js'
import type { Redactor } from '../redact/redactor.js'
import type { SearchGaps } from '../targets/target.js'
import { SECOND } from '../time.js'
import { type Publishing, toFinding } from './findings.js'
import { couldHaveMattered } from './missing.js'
import type { DeployReport, Finding, Report } from './model.js'
import { redactAll } from './redact.js'
import { withKindOfPass } from './warnings.js'
import { withheldLogNote, withoutLog } from './without-log.js'
import { reportWorkload } from './workload.js'

const MOST_GROUPS_NAMED = 3

export interface RunFacts {
  /** Optional reads that failed. */
  missing: readonly { subject: string; reason: string }[]
  unsearched?: SearchGaps['unsearched']
  elapsed: number
  patch?: string
}

export function buildReport(
  verdict: RunVerdict,
  { missing, unsearched = [], elapsed, patch }: RunFacts,
  publishing: Publishing
): Report {
  const { status, cause, headline, outcomes, skipped, warnings = [], broken = [], error, command } = verdict
  const failure = command?.failure
  const lead = outcomes[0]?.faults[0]
  const report: Report = {
    schemaVersion: 1,
    status,
    cause,
    reason: lead && lead.cause === cause ? lead.reason : undefined,
    unconfirmed: verdict.unconfirmed,
    headline,
    seconds: inSeconds(elapsed),
    findings: [
      ...(failure ? [toFinding(failure.fault, 'error', publishing)] : []),
      ...(error ? [errorFinding(error)] : []),
      ...broken.map((fault) => toFinding(fault, 'error', publishing)),
      ...warnings.map(({ fault }) => toFinding(fault, 'warning', publishing))
    ],
    deploy: command && reportCommand(command),
    workloads: outcomes.map((outcome) => reportWorkload(outcome, publishing)),
    skipped,
    missing: [
      ...missing
        .filter(({ subject }) => couldHaveMattered(subject, verdict))
        .map(({ subject, reason }) => say`The ${words(subject)} could not be read (${reason}).`),
      // It matters on a pass too: an object that was not found gets no warning.
      ...unsearched.map(notSearched),
      ...withheldLogNote(verdict, publishing)
    ],
    rolledBack: outcomes.some(({ rollback }) => rollback?.written)
  }
  // The patch was checked line by line, and would not apply with a line cut or hidden.
  return { ...redactAll(withKindOfPass(publishing.logLines ? report : withoutLog(report)), publishing.redactor), patch }
}

function reportCommand({ failure: _, duration, ...rest }: CommandSummary): DeployReport {
  return { ...rest, seconds: duration === undefined ? undefined : inSeconds(duration) }
}

function notSearched({ reason, groups }: { reason: string; groups: readonly string[] }): Prose {
  if (!groups.length) return say`The search for the release's custom resources did not finish (${reason}).`
  const more = groups.length - MOST_GROUPS_NAMED
  const where = say`${join(groups.slice(0, MOST_GROUPS_NAMED))}${more > 0 && say` or ${count(more, 'other API group')}`}`
  return say`If the release has custom resources in ${where}, they could not be read (${reason}).`
}

/** For a run that ended before it saw any workload. */
export function bareReport(
  status: 'error' | 'cancelled',
  headline: Prose,
  redactor: Redactor,
  elapsed: number,
  error?: UserError
): Report {
  const findings = error ? [errorFinding(error)] : []
  const cause = status === 'error' ? (error?.id ?? 'rollout/unknown') : undefined
  return redactAll(
    {
      schemaVersion: 1,
      status,
      cause,
      headline,
      seconds: inSeconds(elapsed),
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

function inSeconds(milliseconds: number): number {
  return Math.round(milliseconds / (SECOND / 10)) / 10
}
