import { advise, nothingRolledOut } from '../causes/advice/rules.js'
import { mergeFaults } from '../causes/diagnose.js'
import type { Fault } from '../causes/fault.js'
import { rollbackCommand } from '../causes/rollback-command.js'
import { expectsSomething } from '../follow/expectation.js'
import { labelOf } from '../follow/narrator.js'
import { type Times, unchangedDeploy } from '../follow/novelty.js'
import type { Outcome, RollbackOutcome } from '../follow/outcome.js'
import { readyCount } from '../kinds/rollout.js'
import { managerOf } from '../kube/manager.js'
import { imagesOf } from '../kube/pods.js'
import { count, duration, type Prose, say, words } from '../prose.js'
import type { Policy } from '../settings/settings.js'
import { describeChanges } from './changes.js'
import { detailsOf, NO_DETAILS } from './details.js'
import { type Publishing, toFinding } from './findings.js'
import type { Finding, WorkloadReport } from './model.js'
import { appImages, clockNotes, servingOf, tightDeadline } from './notes.js'

const MOST_FAULTS = 5
const NOTHING_TO_UNDO = new Set<Fault['cause'] | undefined>(['rollout/stale-pod', 'rollout/timeout-too-short'])

export interface Circumstances extends Times, Publishing {
  policy: Policy
}

export function reportWorkload(outcome: Outcome, circumstances: Circumstances): WorkloadReport {
  const { target, verdict, course, rollback } = outcome
  const { policy, redactor } = circumstances
  const rollout = course?.rollout ?? outcome.rollout
  const passed = verdict.status === 'succeeded'
  const faults = mergeFaults(verdict.faults).slice(0, MOST_FAULTS)
  const [lead] = faults
  const unchanged = expectsSomething(policy) ? undefined : unchangedDeploy(outcome, circumstances)
  // If this deploy changed nothing, a revision that has long gone is no yardstick.
  const good = unchanged?.sure && !course?.good?.proven ? undefined : course?.good
  const changes =
    good && rollout && !passed
      ? describeChanges(good.revision.template, rollout.template, lead?.fields ?? [], redactor)
      : []
  const gone = verdict.status === 'superseded' || lead?.cause === 'rollout/deleted'
  const offersWayBack =
    rollout &&
    !gone &&
    !rollback?.written &&
    !NOTHING_TO_UNDO.has(lead?.cause) &&
    /^(failed|timed-out)$/.test(verdict.status)
  const back = offersWayBack ? rollbackCommand(rollout, good) : undefined
  const warnings =
    course && !gone
      ? [
          unchanged && nothingRolledOut(course.scene, unchanged.age, unchanged.sure),
          passed ? tightDeadline(course) : undefined,
          ...advise(course.scene)
        ]
      : []
  const asFinding = (fault: Fault, severity: Finding['severity']): Finding =>
    toFinding(fault, severity, target.source, circumstances)
  const withCommands = (fault: Fault, index: number): Fault => ({
    ...fault,
    outside: fault.outside || unchanged?.sure,
    // A patch is made against the failed template, which a rollback has replaced.
    commands: [...(rollback?.written ? [] : (fault.commands ?? [])), ...(back && index === 0 ? [back] : [])].sort(
      byPurpose
    )
  })

  return {
    kind: target.kind,
    namespace: target.namespace,
    name: target.name,
    status: verdict.status,
    headline: headlineOf(outcome, lead, unchanged, circumstances),
    revision: rollout?.target?.number,
    lastGoodRevision: good?.revision.number,
    lastGoodConfirmed: good?.proven,
    images: rollout ? imagesOf(rollout.template.spec) : [],
    readyPods: readyCount(rollout?.newPods ?? []),
    desiredPods: rollout?.desired ?? 0,
    serving:
      rollout && !passed && !gone
        ? course
          ? servingOf(rollout, Boolean(lead?.cause.startsWith('crash/')))
          : stillRunning(rollout)
        : undefined,
    managedBy: rollout && managerOf(rollout.workload)?.tool,
    findings: [
      ...faults.map((fault, index) => asFinding(withCommands(fault, index), 'error')),
      ...warnings.flatMap((warning) => (warning ? [asFinding(warning, 'warning')] : []))
    ],
    changes,
    notes: [rollout?.remark, ...(course && !passed ? clockNotes(course, verdict, policy) : [])].filter(
      (note) => typeof note === 'object'
    ),
    rollback: rollback && reportRollback(rollback, circumstances),
    ...(course && !passed ? detailsOf(course, verdict, policy.logLines) : NO_DETAILS)
  }
}

function byPurpose(one: { purpose: string }, other: { purpose: string }): number {
  const order = ['fix', 'rollback', 'inspect']
  return order.indexOf(one.purpose) - order.indexOf(other.purpose)
}

/** For a workload that the expected revision never reached, or has left again. */
function stillRunning({
  newPods,
  desired,
  target,
  template,
  job
}: NonNullable<Outcome['rollout']>): WorkloadReport['serving'] {
  const ready = readyCount(newPods)
  if (job) return undefined
  return {
    state: ready >= desired ? 'serving' : ready ? 'degraded' : 'down',
    text: say`${ready} of ${desired} pods of revision ${target?.number} (${appImages(template)}) are ready.`
  }
}

function headlineOf(
  { target, verdict, course }: Outcome,
  lead: Fault | undefined,
  unchanged: { sure: boolean } | undefined,
  { stepStartedAt, policy }: Circumstances
): Prose {
  const isJob = target.kind === 'Job'
  const name = say`${isJob && say`Job `}${labelOf(target)}`
  const suspected = lead && say`; suspected cause: ${lead.title}`
  switch (verdict.status) {
    case 'succeeded': {
      if (isJob || !course) return say`${name} completed`
      const { desired, template, remark } = course.rollout
      if (!desired)
        return remark
          ? say`${name} is healthy, but its partition let nothing roll out`
          : say`${name} is applied, but runs no pods`
      const pods = say`${count(desired, 'pod')} ready on ${appImages(template)}`
      if (!unchanged) return say`${name} rolled out: ${pods}`
      return say`${name} is healthy, but nothing was rolled out${!unchanged.sure && say` while this step watched`}: ${pods}`
    }
    case 'failed':
      return say`${name} ${words(isJob ? 'failed' : 'did not roll out')}: ${lead?.title}`
    case 'timed-out':
      return say`${name} ${policy.wait ? say`timed out after ${duration(verdict.at - stepStartedAt)}` : say`has not finished`}: ${lead?.title}`
    case 'superseded':
      return say`${name} was superseded: ${lead?.title}`
    case 'cancelled':
      return say`${name} had not finished when the job was cancelled${suspected}`
    case 'error':
      return say`${name} had not finished when it was last seen${suspected}`
    case 'progressing':
      return say`${name} had not finished when the step ended${suspected}`
  }
}

function reportRollback(
  { written, revision, outcome, reason }: RollbackOutcome,
  circumstances: Circumstances
): WorkloadReport['rollback'] {
  if (!written) return { written, text: say`${reason}.`, findings: [] }
  const faults = mergeFaults(outcome?.verdict.faults ?? []).slice(0, 1)
  const { status } = outcome?.verdict ?? {}
  const rollout = outcome?.rollout
  const result =
    status === 'succeeded' && rollout
      ? say`It is serving again, with ${count(readyCount(rollout.newPods), 'pod')} ready on ${appImages(rollout.template)}. The manifest still needs the fix.`
      : status === 'failed'
        ? say`That failed too: ${faults[0]?.title}.`
        : say`That had not finished when the step ended (${words(status ?? 'error')}).`
  return {
    written,
    revision,
    status,
    text: say`to revision ${revision}. ${result}`,
    findings: faults.map((fault) => toFinding(fault, 'error', undefined, circumstances))
  }
}
