import { mkdtemp, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as core from '@actions/core'
import { plain, withoutRunnerCommands } from '../../report/clean.js'
import { jsonInParts } from '../../report/json.js'
import { renderMarkdown, SUMMARY_BYTES } from '../../report/markdown.js'
import type { Report } from '../../report/model.js'
import { renderText } from '../../report/text.js'
import type { OutputName } from '../../settings/inputs.js'
import { annotationsOf } from '../annotations.js'
import { addSummary, closeOutputs } from './files.js'

const ANNOTATE = { error: core.error, warning: core.warning, notice: core.notice }

export function asInput(name: string, value?: string): string {
  return value ? `${name}: ${value}` : name
}

export function setOutput(name: OutputName, value: string): void {
  core.setOutput(name, value)
}

/** The summary, the outputs, the log and the annotations. */
export async function showOnRunner(report: Report, passed: boolean): Promise<void> {
  const markdown = renderMarkdown(report, { logs: 'all', bytes: SUMMARY_BYTES })
  await orWarn('The job summary', async () => {
    if (!process.env.GITHUB_STEP_SUMMARY) throw new Error('GITHUB_STEP_SUMMARY is not set')
    await addSummary(process.env.GITHUB_STEP_SUMMARY, (taken) =>
      taken ? renderMarkdown(report, { logs: 'all', bytes: SUMMARY_BYTES - taken }) : markdown
    )
  })
  await orWarn('The outputs', async () => {
    if (process.env.GITHUB_OUTPUT) await closeOutputs(process.env.GITHUB_OUTPUT)
  })
  setOutput('status', report.status)
  setOutput('cause', report.cause ?? '')
  setOutput('reason', report.reason ?? '')
  setOutput('headline', withoutRunnerCommands(plain(report.headline)))
  setOutput('rolled-back', String(report.rolledBack))
  await orWarn('The report files', async () => {
    const folder = await mkdtemp(join(process.env.RUNNER_TEMP || tmpdir(), 'rollout-doctor-'))
    for (const [output, name, text] of [
      ['report-file', 'report.json', jsonInParts(report)],
      ['markdown-file', 'report.md', markdown],
      ['patch-file', 'fix.patch', report.patch]
    ] as const) {
      if (text) await writeFile(join(folder, name), text)
      setOutput(output, text ? join(folder, name) : '')
    }
  })
  core.info(
    `\n${renderText(report, { colour: false, fold: (title, lines) => `::group::${title}\n${lines}\n::endgroup::` })}`
  )
  for (const { level, text, title, path, line } of annotationsOf(report, passed, process.env.GITHUB_WORKSPACE || '.'))
    ANNOTATE[level](text, { title, file: path, startLine: line })
}

async function orWarn(subject: string, write: () => Promise<void>): Promise<void> {
  await write().catch((error: Error) => core.warning(`${subject} could not be written: ${error.message}`))
}
