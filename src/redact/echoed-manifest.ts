import { withoutColours } from './colours.js'
import { EchoedLines, LEFT_OUT } from './echoed-lines.js'
import { summaryOf } from './echoed-object.js'
import { LINE } from './lexing.js'

/** Where an echoed object or value starts. */
export const ECHO_STARTS = {
  invalidObject:
    /(?<=Invalid value: )(?<!(?:\.selector|\.labels|\.clusterIPs\[\d\]|roleRef): Invalid value: )\\?"?(?:[&*\w.[\]]{0,80}\{|map\[|\[)/,
  invalidSecretValue: /(?<=(?:\.value|\b(?:data|stringData)(?:\[(?:(?!\]: ).)+?\])?): Invalid value: )./,
  gotPointer: /(?<=, got )&/,
  quotedDiff: /\\n(?:@@ -\d|\s+core\.\w+\{)/,
  // The piece of a value after a comma, which Helm takes for a key.
  setFlag: /(?<=failed parsing --set\S{0,10} data:? )./,
  inlinePatch:
    /\[patch: \\*"|(?<=JSON patch from )\[(?!path: )|(?<=specify a target for patch ).|(?<=\bdecoding )\[?\{/,
  /** On one line, as a controller logs it. */
  pluginConfig: /(?<=trouble configuring builtin \w{1,60} with config: )`/,
  mapKey: /(?<=invalid map key: )./,
  jsonExcerpt: /(?<=error found in #\d{1,9} byte of )./,
  manifest: /(?:\{|map\[)\\*"?(?:apiVersion|kind|metadata|spec|data|stringData)\\*"?:/,
  patch: /\{(?=\\*"\$setElementOrder)|map\[string\]interface \{\}(?!\(nil\))/
}

export const ECHOED_MANIFEST_PATTERNS = {
  /** Between the objects that Helm lists on one line. */
  nextObject: / && (?=cannot patch "|failed to \w+ |server-side apply failed|conflict occurred)/,
  nextFault: /, (?:spec|metadata|data)[\w.[\]/-]{0,300}: (?:Invalid|Required|Unsupported|Duplicate) value/,
  /** A reason holds none of the brackets that a manifest does, but for these. */
  reason:
    /[\]})"]: (strict decoding error: .*|json: cannot unmarshal .*|quantities must match .*|[a-z`][^{}\\"[\]]*\]?)$/,
  /** The API server follows these with a diff of the spec, over many lines. */
  beforeDiff: /pod updates may not change fields|spec is immutable after creation/,
  diffLine: /^(?:[\s+-]|@@ |$)/,
  allButQuotes: /\\.|[^"\\]+/g
}

export const NEXT_OBJECT = ECHOED_MANIFEST_PATTERNS.nextObject
const LONGEST_REASON = 2000

/**
 * Removes the objects that kubectl, Helm and the API server echo in an error, env values and all. Everything from
 * the start of one goes, but for a reason at the end: a value may hold any bracket or quote, so none is trusted.
 */
export function withoutManifest(line: string): string {
  if (startOfEcho(line) < 0) return line
  return errorsIn(withoutColours(line).trimEnd())
    .map((part) => {
      const start = startOfEcho(part)
      if (start < 0) return part
      const echo = part.slice(start)
      const found = ECHOED_MANIFEST_PATTERNS.reason.exec(echo.slice(-LONGEST_REASON))?.[1]
      const reason = found && startOfEcho(found) < 0 ? found : undefined
      const summary = reason && summaryOf(echo, reason)
      return `${part.slice(0, start)}${summary ? `(left out: ${summary})` : LEFT_OUT}${reason ? `: ${reason}` : ''}`
    })
    .join('')
}

function startOfEcho(text: string): number {
  const starts = Object.values(ECHO_STARTS).map((pattern) => text.search(pattern))
  return starts.filter((start) => start >= 0).sort((a, b) => a - b)[0] ?? -1
}

/** Not split within quotes, where a value may look like the next error. */
function errorsIn(line: string): string[] {
  const errors: string[] = []
  let quotes = 0
  for (const part of line.split(new RegExp(`(?=${NEXT_OBJECT.source}|${ECHOED_MANIFEST_PATTERNS.nextFault.source})`))) {
    errors.push(quotes % 2 ? errors.pop() + part : part)
    quotes += part.replace(ECHOED_MANIFEST_PATTERNS.allButQuotes, '').length
  }
  return errors
}

/** `withoutManifest` and `EchoedLines` for a stream of whole lines, each ending in a line feed. */
export class ManifestFilter {
  private readonly echoed = new EchoedLines()
  private inDiff = false

  write(lines: string): string {
    return lines.replace(LINE, (whole, line: string = whole) => {
      if (this.inDiff && ECHOED_MANIFEST_PATTERNS.diffLine.test(line)) return ''
      this.inDiff = ECHOED_MANIFEST_PATTERNS.beforeDiff.test(line)
      const kept = this.echoed.take(line)
      return kept === undefined ? '' : withoutManifest(kept) + whole.slice(line.length)
    })
  }
}
