// Scores the log reader on labelled logs:  npx tsc && node test/logs/score.js [FILE.jsonl]
// A row is { id, log, reason: [any that is right], key: part of the telling line, subject, running }.
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

export const FILES = ['logs', 'held-out', 'frameworks', 'libraries-a', 'libraries-b', 'apps'].map(
  (name) => new URL(`../corpus/${name}.jsonl`, import.meta.url)
)
export const [CORPUS] = FILES

/** These end in plain words that don't read as trouble. The report then quotes the end of the log. */
const NO_ERROR_FOUND = ['rails-abort', 'go-stock-count', 'php-worker-paused', 'ruby-anonymiser']
/** Their headlines quote another part of the same error. */
const OTHER_PART = ['laravel-binding', 'laravel-dotenv', 'ruby-bunny-refused', 'dotnet-partner-sync', 'go-smoke-test']
/** A library refuses a setting's value in words that would fit a bug too. */
const TAKEN_FOR_A_BUG = ['node-digest-scheduler']

export const KNOWN_MISSES = {
  'reason right': TAKEN_FOR_A_BUG,
  'reason not wrong': TAKEN_FOR_A_BUG,
  'cause named': [...NO_ERROR_FOUND, ...OTHER_PART],
  'telling line kept': NO_ERROR_FOUND
}

export const readRows = (file) =>
  readFileSync(file, 'utf8')
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => JSON.parse(line))

/** For each measure, how many rows it applies to, and those that miss it. `read` takes a row and returns its error. */
export function score(rows, read) {
  const measures = {}
  for (const row of rows) {
    const { id, reason: right, key, subject } = row
    const { reason, message = '', subject: found = '', lines = [] } = read(row) ?? {}
    const count = (name, isMet, detail) => {
      measures[name] ??= { of: 0, misses: [] }
      measures[name].of++
      if (!isMet) measures[name].misses.push(`${id}: ${detail}`)
    }
    const verdict = `${reason ?? 'none'} for ${right.join(' or ') || 'none'}`
    count('reason right', reason ? right.includes(reason) : !right.length, verdict)
    count('reason not wrong', !reason || right.includes(reason), verdict)
    if (!key) continue
    const names = [key, subject, subject?.split('/').at(-1)].filter(Boolean)
    const isNamed = names.some((name) => message.includes(name) || found.includes(name))
    count('cause named', isNamed, `${key} is not in: ${message}`)
    count('telling line kept', lines.join('\n').includes(key), key)
  }
  return measures
}

/** Reads a row as the product does: redacted first. */
export const reader =
  (findError, Redactor) =>
  ({ log, running }) =>
    findError(new Redactor().text(log), { running })

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { findError } = await import('../../lib/logs/app-error.js')
  const { Redactor } = await import('../../lib/redact/redactor.js')
  const measures = Object.entries(score(readRows(process.argv[2] ?? CORPUS), reader(findError, Redactor)))
  for (const [name, { misses }] of measures) for (const miss of misses) console.log(`${name}: ${miss}`)
  console.log(measures.map(([name, { of, misses }]) => `${name} ${of - misses.length}/${of}`).join(', '))
}
