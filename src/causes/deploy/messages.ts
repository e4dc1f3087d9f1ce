import { anyOf } from '../../logs/patterns.js'
import { looksLikeTrouble } from '../../logs/trouble.js'
import { withoutColours } from '../../redact/colours.js'
import { LEFT_OUT } from '../../redact/echoed-lines.js'
import { ManifestFilter, NEXT_OBJECT } from '../../redact/echoed-manifest.js'
import { argoCdError } from './argo-cd.js'

export interface OutputMessage {
  /** One line, or an error with the lines that continue it. Holds no echoed manifest. */
  text: string
  /** It has the form of an error of kubectl, kustomize or Helm. */
  isError: boolean
  /** An error that the script went on from, as after `|| true`. */
  isPast?: boolean
}

const ERROR = anyOf(
  [
    /^(?:[Ee]rror:|Error from server|The (?:request|\w+ "[^"]*") is invalid|Unable to connect|The connection to the server)/,
    /^(?:error (?:parsing|validating|when)|resource mapping not found|unable to (?:recognize|decode)|Apply failed)/,
    /^(?:server-side apply failed|conflict occurred|timed out waiting for)/
  ],
  ''
)
const CONTINUATION =
  /^(?:[*-] |\s+\S|to:$|(?:Resource|Name|Object|for|from server for): |ensure CRDs|context (?:deadline|canceled)|resource (?:\S+ )?not ready|[\w.-]+:$)/
/** Warnings, and the log lines in which Helm repeats its error. */
const NOISE =
  /^(?:W(?:arning|ARNING):|[IWE]\d{4} \d\d:|(?:time=\S+ )?level=[A-Z]+ msg=|\w+\.go:\d+: |\++ |# Warning|::\w+|Use --debug flag)/
/** What kubectl prints for an object that it has handled. */
export const OBJECT_LINE = /^([a-z][a-z\d]*)(?:\.([a-z\d.-]+))?(?:\/([\w.:-]+)| "([\w.:-]+)")(?: (.*))?$/
/** Says only that something before it failed. */
const WRAPPER = /^(?:make(?:\[\d+\])?: \*\*\*|npm (?:ERR!|error)|exit status \d|error: no objects passed to)/
/** Terraform and OpenTofu draw a line beside each error and warning. */
const BOX = /^╷\n((?:│.*\n)+)╵$/gm
const GOES_ON = /^\S+ (?:created|configured|unchanged|serverside-applied|image updated)$|^STATUS: deployed/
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

export function messagesOf(output: string): OutputMessage[] {
  const messages: { lines: string[]; isError: boolean }[] = []
  let open: string[] | undefined
  /** How many messages came before each line that shows the deploy going on. */
  const steps: number[] = []
  for (const whole of linesOf(new ManifestFilter().write(withoutBoxes(output.replace(/\r\n?/g, '\n'))))) {
    const line = argoCdError(whole).slice(0, LONGEST_LINE)
    const isError = ERROR.test(line)
    if (line.startsWith(LEFT_OUT) || (open && /^\[a very long line is left out\]$/.test(line))) continue
    if (GOES_ON.test(line)) steps.push(messages.length)
    if (
      NOISE.test(line) ||
      (OBJECT_LINE.test(line) && !isError && !/ is |: /.test(line) && !looksLikeTrouble(line.replace(/^\S+/, '')))
    )
      open = undefined
    else if (open && !isError && (CONTINUATION.test(line) || open.some(isFollowedByText))) {
      if (open.length <= MOST_LINES) open.push(open.length < MOST_LINES ? line : '…')
    } else {
      const lines = [line]
      messages.push({ lines, isError })
      open = isError ? lines : undefined
    }
  }
  return withPastErrors(
    messages.map(({ lines, isError }) => ({ text: lines.join('\n'), isError })),
    steps
  )
}

/** The rest of a box is indented, so that it continues the first line. */
function withoutBoxes(output: string): string {
  return withoutColours(output).replace(BOX, (_, box: string) =>
    box.startsWith('│ Warning') ? '' : box.replace(/^│ */, '').replace(/^│ */gm, '  ')
  )
}

export function isWrapperLine(line: string): boolean {
  return WRAPPER.test(line)
}

function isFollowedByText(line: string): boolean {
  return /denied the request:$|^Error: .*:$|error calling \w+:$/.test(line)
}

/** An error is past if the deploy went on and failed later, or if it is kubectl's and Helm ran after it. */
function withPastErrors(messages: readonly OutputMessage[], steps: readonly number[]): OutputMessage[] {
  const isHelms = ({ text }: OutputMessage): boolean => text.startsWith('Error: ')
  const lastTrouble = messages.findLastIndex(({ text, isError }) => isError || looksLikeTrouble(text))
  const wentOn = steps.findLast((before) => before <= lastTrouble) ?? 0
  const helmFailed = messages.findLastIndex(isHelms)
  return messages.map((message, index) => ({
    ...message,
    isPast: message.isError && (index < wentOn || (index < helmFailed && !isHelms(message)))
  }))
}

/** Helm puts the errors of several objects on one line. */
export function byObject(text: string): string[] {
  return text.split(NEXT_OBJECT)
}

/** The errors that made the command fail. */
export function errorsOf(messages: readonly OutputMessage[]): OutputMessage[] {
  return messages.filter(({ isError, isPast }) => isError && !isPast)
}
