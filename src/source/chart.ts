import { relative, resolve, sep } from 'node:path'
import type { Call } from '../deploy/call.js'
import { isFlagOn } from '../deploy/flags.js'
import { readHelmArgs } from '../deploy/helm-args.js'
import type { ChartFacts, UnusedValue } from '../deploy/release/change.js'
import { parseManifests } from '../deploy/release/manifests.js'
import { definedFields } from '../kube/definitions.js'
import { unique } from '../lists.js'
import { SECOND } from '../time.js'
import { Copies } from './render/copy.js'
import { Files } from './render/files.js'
import { helmRenderer } from './render/helm.js'
import { listChart } from './render/helm-ignore.js'
import { isUnused, nearMissKeys } from './search/helm-values.js'
import { pairObjects, readObjects } from './search/objects.js'
import { isOlderMistake, type LastRelease } from './search/older-value.js'
import { Rendering } from './search/rendering.js'
import { mismatches } from './search/values.js'
import { documentsToParse } from './search/yaml.js'

/** A revision as Helm keeps it. It may hold secrets. */
export interface HelmRecord {
  values: unknown
  manifest: string
}

/** Reads the revision that the call replaces. */
type ReadLast = () => Promise<HelmRecord | undefined>

const TIME_LIMIT = 10 * SECOND
const MOST_KEYS_TRIED = 6
/** In characters. The YAML parser takes a second for each megabyte. */
const MOST_DEFINITION_TEXT = 256 * 1024

/** What Helm passes over without a word, for a call whose chart is a folder. It renders only if a key looks misspelt. */
export async function readChartFacts(
  call: Call,
  readLast: ReadLast,
  cancel: AbortSignal
): Promise<ChartFacts | undefined> {
  // Node 20 may collect a signal of AbortSignal.timeout that only AbortSignal.any holds.
  const deadline = new AbortController()
  const timer = setTimeout(() => deadline.abort(), TIME_LIMIT)
  const copies = new Copies(AbortSignal.any([cancel, deadline.signal]))
  try {
    if (!readHelmArgs(call.args).chart) return undefined
    const rendering = new Rendering(await helmRenderer(call, copies))
    return {
      unusedValues: await unusedValues(rendering, readLast),
      definitions: await definitionsOf(call, copies.signal)
    }
  } catch {
    return undefined
  } finally {
    clearTimeout(timer)
    await copies.remove()
  }
}

async function unusedValues(rendering: Rendering, readLast: ReadLast): Promise<UnusedValue[]> {
  const found: UnusedValue[] = []
  let reading: Promise<LastRelease | undefined> | undefined
  for (const { scalar, other, edit } of nearMissKeys(rendering.renderer).slice(0, MOST_KEYS_TRIED)) {
    await rendering.load()
    const after = rendering.objects.length && (await isUnused(rendering, scalar)) && (await rendering.edited([edit]))
    if (!after) continue
    const pairs = pairObjects(rendering.objects, after)
    const paired = new Set(pairs.values())
    const changes = await rendering.withoutRandom(
      rendering.objects.flatMap((object) =>
        mismatches(object.value, pairs.get(object)?.value).map((each) => ({ ...each, object }))
      )
    )
    const nameOf = ({ kind, name }: { kind: string; name: string }): UnusedValue['lacking'][number] => ({ kind, name })
    const added = after.filter((object) => !paired.has(object))
    if (!added.length && !changes.length) continue
    reading ??= lastRelease(readLast)
    const last = await reading
    found.push({
      path: scalar.path,
      meant: other,
      lacking: added.map(nameOf),
      differing: unique(changes.map(({ object }) => object)).map(nameOf),
      isOlder: last && isOlderMistake(scalar.path, rendering.renderer.inputs, { added, changes }, last)
    })
  }
  return found
}

/** Where it can't be read, every misspelt key counts as new. */
async function lastRelease(read: ReadLast): Promise<LastRelease | undefined> {
  const record = await read().catch(() => undefined)
  return record && { values: record.values, objects: readObjects(documentsToParse(record.manifest)) }
}

async function definitionsOf({ args, cwd }: Call, signal: AbortSignal): Promise<ChartFacts['definitions']> {
  const { chart = '', flags } = readHelmArgs(args)
  if (isFlagOn(flags, 'skip-crds') || chart.endsWith('.tgz')) return []
  const files = new Files(signal)
  const definitions: ChartFacts['definitions'][number][] = []
  let room = MOST_DEFINITION_TEXT
  for (const path of await listChart(files, resolve(cwd, chart), 'crds/**/*.{yaml,yml,json}')) {
    const text = (await files.add(path)) ?? ''
    if (text.length > room) continue
    room -= text.length
    const file = relative(cwd, path).replaceAll(sep, '/')
    for (const { manifest } of parseManifests(text).objects) {
      if (manifest.kind === 'CustomResourceDefinition' && manifest.metadata.name)
        definitions.push({ file, name: manifest.metadata.name, fields: definedFields(manifest) })
    }
  }
  return definitions
}
