import type { Report } from './model.js'

/** What is written. version-1.ts holds it to the stored format. */
export type ReportFile = Omit<Report, 'patch'>

const NO_WORKLOADS = '\n  "workloads": []'

export function renderJson(report: Report): string {
  return [...jsonInParts(report)].join('')
}

/** A workload at a time, since the text for thousands would be the largest thing in memory. */
export function* jsonInParts({ patch: _, ...report }: Report): Iterable<string> {
  const [before, after] = toJson({ ...report, workloads: [] } satisfies ReportFile).split(NO_WORKLOADS)
  yield `${before}${NO_WORKLOADS.slice(0, -1)}`
  for (const [index, workload] of report.workloads.entries())
    yield `${index ? ',' : ''}${`\n${toJson(workload)}`.replaceAll('\n', '\n    ')}`
  yield `${report.workloads.length ? '\n  ' : ''}]${after}\n`
}

/** Escapes what a terminal or a CI runner would act on if the file were printed. It parses back the same. */
function toJson(value: object): string {
  const escaped = (character: string): string =>
    character
      .split('')
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join('')
  return JSON.stringify(value, null, 2).replace(/[\u007f-\u009f\u2028\u2029\p{Cf}]|#(?=#(vso)?\[)/giu, escaped)
}
