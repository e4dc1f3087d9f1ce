import { unique } from '../lists.js'
import { COMMENT_BYTES, type MarkdownOptions, renderFixed, renderMarkdown } from '../report/markdown.js'
import type { Result } from '../run/doctor.js'
import type { Settings } from '../settings/settings.js'
import { type CommentOutcome, keepComment } from './github/comment.js'
import type { Run } from './github/run.js'

export async function comment(
  { report, settings, place }: Result,
  run: Run,
  signal: AbortSignal
): Promise<CommentOutcome> {
  if (!settings || !place || settings.comment.when === 'never') return {}
  const {
    when,
    logs,
    token = '',
    prNumber,
    key = derivedKey(run, settings, place, report.workloads)
  } = settings.comment
  // Where this commit may not be what runs, an earlier failure is not known to be fixed.
  const passed = report.status === 'succeeded' && !report.unconfirmed
  const create =
    when === 'always' ? !/^(superseded|cancelled)$/.test(report.status) : /^(failed|timed-out)$/.test(report.status)
  if (!create && !passed) return {}
  const links = linksOf(run)
  const body = create
    ? renderMarkdown(report, { logs: logs ? 'quoted' : 'none', bytes: COMMENT_BYTES, links })
    : renderFixed(report, links)
  return keepComment({ run, token, prNumber, key, body, create, signal })
}

function linksOf({ commit, url }: Run): MarkdownOptions['links'] {
  return [
    ...(commit ? [{ text: `commit ${commit.sha.slice(0, 7)}`, url: commit.url }] : []),
    ...(url ? [{ text: 'run and summary', url }] : [])
  ]
}

/** Part of the stored marker: change it, and every comment that is out there is lost. */
export function derivedKey(
  { workflow, job }: Run,
  { selection, comment }: Settings,
  { context, server }: NonNullable<Result['place']>,
  workloads: readonly { namespace: string }[]
): string {
  const { names, manifests, selector = '', helmRelease = '' } = selection
  const { hostname, host, pathname } = new URL(server)
  // A tunnel or a throwaway cluster gets another local port in every run.
  const cluster = /^(127\.|localhost$|\[::1\]$)/.test(hostname) ? context : `${host}${pathname}`
  return JSON.stringify([
    workflow,
    job,
    comment.matrixLeg ?? '',
    cluster,
    unique(workloads.map(({ namespace }) => namespace)).sort(),
    names.wanted.map(({ name }) => name).sort(),
    manifests.toSorted(),
    selector,
    helmRelease
  ])
}
