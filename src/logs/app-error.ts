import { readEntries } from './entries.js'
import { decisiveIncident } from './incidents.js'
import { explainingLines } from './log-lines.js'
import type { Reason } from './reasons.js'

export type { Reason }

export interface AppError {
  /** The root error as one short line without time stamps, levels or JSON around it. */
  message: string
  /** The log's own lines that show it, whole, at most 6, the telling line always among them. */
  lines: string[]
  /** The program died of it, or it is the last thing said. False for a warning that it repeats while it retries. */
  fatal: boolean
  reason?: Reason
  /** The variable, host, path, port, module, table, flag or user that the reason is about. */
  subject?: string
  host?: string
  port?: number
  /** For `rbac-forbidden`. */
  access?: { user: string; verb: string; resource: string; group: string; namespace?: string }
  /** Stack frames of the root error, deepest first, as the log spells the paths, without runtimes and libraries. */
  frames: { file: string; line: number }[]
}

const RULES: [Reason, RegExp][] = [
  ['missing-setting', /KeyError: '(?<subject>[A-Z_\d]+)'/],
  ['unknown-host', /(?:ENOTFOUND|lookup) (?<host>[\w.-]+)/],
  ['dependency-unreachable', /(?:ECONNREFUSED|dial tcp) (?<host>[\w.-]+):(?<port>\d+)/],
  ['auth-refused', /password authentication failed/],
  ['permission', /'(?<subject>[^']+)': Permission denied/],
  ['missing-file', /(?<subject>\/[\w./-]+)'?: (?:No such file|Is a directory)/],
  [
    'rbac-forbidden',
    /User "(?<user>[^"]+)" cannot (?<verb>\w+) resource "(?<subject>[^"]+)" in API group "(?<group>[^"]*)"(?: in the namespace "(?<namespace>[^"]+)")?/
  ],
  ['code-error', /^\w+Error: /]
]

export function findError(log: string, options: { running?: boolean; usual?: string } = {}): AppError | undefined {
  const entries = readEntries(log.split(/\r?\n/).filter((line) => line.trim()))
  const errors = decisiveIncident(entries)?.entries ?? []
  const entry =
    errors.findLast(({ isException }) => isException) ??
    errors.at(-1) ??
    (options.running ? entries.findLast(({ severity }) => severity === 'warning') : undefined)
  if (!entry || options.usual?.includes(entry.text)) return undefined
  const message = entry.rootCause ?? entry.text
  const frames = [...log.matchAll(/^ +File "(?!\/usr)([^"\n]+)", line (\d+)/gm)]
    .map(([, file = '', line]) => ({ file, line: Number(line) }))
    .reverse()
  const error = { message, lines: explainingLines(log), fatal: entry.severity !== 'warning', frames }
  const [reason, pattern] = RULES.find(([, each]) => each.test(message)) ?? []
  const { host, port, user, verb = '', group = '', namespace, ...named } = pattern?.exec(message)?.groups ?? {}
  const subject = named.subject ?? (port ? `${host}:${port}` : host)
  const access = user ? { user, verb, resource: subject ?? '', group, namespace } : undefined
  return { ...error, reason, subject, host, port: port ? Number(port) : undefined, access }
}
