import { withoutColours } from '../redact/colours.js'
import { type Level, type Message, readMessage } from './levels.js'

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i')

const TROUBLE = anyOf(
  /\b(?:err|errors?|exception|fatal|panic(?:ked)?|fail(?:s|ed|ures?|ing)?|abort(?:ed|ing)|crashed|killed)\b/,
  /\b(?:cannot|can't|could not|couldn't|unable to|did not|does not exist|doesn't exist|must|refus(?:ed|ing))\b/,
  /\b(?:denied|forbidden|unauthori[sz]ed|rejected|invalid|illegal|malformed|corrupt(?:ed)?|missing|unsupported)\b/,
  /\b(?:unexpected|unrecogni[sz]ed|undefined|unbound|unreachable|unavailable|expired|mismatch|incompatible)\b/,
  /\bnot (?:found|set|defined|permitted|allowed|reachable|available|ready|known|valid|provided|configured)\b/,
  /\b(?:(?:is|are) (?:required|empty|unset)|no (?:such|route|space)|unknown (?:flag|option|command|host|field|key))\b/,
  /\b(?:timed out|(?:i\/o|connection|handshake|read) timeout(?! ?[:=])|timeout (?:after|while|waiting)|exceeded)\b/,
  /\b(?:already in use|out of memory|read-only file|connection (?:reset|lost)|broken pipe|too many|no response)\b/,
  /\b(?:segmentation fault|core dumped|bad (?:gateway|interpreter|substitution)|giving up|x509:)/
)
/** Only the capitals tell these from ordinary words. */
const TROUBLE_BY_NAME =
  /[a-z](?:Error|Exception)\b|\bE(?:CONN[A-Z]+|NOENT|ACCES|PERM|NOTFOUND|TIMEDOUT|ADDR[A-Z]+|AI_AGAIN|ROFS)\b/

/** Trouble words that report none: a count of zero, an empty field, the name of a setting or a file. */
const FALSE_ALARMS = new RegExp(
  anyOf(
    /\b(?:0|no|zero|without) (?:\w{1,20} )?(?:errors?|failures?|failed|exceptions?|missing|rejected|invalid)\b/,
    /\b(?:err|errors?|failures?|failed|exceptions?)"? ?[:=] ?(?:0(?![\w.])|null|<?nil>?|none|false|""|\[\])/,
    /[/_.-](?:errors?|fail(?:ed|ures?)?|exceptions?)\b(?!:)|\b(?:errors?|fail|failure)(?:[/_-]|\.\w)/,
    /\b(?:error|exception) (?:handl|report|track|page|log)|level[=:] ?"?\w+/
  ).source,
  'gi'
)

const FATAL = anyOf(
  /^(?:panic: |fatal error: |Exception in thread "main"|Unhandled exception|thread '.{1,60} panicked)/,
  /\b(?:uncaught ?exception|segmentation fault|core dumped)\b/
)

/** The program says that it carries on. */
const HANDLED =
  /\b(?:ignor(?:ed|ing)|continuing|skipping|falling back|using (?:the )?defaults?|non-fatal|optional|deprecat\w+)\b/i

/** Says that something ended, or what to try next, but not why. */
const AFTERMATH = anyOf(
  /^(?:To \w+ |Try |See |For (?:more|further) |Usage:|Hint:)/,
  /^(?:npm (?:ERR!|error)|error Command failed| ?ELIFECYCLE|make(?:\[\d+\])?: \*\*\*|exit status \d)/,
  /\b(?:exit(?:ed|ing)? with (?:exit )?(?:code|status)|worker failed to boot|context cancell?ed)\b/,
  /(?:^|[\]:] )(?:shutting down|exiting|aborting)(?:: \w+|\W{0,3})$/
)

/** How bad a line is, from its level where it states one and else from its words. */
export function severityOf({ level, text }: Message): Level {
  if (level === 'fatal' || FATAL.test(text)) return AFTERMATH.test(text) ? 'warning' : 'fatal'
  if (level !== 'error' && !hasTroubleWords(text)) return 'info'
  if (level === 'info' || level === 'warning') return HANDLED.test(text) ? 'info' : 'warning'
  return HANDLED.test(text) || AFTERMATH.test(text) ? 'warning' : 'error'
}

function hasTroubleWords(text: string): boolean {
  return TROUBLE.test(text.replace(FALSE_ALARMS, ' ')) || TROUBLE_BY_NAME.test(text)
}

/** An error, or a failure to reach something, as opposed to the chatter of a normal start. */
export function looksLikeTrouble(line: string): boolean {
  return severityOf(readMessage(withoutColours(line).trim())) !== 'info'
}
