import { parseAllDocuments, YAMLError } from 'yaml'
import { InputError, type UserError } from '../../errors.js'
import { join, type Prose, say } from '../../prose.js'
import { type KubeconfigSource, noKubeconfig } from './kubeconfig-sources.js'
import { Section } from './section.js'

export interface SelectedContext {
  name: string
  namespace: string
  server: URL
  cluster: Section
  user: Section | undefined
}

const MOST_CONTEXTS_LISTED = 20

/** Merges as kubectl does: the first file to set the current context, or to define a name, wins. */
export function selectContext(sources: readonly KubeconfigSource[], wanted: string | undefined): SelectedContext {
  const files = sources.map(parseKubeconfig)
  if (files.every((file) => file.keys().length === 0)) {
    throw noKubeconfig(say`The kubeconfig in ${join(sources.map((source) => source.label))} is empty.`)
  }

  const contexts = byName(files, 'context')
  const name = wanted || files.map((file) => file.text('current-context')).find(Boolean)
  if (!name) throw invalid(say`The kubeconfig has no current context, and ${'context'} is not set; ${offer(contexts)}.`)
  const context = contexts.get(name)
  if (!context) throw invalid(say`The kubeconfig has no context ${name}; ${offer(contexts)}.`)

  const lookUp = (kind: 'cluster' | 'user'): Section => {
    const found = byName(files, kind).get(context.requiredText(kind))
    if (!found) throw context.invalid(kind, `the name of a ${kind} that the kubeconfig defines`)
    return found
  }
  const cluster = lookUp('cluster')
  const user = context.text('user') ? lookUp('user') : undefined
  return { name, namespace: context.text('namespace') ?? 'default', server: serverOf(cluster), cluster, user }
}

function parseKubeconfig(source: KubeconfigSource): Section {
  // kubectl reads only the first document.
  return new Section(
    parseYaml(source).find((document) => document !== null),
    source
  )
}

function parseYaml({ text, label }: KubeconfigSource): unknown[] {
  try {
    // The parser's warnings and error messages both quote the text, so only a line number is passed on.
    return parseAllDocuments(text, { logLevel: 'error', merge: true, uniqueKeys: false }).map((document) => {
      if (document.errors[0]) throw document.errors[0]
      return document.toJS()
    })
  } catch (error) {
    const line = error instanceof YAMLError ? error.linePos?.[0].line : undefined
    throw new InputError(
      'input/invalid',
      say`The kubeconfig in ${label} is not valid YAML${line !== undefined && say` at line ${line}`}; it is not shown, as it holds credentials.`,
      { advice: say`If its line breaks or indentation were lost on the way into a secret, store it in base64.` }
    )
  }
}

function byName(files: readonly Section[], kind: 'cluster' | 'context' | 'user'): Map<string, Section> {
  const named = new Map<string, Section>()
  for (const entry of files.flatMap((file) => file.sections(`${kind}s`))) {
    const name = entry.text('name')
    if (name && !named.has(name)) named.set(name, entry.section(kind))
  }
  return named
}

function offer(contexts: ReadonlyMap<string, Section>): Prose {
  if (contexts.size === 0) return say`it defines no context at all`
  const unlisted = contexts.size - MOST_CONTEXTS_LISTED
  const names = [...contexts.keys()].slice(0, MOST_CONTEXTS_LISTED)
  return say`it has ${join(names)}${unlisted > 0 && say` and ${unlisted} more`}`
}

function serverOf(cluster: Section): URL {
  const given = cluster.requiredText('server')
  const address = given.includes('://') ? given : `https://${given}`
  if (!/^https?:/i.test(address) || !URL.canParse(address)) throw cluster.invalid('server', 'an https or http URL')
  return new URL(address)
}

function invalid(sentence: Prose): UserError {
  return new InputError('input/invalid', sentence)
}
