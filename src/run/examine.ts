import type { Clock, Cluster } from '../cluster/cluster.js'
import { UserError } from '../errors.js'
import { DEFAULT_PROGRESS_DEADLINE } from '../kinds/workload.js'
import { type Prose, say, withoutLogText } from '../prose.js'
import type { Redactor } from '../redact/redactor.js'
import { buildReport } from '../report/build.js'
import type { Report } from '../report/model.js'
import { redactProse } from '../report/redact.js'
import type { Policy } from '../settings/settings.js'
import { expectsSomething } from '../targets/expected.js'
import type { CustomTargets, Target, Targets } from '../targets/target.js'
import { SECOND } from '../time.js'
import { CustomSearch } from './custom-search.js'
import type { Dependencies, Listener } from './dependencies.js'
import { follow } from './follow.js'
import { OptionalReads } from './optional-reads.js'
import { Retrier } from './retry.js'
import { rollBack } from './rollback.js'

const SEARCH_INTERVAL = 3 * SECOND

export interface Examination {
  cluster: Cluster
  clock: Clock
  policy: Policy
  /** Those that targets may be in, for a refusal to name. */
  namespaces: readonly string[]
  findTargets(): Promise<Targets>
  redactor: Redactor
  listener: Listener
  signal: AbortSignal
  context?: string
  runStartedAt?: number
  /** Called once the wait is over, before any rollback. */
  onVerdict?(targets: Target[], custom?: CustomTargets): void
}

/** From targets to report. It is given its cluster and clock, so a recording can stand in for both. */
export async function examine(examination: Examination): Promise<Report> {
  const { cluster, clock, policy, redactor, signal, context, runStartedAt } = examination
  const listener = redacting(examination.listener, redactor, policy)
  const retrier = new Retrier(clock, signal, policy.timeout, listener.line)
  const optional = new OptionalReads()
  const dependencies: Dependencies = { cluster, clock, retrier, optional, redactor, listener, signal, runStartedAt }
  const search = (): Promise<Targets> => retrier.retry(examination.findTargets, examination.namespaces)

  const { followed: targets, skipped, custom: found } = await firstMatch(search, policy, dependencies)
  const custom = new CustomSearch(found, examination.findTargets)
  const rediscover = (): Promise<Target[]> =>
    search().then(
      (found) => found.followed,
      (error: unknown) => (isNoMatch(error) ? [] : Promise.reject(error))
    )
  const followed = await follow(targets, policy, dependencies, rediscover, custom)
  examination.onVerdict?.([...followed.observation.targets], custom.found)
  const verdict = policy.rollback && !followed.verdict.error ? await rollBack(followed, dependencies) : followed.verdict
  return buildReport(
    { ...verdict, skipped: [...skipped, ...verdict.skipped] },
    { missing: [...optional.missing(), ...(custom.found?.unread ?? [])], elapsed: clock.elapsed() },
    { redactor, context, logLines: policy.logLines }
  )
}

function isNoMatch(error: unknown): error is UserError {
  return error instanceof UserError && error.id === 'input/no-match'
}

/** Where a commit is awaited, it may be the one that creates the workloads. */
async function firstMatch(
  search: () => Promise<Targets>,
  policy: Policy,
  { clock, listener, signal }: Dependencies
): Promise<Targets> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await search()
    } catch (error) {
      const mayArrive =
        expectsSomething(policy) && policy.wait && clock.elapsed() < (policy.timeout ?? DEFAULT_PROGRESS_DEADLINE)
      if (!isNoMatch(error) || !mayArrive) throw error
      if (!attempt) listener.line(say`${error.sentence} Waiting, in case it is applied later.`)
      await clock.sleep(SEARCH_INTERVAL, signal)
      if (signal.aborted) throw error
    }
  }
}

function redacting(listener: Listener, redactor: Redactor, { logLines }: Policy): Listener {
  const shown = (text: Prose): Prose => redactProse(logLines ? text : withoutLogText(text), redactor)
  const { tick } = listener
  return {
    line: (text) => listener.line(shown(text)),
    warning: (text) => listener.warning(shown(text)),
    tick: tick && ((text) => tick(shown(text)))
  }
}
