import { ApiError } from '../cluster/api.js'
import type { Clock } from '../cluster/cluster.js'
import { UserError } from '../errors.js'
import { duration, type Prose, say } from '../prose.js'
import { MINUTE, SECOND } from '../time.js'
import { accessErrorFor } from './access.js'

const RETRY_INTERVAL = 2 * SECOND
/** This much of every gap counts as watched, or a server that fails every other read would stop all clocks. */
const BLINK = 10 * SECOND
const LAST_CHANCE = 5 * SECOND
/** Longer than a minute, so that a short outage is survived even if it covers the first request. */
const PATIENCE_FOR_FIRST_CONTACT = 75 * SECOND
/** A control plane with one instance is away for minutes while it is upgraded. */
const PATIENCE_FOR_AN_OUTAGE = 5 * MINUTE
/** An API server that is starting refuses callers until it has loaded its roles. */
const PATIENCE_FOR_A_REFUSAL = 30 * SECOND

/** Reads through outages, and keeps them out of every clock: time without sight is no evidence of a stall. */
export class Sight {
  private readonly outages: { from: number; to: number }[] = []
  private seenAt?: number
  private polled = false

  constructor(
    private readonly clock: Clock,
    private readonly signal: AbortSignal,
    private readonly timeout: number | undefined,
    private readonly tell: (line: Prose) => void
  ) {}

  /** `polling` marks the reads that every verdict needs; a refusal of the first such read is final. */
  async insist<Result>(read: () => Promise<Result>, namespaces: readonly string[], polling = false): Promise<Result> {
    const began = this.clock.elapsed()
    for (let failures = 0; ; failures++) {
      try {
        const result = await read()
        const now = this.clock.now()
        const blindSince = (this.seenAt ?? now) + BLINK
        if (failures && blindSince < now) this.outages.push({ from: blindSince, to: now })
        if (failures) this.tell(say`The API server answers again, after ${duration(this.clock.elapsed() - began)}.`)
        this.seenAt = now
        this.polled ||= polling
        return result
      } catch (error) {
        this.signal.throwIfAborted()
        if (!(error instanceof ApiError || (error instanceof UserError && error.id === 'access/unauthorized')))
          throw error
        const blindFor = this.clock.elapsed() - began
        const left = Math.min(this.patienceFor(error) - blindFor, Math.max(this.timeLeft(), LAST_CHANCE - blindFor))
        if (left <= 0) throw error instanceof UserError ? error : accessErrorFor(error, namespaces, blindFor)
        if (!failures)
          this.tell(say`Can't read the cluster: ${error.message}. Trying again for up to ${duration(left)}.`)
        const asked = error instanceof ApiError ? error.retryAfterMs : 0
        await this.clock.sleep(Math.min(Math.max(RETRY_INTERVAL, asked), left), this.signal)
      }
    }
  }

  /** The moment at which `length` will have been watched, counting from `start`. */
  after(start: number, length: number): number {
    return this.outages.reduce(
      (end, { from, to }) => (from < end && to > start ? end + to - Math.max(from, start) : end),
      start + length
    )
  }

  private timeLeft(): number {
    return (this.timeout ?? Number.POSITIVE_INFINITY) - this.clock.elapsed()
  }

  private patienceFor(error: ApiError | UserError): number {
    if (error instanceof ApiError && error.failure === 'unavailable') {
      return this.seenAt === undefined ? PATIENCE_FOR_FIRST_CONTACT : PATIENCE_FOR_AN_OUTAGE
    }
    return this.polled ? PATIENCE_FOR_A_REFUSAL : 0
  }
}
