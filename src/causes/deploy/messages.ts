import { anyOf } from '../../logs/patterns.js'
import { withoutColours } from '../../redact/colours.js'
import { LEFT_OUT, withoutManifest } from './echoed-manifest.js'

export interface Message {
  /** One line, or an error with the lines that continue it. Holds no echoed manifest. */
  text: string
  /** It has the form of an error of kubectl, kustomize or Helm. */
  isError: boolean
}

const ERROR = anyOf(
  [
    /^(?:[Ee]rror:|Error from server|The (?:request|\w+ "[^"]*") is invalid|Unable to connect|The connection to the server)/,
    /^(?:error (?:parsing|validating|when)|resource mapping not found|unable to (?:recognize|decode)|Apply failed)/,
    /^(?:server-side apply failed|conflict occurred|timed out waiting for)/
  ],
  ''
)
const CONTINUATION = /^(?:[*-] |\s+\S|to:$|(?:Resource|Name|Object|for|from server for): |ensure CRDs|[\w.-]+:$)/
/** Warnings, and the log lines in which Helm repeats its error. */
const NOISE =
  /^(?:W(?:arning|ARNING):|[IWE]\d{4} \d\d:|(?:time=\S+ )?level=[A-Z]+ msg=|\w+\.go:\d+: |\++ |# Warning|::\w+|Use --debug flag)/
/** What kubectl prints for an object that it has handled. */
export const OBJECT_LINE = /^([a-z][a-z\d]*)(?:\.([a-z\d.-]+))?(?:\/([\w.:-]+)| "([\w.:-]+)")(?: (.*))?$/
const MOST_LINES = 12
/** Patterns read no more of a line than this. The output is redacted by now, so it may be cut. */
const LONGEST_LINE = 4000

export function linesOf(output: string): string[] {
  return withoutColours(output)
    .replace(/^\uFEFF/, '')
    .split(/[\r\n]+/)
    .map((line) => line.trimEnd())
    .filter(Boolean)
}

export function messagesOf(output: string): Message[] {
  const messages: { lines: string[]; isError: boolean }[] = []
  let open: string[] | undefined
  for (const whole of linesOf(output)) {
    const line = withoutManifest(whole).slice(0, LONGEST_LINE)
    const isError = ERROR.test(line)
    if (line.startsWith(LEFT_OUT) || (open && /^\[a very long line is left out\]$/.test(line))) continue
    if (NOISE.test(line) || (OBJECT_LINE.test(line) && !isError && !/ is |: /.test(line))) open = undefined
    else if (open && !isError && (CONTINUATION.test(line) || open.some(isFollowedByText))) {
      if (open.length < MOST_LINES && !isDiff(open)) open.push(line)
    } else {
      const lines = [line]
      messages.push({ lines, isError })
      open = isError ? lines : undefined
    }
  }
  return messages.map(({ lines, isError }) => ({ text: lines.join('\n'), isError }))
}

function isFollowedByText(line: string): boolean {
  return /denied the request:$|^Error: .*(?::|context \w+|status: \w+.*)$/.test(line)
}

/** The API server follows this with a diff of the pod's spec. */
function isDiff(lines: readonly string[]): boolean {
  return lines.some((line) => line.includes('pod updates may not change fields'))
}
