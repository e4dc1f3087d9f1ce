import { isDeepStrictEqual } from 'node:util'
import type { LogRead } from '../engine/observation.js'
import { timeOf } from '../kube/objects.js'
import { isTerminating, lastExit, revisionKey, statusesOf, stopRequestedAt } from '../kube/pods.js'
import { type Log, toLog } from '../logs/log.js'
import { SECOND } from '../time.js'
import type { Dependencies } from './dependencies.js'

const LOGS_AT_ONCE = 4
const MOST_LOGS_A_POLL = 24
const REFRESH_AFTER = 8 * SECOND
/** The runtime can report an exit before it has written the last lines, and its times are whole seconds. */
const FLUSHED_AFTER = 2 * SECOND
/** The kubelet has already sent its 200 when it finds that a log has gone. */
const LOG_IS_GONE =
  /^(unable to retrieve container logs|failed to try resolving symlinks|failed to open log file|failed to get container status)/

interface StoredLog {
  log: Log
  readAt: number
  exits: number
}

/** Reads the logs that rules ask for, a few at a time, and keeps the latest of each. */
export class LogReader {
  private readonly stored = new Map<string, StoredLog>()
  private readonly askedAt = new Map<string, number>()

  constructor(private readonly dependencies: Dependencies) {}

  get(key: string): Log | undefined {
    return this.stored.get(key)?.log
  }

  /** Those never read go first, and get further rounds, since this poll may be the last. Says whether any is news.
   * On the `lastChance` before a verdict, one that may not have been whole is read again at once. */
  async read(wanted: readonly LogRead[], now: number, lastChance = false): Promise<boolean> {
    const readAt = ({ key }: LogRead): number => this.stored.get(key)?.readAt ?? 0
    const queue = wanted
      .filter((each) => this.isOutdated(each, now) || (lastChance && this.mayLackItsEnd(each)))
      .sort((one, other) => readAt(one) - readAt(other))
    const due: LogRead[] = []
    for (const each of queue) {
      if (due.length >= (readAt(each) ? LOGS_AT_ONCE : MOST_LOGS_A_POLL)) break
      const attempt = `${each.pod.metadata.uid}/${each.key}/${each.exits}/${lastChance || (endsAt(each) > 0 && now >= endsAt(each))}`
      if (now - (this.askedAt.get(attempt) ?? 0) < REFRESH_AFTER) continue
      this.askedAt.set(attempt, now)
      due.push(each)
    }
    const before = due.map(({ key }) => this.get(key))
    for (let first = 0; first < due.length; first += LOGS_AT_ONCE) {
      await Promise.all(due.slice(first, first + LOGS_AT_ONCE).map((each) => this.readOne(each, now)))
      if (this.dependencies.optional.isBusy) break
    }
    return due.some(({ key }, index) => !before[index] || this.get(key) !== before[index])
  }

  mayLackItsEnd(wanted: LogRead): boolean {
    const stored = this.stored.get(wanted.key)
    return stored?.log.pod === wanted.pod.metadata.name && stored.readAt < endsAt(wanted)
  }

  private isOutdated(wanted: LogRead, now: number): boolean {
    const { key, crashed, exits } = wanted
    if (this.mayLackItsEnd(wanted) && now >= endsAt(wanted)) return true
    const stored = this.stored.get(key)
    return (
      !stored || (crashed ? exits > stored.exits || !stored.log.lines.length : now - stored.readAt >= REFRESH_AFTER)
    )
  }

  private readOne({ key, pod, container, crashed, usual, exits }: LogRead, now: number): Promise<void> {
    const { cluster, optional, redactor } = this.dependencies
    const { namespace, name } = pod.metadata
    const status = statusesOf(pod).find((each) => each.name === container)
    const state = status?.state
    const message = crashed && status ? lastExit(status)?.message : undefined
    const source = { pod: name, container, crashed, terminationMessage: message && redactor.text(message) }
    // The termination message is there even if the log can't be read.
    if (message && !this.get(key)) this.stored.set(key, { log: toLog(source, ''), readAt: 0, exits })
    const read = async (previous: boolean): Promise<string> => {
      const text = await cluster.log({ namespace, pod: name, container, previous })
      if (LOG_IS_GONE.test(text)) throw new Error('the log no longer exists')
      return text
    }
    const previous = crashed && !state?.terminated
    return optional.attempt(`${revisionKey(pod)}/${container}`, 'logs', async () => {
      // The container can restart between the poll and this read.
      const text = await read(previous).catch((error: unknown) => {
        if (usual) return ''
        return crashed && !state?.running ? read(!previous) : Promise.reject(error)
      })
      // Here, because a secret can span lines, and the rules pick lines.
      const log = toLog(source, redactor.text(text))
      const earlier = this.get(key)
      // A run that died before it wrote anything doesn't replace one that said why.
      const keepsEarlier = earlier && (!log.lines.length || isDeepStrictEqual(log, earlier))
      this.stored.set(key, { log: keepsEarlier ? earlier : log, readAt: now, exits })
    })
  }
}

/** From when on the log holds all that matters: its last lines, or what it said until it was told to stop. */
function endsAt({ pod, container, crashed }: LogRead): number {
  if (!crashed) return isTerminating(pod) ? stopRequestedAt(pod) : 0
  const status = statusesOf(pod).find(({ name }) => name === container)
  return timeOf(status && lastExit(status)?.finishedAt) + FLUSHED_AFTER
}
