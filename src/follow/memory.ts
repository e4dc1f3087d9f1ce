import type { ContainerHistory, Log, Recollection } from '../causes/evidence.js'
import { type ContainerStatus, type Pod, timeOf } from '../kube/objects.js'
import {
  containersWithStatus,
  exitCount,
  isReady,
  lastExit,
  type Role,
  readinessChangedAt,
  runLength,
  STREAK_ENDS_AFTER
} from '../kube/pods.js'

interface History extends ContainerHistory {
  exitsBeforeStreak: number
}

export interface StoredLog extends Log {
  readAt: number
  exits: number
}

/** Pull errors, first crashes and their logs vanish from the cluster between polls. */
export class Memory implements Recollection {
  private readonly histories = new Map<string, History>()
  private readonly firstReady = new Map<string, number>()
  private readonly storedLogs = new Map<string, StoredLog>()

  observe(pods: readonly Pod[], isJob: boolean): void {
    for (const pod of pods) {
      const { uid } = pod.metadata
      if (isReady(pod) && !this.firstReady.has(uid)) this.firstReady.set(uid, readinessChangedAt(pod))
      for (const { status, role } of containersWithStatus(pod)) {
        if (!status.ready || status.restartCount || status.state?.terminated)
          this.note(`${uid}/${status.name}`, status, role, isJob)
      }
    }
  }

  private note(key: string, status: ContainerStatus, role: Role, isJob: boolean): void {
    const history = this.histories.get(key) ?? { exits: 0, exitsBeforeStreak: 0 }
    this.histories.set(key, history)
    const { reason = '', message } = status.state?.waiting ?? {}
    if (/^(ErrImagePull|RegistryUnavailable|SignatureValidationFailed|ImageInspectError)$/.test(reason))
      history.pullError = message
    if (reason === 'RunContainerError') history.startError = message
    if (reason === 'PostStartHookError') history.hookError = message
    const exit = lastExit(status)
    if (!exit) return
    const meantToEnd = role === 'init container' || (isJob && role === 'container')
    // A Job's sidecars are stopped once its work is over.
    if ((meantToEnd && exit.exitCode === 0) || (isJob && role === 'sidecar' && !status.restartCount)) {
      history.exits = 0
      return
    }
    if (runLength(exit) >= STREAK_ENDS_AFTER) {
      history.exitsBeforeStreak = exitCount(status) - 1
      history.firstExitAt = undefined
    }
    history.exits = exitCount(status) - history.exitsBeforeStreak
    history.firstExitAt ??=
      timeOf(status.state?.terminated && history.exits > 1 ? status.lastState?.terminated?.finishedAt : undefined) ||
      timeOf(exit.finishedAt) ||
      undefined
    history.outOfMemory ||= exit.reason === 'OOMKilled'
  }

  historyOf(pod: Pod, container: string): ContainerHistory {
    return this.histories.get(`${pod.metadata.uid}/${container}`) ?? { exits: 0 }
  }

  firstReadyAt(pod: Pod): number | undefined {
    return this.firstReady.get(pod.metadata.uid)
  }

  logOf(container: string, crashed: boolean): StoredLog | undefined {
    return this.storedLogs.get(`${container}/${crashed}`)
  }

  /** A run that died before it wrote anything doesn't displace one that said why. */
  keep(log: StoredLog): void {
    const earlier = this.logOf(log.container, log.crashed)
    const kept = log.lines.length || !earlier ? log : { ...earlier, readAt: log.readAt, exits: log.exits }
    this.storedLogs.set(`${log.container}/${log.crashed}`, kept)
  }

  logs(): Log[] {
    return [...this.storedLogs.values()]
  }
}
