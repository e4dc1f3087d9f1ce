import { keyOf } from '../kube/objects.js'
import { refOf } from '../kube/resources.js'
import { unique } from '../lists.js'
import { Prose, say } from '../prose.js'
import { withoutTemplateHolders } from '../targets/argo-rollouts.js'
import type { Manifests } from '../targets/manifests.js'
import { namesTargets } from '../targets/resolve.js'
import { isWorkload, type Skipped, type Target, type Targets } from '../targets/target.js'
import { barePodTargets } from './bare-pods.js'
import type { Clusters } from './clusters.js'
import { withCustomResources } from './custom-resources.js'
import { findNamedTargets } from './named-targets.js'
import type { CallLog } from './record/call-log.js'
import { failedWrites, fallbacksOf } from './release/made-good.js'
import { isWrite, type Release, type ReleaseObject, releaseOf } from './release/release.js'
import { type CommandRun, hasFailed } from './run.js'
import { changedWorkloads, deployedTargets, isWorkloadType, withHistory } from './targets.js'
import type { WatchedCluster } from './watched-cluster.js'

export interface DeploySources {
  calls: CallLog
  clusters: Clusters
  /** Reads those that the `manifests` input names, which the command may be the one to write. */
  readManifests(): Promise<Manifests>
}

/** Finds the targets in one cluster: while the deploy command runs, what it changes, and then all that count. */
export class DeploySearch {
  private manifests?: Promise<Manifests>

  constructor(
    private readonly cluster: WatchedCluster,
    private readonly sources: DeploySources
  ) {}

  async find(run: CommandRun): Promise<Targets> {
    const all = run.end ? await this.afterCommand(run) : await this.duringCommand(run)
    const changes = this.cluster.watcher.changes()
    const found = withoutTemplateHolders(all, changes.workloads)
    const addHistory = withHistory(changes, run.namespaces)
    const followed = found.followed.map((target) => (isWorkload(target) ? addHistory(target) : target))
    // Having seen the namespace before, there is no need to guess which Jobs are an earlier deploy's.
    const isEarlier = (target: Target): boolean =>
      target.kind === 'Job' && Boolean(target.matched) && target.changed === false
    const current = followed.filter((target) => !isEarlier(target))
    const { cluster, search } = this.cluster.connected
    const { objects } = this.ownPart(this.sources.calls.release)
    const pods =
      run.end && !namesTargets(search.selection)
        ? await barePodTargets(cluster, objects, run.startedAt).catch(() => [])
        : []
    return { ...found, followed: [...(current.length ? current : followed), ...pods] }
  }

  /** The part of the release that is followed in this cluster. */
  ownPart({ calls }: Release): Release {
    return releaseOf(calls.filter(({ call }) => this.sources.clusters.of(call.id) === this.cluster))
  }

  private async duringCommand({ startedAt }: CommandRun): Promise<Targets> {
    const { calls } = this.sources
    const { watcher } = this.cluster
    await watcher.sync(false).catch(() => {})
    if (!watcher.changes().changed.length) return { followed: [], skipped: [] }
    // No log may be read before the release's Secrets are known.
    await calls.catchUp()
    const { release, isWriting } = calls
    const own = this.ownPart(release)
    await this.readNamespaces(
      own.objects.filter(({ call }) => release.calls[call]?.helm),
      startedAt
    )
    const changes = watcher.changes()
    const ours = new Set(deployedTargets(changes, own, release).followed.map(keyOf))
    const followed = changedWorkloads(changes).map(refOf)
    return { followed: isWriting ? followed : followed.filter((each) => ours.has(keyOf(each))), skipped: [] }
  }

  private async afterCommand(run: CommandRun): Promise<Targets> {
    const { watcher, connected } = this.cluster
    const { search } = connected
    const { release } = this.sources.calls
    const own = this.ownPart(release)
    await watcher.sync(true)
    // The step's own namespace must be readable, unless all writes went elsewhere.
    const isInOwnNamespace = [...own.objects, ...own.helm].some(({ namespace }) => namespace === search.namespace)
    if (!release.calls.some(isWrite) || (isInOwnNamespace && this.sources.clusters.own === this.cluster))
      await watcher.add(search.namespace, run.startedAt)
    const unread = await this.readNamespaces(
      own.calls.flatMap(({ objects }) => objects),
      run.startedAt,
      own.helm
    )
    const readable = { ...own, objects: own.objects.filter(({ namespace }) => !unread.has(namespace)) }
    const found = deployedTargets(watcher.changes(), readable, release)
    const skipped = [...this.replaced(release), ...this.outOfSight(release, unread), ...found.skipped]
    const deployed = { ...found, skipped }
    // What is expected may be applied later, by something that the command only told to.
    const isNamed = namesTargets(search.selection) || (search.awaiting && !deployed.followed.length && !hasFailed(run))
    if (isNamed) {
      this.manifests ??= this.sources.readManifests()
      const isOwnCluster = this.sources.clusters.own === this.cluster
      const changed = watcher.changes().changed.map(refOf)
      const facts = {
        deployed,
        own,
        release,
        changed,
        isOwnCluster,
        watched: run.namespaces,
        hasFailed: hasFailed(run)
      }
      return findNamedTargets(search, this.manifests, facts)
    }
    const hasWritten = release.calls.some(isWrite) || changedWorkloads(watcher.changes()).length > 0
    const followed = deployed.followed.map((target) =>
      hasWritten || !own.calls.length ? target : { ...target, unwritten: true }
    )
    return withCustomResources({ ...deployed, followed }, readable, search)
  }

  /** Gives the reason for each namespace that can't be read. */
  private async readNamespaces(
    objects: readonly ReleaseObject[],
    startedAt: number,
    helm: Release['helm'] = []
  ): Promise<Map<string, Prose>> {
    const namespaces = unique([...objects.filter(isWorkloadType), ...helm].map(({ namespace }) => namespace))
    const reasons = await Promise.all(namespaces.map((each) => this.cluster.readLate(each, startedAt)))
    return new Map(namespaces.flatMap((each, index) => (reasons[index] ? [[each, reasons[index]]] : [])))
  }

  /** What a failed write held never reached the cluster, however healthy its fallback is. */
  private replaced({ calls }: Release): Skipped[] {
    const here = fallbacksOf(failedWrites(calls)).filter(
      ({ failed }) => this.sources.clusters.of(failed.call.id) === this.cluster
    )
    const all = here.flatMap(({ failed: { call, verb }, replaced }) => {
      const reason = say`${`${call.program} ${verb}`} failed, and the command then wrote something else in its place. Only that fallback was checked.`
      return replaced.map(({ kind, name }) => ({ kind, name, reason, unchecked: true, hasFallback: true }))
    })
    return [...new Map(all.map((each) => [`${each.kind}/${each.name}`, each])).values()]
  }

  /** The workloads that were written where the step can't look. */
  private outOfSight({ objects, helm }: Release, unread: ReadonlyMap<string, Prose>): Skipped[] {
    const workloads = objects.filter(
      (each) => isWorkloadType(each) && !each.hook && each.action !== 'deleted' && each.action !== 'refused'
    )
    const unlisted = helm.flatMap((each) => (each.revision ? [] : { ...each, kind: 'Helm release' }))
    return [...workloads, ...unlisted].flatMap(({ kind, name, namespace, context, call }) => {
      const cluster = this.sources.clusters.of(call)
      const why = cluster instanceof Prose ? cluster : cluster === this.cluster && unread.get(namespace)
      const where = say`namespace ${namespace} of ${context ? say`context ${context}` : say`another cluster`}`
      return why
        ? { kind, name, reason: say`it went to ${where}, where this step can't look: ${why}`, unchecked: true }
        : []
    })
  }
}
