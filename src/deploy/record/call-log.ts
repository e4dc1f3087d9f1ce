import { setTimeout as sleep } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { SECOND } from '../../time.js'
import type { Call } from '../call.js'
import { isWrite, type Release, releaseOf } from '../release/release.js'
import { type CallContext, RecordedCall } from './recorded-call.js'
import type { CallHandler } from './serve-call.js'
import type { Started } from './wrapper.js'

export const MOST_CALLS = 10_000
/** In characters, of the output and input of the calls that succeeded. */
const MOST_KEPT_TEXT = 32 * 2 ** 20
/** For a write that the script started in the background, and did not wait for. */
const WAIT_FOR_WRITES = 10 * SECOND

/** All the calls of one deploy command. */
export class CallLog {
  readonly calls: RecordedCall[] = []
  /** Those that run, or about which Helm may still be being asked. */
  private readonly unsettled = new Set<RecordedCall>()
  private hasOverflowed = false
  private room = MOST_KEPT_TEXT

  constructor(private readonly context: CallContext) {}

  accept({ env, ...started }: Started): CallHandler | undefined {
    this.hasOverflowed ||= this.calls.length === MOST_CALLS
    if (this.hasOverflowed) return undefined
    const earlier = this.calls.at(-1)?.call.env
    const call: Call = {
      ...started,
      id: this.calls.length,
      env: earlier && isDeepStrictEqual(earlier, env) ? earlier : env,
      startedAt: Date.now()
    }
    // A program that looks for the next one of its name on the PATH would find the wrapper again, for ever.
    const isRepeated = this.running.some((each) => isDeepStrictEqual(each.call.args, call.args))
    const recorded = new RecordedCall(call, this.context, !isRepeated, (length) => this.take(length))
    this.calls.push(recorded)
    this.unsettled.add(recorded)
    return recorded
  }

  get release(): Release {
    return releaseOf(this.calls.map(({ result }) => result))
  }

  get isWriting(): boolean {
    return this.hasRunningWrite || this.running.some(({ result }) => result.effect === 'unknown')
  }

  /** Something is not recorded. */
  get isIncomplete(): boolean {
    return this.hasOverflowed || this.hasRunningWrite || this.calls.some(({ isIncomplete }) => isIncomplete)
  }

  /** Resolves once the Secrets of all that has been written so far are known. */
  async catchUp(): Promise<void> {
    const settle = async (each: RecordedCall): Promise<void> => {
      const hasEnded = each.call.end !== undefined
      await each.catchUp()
      if (hasEnded) this.unsettled.delete(each)
    }
    await Promise.all([...this.unsettled].map(settle))
  }

  async finish(cancel: AbortSignal): Promise<void> {
    const end = Date.now() + WAIT_FOR_WRITES
    while (this.hasRunningWrite && Date.now() < end && !cancel.aborted) await sleep(50)
    if (!cancel.aborted) await this.catchUp()
  }

  private get running(): RecordedCall[] {
    return [...this.unsettled].filter(({ call }) => !call.end)
  }

  private get hasRunningWrite(): boolean {
    return this.running.some(({ result }) => isWrite(result))
  }

  private take(length: number): boolean {
    if (length > this.room) return false
    this.room -= length
    return true
  }
}
