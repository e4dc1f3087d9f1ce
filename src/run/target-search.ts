import { UserError } from '../errors.js'
import { DEFAULT_PROGRESS_DEADLINE } from '../kinds/workload.js'
import { say } from '../prose.js'
import type { Policy } from '../settings/settings.js'
import { expectsSomething } from '../targets/expected.js'
import type { Target, Targets } from '../targets/target.js'
import { SECOND } from '../time.js'
import type { Dependencies } from './dependencies.js'

const SEARCH_INTERVAL = 3 * SECOND

/** The ways in which a run looks for its targets. */
export class TargetSearch {
  constructor(
    /** One try. */
    readonly find: () => Promise<Targets>,
    /** Those that targets may be in, for a refusal to name. */
    private readonly namespaces: readonly string[],
    private readonly policy: Policy,
    private readonly dependencies: Dependencies
  ) {}

  /** Where a commit is awaited, it may be the one that creates the workloads. `since` is when the wait began. */
  async untilFound(since = 0): Promise<Targets> {
    const { policy } = this
    const { clock, listener, signal } = this.dependencies
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.throughOutages()
      } catch (error) {
        const hasTime = clock.elapsed() - since < (policy.timeout ?? DEFAULT_PROGRESS_DEADLINE)
        if (!isNoMatch(error) || !(expectsSomething(policy) && policy.wait && hasTime)) throw error
        if (!attempt) listener.line(say`${error.sentence} Waiting, in case it is applied later.`)
        await clock.sleep(SEARCH_INTERVAL, signal)
        if (signal.aborted) throw error
      }
    }
  }

  /** For the workloads that the expected commit adds. */
  again(): Promise<Target[]> {
    return this.throughOutages().then(
      (found) => found.followed,
      (error: unknown) => (isNoMatch(error) ? [] : Promise.reject(error))
    )
  }

  private throughOutages(): Promise<Targets> {
    return this.dependencies.retrier.retry(this.find, this.namespaces)
  }
}

function isNoMatch(error: unknown): error is UserError {
  return error instanceof UserError && error.id === 'input/no-match'
}
