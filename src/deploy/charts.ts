import { type HelmRecord, readChartFacts } from '../source/chart.js'
import type { Call } from './call.js'
import { runHelm } from './record/ask-helm.js'
import type { ChartFacts } from './release/change.js'
import { revisionReplaced } from './release/helm.js'
import type { HelmRelease, Release } from './release/release.js'

/** What Helm passed over in the charts and values of a release, by namespace. It never rejects. */
export async function readCharts({ helm, calls }: Release, signal: AbortSignal): Promise<Map<string, ChartFacts>> {
  const byNamespace = new Map<string, ChartFacts>()
  for (const release of helm) {
    const call = calls.find((each) => each.call.id === release.call)?.call
    const facts = call && release.revision && (await readChartFacts(call, () => readReplaced(release, call), signal))
    if (!facts) continue
    const { unusedValues = [], definitions = [] } = byNamespace.get(release.namespace) ?? {}
    byNamespace.set(release.namespace, {
      unusedValues: [...unusedValues, ...facts.unusedValues],
      definitions: [...definitions, ...facts.definitions]
    })
  }
  return byNamespace
}

async function readReplaced({ name, history, revision = 0 }: HelmRelease, call: Call): Promise<HelmRecord | undefined> {
  const replaced = revisionReplaced(history, revision)
  if (!replaced) return undefined
  const get = (...what: string[]): Promise<string | undefined> =>
    runHelm(call, ['get', ...what, name, `--revision=${replaced.revision}`])
  const [values, manifest] = await Promise.all([get('values', '--output=json'), get('manifest')])
  return values && manifest ? { values: JSON.parse(values), manifest } : undefined
}
