import {
  droppedFields,
  noPodsLeft,
  notChecked,
  nothingDeployed,
  notRecorded,
  notWritten,
  onlyFallback
} from '../../causes/advice/deploy.js'
import type { Fault } from '../../causes/fault.js'
import type { CommandEnd } from '../../deploy/run.js'
import { say } from '../../prose.js'
import { isWorkload, labelOf, type Skipped } from '../../targets/target.js'
import type { RunVerdict } from '../outcome.js'

/** The verdict after a command that succeeded. It gets no tick for what was not checked. */
export function whenSucceeded(verdict: RunVerdict, end: CommandEnd, namespaces: readonly string[]): RunVerdict {
  const { status, outcomes, headline } = verdict
  if (status === 'error')
    return { ...verdict, headline: say`The deploy command succeeded, but its result is not known. ${headline}` }
  const noted = withWarnings(verdict, [
    ...(end.droppedFields ? [droppedFields(end.droppedFields)] : []),
    ...(end.unrecorded === 'some' ? [notRecorded()] : [])
  ])
  const lead = end.onlyDryRun ? say`The deploy command was only a dry run` : say`The deploy command succeeded`
  if (!outcomes.length) {
    return {
      ...withWarnings(noted, [nothingDeployed(namespaces, end.onlyDryRun)]),
      status: 'succeeded',
      unconfirmed: true,
      headline: end.onlyDryRun
        ? say`${lead}, so nothing was deployed`
        : say`${lead}, but it changed no workload, so nothing was checked`
    }
  }
  if (status !== 'succeeded') return noted
  const unwritten = outcomes.flatMap(({ target }) => (isWorkload(target) && target.unwritten ? labelOf(target) : []))
  if (unwritten.length) {
    const more = unwritten.length > 1 && say` and ${unwritten.length - 1} more`
    const sentence = say`${lead}${end.onlyDryRun ? say`, so it` : say`, but it`} did not deploy ${unwritten[0]}${more}`
    return { ...withWarnings(noted, [notWritten(unwritten)]), unconfirmed: true, headline: sentence }
  }
  const lasting = outcomes.filter(({ target }) => target.kind !== 'Job' && target.kind !== 'BarePod')
  const isEmpty =
    lasting.length > 0 &&
    lasting.every(({ warnings }) => warnings.some(({ cause }) => cause === 'advice/zero-replicas'))
  return isEmpty ? { ...withWarnings(noted, [noPodsLeft()]), unconfirmed: true } : noted
}

/** A pass is not confirmed while a part of the deploy could not be looked at. */
export function withSkipped(verdict: RunVerdict, skipped: readonly Skipped[]): RunVerdict {
  const unchecked = skipped.filter((each) => each.unchecked)
  const [first] = unchecked
  const notFollowed = [...skipped.filter(({ hasFallback }) => !hasFallback), ...verdict.skipped]
  if (verdict.status !== 'succeeded' || !first) return { ...verdict, skipped: notFollowed }
  const more = unchecked.length > 1 && say` and ${unchecked.length - 1} more`
  const names = say`${`${first.kind}/${first.name}`}${more}`
  const others = verdict.warnings?.filter(({ fault }) => fault.cause !== 'advice/nothing-rolled-out') ?? []
  return {
    ...verdict,
    unconfirmed: true,
    headline: unchecked.every(({ hasFallback }) => hasFallback)
      ? say`The deploy command succeeded, but only with a fallback for ${names}`
      : say`The deploy command succeeded, but ${names} could not be checked`,
    warnings: [{ fault: first.hasFallback ? onlyFallback(first) : notChecked(first) }, ...others],
    skipped: notFollowed
  }
}

function withWarnings(verdict: RunVerdict, faults: readonly Fault[]): RunVerdict {
  return faults.length
    ? { ...verdict, warnings: [...faults.map((fault) => ({ fault })), ...(verdict.warnings ?? [])] }
    : verdict
}
