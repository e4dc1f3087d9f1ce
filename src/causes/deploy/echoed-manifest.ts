export const LEFT_OUT = '(left out)'

/** Between the objects that Helm 3 lists on one line, and between the faults of one object. */
const NEXT_ERROR =
  /(?= && (?:cannot patch "|failed to \w+ ))|(?=, (?:spec|metadata|data)[\w.[\]/-]{0,300}: (?:Invalid|Required|Unsupported|Duplicate) value)/
const ECHO_STARTS = [
  /(?<=Invalid value: )"?(?:[&*\w.[\]]{0,80}\{|map\[|\[)/,
  /(?<=(?:\.value|\b(?:data|stringData)(?:\[[^\]]{1,253}\])?): Invalid value: )./,
  /(?<=, got )&/,
  /(?<=invalid map key: )./,
  /(?<=error found in #\d{1,9} byte of )./,
  /(?:\{|map\[)\\*"?(?:apiVersion|kind|metadata|spec|data|stringData)\\*"?:/,
  /\{(?=\\*"\$setElementOrder)|map\[string\]interface \{\}/
]
const ECHO_START = new RegExp(ECHO_STARTS.map(({ source }) => source).join('|'))
/** A reason holds none of the brackets that a manifest does, but for these. */
const REASON =
  /[\]})"]: (strict decoding error: .*|json: cannot unmarshal .*|quantities must match .*|[a-z`][^{}\\"[\]]*\]?)$/
const LONGEST_REASON = 2000

/**
 * Removes the objects that kubectl, Helm and the API server echo in an error, env values and all. Everything from
 * the start of one goes, but for a reason at the end: a value may hold any bracket or quote, so none is trusted.
 */
export function withoutManifest(line: string): string {
  return line
    .split(NEXT_ERROR)
    .map((part) => {
      const start = part.search(ECHO_START)
      if (start < 0) return part
      const reason = REASON.exec(part.slice(start).slice(-LONGEST_REASON))?.[1]
      return `${part.slice(0, start)}${LEFT_OUT}${reason && !ECHO_START.test(reason) ? `: ${reason}` : ''}`
    })
    .join('')
}
