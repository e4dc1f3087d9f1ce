import type { RunVerdict } from '../engine/outcome.js'
import { Prose, say, withoutLogText } from '../prose.js'
import type { Publishing } from './findings.js'
import { mapParts } from './map-parts.js'
import type { Finding, Report } from './model.js'

/** The report for a place that the app's log may not reach. A new sentence or finding is covered wherever it is. */
export function withoutLog(report: Report): Report {
  const walk = (each: unknown, key = ''): unknown => {
    if (each instanceof Prose) return withoutLogText(each)
    if (Array.isArray(each) && key === 'findings') return each.map((finding) => walk(withoutLogParts(finding)))
    return typeof each === 'object' && each !== null ? mapParts(each, walk) : each
  }
  return walk(report) as Report
}

function withoutLogParts(finding: Finding): Finding {
  const commands = finding.commands.filter(({ fromLog }) => !fromLog)
  const advice =
    commands.length < finding.commands.length
      ? say`${finding.advice} A command is left out, since it would show text from the log.`
      : finding.advice
  const diff = finding.diff?.some(({ fromLog }) => fromLog) ? undefined : finding.diff
  return { ...finding, advice, commands, diff, frames: undefined, source: undefined }
}

/** Says how to get the text, where there was some that a default keeps out. */
export function withheldLogNote({ status, outcomes, command }: RunVerdict, { logWithheld }: Publishing): Prose[] {
  const faults = [...outcomes.flatMap(({ faults }) => faults), ...(command?.failure ? [command.failure.fault] : [])]
  const hasText =
    faults.some(({ quotes }) => quotes?.some(({ fromApp }) => fromApp)) ||
    outcomes.some(({ details }) => details?.logs?.some(({ lines }) => lines.length))
  if (!logWithheld || !hasText || status === 'succeeded') return []
  const why = logWithheld === 'public' ? say`this repository is public` : say`this repository may be public`
  return [say`No log text is shown, since ${why}. To show it, set ${'log-lines'} to ${'30'}.`]
}
