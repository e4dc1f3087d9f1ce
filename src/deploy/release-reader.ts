import { changeOf } from '../causes/release/change.js'
import { checkRelease } from '../causes/release/check.js'
import { podMakers } from '../causes/release/pod-makers.js'
import { secretsReadAtStart } from '../causes/release/secret.js'
import { AnswerReader, type ReadFailure } from '../cluster/answers.js'
import type { Cluster } from '../cluster/cluster.js'
import type { ChangeWatcher } from '../cluster/store/changes.js'
import type { Objects } from '../kube/object-kinds.js'
import type { Template } from '../kube/objects.js'
import { OPERATOR_TYPES } from '../kube/operators.js'
import { referencesOf } from '../kube/references.js'
import { type KnownKind, resourceOf } from '../kube/resources.js'
import { type Answers, answerKey, type ObjectQuery, Snapshot } from '../kube/snapshot.js'
import { groupBy, unique } from '../lists.js'
import { readCharts } from './charts.js'
import type { ChangeData, ChartFacts, Touched } from './release/change.js'
import type { Release } from './release/release.js'
import { touchedBetween, touchedOf } from './release/touched.js'

/** Besides the workloads, Services and ConfigMaps, which the watcher has. */
const READ_BEFORE: readonly ObjectQuery[] = [
  { kind: 'Ingress' },
  { kind: 'CustomResource', type: OPERATOR_TYPES.HTTPRoute },
  { kind: 'CronJob' },
  { kind: 'HorizontalPodAutoscaler' },
  { kind: 'PodDisruptionBudget' },
  { kind: 'NetworkPolicy' },
  { kind: 'RoleBinding' }
]
/** An answer can lead to another question, as a missing Secret leads to who would make it. */
const MOST_ROUNDS = 5

/** Reads what the checks of a release need, before the deploy command and after it. */
export class ReleaseReader {
  private readonly before = new Map<string, { answers: Answers; failures: ReadFailure[]; reader: AnswerReader }>()
  private readonly lastRead = new Map<string, Answers>()
  private readonly readers = new Map<string, AnswerReader>()
  private charts?: Promise<Map<string, ChartFacts>>
  private trustsBefore = true

  constructor(
    private readonly cluster: Cluster,
    private readonly watcher: ChangeWatcher,
    private readonly signal: AbortSignal
  ) {}

  /** Rejects as `watching` does, which is the watcher's first list of that namespace. */
  async readBefore(namespace: string, watching: Promise<void>): Promise<void> {
    const reader = new AnswerReader(this.cluster, namespace)
    const read = async (): Promise<Answers> => {
      const answers = await reader.read(READ_BEFORE)
      return { ...answers, ...(await reader.read(configMapsOf((answers.CronJob ?? []) as Objects['CronJob'][]))) }
    }
    const [answers] = await Promise.all([read(), watching])
    this.before.set(namespace, {
      answers: { ...answers, ...this.watcher.listed(namespace) },
      failures: [...reader.failures.values()],
      reader
    })
  }

  /** Only the metadata, of those that pods read at their start. Each is read once, before the first write to it. */
  async readSecretsBefore(secrets: readonly { namespace: string; name: string }[]): Promise<void> {
    const reads = [...groupBy(secrets, ({ namespace }) => namespace)].map(async ([namespace, written]) => {
      const state = this.before.get(namespace)
      if (!state) return
      const used = podMakers(new Snapshot(state.answers)).flatMap(secretsReadAtStart)
      const wanted = written.filter(({ name }) => used.some((use) => use.name === name))
      const answers = await state.reader.read(wanted.map(({ name }) => ({ kind: 'Secret', name })))
      state.answers = { ...state.answers, ...answers }
    })
    await Promise.all(reads)
  }

  /** Forgets what was read after the command. */
  async refresh(): Promise<void> {
    this.readers.clear()
    this.trustsBefore = false
    await this.watcher.sync(true)
  }

  /** `own` is the part of the release that is in this cluster. With `hasCalls` false, whatever changed counts. */
  async read(own: Release, hasCalls: boolean, startedAt: number): Promise<ChangeData[]> {
    this.charts ??= readCharts(own, this.signal)
    const charts = await this.charts
    const objects = groupBy(own.objects, ({ namespace }) => namespace)
    const changes = [...this.before].map(async ([namespace, { answers: before, failures }]) => {
      const reader =
        this.readers.get(namespace) ?? new AnswerReader(this.cluster, namespace, this.lastRead.get(namespace))
      this.readers.set(namespace, reader)
      const watched = this.watcher.listed(namespace)
      const touched = hasCalls
        ? touchedOf(objects.get(namespace) ?? [])
        : touchedBetween(before, { ...(await reader.read(READ_BEFORE)), ...watched })
      if (!touched.length) return []
      const after = { ...(hasCalls && this.trustsBefore && untouched(before, touched)), ...watched }
      const data = await withAnswers(
        { namespace, before, after, touched, startedAt, chart: charts.get(namespace) },
        reader
      )
      this.lastRead.set(namespace, data.after)
      return [{ ...data, unread: unreadOf([...failures, ...reader.failures.values()], touched) }]
    })
    return (await Promise.all(changes)).flat()
  }
}

/** Reads what the checks ask for, until they ask for nothing new. */
export async function withAnswers(data: ChangeData, reader: AnswerReader): Promise<ChangeData> {
  let { after } = data
  const tried = new Set<string>()
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const change = changeOf({ ...data, after })
    checkRelease(change)
    const wanted = [...change.after.asked].filter(([key]) => !after[key] && !tried.has(key))
    if (!wanted.length) break
    for (const [key] of wanted) tried.add(key)
    after = { ...after, ...(await reader.read(wanted.map(([, query]) => query))) }
  }
  return { ...data, after }
}

/** A job that deploys need not be allowed to read a kind that its release does not have. */
function unreadOf(failures: readonly ReadFailure[], touched: readonly Touched[]): ChangeData['unread'] {
  const kinds = new Set(touched.map(({ kind }) => kind))
  return failures
    .filter(({ query: { kind, type }, reason }) => reason !== 'forbidden' || kinds.has(type?.kind ?? kind))
    .map(({ query: { kind, type }, reason }) => ({
      subject: type?.plural ?? resourceOf(kind as KnownKind).plural,
      reason
    }))
}

/** So that most deploys need no further read. A problem is confirmed on new ones. */
function untouched(before: Answers, touched: readonly Touched[]): Answers {
  const written = new Set(touched.flatMap(({ kind, action }) => (action === 'unchanged' ? [] : kind)))
  const keys = READ_BEFORE.filter(({ kind, type }) => !written.has(type?.kind ?? kind)).map(answerKey)
  return Object.fromEntries(Object.entries(before).filter(([key]) => keys.includes(key)))
}

function configMapsOf(cronJobs: readonly Objects['CronJob'][]): ObjectQuery[] {
  const references = cronJobs.flatMap(({ spec }) => referencesOf(spec.jobTemplate.spec?.template as Template))
  const names = references.flatMap(({ store, name, keys }) =>
    store === 'ConfigMap' && name && keys.length ? name : []
  )
  return unique(names).map((name) => ({ kind: 'ConfigMap', name }))
}
