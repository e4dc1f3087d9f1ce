import { type Prose, say } from '../../prose.js'
import type { Document } from './documents.js'
import { invalid, RENDER_FIRST } from './invalid.js'
import { FOLLOWED_API_VERSIONS, POD_KINDS, runsPods } from './kinds.js'
import { MAX_PATH_LENGTH } from './limits.js'
import { hasToken, TOKEN, withWildcards } from './templates.js'
import { at, type Value } from './tree.js'

export interface ManifestObject {
  apiVersion: string
  kind: string
  /** Where the object is not followable, `*` stands for a template token or for what `generateName` adds. */
  name: string
  namespace?: string
  /** The `helm.sh/hook` annotation. */
  helmHook?: string
  followable: boolean
  source: {
    /** From the working directory, with forward slashes; `-` for standard input. */
    file: string
    line: number
    /** By path, such as `spec/template/spec/containers/app/image`. Empty where not followable. */
    lines: Record<string, number>
  }
}

const OBJECT_NAME = /^[a-z0-9][a-z0-9.-]{0,252}$/

export function objectsIn(document: Document, object: Value = document.root, list?: Value): ManifestObject[] {
  // The items of a DeploymentList may leave their type to the list.
  const kind = at(object, 'kind')?.text ?? at(list, 'kind')?.text?.replace(/List$/, '')
  if (!kind) return []
  const items = at(object, 'items')?.items
  if (items && kind.endsWith('List')) return items.flatMap((item) => objectsIn(document, item, object))

  const version = at(object, 'apiVersion') ?? (at(object, 'kind') ? undefined : at(list, 'apiVersion'))
  // A chart's values often have a `kind` too.
  if (!version && !(at(object, 'metadata') && at(object, 'spec'))) return []
  if (!runsPods(version?.text ?? '', kind, object)) return []
  const kindLine = at(object, 'kind')?.line ?? object.line
  if (hasToken(kind) || isConditional(document, object, kindLine)) throw templated(document, kindLine, say`kind`)
  if (!version?.text) throw invalid(document.file, object.line, say`this workload has no ${'apiVersion'}. Add one.`)
  // Listing a misspelt Deployment as skipped would let the step pass without it.
  if ([...FOLLOWED_API_VERSIONS.values()].includes(version.text) && !POD_KINDS.has(kind)) {
    throw invalid(document.file, kindLine, say`${version.text} has no such kind. Check its spelling and its capitals.`)
  }

  // Charts choose the version by the cluster's, and every supported cluster has only the current one.
  const followedVersion = FOLLOWED_API_VERSIONS.get(kind)
  const isChosenLater = hasToken(version.text) || isConditional(document, object, version.line)
  const apiVersion = (isChosenLater && followedVersion) || withWildcards(version.text)
  const metadata = at(object, 'metadata')
  const prefix = at(metadata, 'name') ? undefined : at(metadata, 'generateName')?.text
  const followable = apiVersion === followedVersion && !prefix
  if (followable) requireLiteralIdentity(document, object)

  const shown = (value: Value | undefined): string | undefined => (value?.text ? withWildcards(value.text) : undefined)
  return [
    {
      apiVersion,
      kind,
      name: shown(at(metadata, 'name')) ?? `${withWildcards(prefix ?? '')}*`,
      namespace: shown(at(metadata, 'namespace')),
      helmHook: shown(at(metadata, 'annotations', 'helm.sh/hook')),
      followable,
      source: { file: document.file, line: object.line, lines: followable ? Object.fromEntries(linesOf(object)) : {} }
    }
  ]
}

function requireLiteralIdentity(document: Document, object: Value): void {
  const metadata = at(object, 'metadata')
  for (const [key, { line }] of metadata?.fields ?? []) {
    if (key.includes(TOKEN)) throw templated(document, line, say`metadata`)
  }
  for (const key of ['name', 'namespace']) {
    const value = at(metadata, key)
    if (!value) continue
    const field = say`${`metadata.${key}`}`
    const holdsToken = value.text ? hasToken(value.text) : document.hasTokenAt(value.line + 1)
    if (holdsToken || isConditional(document, object, value.line)) throw templated(document, value.line, field)
    if (value.fields || value.items || (value.text && !OBJECT_NAME.test(value.text))) {
      const problem = say`${field} must be lower-case letters, digits, dashes and dots. Is it a placeholder? ${RENDER_FIRST}`
      throw invalid(document.file, value.line, problem)
    }
  }
  if (!at(metadata, 'name')?.text) {
    const problem = say`this workload has no ${'metadata.name'}. Add one, or is the file a template or a patch? ${RENDER_FIRST}`
    throw invalid(document.file, (metadata ?? object).line, problem)
  }
}

/** An `if` around the whole object doesn't count. */
function isConditional({ branchAt }: Document, object: Value, line: number): boolean {
  return branchAt(line) !== branchAt(at(object, 'metadata')?.line ?? line)
}

function templated({ file }: Document, line: number, field: Prose): Error {
  return invalid(file, line, say`the workload's ${field} depends on a template token. ${RENDER_FIRST}`)
}

function linesOf(parent: Value, prefix = '', lines = new Map<string, number>()): Map<string, number> {
  const children = parent.fields ?? parent.items?.map((item, index) => [keyOf(item, index), item] as const) ?? []
  for (const [key, child] of children) {
    if (key.includes(TOKEN) || prefix.length + key.length > MAX_PATH_LENGTH) continue
    lines.set(prefix + key, child.line)
    linesOf(child, `${prefix}${key}/`, lines)
  }
  return lines
}

function keyOf(item: Value, index: number): string {
  const name = at(item, 'name')?.text
  return name && !hasToken(name) ? name : String(index)
}
