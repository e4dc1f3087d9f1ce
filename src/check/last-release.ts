// Helm keeps each revision as gzipped JSON in a Secret or, with HELM_DRIVER, in a ConfigMap.
import { gunzipSync } from 'node:zlib'
import * as v from 'valibot'
import { isFlagOn } from '../deploy/flags.js'
import type { Metadata } from '../kube/objects.js'
import { valueAt } from '../kube/template.js'
import { say } from '../prose.js'
import type { HelmRecord } from '../source/chart.js'
import { keysIn } from './fields.js'
import type { RenderedCall } from './objects.js'
import type { ApiServer, ServedKind } from './server.js'
import { notCheckable } from './words.js'

const MOST_BYTES = 64 * 2 ** 20
const RECORD = v.object({ config: v.optional(v.unknown()), manifest: v.string() })

/**
 * An upgrade with no values of its own takes those of the last release. They are never given to a render, since a pull
 * request's template could print them.
 */
export async function refuseReusedValues(call: RenderedCall, server: ApiServer): Promise<void> {
  const { verb, flags, release, hasValues } = call
  if (!release || verb !== 'upgrade' || hasValues || isFlagOn(flags, 'reset-values')) return
  const { values } = (await readLastRelease(call, server).catch(() => undefined)) ?? {}
  if (!keysIn(values).length) return
  throw notCheckable(
    say`it gives no values, so Helm would reuse those that release ${release} was last deployed with`,
    say`Give it the release's values with ${'-f'}. If the chart's defaults are meant, add ${'--reset-values'} here and in the deploy.`
  )
}

function storeOf(server: ApiServer): ServedKind | null | undefined {
  return server.find('v1', /^configmaps?$/.test(process.env.HELM_DRIVER ?? '') ? 'ConfigMap' : 'Secret')
}

function newestFirst(one: Metadata, other: Metadata): number {
  return Number(other.labels?.version) - Number(one.labels?.version)
}

/** Of the last revision, from its labels alone. Undefined if there is none. Rejects if they may not be read. */
export async function lastStatus({ release, namespace }: RenderedCall, server: ApiServer): Promise<string | undefined> {
  const kind = storeOf(server)
  const revisions = kind ? await server.metadataOf(kind, namespace, `owner=helm,name=${release}`) : []
  return revisions.sort(newestFirst)[0]?.labels?.status
}

/** Undefined if the release was never deployed. Rejects if it may not be read. */
export async function readLastRelease(
  { release, namespace }: RenderedCall,
  server: ApiServer
): Promise<HelmRecord | undefined> {
  const kind = storeOf(server)
  const stored = kind ? await server.list(kind, namespace, `owner=helm,name=${release},status=deployed`) : []
  const [last] = stored.sort((one, other) => newestFirst(one.metadata, other.metadata))
  if (!last) return undefined
  const data = String(valueAt(last, ['data', 'release']))
  const encoded = kind?.kind === 'Secret' ? atob(data) : data
  const json = gunzipSync(Buffer.from(encoded, 'base64'), { maxOutputLength: MOST_BYTES })
  const { config, manifest } = v.parse(RECORD, JSON.parse(json.toString()))
  return { values: config, manifest }
}
