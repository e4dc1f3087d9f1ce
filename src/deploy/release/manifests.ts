import { createHash } from 'node:crypto'
import { orUndefined } from '../../errors.js'
import { NEXT_JSON_OBJECT, parseLeniently } from '../../lenient-yaml.js'
import { isLineOfValue } from '../../redact/keys.js'

/** An object as it was sent. Each value of a Secret or a ConfigMap is replaced by its hash. */
export interface Manifest {
  apiVersion: string
  kind: string
  metadata: { name?: string; generateName?: string; namespace?: string; annotations?: Record<string, unknown> }
  [field: string]: unknown
}

export interface ParsedManifest {
  manifest: Manifest
  /** It was too large to parse, so it holds only its type and metadata. */
  isHeader: boolean
  /** Of its text, to tell whether a release changed it. */
  hash: string
}

export interface ParsedManifests {
  objects: ParsedManifest[]
  /** The values of the Secrets, and the keys that are lines of a value. */
  secrets: string[]
  /** Something was past a limit, and is left out. */
  incomplete: boolean
}

export const MOST_MANIFESTS = 10_000
/** In characters. The YAML parser takes a second and 100 MB for each megabyte of a schema such as a CRD's. */
const LONGEST_PARSED = 128 * 1024
/** For a Secret or a list, of which the header is not enough. */
const LONGEST_PARSED_IF_NEEDED = 1536 * 1024
const NEEDS_BODY = /^kind: *["']?(?:Secret|\w*List)\b/m
const BOUNDARY = new RegExp(String.raw`^(?:---|\.\.\.)(?=[\s#]|$).*|${NEXT_JSON_OBJECT.source}`, 'm')
const HEADER = /^["']?(?:apiVersion|kind|metadata)["']? *:/

/** Never throws: what can't be parsed is the program's to refuse. */
export function parseManifests(text: string): ParsedManifests {
  const parsed: ParsedManifests = { objects: [], secrets: [], incomplete: false }
  for (const document of text.split(BOUNDARY)) {
    if (!document.includes('kind')) continue
    const { value, isHeader } = parseDocument(document.replace(/^\s*\uFEFF/, ''))
    parsed.incomplete ||= isHeader && NEEDS_BODY.test(document)
    for (const item of itemsOf(value)) {
      if (parsed.objects.length === MOST_MANIFESTS) return { ...parsed, incomplete: true }
      const hash = hashOf(isHeader ? document : JSON.stringify(item))
      if (item.kind === 'Secret') parsed.secrets.push(...secretValues(item))
      // A copy, since a slice of the text would keep all of it in memory.
      parsed.objects.push({ manifest: structuredClone(withoutData(item)), isHeader, hash })
    }
  }
  return parsed
}

function parseDocument(text: string): { value: unknown; isHeader: boolean } {
  const json = /^\s*\{/.test(text) ? orUndefined(() => JSON.parse(text)) : undefined
  if (json) return { value: json, isHeader: false }
  const isHeader = text.length > (NEEDS_BODY.test(text) ? LONGEST_PARSED_IF_NEEDED : LONGEST_PARSED)
  const wanted = isHeader
    ? text
        .split(/^(?=[^\s#-])/m)
        .filter((section) => HEADER.test(section))
        .join('')
    : text
  const read = (): unknown => {
    const document = parseLeniently(wanted, { merge: true })
    return document.errors.length ? undefined : document.toJS()
  }
  return { value: wanted.length > LONGEST_PARSED_IF_NEEDED ? undefined : orUndefined(read), isHeader }
}

function itemsOf(value: unknown): Manifest[] {
  const { apiVersion, kind, metadata, items } = (value ?? {}) as Partial<Manifest>
  if (typeof kind !== 'string' || typeof apiVersion !== 'string') return []
  if (kind.endsWith('List') && Array.isArray(items)) return items.flatMap(itemsOf)
  const { name, generateName, namespace } = metadata ?? {}
  const isNamed = typeof (name ?? generateName) === 'string' && typeof (namespace ?? '') === 'string'
  return isNamed ? [value as Manifest] : []
}

function entriesOf(map: unknown): [string, string][] {
  return Object.entries(map && typeof map === 'object' ? map : {}).map(([key, value]) => [key, String(value ?? '')])
}

/** The values that a merge patch or a JSON Patch gives a Secret. */
export function secretsInPatch(text: string): string[] {
  const { value: patch } = parseDocument(text)
  if (!Array.isArray(patch)) return secretValues((patch ?? {}) as Partial<Manifest>)
  return patch.flatMap((operation) => {
    const [, field = '', key] = String(operation?.path).split('/')
    return secretValues({ [field]: key ? { [key]: operation.value } : operation?.value })
  })
}

function secretValues({ data, stringData }: Partial<Manifest>): string[] {
  const decoded = entriesOf(data).map(([, value]) => Buffer.from(value, 'base64').toString())
  const keys = [data, stringData].flatMap(entriesOf).map(([key]) => key)
  return [...decoded, ...entriesOf(stringData).map(([, value]) => value), ...keys.filter(isLineOfValue)]
}

function withoutData(manifest: Manifest): Manifest {
  if (manifest.kind !== 'Secret' && manifest.kind !== 'ConfigMap') return manifest
  const { apiVersion, kind, type, metadata, data, binaryData, stringData } = manifest
  // A value has one hash, whether it is given in Base64 or as text.
  const [encoded, plain] = kind === 'Secret' ? [data, stringData] : [binaryData, data]
  const hashes = [
    ...entriesOf(encoded).map(([key, value]) => [key, hashOf(Buffer.from(value, 'base64'))]),
    ...entriesOf(plain).map(([key, value]) => [key, hashOf(value)])
  ]
  // An object that was read from a cluster repeats its values there.
  const { 'kubectl.kubernetes.io/last-applied-configuration': _, ...annotations } = metadata.annotations ?? {}
  return { apiVersion, kind, type, metadata: { ...metadata, annotations }, data: Object.fromEntries(hashes) }
}

export function hashOf(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('base64')
}
