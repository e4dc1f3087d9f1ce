import type { Document, ScalarTag, Tags } from 'yaml'
import { NEXT_JSON_OBJECT, parseLeniently } from '../../lenient-yaml.js'
import { GO_NUMBERS } from './go-numbers.js'

/** Parsing takes about a second for each MiB, and can't be stopped. */
const MOST_PARSED = 2 * 2 ** 20
const IS_CRD = /^kind: CustomResourceDefinition\s*$/m

const BOUNDARY = new RegExp(String.raw`^\uFEFF?(?:---|\.\.\.)(?=\s|$)|^\uFEFF|${NEXT_JSON_OBJECT.source}`, 'gm')

const BINARY: ScalarTag = { tag: 'tag:yaml.org,2002:binary', resolve: (text) => Buffer.from(text, 'base64').toString() }

/** Kubernetes and Helm read YAML 1.1, where `on` is true, but have no dates, and numbers of their own. */
function asInGo(tags: Tags): Tags {
  return [
    ...tags.filter((tag) => typeof tag === 'string' || !/:(?:int|float|timestamp|binary)$/.test(tag.tag)),
    ...GO_NUMBERS,
    BINARY
  ]
}

export function parseYaml(text: string): Document.Parsed {
  return parseLeniently(text, { version: '1.1', customTags: asInGo })
}

/** Undefined for a text that is not valid, or whose aliases expand without bound. */
export function readYaml(text: string): unknown {
  if (text.length > MOST_PARSED) return undefined
  try {
    const document = parseYaml(text)
    return document.errors.length ? undefined : document.toJS()
  } catch {
    return undefined
  }
}

/** Splits on the text, as kubectl does, so that one bad document does not cost the others. */
export function splitDocuments(text: string): { text: string; start: number }[] {
  const documents: { text: string; start: number }[] = []
  let start = 0
  for (const match of text.matchAll(BOUNDARY)) {
    documents.push({ text: text.slice(start, match.index), start })
    start = match.index + match[0].length
  }
  return [...documents, { text: text.slice(start), start }]
}

/** Without definitions of custom resources, which are large and hold no value at fault. None if the rest is too large. */
export function documentsToParse(text: string): ReturnType<typeof splitDocuments> {
  const documents = splitDocuments(text).filter((document) => !IS_CRD.test(document.text))
  return documents.reduce((sum, document) => sum + document.text.length, 0) > MOST_PARSED ? [] : documents
}

/** Counts from 1. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length
}

/** Stands for the characters of a template's action, and is plain text to YAML. */
export const MASK = '\uE000'
export const ACTION = /\{\{(?:(?!\{\{)[\s\S])*?\}\}/g

/** A Go template as YAML of the same length. A line that holds only actions becomes blank. */
export function maskActions(template: string): string {
  return template
    .replace(ACTION, (action) => action.replace(/[^\r\n]/g, MASK))
    .replace(/^[ \t\uE000]+(?=\r?$)/gm, (line) => ' '.repeat(line.length))
}
