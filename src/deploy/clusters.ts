import { delimiter, resolve } from 'node:path'
import { type SelectedContext, selectContext } from '../cluster/auth/kubeconfig.js'
import { findKubeconfigs, type KubeconfigSource } from '../cluster/auth/kubeconfig-sources.js'
import { serverName } from '../cluster/http/address.js'
import { orUndefined, UserError } from '../errors.js'
import { keyOf } from '../kube/objects.js'
import { type Prose, say } from '../prose.js'
import type { ConnectedCluster, LiveRun } from '../run/live.js'
import type { Call, ClusterChoice } from './call.js'
import { hashOf } from './release/manifests.js'
import type { Destination, ReleaseObject } from './release/release.js'
import { isWorkloadType } from './targets.js'
import { WatchedCluster } from './watched-cluster.js'

const MOST_CLUSTERS = 20

/** The clusters that the calls go to. The step's own credentials are used wherever they can look. */
export class Clusters {
  /** By the call's `id`: the cluster in which it is followed, or why there is none. */
  private readonly ofCalls = new Map<number, WatchedCluster | Prose>()
  private readonly others = new Map<string, Promise<WatchedCluster | Prose>>()
  private readonly contexts = new Map<string, SelectedContext>()

  /** `own` is absent where the step has no kubeconfig. `onCluster` gets each other one, before anything is written to it. */
  constructor(
    readonly own: WatchedCluster | undefined,
    private readonly run: LiveRun,
    private readonly onCluster: (cluster: WatchedCluster) => void
  ) {}

  of(call: number): WatchedCluster | Prose | undefined {
    return this.ofCalls.get(call)
  }

  existed(object: ReleaseObject): boolean | undefined {
    const cluster = this.of(object.call)
    const isWatched = cluster instanceof WatchedCluster && cluster.namespaces.includes(object.namespace)
    return isWatched && isWorkloadType(object) ? cluster.watcher.existed(keyOf(object)) : undefined
  }

  async readSecrets({ id }: Call, secrets: readonly { namespace: string; name: string }[]): Promise<void> {
    const cluster = this.of(id)
    if (cluster instanceof WatchedCluster) await cluster.release.readSecretsBefore(secrets)
  }

  /** Never rejects. */
  async watch(call: Call, choice: ClusterChoice, named: readonly (string | undefined)[]): Promise<Destination> {
    const kubeconfig = kubeconfigOf(call, choice)
    const context = orUndefined(() => this.select(findKubeconfigs(kubeconfig, call.env), choice.context))
    const ofContext =
      context && (choice.cluster ?? context.cluster.name) === context.cluster.name ? serverName(context.server) : ''
    const given = choice.server && orUndefined(() => serverName(new URL(choice.server ?? '')))
    const server = choice.server ? (given ?? choice.server) : ofContext
    const namespace = choice.namespace ?? context?.namespace ?? 'default'
    const watchIn = (cluster: WatchedCluster): Promise<boolean> => cluster.watch(named.map((each) => each ?? namespace))

    const own = this.own?.connected.connection.server === server ? this.own : undefined
    let found: WatchedCluster | Prose =
      own ?? say`the call does not take its cluster from a kubeconfig that can be read`
    const isOwnLogin = context?.name === own?.connected.connection.context && !choice.kubeconfig
    if (!(own && ((await watchIn(own)) || isOwnLogin)) && context && server === ofContext) {
      const other = await this.connect(`${server} ${context.user?.name}`, {
        kubeconfig,
        context: context.name,
        env: call.env
      })
      if ((other instanceof WatchedCluster && (await watchIn(other))) || !own) found = other
    }
    this.ofCalls.set(call.id, found)
    return { server, context: server === ofContext ? context?.name : undefined, namespace }
  }

  /** Goes by the files' text, since a script may log in or switch context between two calls. */
  private select(sources: readonly KubeconfigSource[], wanted: string | undefined): SelectedContext {
    const key = hashOf(JSON.stringify([wanted, sources.map(({ file, text }) => [file, text])]))
    const context = this.contexts.get(key) ?? selectContext(sources, wanted)
    this.contexts.set(key, context)
    return context
  }

  private connect(key: string, login: Parameters<LiveRun['connect']>[0]): Promise<WatchedCluster | Prose> {
    if (!this.others.has(key) && this.others.size === MOST_CLUSTERS)
      return Promise.resolve(say`at most ${MOST_CLUSTERS} clusters are followed`)
    const watch = (connected: ConnectedCluster): WatchedCluster => {
      const cluster = new WatchedCluster(connected, this.run)
      this.onCluster(cluster)
      return cluster
    }
    const whyNot = (error: Error): Prose => (error instanceof UserError ? error.sentence : say`${error.message}`)
    const connecting = this.others.get(key) ?? this.run.connect(login).then(watch, whyNot)
    this.others.set(key, connecting)
    return connecting
  }
}

/** Undefined for the one in the home folder. */
function kubeconfigOf({ cwd, env }: Call, choice: ClusterChoice): string | undefined {
  const paths = choice.kubeconfig ? [choice.kubeconfig] : (env.KUBECONFIG ?? '').split(delimiter).filter(Boolean)
  return paths.map((path) => resolve(cwd, path)).join(delimiter) || undefined
}
