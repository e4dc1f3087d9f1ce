import { isCollection, isMap, isScalar, isSeq, type ParsedNode, type Scalar as YamlScalar } from 'yaml'
import type { FieldPath } from '../../kube/template.js'
import type { RenderInput } from '../renderer.js'
import { ACTION, documentsToParse, MASK, maskActions, parseYaml } from './yaml.js'

/** A key or a value as an input has it. */
export interface Scalar {
  input: RenderInput
  /** Its range in the input's text, with its quotes. */
  start: number
  end: number
  text: string
  /** `bare` is not YAML of its own, and so can't be given quotes: a part of a string, a flag or a variable. */
  style: 'plain' | 'single' | 'double' | 'bare'
  isKey: boolean
  /** The keys and indexes that lead to it in its input. A key's path ends with itself. */
  path: FieldPath
  entry?: YamlEntry
  /** The `metadata.name` of its document. */
  owner?: string
}

/** A key with its value, or a list's item with its dash. */
export interface YamlEntry {
  start: number
  end: number
  /** As it is written. Absent for an item. */
  key?: string
  inFlow: boolean
  holdsFlow: boolean
  /** Itself included. */
  siblings: YamlEntry[]
  parent?: YamlEntry
}

type Position = Pick<Scalar, 'path' | 'entry' | 'owner'>

const STYLES: Record<string, Scalar['style']> = { PLAIN: 'plain', QUOTE_SINGLE: 'single', QUOTE_DOUBLE: 'double' }
const VARIABLE = /^[\uFEFF \t]*(?<key>[\w.-]+)=(?<value>[^\r\n]*)/dgm
const SET_FLAG = /(?<key>(?:\\.|[^=,\\])+)=(?<value>\{[^}]*\}|(?:\\.|[^,\\])*)/dg
const LITERAL_IN_ACTION = /(?<=")[^"\\\s]+(?=")|(?<=\s)\d+(?=[\s)}])/g

const KNOWN = new WeakMap<RenderInput, Scalar[]>()

export function scalarsOf(input: RenderInput): Scalar[] {
  const scalars = KNOWN.get(input) ?? read(input)
  KNOWN.set(input, scalars)
  return scalars
}

function read(input: RenderInput): Scalar[] {
  const { type, text } = input
  if (type === 'variables') return assignments(input, text, 0, VARIABLE, [])
  if (type === 'flag') return assignments(input, text, 0, SET_FLAG, [])
  const reader = new YamlReader(input, maskActions(text))
  for (const document of documentsToParse(reader.text)) reader.document(document.start, document.text, { path: [] })
  if (type !== 'template') return reader.scalars
  const literals = [...text.matchAll(ACTION)].flatMap((action) =>
    Array.from(action[0].matchAll(LITERAL_IN_ACTION), (match) => bare(input, action.index + match.index, match[0], []))
  )
  return [...reader.scalars, ...literals]
}

function bare(input: RenderInput, start: number, text: string, path: FieldPath, isKey = false): Scalar {
  return { input, start, end: start + text.length, text, style: 'bare', isKey, path }
}

/** `key=value`. In a flag, each step of `a.b.c` is a key. */
function assignments(input: RenderInput, text: string, offset: number, form: RegExp, above: FieldPath): Scalar[] {
  return [...text.matchAll(form)].flatMap(({ groups: { key = '', value = '' } = {}, indices }) => {
    const startOf = (group: string): number => offset + (indices?.groups?.[group]?.[0] ?? 0)
    const steps = [...key.matchAll(input.type === 'flag' ? /(?:\\.|[^.[\]])+/g : /.+/g)]
    const path = [...above, ...steps.map(([step]) => step)]
    const keys = steps.map(({ 0: step, index }, depth) =>
      bare(input, startOf('key') + index, step, path.slice(0, above.length + depth + 1), true)
    )
    return [...keys, bare(input, startOf('value'), value, path)]
  })
}

class YamlReader {
  readonly scalars: Scalar[] = []

  constructor(
    private readonly input: RenderInput,
    readonly text: string
  ) {}

  /** A template is seldom valid YAML, so errors are ignored: every scalar is put to the test anyway. */
  document(offset: number, text: string, position: Position): void {
    const root = parseYaml(text).contents
    if (!isCollection(root)) return
    const name: unknown = root.getIn(['metadata', 'name'])
    this.node(root, offset, { ...position, owner: typeof name === 'string' ? name : position.owner })
  }

  /** Returns where its last value ends, before any comment. */
  private node(node: ParsedNode | null, offset: number, position: Position, isKey = false): number {
    if (!node) return 0
    if (isScalar(node)) this.scalar(node, offset, position, isKey)
    if (!isMap(node) && !isSeq(node)) return this.endOf(node, offset)

    const siblings: YamlEntry[] = []
    const inFlow = Boolean(node.flow)
    const pairs = isMap(node) ? node.items : node.items.map((value) => ({ key: null, value }))
    for (const [index, { key, value }] of pairs.entries()) {
      const range = (key ?? value)?.range
      if (!range) continue
      const start = key || inFlow ? offset + range[0] : this.text.lastIndexOf('-', offset + range[0] - 1)
      const written = key ? this.text.slice(start, offset + range[1]) : undefined
      const holdsFlow = isCollection(value) && Boolean(value.flow)
      const entry: YamlEntry = { start, end: start, key: written, inFlow, holdsFlow, siblings, parent: position.entry }
      const inner = { ...position, path: [...position.path, isScalar(key) ? key.source : String(index)], entry }
      siblings.push(entry)
      entry.end = Math.max(this.node(key, offset, inner, true), this.node(value, offset, inner))
    }
    return inFlow ? this.endOf(node, offset) : (siblings.at(-1)?.end ?? 0)
  }

  private endOf({ range: [start, end] }: ParsedNode, offset: number): number {
    return offset + start + this.text.slice(offset + start, offset + end).trimEnd().length
  }

  private scalar(node: YamlScalar.Parsed, offset: number, position: Position, isKey: boolean): void {
    const { input, scalars } = this
    const [start, end] = [offset + node.range[0], offset + node.range[1]]
    const written = this.text.slice(start, end)
    const style = STYLES[node.type ?? '']
    if (!style) {
      // A block of text, such as a kustomize patch.
      const header = written.indexOf('\n') + 1
      this.document(start + header, written.slice(header), position)
      return
    }
    const quote = style === 'plain' ? 0 : 1
    const inner = written.slice(quote, written.length - quote)
    if (inner.includes(MASK)) {
      for (const part of inner.matchAll(/[^\uE000\s]+/g))
        scalars.push(bare(input, start + quote + part.index, part[0], position.path, isKey))
      return
    }
    if (node.value !== null) scalars.push({ input, start, end, text: node.source, style, isKey, ...position })
    if (isKey || inner !== node.source) return
    if (/^[[{]/.test(inner)) this.document(start + quote, inner, position)
    else scalars.push(...assignments(input, inner, start + quote, VARIABLE, position.path))
  }
}
