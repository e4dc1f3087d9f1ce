import { ApiError } from '../cluster/api.js'
import type { Clock, Cluster, Filter } from '../cluster/cluster.js'
import type { Kind, KubeObject, Objects } from '../kube/objects.js'
import { type Frame, listKey, logKey } from './format.js'
import { Store } from './store.js'

/** Stands between the engine and a cluster, and notes what changes. A frame ends when the engine sleeps. */
export class Recorder {
  readonly cluster: Cluster
  readonly clock: Clock
  private readonly frames: Frame[] = []
  private readonly store = new Store()
  private open: Omit<Frame, 'at'> = {}

  constructor(
    cluster: Cluster,
    private readonly realClock: Clock
  ) {
    this.cluster = {
      ...cluster,
      list: <Name extends Kind>(kind: Name, namespace: string, filter?: Filter): Promise<Objects[Name][]> =>
        this.noting(listKey(namespace, kind), cluster.list(kind, namespace, filter), (found) =>
          this.noteList(found, this.store.list(kind, namespace, filter))
        ),
      log: (request) =>
        this.noting(logKey(request), cluster.log(request), (text) => {
          if (this.store.logs.get(logKey(request)) !== text) this.note({ logs: { [logKey(request)]: text } })
        })
    }
    this.clock = {
      ...realClock,
      sleep: (milliseconds, wake) => {
        this.endFrame()
        return realClock.sleep(milliseconds, wake)
      }
    }
  }

  finish(): Frame[] {
    this.endFrame()
    return [...this.frames]
  }

  private endFrame(): void {
    this.frames.push({ at: Math.round(this.realClock.now()), ...this.open })
    this.open = {}
  }

  private async noting<Result>(key: string, read: Promise<Result>, note: (result: Result) => void): Promise<Result> {
    const noteRead = (result: NonNullable<Frame['reads']>[string]): void => {
      if (this.store.reads.get(key) !== result) this.note({ reads: { [key]: result } })
    }
    try {
      const result = await read
      noteRead('ok')
      note(result)
      return result
    } catch (error) {
      if (error instanceof ApiError) noteRead(error.failure)
      throw error
    }
  }

  private noteList(found: readonly KubeObject[], known: readonly KubeObject[]): void {
    const uids = new Set(found.map(({ metadata }) => metadata.uid))
    this.note({
      put: found.filter(
        ({ metadata }) => this.store.objects.get(metadata.uid)?.metadata.resourceVersion !== metadata.resourceVersion
      ),
      remove: known.map(({ metadata }) => metadata.uid).filter((uid) => !uids.has(uid))
    })
  }

  private note(change: Omit<Frame, 'at'>): void {
    this.store.apply(change)
    const { put = [], remove = [], reads, logs } = change
    const { open } = this
    if (remove.length) {
      open.remove = [...(open.remove ?? []), ...remove]
      open.put = open.put?.filter(({ metadata }) => !remove.includes(metadata.uid))
    }
    if (put.length) open.put = [...(open.put ?? []), ...put]
    if (reads) open.reads = { ...open.reads, ...reads }
    if (logs) open.logs = { ...open.logs, ...logs }
  }
}
