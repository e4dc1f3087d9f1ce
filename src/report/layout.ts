import type { WorkloadStatus } from '../engine/outcome.js'
import { groupBy, unique } from '../lists.js'
import { count, join, type Prose, say, words } from '../prose.js'
import type { Block, Tone } from './blocks.js'
import { commandFailure, deployFooter, deployLead } from './layout-deploy.js'
import { explanation, withEachRollbackOnce } from './layout-explanation.js'
import { folds } from './layout-folds.js'
import type { Report, WorkloadReport } from './model.js'

/** How much of a report to show. */
export interface Detail {
  /** `quoted` is the few lines that explain a crash. */
  logs: 'all' | 'quoted' | 'none'
  folds: boolean
  /** Causes explained in full. The rest have their row in the table. */
  explained: number
  rows: number
}

const MOST_WARNINGS_WITH_A_FIX = 3

export const TONES: Record<WorkloadStatus, Tone> = {
  succeeded: 'good',
  failed: 'bad',
  error: 'bad',
  'timed-out': 'late',
  progressing: 'late',
  superseded: 'neutral',
  cancelled: 'neutral'
}

export function layOut(report: Report, detail: Detail): Block[] {
  const { workloads, skipped, missing } = report
  const failure = commandFailure(report)
  const findings = report.findings.filter((each) => each.severity === 'error' && each !== failure)
  const warnings = report.findings.filter(({ severity }) => severity === 'warning')
  const many = workloads.length > 1
  const troubled = workloads.filter(
    (workload) => workload.status !== 'succeeded' && ((!many && !failure) || leadOf(workload))
  )
  const hasOwnHeadline = report.status === 'error' || (failure !== undefined && failure.cause === report.cause)
  const shared = [
    ...groupBy(
      troubled,
      (workload) =>
        `${leadOf(workload)?.cause} ${leadOf(workload)?.title} ${leadOf(workload)?.evidence.find(({ fromLog }) => fromLog)?.text} ${workload.rollback?.status ?? workload.rollback?.text}`
    ).values()
  ]
  return [
    { type: 'heading', text: report.headline, tone: toneOf(report) },
    ...deployLead(report, detail),
    ...findings.flatMap(({ title, advice, yaml }): Block[] => [
      ...(report.status === 'error' ? [] : [paragraph(title)]),
      ...(advice ? [paragraph(advice)] : []),
      ...(yaml ? [{ type: 'code', language: 'yaml', lines: yaml.trimEnd().split('\n') } satisfies Block] : [])
    ]),
    ...(many && !failure ? overview(workloads, detail.rows) : []),
    ...withEachRollbackOnce(shared.slice(0, detail.explained)).flatMap(([first, ...others]): Block[] => [
      ...((many || hasOwnHeadline) && String(first.headline) !== String(report.headline)
        ? [{ type: 'heading', text: first.headline, tone: TONES[first.status], minor: true } satisfies Block]
        : []),
      ...explanation(first, others.slice(0, detail.rows), detail),
      ...(many && detail.folds ? folds(first, detail) : [])
    ]),
    ...(shared.length > detail.explained
      ? [paragraph(say`${count(shared.length - detail.explained, 'more cause')}: see the report file.`)]
      : []),
    ...remarks(workloads, detail.rows),
    ...(warnings.length
      ? [
          list(
            warnings.map(({ title }) => say`⚠️ ${title}`),
            detail.rows
          )
        ]
      : []),
    ...(missing.length
      ? [{ type: 'paragraph', label: 'Missing evidence.', text: join(missing, ' ') } satisfies Block]
      : []),
    ...(skipped.length
      ? [
          { type: 'paragraph', label: 'Not followed:' } satisfies Block,
          list(
            skipped.map(({ kind, name, reason }) => say`${`${kind}/${name}`}: ${reason}`),
            detail.rows
          )
        ]
      : []),
    ...deployFooter(report),
    ...(!many && detail.folds && troubled[0] ? folds(troubled[0], detail) : [])
  ]
}

function toneOf({ status, unconfirmed, deploy }: Report): Tone {
  if (deploy?.running && status === 'failed') return 'late'
  return unconfirmed ? 'warning' : TONES[status]
}

function leadOf({ findings }: WorkloadReport): WorkloadReport['findings'][number] | undefined {
  return findings.find(({ severity }) => severity === 'error')
}

function paragraph(text: Prose): Block {
  return { type: 'paragraph', text }
}

function list(items: readonly Prose[], most: number): Block {
  return {
    type: 'list',
    items: [...items.slice(0, most), ...(items.length > most ? [say`and ${items.length - most} more`] : [])]
  }
}

function overview(workloads: readonly WorkloadReport[], most: number): Block[] {
  const rows = workloads.slice(0, most).map((workload) => {
    const { namespace, name, kind, apiGroup, status, readyPods, desiredPods } = workload
    const cause = leadOf(workload)?.cause
    return [
      say`${apiGroup && say`${kind} `}${`${namespace}/${name}`}`,
      say`${words(status)}${cause && say` ${cause}`}`,
      kind === 'Job' ? say`Job` : apiGroup && !desiredPods ? say`–` : say`${readyPods}/${desiredPods}`
    ]
  })
  const rest = workloads.length - rows.length
  return [
    { type: 'table', head: ['Workload', 'Result', 'Ready'], rows },
    ...(rest ? [paragraph(say`And ${rest} more: see the report file.`)] : [])
  ]
}

/** One line for each warning, however many workloads share it. */
function remarks(workloads: readonly WorkloadReport[], most: number): Block[] {
  const idle = (cause: string): boolean => cause === 'advice/nothing-rolled-out'
  // Most deploys leave some workloads as they are; that is news only if they all are.
  const allIdle = workloads.every(({ findings }) => findings.some(({ cause }) => idle(cause)))
  const lines = workloads.flatMap(({ name, status, findings, notes }) => [
    ...findings
      .filter(({ severity, cause }) => severity === 'warning' && (!idle(cause) || allIdle || status !== 'succeeded'))
      .map(({ title, cause, advice, commands }) => {
        const fix = commands.find(({ purpose }) => purpose === 'fix')
        const how = advice ?? fix?.explanation
        return {
          name,
          text: say`${title}${how && say` ${how}`}`,
          key: idle(cause) ? cause : String(title),
          fix: fix?.run
        }
      }),
    ...(status === 'succeeded' ? notes.map((text) => ({ name, text, key: String(text), fix: undefined })) : [])
  ])
  const groups = [...groupBy(lines, ({ key }) => key).values()].map(([first, ...others]) => ({
    text: say`⚠️ ${workloads.length > 1 && say`${first.name}${others.length > 0 && say` and ${others.length} more`}: `}${first.text}`,
    fixes: unique([first, ...others].flatMap(({ fix }) => fix ?? []))
  }))
  const withFix = groups.filter(({ fixes }) => fixes.length).slice(0, MOST_WARNINGS_WITH_A_FIX)
  const items = groups.filter((group) => !withFix.includes(group)).map(({ text }) => text)
  return [
    ...withFix.flatMap(({ text, fixes }): Block[] => [
      paragraph(text),
      { type: 'code', language: 'sh', lines: fixes.slice(0, most) }
    ]),
    ...(items.length ? [list(items, most)] : [])
  ]
}
