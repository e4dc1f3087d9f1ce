export const LEFT_OUT = '(left out)'

export const ECHOED_LINES_PATTERNS = {
  /** One malformed literal makes kustomize list all of them, with their line ends. */
  literals: /(?<=loading KV pairs: )literal sources \[|(?<=: )invalid literal source /,
  endOfLiterals: /, expected key=value/,
  /** The settings of a patch or a generator follow as YAML, and the reason after those. */
  config: /(?<=trouble configuring builtin \w{1,60} with config: )`$/,
  endOfConfig: /^`: /,
  fileInConfig: /^(?:path: |- )[\w./-]+\.(?:ya?ml|json)$/,
  beforeNode: /(?<=node contents:)$/,
  beforeYaml:
    /must specify a target for patch |failed parsing --set-json data |can't iterate over |out of bounds for value /,
  /** Nothing marks the end of the YAML, so it ends with the first line that reads as something else. */
  yamlLine: /^(?:[\s#]|\S*$|- |(?![Ee]rror|make)[^\s:]+:(?: |$))/
}

const INVALID_LITERAL = 'invalid literal source '
/** In case the end of the list was cut off. */
const MOST_LINES_OF_LITERALS = 1000

/** Removes the input that kustomize and Helm echo over several lines. What it leaves, it leaves again. */
export class EchoedLines {
  /** How many more lines go, whatever they hold. */
  private linesToDrop = 0
  private yaml?: 'config' | 'rest'

  /** Undefined for a line that goes as a whole. A line that continues an error comes back indented. */
  take(line: string): string | undefined {
    const { endOfLiterals, endOfConfig, fileInConfig, yamlLine } = ECHOED_LINES_PATTERNS
    if (this.linesToDrop) {
      this.linesToDrop = endOfLiterals.test(line) ? 0 : this.linesToDrop - 1
      return undefined
    }
    if (this.yaml === 'config' && fileInConfig.test(line)) return `  ${line}`
    if (this.yaml === 'config' && endOfConfig.test(line)) {
      // Some reasons print the patch again.
      this.yaml = 'rest'
      return line.replace(endOfConfig, '  ')
    }
    return this.yaml && yamlLine.test(line) ? undefined : this.open(line)
  }

  private open(line: string): string {
    const { config, beforeNode, beforeYaml } = ECHOED_LINES_PATTERNS
    this.yaml = config.test(line) ? 'config' : beforeNode.test(line) || beforeYaml.test(line) ? 'rest' : undefined
    // A node may be plain text.
    if (beforeNode.test(line)) this.linesToDrop = 1
    return this.withoutLiterals(line).replace(config, LEFT_OUT).replace(beforeNode, ` ${LEFT_OUT}`)
  }

  /** The malformed literal stays if it is on this line. The redactor decides how much of it is a name. */
  private withoutLiterals(line: string): string {
    const start = line.search(ECHOED_LINES_PATTERNS.literals)
    if (start < 0) return line
    if (ECHOED_LINES_PATTERNS.endOfLiterals.test(line) && line.includes(INVALID_LITERAL))
      return line.slice(0, start) + line.slice(line.lastIndexOf(INVALID_LITERAL))
    this.linesToDrop = MOST_LINES_OF_LITERALS
    return `${line.slice(0, start)}${INVALID_LITERAL}${LEFT_OUT}, expected key=value`
  }
}
