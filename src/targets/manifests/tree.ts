import { CST, isAlias, isMap, isScalar, isSeq, LineCounter, type ParsedNode, Parser } from 'yaml'
import { parseLeniently } from '../../lenient-yaml.js'
import { type Prose, say } from '../../prose.js'
import { MAX_ALIASES, MAX_NESTING, MAX_TOKENS, MAX_VALUES } from './limits.js'

/** A YAML value with aliases and merge keys resolved. A field's line is that of its key. */
export interface Value {
  line: number
  text?: string
  fields?: Map<string, Value>
  items?: Value[]
}

/** What a value would come to with its aliases expanded. Known without expanding them. */
interface Measured extends Value {
  size: number
  depth: number
}

export class YamlFault extends Error {
  constructor(
    readonly kind: 'syntax' | 'limit',
    readonly line: number,
    readonly problem: Prose
  ) {
    super(problem.toString())
  }
}

// The parser's own messages quote the text.
const SYNTAX_HINTS: Record<string, Prose> = {
  TAB_AS_INDENT: say`Indent with spaces, not tabs.`,
  BAD_INDENT: say`Check the indentation and that every bracket is closed.`,
  BAD_DQ_ESCAPE: say`Put a value that holds backslashes in single quotes.`,
  BLOCK_AS_IMPLICIT_KEY: say`Check the indentation, and quote any value that holds a colon.`
}

export function at(value: Value | undefined, ...keys: string[]): Value | undefined {
  return keys.reduce((parent, key) => parent?.fields?.get(key), value)
}

/** Parses one document whose first line has the given number. Throws a YamlFault. */
export function parseTree(text: string, firstLine: number): Value {
  const counter = new LineCounter()
  counter.addNewLine(0)
  for (const { index } of text.matchAll(/\n/g)) counter.addNewLine(index + 1)
  const lineAt = (offset: number): number => firstLine - 1 + counter.linePos(offset).line
  const document = parseLeniently(text, {}, (lexer) => boundedTokens(lexer.lex(text), lineAt))
  const [error] = document.errors
  if (error) {
    const hint = SYNTAX_HINTS[error.code] ?? say`Check the indentation, quotes, colons and commas there.`
    throw new YamlFault('syntax', lineAt(error.pos[0]), say`this is not valid YAML or JSON. ${hint}`)
  }
  return resolved(document.contents, lineAt)
}

type LineAt = (offset: number) => number

/** Stops at a limit as soon as it is reached, before the rest is read. */
function* boundedTokens(lexemes: Iterable<string>, lineAt: LineAt): Generator<CST.Token> {
  const parser = new Parser()
  let aliases = 0
  let tokens = 0
  for (const lexeme of lexemes) {
    for (const token of parser.next(lexeme)) {
      yield token
      if (token.type === 'error') return
    }
    if (CST.tokenType(lexeme) === 'alias') aliases++
    if (aliases > MAX_ALIASES) throw pastLimit(lineAt(parser.offset), MAX_ALIASES, say`aliases`)
    if (++tokens > MAX_TOKENS) throw pastLimit(lineAt(parser.offset), MAX_TOKENS, say`YAML tokens`)
    // The stack also holds the document and the scalar being read.
    if (parser.stack.length > MAX_NESTING + 2) {
      throw pastLimit(lineAt(parser.offset), MAX_NESTING, say`levels of nesting`)
    }
  }
  yield* parser.end()
}

function resolved(root: ParsedNode | null, lineAt: LineAt): Value {
  const anchors = new Map<string, Measured>()

  function convert(node: ParsedNode | null): Measured {
    const line = lineAt(node?.range[0] ?? 0)
    if (isAlias(node)) {
      const target = anchors.get(node.source)
      if (!target)
        throw new YamlFault(
          'syntax',
          line,
          say`this alias has no anchor before it. Quote a value that starts with ${'*'}.`
        )
      return { ...target, line }
    }
    const value: Measured = { line, size: 1, depth: 0 }
    const adopt = (childNode: ParsedNode | null): Measured => {
      const child = convert(childNode)
      value.size += child.size
      value.depth = Math.max(value.depth, child.depth + 1)
      if (value.size > MAX_VALUES) throw pastLimit(child.line, MAX_VALUES, say`values, with aliases expanded`)
      if (value.depth > MAX_NESTING) throw pastLimit(child.line, MAX_NESTING, say`levels of nesting`)
      return child
    }
    if (isScalar(node) && node.value !== null) value.text = node.source
    if (isSeq(node)) value.items = node.items.map(adopt)
    if (isMap(node)) value.fields = fieldsOf(node.items.map((pair) => [convert(pair.key), adopt(pair.value)]))
    if (node?.anchor) anchors.set(node.anchor, value)
    return value
  }

  return convert(root)
}

function fieldsOf(pairs: [key: Value, value: Value][]): Map<string, Value> {
  const fields = new Map<string, Value>()
  for (const [{ text: key, line }, value] of pairs) {
    if (key === '<<') {
      const merged = (value.items ?? [value]).flatMap((source) => [...(source.fields ?? [])])
      for (const [name, field] of merged) if (!fields.has(name)) fields.set(name, field)
    } else if (key !== undefined) {
      fields.set(key, { ...value, line })
    }
  }
  return fields
}

function pastLimit(line: number, limit: number, unit: Prose): YamlFault {
  const problem = say`the document has more than ${limit} ${unit}. Simplify it, or name the workloads in ${'workloads'}.`
  return new YamlFault('limit', line, problem)
}
