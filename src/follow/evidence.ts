import type { LookupKind, Lookups, Scene } from '../causes/evidence.js'
import type { Fault } from '../causes/fault.js'
import { claimsOf } from '../causes/volume/rules.js'
import type { Cluster } from '../cluster/cluster.js'
import { resourceOf } from '../cluster/live.js'
import { OptionalReads } from '../cluster/optional-reads.js'
import { Events } from '../kube/events.js'
import type { ContainerStatus, Pod } from '../kube/objects.js'
import { isLive, statusesOf } from '../kube/pods.js'
import { sameValue } from '../kube/template.js'
import { groupBy, unique } from '../lists.js'
import { explainingLines } from '../logs/log-lines.js'
import type { Redactor } from '../redact/redactor.js'
import { SECOND } from '../time.js'
import type { Memory } from './memory.js'

const LOGS_AT_ONCE = 4
const MOST_LOGS_A_POLL = 24
const REFRESH_AFTER = 8 * SECOND
/** The kubelet has already sent its 200 when it finds that a log has gone. */
const KUBELET_APOLOGY =
  /^(unable to retrieve container logs|failed to try resolving symlinks|failed to open log file|failed to get container status)/

export interface Inquiry {
  scene: Scene
  faults: readonly Fault[]
  memory: Memory
}

interface WantedLog {
  pod: Pod
  status: ContainerStatus
  crashed: boolean
  exits: number
  memory: Memory
}

/** Events, logs and look-ups: what explains a rollout, but isn't needed to judge it. */
export class Evidence {
  private readonly reads = new OptionalReads()
  private readonly eventsIn = new Map<string, Events>()
  private readonly lookupsIn = new Map<string, Lookups>()
  private readonly askedAt = new Map<string, number>()

  constructor(
    private readonly cluster: Cluster,
    private readonly redactor: Redactor,
    private readonly readsLogs: boolean
  ) {}

  events(namespace: string): Events {
    return this.eventsIn.get(namespace) ?? NO_EVENTS
  }

  lookups(namespace: string): Lookups {
    return this.lookupsIn.get(namespace) ?? {}
  }

  missing(): ReturnType<OptionalReads['missing']> {
    return this.reads.missing()
  }

  async readEvents(namespaces: readonly string[]): Promise<void> {
    await Promise.all(
      unique(namespaces).map((namespace) =>
        this.reads.attempt(`${namespace}/Event`, 'events', async () => {
          this.eventsIn.set(namespace, new Events(await this.cluster.list('Event', namespace)))
        })
      )
    )
  }

  /** Looks one step further where the faults call for it. Says whether it asked for anything. */
  async inquire(inquiries: readonly Inquiry[], now: number): Promise<boolean> {
    const lookups = inquiries.flatMap((inquiry) =>
      wantedLookups(inquiry)
        .filter((kind) => this.isDue(`${inquiry.scene.rollout.namespace}/${kind}`, now))
        .map((kind) => this.lookUp(kind, inquiry.scene.rollout.namespace))
    )
    const wanted = this.readsLogs ? inquiries.flatMap((inquiry) => wantedLogs(inquiry, now)) : []
    const [logs] = await Promise.all([this.readLogs(wanted, now), ...lookups])
    return logs + lookups.length > 0
  }

  /** Those never read go first, and get further rounds, since this poll may be the last. */
  private async readLogs(wanted: WantedLog[], now: number): Promise<number> {
    const readAt = ({ memory, status, crashed }: WantedLog): number => memory.logOf(status.name, crashed)?.readAt ?? 0
    const queue = wanted.sort((one, other) => readAt(one) - readAt(other))
    const due: WantedLog[] = []
    for (const log of queue) {
      const room = readAt(log) ? LOGS_AT_ONCE : MOST_LOGS_A_POLL
      if (due.length < room && this.isDue(`${log.pod.metadata.uid}/${log.status.name}/${log.exits}`, now)) due.push(log)
    }
    for (let first = 0; first < due.length; first += LOGS_AT_ONCE) {
      await Promise.all(due.slice(first, first + LOGS_AT_ONCE).map((log) => this.readLog(log, now)))
      if (this.reads.isBusy) break
    }
    return due.length
  }

  private isDue(key: string, now: number): boolean {
    const due = now - (this.askedAt.get(key) ?? 0) >= REFRESH_AFTER
    if (due) this.askedAt.set(key, now)
    return due
  }

  private lookUp(kind: LookupKind, namespace: string): Promise<void> {
    return this.reads.attempt(`${namespace}/${kind}`, resourceOf(kind).plural, async () => {
      const found = await this.cluster.list(kind, namespace)
      this.lookupsIn.set(namespace, { ...this.lookups(namespace), [kind]: found })
    })
  }

  private readLog({ pod, status, crashed, exits, memory }: WantedLog, now: number): Promise<void> {
    const { namespace, name } = pod.metadata
    const read = async (previous: boolean): Promise<string> => {
      const text = await this.cluster.log({ namespace, pod: name, container: status.name, previous })
      if (KUBELET_APOLOGY.test(text)) throw new Error('the log has gone')
      return text
    }
    const previous = crashed && !status.state?.terminated
    return this.reads.attempt(
      `${namespace}/${pod.metadata.ownerReferences?.[0]?.name}/${status.name}`,
      'logs',
      async () => {
        // The container can restart between the poll and this read.
        const text = await read(previous).catch((error: unknown) =>
          crashed && !status.state?.running ? read(!previous) : Promise.reject(error)
        )
        // Here, because a secret can span lines, and the rules pick lines.
        const redacted = this.redactor.text(text).trimEnd()
        const lines = redacted ? redacted.split(/\r?\n/) : []
        memory.keep({
          pod: name,
          container: status.name,
          crashed,
          exits,
          readAt: now,
          lines,
          explaining: explainingLines(redacted)
        })
      }
    )
  }
}

const NO_EVENTS = new Events()

function wantedLookups({ scene: { rollout, good }, faults }: Inquiry): LookupKind[] {
  const has = (cause: RegExp): boolean => faults.some((fault) => cause.test(fault.cause))
  const relabelled = good && !sameValue(good.template.metadata?.labels, rollout.template.metadata?.labels)
  const wanted: Record<LookupKind, unknown> = {
    ConfigMap: has(/^config\/missing-(configmap|key)/),
    ResourceQuota: has(/^create\/quota/),
    Service: has(/^crash\/app-error/) || relabelled,
    PersistentVolumeClaim: rollout.newPods.some((pod) => isLive(pod) && !pod.spec.nodeName && claimsOf(pod).length)
  }
  return (Object.keys(wanted) as LookupKind[]).filter((kind) => wanted[kind])
}

function wantedLogs({ scene, faults, memory }: Inquiry, now: number): WantedLog[] {
  const pods = new Map(scene.rollout.newPods.map((pod) => [pod.metadata.name, pod]))
  const candidates = faults.flatMap(({ cause, container, pods: [name = ''] = [] }): WantedLog[] => {
    const pod = pods.get(name)
    const status = pod && statusesOf(pod).find((each) => each.name === container)
    if (!pod || !status || !/^(crash|readiness)\//.test(cause)) return []
    const { exits } = memory.historyOf(pod, status.name)
    const crashed = cause.startsWith('crash/')
    return crashed && !exits ? [] : [{ pod, status, crashed, exits, memory }]
  })
  return [...groupBy(candidates, ({ status, crashed }) => `${status.name}/${crashed}`).values()]
    .map((same) => same.reduce((best, each) => (each.exits > best.exits ? each : best)))
    .filter(({ status, crashed, exits }) => {
      const stored = memory.logOf(status.name, crashed)
      return !stored || (crashed ? exits > stored.exits || !stored.lines.length : now - stored.readAt >= REFRESH_AFTER)
    })
}
