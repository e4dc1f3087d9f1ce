// Helm keeps each revision as gzipped JSON in a Secret or, with HELM_DRIVER, in a ConfigMap.
import { gunzipSync } from 'node:zlib'
import * as v from 'valibot'
import { valueAt } from '../kube/template.js'
import type { HelmRecord } from '../source/chart.js'
import type { ApiServer } from './server.js'

const MOST_BYTES = 64 * 2 ** 20
const RECORD = v.object({ config: v.optional(v.unknown()), manifest: v.string() })

/** Undefined if the release was never deployed. Rejects if it may not be read. */
export async function readLastRelease(
  server: Pick<ApiServer, 'find' | 'list'>,
  release: string,
  namespace: string,
  driver = ''
): Promise<HelmRecord | undefined> {
  const kind = server.find('v1', /^configmaps?$/.test(driver) ? 'ConfigMap' : 'Secret')
  const stored = kind ? await server.list(kind, namespace, `owner=helm,name=${release},status=deployed`) : []
  const versionOf = ({ metadata }: (typeof stored)[number]): number => Number(metadata.labels?.version)
  const [last] = stored.sort((one, other) => versionOf(other) - versionOf(one))
  if (!last) return undefined
  const data = String(valueAt(last, ['data', 'release']))
  const encoded = kind?.kind === 'Secret' ? atob(data) : data
  const json = gunzipSync(Buffer.from(encoded, 'base64'), { maxOutputLength: MOST_BYTES })
  const { config, manifest } = v.parse(RECORD, JSON.parse(json.toString()))
  return { values: config, manifest }
}
