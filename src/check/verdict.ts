import { familyOf } from '../causes/fault.js'
import type { Problem } from '../causes/release/change.js'
import { isSerious } from '../engine/command/release.js'
import type { RunVerdict } from '../engine/outcome.js'
import { uniqueBy } from '../lists.js'
import { count, type Prose, say } from '../prose.js'
import type { Policy } from '../settings/settings.js'

const titleOf = ({ title }: Problem): string => String(title)

/** Two checks may find one fault, each in its own words. */
function remedyOf(problem: Problem): string {
  const { cause, broke, edits = [] } = problem
  if (!edits.some(({ change }) => change)) return titleOf(problem)
  return JSON.stringify([
    cause,
    broke,
    edits.map(({ object: { kind, namespace, name }, path }) => [kind, namespace, name, path])
  ])
}

/** `where` is absent if there was no cluster. */
export function checkVerdict(
  found: readonly Problem[],
  objects: number,
  where: Prose | undefined,
  { onUnreachable }: Policy
): RunVerdict {
  // Nothing is deployed yet, so there is nothing to patch, delete or restart.
  const problems = uniqueBy(uniqueBy(found, titleOf), remedyOf).map((problem) => ({
    ...problem,
    broke: problem.broke && !(onUnreachable === 'warn' && familyOf(problem) === 'traffic'),
    commands: problem.commands?.filter(({ purpose }) => purpose === 'inspect')
  }))
  const broken = problems.filter(({ broke }) => broke)
  const others = problems.filter(({ broke }) => !broke)
  const warnings = others.map((problem) => ({ fault: { ...problem, title: say`${problem.title}.` } }))
  const shared = { outcomes: [], skipped: [], warnings }
  const [lead] = broken
  if (lead) {
    const more = broken.length > 1 && say` (and ${broken.length - 1} more)`
    const headline = say`A deploy of this${where && say` to ${where}`} would fail: ${lead.title}${more}`
    return { ...shared, status: 'failed', cause: lead.cause, headline, broken }
  }
  const alerts = others.filter(isSerious).length
  const checked = say`Checked ${count(objects, 'object')} ${where ? say`against ${where}` : say`with no cluster`}`
  const result = alerts ? say`${count(alerts, 'warning')}` : say`no fault found`
  return { ...shared, status: 'succeeded', headline: say`${checked}: ${result}` }
}
