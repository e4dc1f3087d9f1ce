import { causeOf } from '../../causes/catalogue.js'
import type { Fault } from '../../causes/fault.js'
import type { Problem } from '../../causes/release/change.js'
import type { Touched } from '../../deploy/release/change.js'
import type { Edit } from '../../fix/edit.js'
import { say } from '../../prose.js'
import type { Outcome, RunVerdict } from '../outcome.js'

export type FoundProblem = Problem & { namespace: string }

/** It fails the step or makes a comment, so it must rest on a new read. */
export function isSerious({ broke, cause }: Problem): boolean {
  return Boolean(broke) || !causeOf(cause).repeats
}

/** Joins what the checks of the release found to the verdict on its workloads. Each thing is said once. */
export function withProblems(verdict: RunVerdict, found: readonly FoundProblem[], onlyWarns: boolean): RunVerdict {
  const isTold = (problem: FoundProblem): boolean =>
    verdict.outcomes.some((outcome) => outcome.faults.some((fault) => tells(fault, outcome, problem)))
  const problems = found.filter((problem) => !isTold(problem))
  const outcomes = verdict.outcomes.map((outcome) => ({
    ...outcome,
    faults: outcome.faults.map((fault) => withBinding(fault, outcome, found)),
    warnings: outcome.warnings.filter((warning) => !problems.some((problem) => replaces(problem, warning, outcome)))
  }))
  const broken = verdict.status === 'succeeded' && !onlyWarns ? problems.filter(({ broke }) => broke) : []
  const warnings = problems
    .filter((problem) => !broken.includes(problem))
    .map((problem) => ({ fault: { ...problem, title: say`${problem.title}.` } }))
  const [lead] = broken
  if (!lead) return { ...verdict, outcomes, warnings: [...warnings, ...(verdict.warnings ?? [])] }
  const isNews = ({ cause }: Fault): boolean => cause !== 'advice/nothing-rolled-out'
  return {
    ...verdict,
    status: 'failed',
    cause: lead.cause,
    unconfirmed: undefined,
    headline: say`${lead.namespace} is deployed, but ${lead.title}${broken.length > 1 && say` (and ${broken.length - 1} more)`}`,
    outcomes: outcomes.map((outcome) => ({ ...outcome, warnings: outcome.warnings.filter(isNews) })),
    broken,
    warnings: [...warnings, ...(verdict.warnings ?? []).filter(({ fault }) => isNews(fault))]
  }
}

/** A release of only CronJobs never starts a pod, and a comment on that would repeat with every deploy. */
export function withCronJobs(verdict: RunVerdict, [name, ...more]: readonly string[]): RunVerdict {
  const { status, outcomes, warnings = [] } = verdict
  if (!name || outcomes.length || status !== 'succeeded') return verdict
  const others = warnings.filter(({ fault }) => fault.cause !== 'advice/nothing-rolled-out')
  const fault: Fault = {
    cause: 'advice/cronjob-not-run',
    title: say`Only the template was checked. Whether the image exists and the app works shows at the next run.`
  }
  return {
    ...verdict,
    unconfirmed: others.some((each) => each.fault.cause === 'advice/earlier-step-failed') || undefined,
    headline: say`The deploy command applied CronJob ${name}${more.length > 0 && say` and ${more.length} more`}`,
    warnings: [...others, { fault }]
  }
}

/** "Nothing was rolled out" would read as "nothing happened". */
export function withDeletions(verdict: RunVerdict, deleted: readonly Touched[]): RunVerdict {
  const [first, ...more] = deleted
  // Their controller starts others.
  if (deleted.some(({ kind }) => kind === 'Pod' || kind === 'ReplicaSet')) return verdict
  const { status, unconfirmed, outcomes } = verdict
  const isIdle = outcomes.length > 0 && outcomes.every(({ unchanged }) => unchanged?.sure)
  if (!first || !isIdle || status !== 'succeeded' || unconfirmed) return verdict
  const what = say`${`${first.kind.toLowerCase()}/${first.name}`}${more.length > 0 && say` and ${more.length} more`}`
  return { ...verdict, headline: say`The deploy command deleted ${what}, and started no new pods` }
}

function bearsOn({ namespace, workloads }: FoundProblem, { target }: Outcome): boolean {
  return namespace === target.namespace && Boolean(workloads?.includes(target.name))
}

function sharesField(one: Fault, other: Fault): boolean {
  const placeOf = ({ object: { kind, namespace, name }, path }: Edit): string => String([kind, namespace, name, path])
  return Boolean(one.edits?.some((edit) => other.edits?.some((each) => placeOf(each) === placeOf(edit))))
}

/** A workload's own fault has the pods as evidence. */
function tells(fault: Fault, outcome: Outcome, problem: FoundProblem): boolean {
  return (
    (bearsOn(problem, outcome) && fault.cause === problem.cause) ||
    (fault.cause === problem.cause && sharesField(fault, problem)) ||
    isBindingOf(problem, fault, outcome)
  )
}

/** The check knows the state before, which a workload's warning does not. */
function replaces(problem: FoundProblem, warning: Fault, outcome: Outcome): boolean {
  const isAboutConfig = warning.cause.startsWith('advice/config-') && problem.cause.startsWith('config/')
  return (
    (problem.namespace === outcome.target.namespace && String(warning.title) === `${problem.title}.`) ||
    (Boolean(problem.broke) && sharesField(warning, problem)) ||
    (isAboutConfig && bearsOn(problem, outcome))
  )
}

function isBindingOf(problem: FoundProblem, { reason }: Fault, outcome: Outcome): boolean {
  return reason === 'rbac-forbidden' && problem.subject?.kind === 'RoleBinding' && bearsOn(problem, outcome)
}

/** The release has the role that the app lacks, so no new one is offered. */
function withBinding(fault: Fault, outcome: Outcome, problems: readonly FoundProblem[]): Fault {
  const binding = problems.find((problem) => isBindingOf(problem, fault, outcome))
  if (!binding) return fault
  const others = fault.commands?.filter(({ purpose }) => purpose !== 'fix') ?? []
  return {
    ...fault,
    advice: say`${binding.title}. ${binding.advice}`,
    edits: binding.edits,
    commands: [...(binding.commands ?? []), ...others]
  }
}
