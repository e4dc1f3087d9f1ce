import type { Clock, Cluster } from './cluster/cluster.js'
import { UserError } from './errors.js'
import { Evidence } from './follow/evidence.js'
import { expectsSomething } from './follow/expectation.js'
import { follow, type Means } from './follow/follow.js'
import type { Listener } from './follow/narrator.js'
import { rollBack } from './follow/rollback.js'
import { Sight } from './follow/sight.js'
import { DEFAULT_PROGRESS_DEADLINE } from './kinds/rollout.js'
import { say } from './prose.js'
import type { Redactor } from './redact/redactor.js'
import { buildReport } from './report/build.js'
import type { Report } from './report/model.js'
import { redactProse } from './report/redact.js'
import type { Policy } from './settings/settings.js'
import type { Target, Targets } from './targets/target.js'
import { SECOND } from './time.js'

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
  onVerdict?(targets: Target[]): void
}

/** The engine, from targets to report. It is given its cluster and clock, so a recording can stand in for both. */
export async function examine(examination: Examination): Promise<Report> {
  const { cluster, clock, policy, redactor, signal, context, runStartedAt } = examination
  const listener = redacting(examination.listener, redactor)
  const sight = new Sight(clock, signal, policy.timeout, listener.line)
  const evidence = new Evidence(cluster, redactor, policy.logLines > 0)
  const means: Means = { cluster, clock, sight, evidence, redactor, listener, signal }
  const search = (): Promise<Targets> => sight.insist(examination.findTargets, examination.namespaces)

  const { followed, skipped } = await firstMatch(search, policy, means)
  const rediscover = (): Promise<Target[]> =>
    search().then(
      (found) => found.followed,
      (error: unknown) => (isNoMatch(error) ? [] : Promise.reject(error))
    )
  const { outcomes, refusal } = await follow(followed, policy, means, rediscover)
  examination.onVerdict?.(outcomes.map(({ target }) => target))
  const times = { stepStartedAt: clock.now() - clock.elapsed(), runStartedAt }
  const final = policy.rollback && !refusal ? await rollBack(outcomes, policy, means, times) : outcomes
  return buildReport(
    { outcomes: final, skipped, refusal, missing: evidence.missing(), elapsed: clock.elapsed() },
    { ...times, policy, redactor, context, logLines: policy.logLines }
  )
}

function isNoMatch(error: unknown): error is UserError {
  return error instanceof UserError && error.id === 'input/no-match'
}

/** Where a commit is awaited, it may be the one that creates the workloads. */
async function firstMatch(
  search: () => Promise<Targets>,
  policy: Policy,
  { clock, listener, signal }: Means
): Promise<Targets> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await search()
    } catch (error) {
      const mayArrive =
        expectsSomething(policy) && policy.wait && clock.elapsed() < (policy.timeout ?? DEFAULT_PROGRESS_DEADLINE)
      if (!isNoMatch(error) || !mayArrive) throw error
      if (!attempt) listener.line(say`${error.sentence} Waiting, in case it is yet to be applied.`)
      await clock.sleep(SEARCH_INTERVAL, signal)
      if (signal.aborted) throw error
    }
  }
}

function redacting(listener: Listener, redactor: Redactor): Listener {
  const { tick } = listener
  return {
    line: (text) => listener.line(redactProse(text, redactor)),
    warning: (text) => listener.warning(redactProse(text, redactor)),
    tick: tick && ((text) => tick(redactProse(text, redactor)))
  }
}
