import { isClusterWide } from '../../causes/deploy/built-in-kinds.js'
import { explainCommandFailure } from '../../causes/deploy/explain.js'
import { stuckAfterUndo } from '../../causes/deploy/stuck-pod.js'
import type { Fault, Quote } from '../../causes/fault.js'
import { quoteLastLines } from '../../causes/rollout/job.js'
import type { CommandEnd, CommandFailure, CommandRun } from '../../deploy/run.js'
import type { Rollout } from '../../kinds/workload.js'
import { resourceName } from '../../kube/kubectl.js'
import { keyOf } from '../../kube/objects.js'
import { readyCount } from '../../kube/pods.js'
import { unique } from '../../lists.js'
import { type Prose, say } from '../../prose.js'
import { hookOf } from '../../targets/helm.js'
import { labelOf } from '../../targets/target.js'
import type { CommandSummary, Outcome, RunVerdict } from '../outcome.js'
import { appImages, servingOf, stillRunning } from '../rollout/serving.js'
import type { WorkloadState } from '../state.js'
import { type CommandOutcome, outcomeOfCommand } from './outcome.js'
import { whenSucceeded } from './pass.js'

type Workloads = ReadonlyMap<string, WorkloadState>

/** Joins the deploy command's result to the verdict on the workloads. */
export function withCommand(verdict: RunVerdict, run: CommandRun, workloads: Workloads, cancelled = false): RunVerdict {
  const { end, namespaces } = run
  if (!end || cancelled) {
    const command = { namespaces, running: !end, applied: [], notApplied: [], servingNow: [] }
    const headline = say`The job was cancelled while the deploy command ran, so the deploy may be half done`
    return { ...verdict, ...(cancelled && !end && { status: 'cancelled', headline }), command }
  }
  const outcome = outcomeOfCommand(end)
  const outcomes = verdict.outcomes.map((each) => afterUndo(each, workloads.get(keyOf(each.target))))
  const command = summaryOf(run, end, outcome, workloads)
  const joined = { ...verdict, outcomes, command }
  return end.failure && (outcome.failed || verdict.status !== 'failed')
    ? whenFailed(joined, end.failure, outcome, workloads)
    : whenSucceeded(joined, end, namespaces)
}

function whenFailed(
  verdict: RunVerdict & { command: CommandSummary },
  failure: CommandFailure,
  { wait }: CommandOutcome,
  workloads: Workloads
): RunVerdict {
  const { object, ...explained } = explainCommandFailure(failure)
  const failed = verdict.outcomes.filter(({ status }) => status === 'failed')
  const ours = failed.filter(({ target }) => target.changed || 'delivery' in target || 'appliedBy' in target)
  const candidates = wait ? [...ours, ...failed] : explained.cause === 'deploy/failed' ? ours : []
  const isHook = ({ target: { kind, name } }: Outcome): boolean =>
    wait?.hook ? name === wait.hook : Boolean(wait?.isHook) && (kind === 'Job' || kind === 'BarePod')
  const lead = candidates.find(isHook) ?? candidates[0]
  const outcomes = unique([...(lead ? [lead] : []), ...verdict.outcomes]).map(withoutIdleWarnings)
  const refused = object?.kind && object.name ? [`${object.kind.toLowerCase()}/${object.name}`] : []
  const quotes = [...(wait ? runningJobLog(workloads) : []), ...(explained.quotes ?? [])]
  const command = {
    ...verdict.command,
    notApplied: unique([...verdict.command.notApplied, ...refused]),
    failure: { fault: { ...explained, object, quotes } }
  }
  const others = failed.length - 1
  const { hiddenCall } = failure
  return {
    ...verdict,
    status: 'failed',
    unconfirmed: undefined,
    cause: lead?.faults[0]?.cause ?? explained.cause,
    headline: lead
      ? say`${lead.headline}${others > 0 && say` (and ${others} more)`}`
      : hiddenCall
        ? say`${hiddenCall} failed, though the deploy command went on: ${explained.title}`
        : say`The deploy command failed: ${explained.title}`,
    outcomes,
    command
  }
}

/** Shows what a Job that the command gave up on was doing. */
function runningJobLog(workloads: Workloads): Quote[] {
  const job = [...workloads.values()].find(
    ({ target, revision, verdict }) =>
      target.changed && revision?.workload.goal === 'job' && verdict?.status !== 'succeeded'
  )
  return quoteLastLines(
    [...(job?.revision?.logs.values() ?? [])].findLast(({ crashed, lines }) => !crashed && lines.length)
  )
}

/** After a command that failed, it is no news that nothing rolled out, nor how to improve what it never touched. */
function withoutIdleWarnings(outcome: Outcome): Outcome {
  const isUntouched = outcome.target.changed === false
  const isIdle = ({ cause }: Fault): boolean =>
    cause === 'advice/nothing-rolled-out' || (isUntouched && cause === 'advice/no-readiness-probe')
  return { ...outcome, warnings: outcome.warnings.filter((warning) => !isIdle(warning)) }
}

/** The revision at fault has gone, so there is nothing to patch, to look at or to roll back. */
function afterUndo(outcome: Outcome, state: WorkloadState | undefined): Outcome {
  if (!state?.undone) return outcome
  const { target, current } = state
  const stillApplies = (fault: Fault): Fault => ({
    ...fault,
    commands: fault.commands?.filter(
      ({ purpose, steps }) => purpose === 'fix' && !steps.flat().includes(resourceName(target))
    )
  })
  const gone = { state: 'down', text: say`the deploy command deleted it again.` } as const
  const rollout = current.workload?.goal === 'rollout' ? current.workload : undefined
  const now = rollout ? servingAfterUndo(rollout) : gone
  const serving = state.undone.revision.workload.goal === 'rollout' ? now : undefined
  const warnings = rollout && outcome.status === 'failed' ? stuckAfterUndo(rollout) : []
  return { ...outcome, faults: outcome.faults.map(stillApplies), serving, notes: [], warnings }
}

/** Until the rollback has ended, pods of the revision that was taken back may be what serves. */
function servingAfterUndo(rollout: Rollout): Outcome['serving'] {
  const restored = stillRunning(rollout)
  return restored?.state !== 'serving' && readyCount(rollout.oldPods) ? servingOf(rollout, false) : restored
}

function summaryOf(
  { startedAt, namespaces }: CommandRun,
  { at, exitCode, signal, objects, undo, unrecorded }: CommandEnd,
  { undid, failed }: CommandOutcome,
  workloads: Workloads
): CommandSummary {
  const states = [...workloads.values()]
  const done = (...actions: string[]): string[] =>
    objects.filter(({ action }) => actions.includes(action)).map(resourceName)
  const changed = states.filter(
    ({ target, current: { workload } }) => target.changed && workload && !hookOf(workload.object)
  )
  const takenBack = states.flatMap(({ target, undone }) => (undone ? resourceName(target) : []))
  const wasUndone = states.some(({ undone }) => undone?.revision.workload.goal === 'rollout')
  const applied = unique([...done('created', 'changed'), ...changed.map(({ target }) => resourceName(target))])
  return {
    namespaces,
    exitCode,
    signal,
    duration: at - startedAt,
    rolledBackBy: undid && undo?.helm ? 'Helm' : (undid && failed) || wasUndone ? 'command' : undefined,
    uninstalled: undo?.helm === 'uninstalled' || undefined,
    rollbackFailed: undo?.helm === 'failed' || undefined,
    unrecorded: unrecorded === 'all' || undefined,
    objects: objects.flatMap(({ kind, name, namespace, action }) =>
      action === 'unchanged' || action === 'refused'
        ? []
        : { kind, name, namespace: isClusterWide(kind) ? undefined : namespace, action }
    ),
    applied: applied.filter((name) => !takenBack.includes(name)),
    notApplied: unique(done('refused')).filter((name) => !applied.includes(name)),
    servingNow: failed ? states.flatMap(servingNow) : []
  }
}

/** A workload with a fault says this itself. */
function servingNow({ target, current: { workload }, verdict }: WorkloadState): Prose[] {
  if (workload?.goal !== 'rollout' || verdict?.faults.length) return []
  const isHalfway = workload.older.some(({ pods }) => pods.length) && !workload.complete
  const serving = isHalfway ? servingOf(workload, false) : stillRunning(workload)
  return serving
    ? [say`${labelOf(target)}: ${serving.text}${isHalfway && say` The new pods run ${appImages(workload.template)}.`}`]
    : []
}
