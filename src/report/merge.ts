import { STATUSES } from '../engine/outcome.js'
import { uniqueBy } from '../lists.js'
import { type Prose, say } from '../prose.js'
import type { Redactor } from '../redact/redactor.js'
import type { Report } from './model.js'
import { redactProse } from './redact.js'
import { isCleanPass } from './warnings.js'

interface ClusterReport {
  report: Report
  place?: { context: string }
}

/** One report for a deploy to several clusters, led by the worst. Those in which nothing was followed are left out. */
export function mergeReports<Part extends ClusterReport>(parts: readonly Part[], redactor: Redactor): Part {
  const followed = parts.filter(
    ({ report }) =>
      report.workloads.length ||
      report.status === 'error' ||
      report.findings.some((each) => each.cause !== 'advice/nothing-rolled-out' && !each.cause.startsWith('deploy/'))
  )
  const rank = ({ report }: Part): number =>
    STATUSES.indexOf(report.status) * 2 +
    Number(report.status === 'succeeded' ? isCleanPass(report) : report.cause?.startsWith('deploy/'))
  const sorted = (followed.length ? followed : parts).toSorted((one, other) => rank(one) - rank(other))
  const [lead] = sorted as [Part]
  if (parts.length === 1) return lead
  const inContext = ({ place }: Part, text: Prose): Prose =>
    say`In context ${redactProse(say`${place?.context}`, redactor)}: ${text}`
  const once = <Item>(items: readonly Item[]): Item[] => uniqueBy(items, (item) => JSON.stringify(item))
  const reports = sorted.map(({ report }) => report)
  const more = followed.length > 1 && say` (1 of ${followed.length} clusters)`
  const report: Report = {
    ...lead.report,
    headline: followed.length ? say`${inContext(lead, lead.report.headline)}${more}` : lead.report.headline,
    seconds: Math.max(...reports.map(({ seconds }) => seconds)),
    workloads: sorted.flatMap((part) =>
      part.report.workloads.map((each) => ({
        ...each,
        context: redactor.text(part.place?.context ?? ''),
        headline: inContext(part, each.headline)
      }))
    ),
    skipped: once(reports.flatMap(({ skipped }) => skipped)),
    missing: once(reports.flatMap(({ missing }) => missing)),
    patch: reports.find(({ patch }) => patch)?.patch,
    rolledBack: reports.some(({ rolledBack }) => rolledBack)
  }
  return { ...lead, report }
}
