// Why kubectl would not read a document of a file, in its own words.
import { CST, type ErrorCode } from 'yaml'
import { lexLeniently } from '../lenient-yaml.js'
import { lineAt, parseYaml, readYaml } from '../source/search/yaml.js'

const INDENTATION = 'a line is wrongly indented, or a colon is missing or in an unquoted value'
/** For the parser's codes that say little by themselves. */
const PROBLEMS: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: 'a backslash between double quotes starts no known escape',
  BLOCK_AS_IMPLICIT_KEY: INDENTATION,
  MISSING_CHAR: 'a quote, a bracket, a colon or a dash is missing, or a line is wrongly indented',
  MULTILINE_IMPLICIT_KEY: INDENTATION
}

/** For a document in which no object was found. Undefined for one that is only empty. */
export function whyUnread(text: string, file: string): string | undefined {
  const { errors, contents } = parseYaml(text)
  const [error] = errors
  // The parser's message quotes the text, which may be a Secret's.
  const problem = error && (PROBLEMS[error.code] ?? error.code.toLowerCase().replaceAll('_', ' '))
  if (error) return notYaml(file, `line ${lineAt(text, error.pos[0])}: ${problem}`)
  if (readYaml(text) === undefined) return notYaml(file, 'an alias has no anchor, or expands to too much')
  const lacksKind = contents && 'items' in contents && !/^\s*"?kind"?: *"?\w*List\b/m.test(text)
  return lacksKind ? `error: error validating "${file}": error validating data: kind not set` : undefined
}

/** For valid YAML that Go's parser refuses: `"\/"`, and a tab before a comment or on an empty line. */
export function onlyGoRefuses({ text, start }: { text: string; start: number }, file: string): string | undefined {
  if (!/^\t|\\\//m.test(text)) return undefined
  // A later document starts on the line of its `---`.
  let [line, depth, previous] = [1, 0, start ? '' : '\n']
  for (const token of lexLeniently(text)) {
    if (token === CST.DOCUMENT) continue
    const type = previous === CST.SCALAR ? 'scalar' : CST.tokenType(token)
    if (type === 'flow-map-start' || type === 'flow-seq-start') depth++
    if (type === 'flow-map-end' || type === 'flow-seq-end') depth--
    if (type === 'space' && !depth && token.startsWith('\t') && previous.endsWith('\n'))
      return notYaml(file, `line ${line}: found a tab character that violates indentation`)
    const slash = type === 'double-quoted-scalar' && [...token.matchAll(/\\./g)].find(([pair]) => pair === '\\/')
    if (slash) return notYaml(file, `line ${line + lineAt(token, slash.index) - 1}: found unknown escape character`)
    line += lineAt(token, token.length) - 1
    previous = token
  }
  return undefined
}

function notYaml(file: string, problem: string): string {
  return `error: error parsing ${file}: yaml: ${problem}`
}
