import { Store } from '../cluster/store/store.js'
import { conclude } from '../engine/conclude.js'
import { NO_READS, type Observation, type Reads } from '../engine/observation.js'
import type { RunVerdict } from '../engine/outcome.js'
import { initialState, type State } from '../engine/state.js'
import { step, withTargets } from '../engine/step.js'
import { UserError } from '../errors.js'
import { rulesOf } from '../kinds/kinds.js'
import { type KubeObject, keyOf } from '../kube/objects.js'
import { groupBy, unique } from '../lists.js'
import { SpecLearner } from '../redact/learn.js'
import type { Policy } from '../settings/settings.js'
import { expectsSomething, hasArrived } from '../targets/expected.js'
import type { Target } from '../targets/target.js'
import { Alarm } from './alarm.js'
import { CustomLog } from './custom-log.js'
import { CustomSearch } from './custom-search.js'
import type { Dependencies } from './dependencies.js'
import { ProgressLog } from './progress-log.js'
import { Reader } from './reader.js'

/** A read can lead to another, as a log leads to a look-up. */
const MOST_READ_ROUNDS = 3

export interface Followed {
  verdict: RunVerdict
  /** As the wait ended. */
  state: State
  observation: Observation
}

/** Feeds the engine until it gives a verdict. `rediscover` finds the workloads that the expected commit adds. */
export function follow(
  targets: readonly Target[],
  policy: Policy,
  dependencies: Dependencies,
  rediscover?: () => Promise<Target[]>,
  custom = new CustomSearch()
): Promise<Followed> {
  return new Follower(policy, dependencies, custom, rediscover).run(targets)
}

class Follower {
  private targets: readonly Target[] = []
  private state: State
  private reads: Reads = NO_READS
  private readonly store: Store
  private readonly reader: Reader
  private readonly alarm: Alarm
  private readonly progress: ProgressLog
  private readonly customLog: CustomLog
  private readonly specs: SpecLearner

  constructor(
    private readonly policy: Policy,
    private readonly dependencies: Dependencies,
    private readonly custom: CustomSearch,
    private readonly rediscover?: () => Promise<Target[]>
  ) {
    const { cluster, clock, signal, listener, redactor } = dependencies
    this.state = initialState(policy)
    this.store = new Store(cluster, clock, (object) => this.alarm.ring(this.mayEndTheWait(object)))
    this.reader = new Reader(this.store, dependencies, policy.logLines > 0)
    this.alarm = new Alarm(clock, signal)
    this.progress = new ProgressLog(listener, policy)
    this.customLog = new CustomLog(listener)
    this.specs = new SpecLearner(redactor)
  }

  async run(targets: readonly Target[]): Promise<Followed> {
    const { clock, signal } = this.dependencies
    this.add(targets)
    this.followInStore()
    try {
      for (;;) {
        const began = clock.elapsed()
        const verdict = await this.poll()
        this.progress.show(this.state)
        this.customLog.show(this.state)
        if (verdict) return { verdict, state: this.state, observation: this.observe(true) }
        await this.alarm.sleep(this.state, began)
        signal.throwIfAborted()
      }
    } catch (error) {
      if (!signal.aborted && !(error instanceof UserError)) throw error
      const observation = this.observe(false)
      const state = withTargets(this.state, observation)
      return {
        verdict: conclude(state, observation, error instanceof UserError && !signal.aborted ? error : 'cancelled'),
        state,
        observation
      }
    } finally {
      this.store.stop()
    }
  }

  private async poll(): Promise<RunVerdict | undefined> {
    const { store, reader } = this
    this.alarm.reset()
    store.nextRound()
    reader.beginPoll()
    if (await this.custom.refresh(this.state)) this.followInStore()
    await this.sync(false)
    await reader.events(this.reads)
    await this.gather()
    if (store.needsConfirming || reader.needsConfirming(this.reads)) {
      if (!this.reads.confirm) return undefined
      await Promise.all([this.sync(true), reader.confirm(this.reads)])
      await this.gather()
    }
    return this.step(true)
  }

  /** Steps, and makes the reads that the engine wants, until it wants no new one. */
  private async gather(): Promise<void> {
    this.step(false)
    for (let round = 0; round < MOST_READ_ROUNDS; round++) {
      // Logs go a few at a time, so that they don't hold up the poll.
      const reads = round > 1 ? { ...this.reads, logs: [] } : this.reads
      if (!(await this.reader.all(reads, this.dependencies.clock.now()))) break
      this.step(false)
    }
  }

  private step(fresh: boolean): RunVerdict | undefined {
    this.dependencies.signal.throwIfAborted()
    const { state, reads, verdict } = step(this.state, this.observe(fresh))
    this.state = state
    this.reads = reads
    const owned = state.resources.flatMap((each) => [...each.owned.values()])
    this.specs.learn(
      [...this.targets, ...this.custom.owned],
      [...state.workloads.values(), ...owned].flatMap(({ current }) => current.workload ?? [])
    )
    return verdict
  }

  private observe(fresh: boolean): Observation {
    const { clock, retrier, runStartedAt } = this.dependencies
    const now = clock.now()
    return {
      now,
      startedAt: now - clock.elapsed(),
      runStartedAt,
      outages: retrier.outages,
      fresh,
      targets: this.targets,
      customTargets: this.custom.targets,
      custom: (query) => this.store.custom.objects(query),
      namespace: (name) => this.store.namespace(name),
      log: (key) => this.reader.logs.get(key)
    }
  }

  private async sync(confirming: boolean): Promise<void> {
    const read = (): Promise<void> =>
      this.dependencies.retrier.retry(
        () => this.store.sync(confirming),
        unique([...this.targets, ...this.custom.named].map(({ namespace }) => namespace)),
        true
      )
    await read()
    // A watch shows the first workload of a commit before its others are applied, so a verdict looks once more.
    const mayAdd = !hasArrived(this.state.arrival, this.policy) || (confirming && expectsSomething(this.policy))
    if (mayAdd && this.rediscover && this.add(await this.rediscover())) await read()
  }

  /** Says whether any was new. */
  private add(targets: readonly Target[]): boolean {
    const all = [...groupBy([...this.targets, ...targets], keyOf).values()].map(([first]) => first)
    if (all.length === this.targets.length) return false
    this.targets = all
    this.followInStore()
    return true
  }

  private followInStore(): void {
    this.store.follow([...this.targets, ...this.custom.owned])
    this.store.custom.follow(this.custom.named)
  }

  private mayEndTheWait(object: KubeObject): boolean {
    const changed = this.state.workloads.get(keyOf({ kind: object.kind, ...object.metadata }))
    if (!changed || changed.verdict || changed.current.workload?.complete) return false
    return this.targets.every((target) => {
      const current = this.store.namespace(target.namespace).workload(target)
      return this.state.workloads.get(keyOf(target))?.verdict || (current && rulesOf(current).looksDone(current))
    })
  }
}
