// Why kubectl would not read a document of a file, in its own words.
import { visit } from 'yaml'
import { lineAt, parseYaml, readYaml } from '../source/search/yaml.js'

/** For a document in which no object was found. Undefined for one that is only empty. */
export function whyUnread(text: string, file: string): string | undefined {
  const { errors, contents } = parseYaml(text)
  const [error] = errors
  // The parser's message quotes the text, which may be a Secret's.
  const problem = error?.code.toLowerCase().replaceAll('_', ' ').replace(/char$/, 'character')
  if (error) return notYaml(file, `line ${lineAt(text, error.pos[0])}: ${problem}`)
  if (readYaml(text) === undefined) return notYaml(file, 'an alias has no anchor, or expands to too much')
  const lacksKind = contents && 'items' in contents && !/^\s*"?kind"?: *"?\w*List\b/m.test(text)
  return lacksKind ? `error: error validating "${file}": error validating data: kind not set` : undefined
}

/** `"\/"` is valid YAML, which Go's parser refuses. */
export function escapedSlash(text: string, file: string): string | undefined {
  if (!text.includes('\\/')) return undefined
  const offsets: number[] = []
  visit(parseYaml(text), {
    Scalar: (_, { type, range }) => {
      if (type !== 'QUOTE_DOUBLE' || !range) return
      const found = [...text.slice(range[0], range[1]).matchAll(/\\./g)].find(([pair]) => pair === '\\/')
      if (found) offsets.push(range[0] + found.index)
    }
  })
  const [first] = offsets
  return first === undefined ? undefined : notYaml(file, `line ${lineAt(text, first)}: found unknown escape character`)
}

function notYaml(file: string, problem: string): string {
  return `error: error parsing ${file}: yaml: ${problem}`
}
