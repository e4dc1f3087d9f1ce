import { withCommand } from '../engine/command/conclude.js'
import { AccessError, UserError } from '../errors.js'
import type { WorkloadRef } from '../kube/resources.js'
import { say } from '../prose.js'
import { buildReport } from '../report/build.js'
import { publishingOf } from '../report/findings.js'
import { mergeReports } from '../report/merge.js'
import type { Report } from '../report/model.js'
import { redactProse } from '../report/redact.js'
import type { Examined, LiveRun } from '../run/live.js'
import type { DeployCommand } from '../settings/settings.js'
import { Clusters } from './clusters.js'
import { CallLog } from './record/call-log.js'
import { environmentFor } from './record/environment.js'
import { DeployProcess } from './record/process.js'
import type { ChangeData } from './release/change.js'
import type { CommandRun } from './run.js'
import { DeploySearch } from './search.js'
import { WatchedCluster } from './watched-cluster.js'

interface Deploy {
  run: LiveRun
  command: DeployProcess
  calls: CallLog
  clusters: Clusters
}

/** Runs the deploy command, and follows it in each cluster that it writes to. It runs even if none can be read. */
export async function examineDeploy(given: DeployCommand, run: LiveRun): Promise<Examined> {
  const { settings, redactor, request } = run
  const environment = environmentFor(settings, process.env)
  const command = new DeployProcess(given, environment.env, redactor, request)
  const examinations: Promise<Examined>[] = []
  try {
    // Without a kubeconfig, the command may be the one that logs in.
    const connected = await run
      .connect()
      .catch((error: unknown) => (error instanceof AccessError ? undefined : Promise.reject(error)))
    const own = connected && new WatchedCluster(connected, run)
    const examine = (cluster: WatchedCluster): void => {
      examinations.push(examineCluster(cluster, deploy))
      // It is awaited once the command has ended.
      examinations.at(-1)?.catch(() => {})
    }
    const clusters = new Clusters(own, run, examine)
    const calls = new CallLog({
      redactor,
      watch: (...args) => clusters.watch(...args),
      readSecrets: (...args) => clusters.readSecrets(...args),
      existed: (object) => clusters.existed(object)
    })
    const deploy: Deploy = { run, command, calls, clusters }

    await own?.watchFromTheStart(own.connected.search.namespace)
    request.signal.throwIfAborted()
    command.start(calls)
    if (own) examine(own)
    await command.ended
    if (!examinations.length) {
      const late = await run
        .connect()
        .catch((error: unknown) => (error instanceof UserError ? error : Promise.reject(error)))
      if (late instanceof UserError)
        return { report: withoutCluster({ startedAt: command.startedAt, namespaces: [], end: command.end }, late, run) }
      examine(new WatchedCluster(late, run))
    }
    // The comment is keyed by the step's own cluster, whichever leads this time.
    const { report, recording } = mergeReports(await Promise.all(examinations), redactor)
    return { report, recording }
  } finally {
    // Nothing but a cancel stops it: a Helm that is killed leaves its release locked.
    await command.ended
    command.removeWrappers()
    environment.remove()
  }
}

async function examineCluster(cluster: WatchedCluster, { run, command, calls, clusters }: Deploy): Promise<Examined> {
  const { connected } = cluster
  const search = new DeploySearch(cluster, { calls, clusters, readManifests: () => run.readManifests() })
  const onItsClock = (time: number): number => Math.round(time + connected.clock.now() - Date.now())
  const stopHelm = async (workload: WorkloadRef, age: number): Promise<void> => {
    for (const each of calls.calls.filter(({ call }) => !call.end && clusters.of(call.id) === cluster)) {
      if (!(await each.stopIfWaitingFor(workload, age))) continue
      const line = say`Helm is only waiting for ${workload.name}, which has failed, so it is told to stop.`
      run.request.listener.line(redactProse(line, run.redactor))
    }
  }
  // The search must go by the state that the loop has seen.
  let seen: CommandRun = { startedAt: 0, namespaces: [] }
  const state = (): CommandRun => {
    const { end } = command
    if (seen.end || (seen.startedAt && !end && seen.namespaces === cluster.namespaces)) return seen
    const startedAt = seen.startedAt || onItsClock(command.startedAt)
    seen = { startedAt, namespaces: cluster.namespaces, end: end && { ...end, at: onItsClock(end.at) } }
    return seen
  }
  const release = async (again: boolean): Promise<ChangeData[]> => {
    if (again) await cluster.release.refresh()
    return cluster.release.read(search.ownPart(calls.release), calls.calls.length > 0, onItsClock(command.startedAt))
  }
  // What it reads is kept, so that a pass need not wait for it.
  command.ended.then(() => (command.end?.failure ? [] : release(false))).catch(() => {})
  try {
    return await run.examine(connected, [connected.search.namespace], () => search.find(seen), {
      state,
      release,
      calls: () => calls.calls.flatMap(({ call }) => ((clusters.of(call.id) ?? cluster) === cluster ? call : [])),
      subscribe: (wake) => {
        cluster.onChange = () => wake(false)
        void command.ended.then(() => wake(true))
      },
      onFailure: (workload, age) => void stopHelm(workload, age)
    })
  } finally {
    cluster.watcher.stop()
  }
}

function withoutCluster(command: CommandRun, error: UserError, { settings, redactor, request }: LiveRun): Report {
  const unread = {
    status: 'error' as const,
    cause: error.id,
    headline: error.sentence,
    outcomes: [],
    skipped: [],
    error
  }
  const verdict = request.signal.aborted
    ? withCommand({ ...unread, cause: undefined }, { ...command, end: undefined }, new Map(), true)
    : withCommand(unread, command, new Map())
  const publishing = publishingOf(settings.policy, redactor, settings.context)
  return buildReport(verdict, { missing: [], elapsed: performance.now() }, publishing)
}
