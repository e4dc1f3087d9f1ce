import { distanceFromGood, type TemplateChange } from '../fix/helm-revision.js'
import type { HelmReleaseName } from '../kube/manager.js'
import { type Prose, say } from '../prose.js'
import type { Redactor } from '../redact/redactor.js'
import { MINUTE } from '../time.js'
import type { Call } from './call.js'
import { readHelmArgs } from './helm-args.js'
import { helmHistory, runHelm } from './record/ask-helm.js'
import { revisionMade } from './release/helm.js'
import { parseManifests } from './release/manifests.js'

/** As many as Helm keeps by default. */
const MOST_REVISIONS = 10
/** Longer than Helm waits for a rollback's hooks, since a Helm that is killed leaves its release locked. */
const LONGEST_ROLLBACK = 15 * MINUTE

/** The way back of a release that the deploy command upgraded. */
export interface HelmRollback {
  revision: number
  /** Says why not, if Helm did not roll back. */
  run(): Promise<Prose | undefined>
}

/** To the newest revision before this deploy's that holds the templates which worked. */
export async function findHelmRollback(
  calls: readonly Call[],
  release: HelmReleaseName,
  changes: readonly TemplateChange[],
  redactor: Redactor
): Promise<HelmRollback | undefined> {
  const call = calls.findLast((each) => upgrades(each, release))
  const history = call ? await helmHistory(call, release.name) : []
  const made = call && revisionMade(history, call.startedAt, call.end?.stdout)?.revision
  if (!call || !made) return undefined
  const earlier = history.filter(({ revision, status }) => revision < made && /^(deployed|superseded)$/.test(status))
  let best: { revision: number; distance: number } | undefined
  for (const { revision } of earlier.slice(-MOST_REVISIONS).reverse()) {
    const { objects, secrets } = parseManifests(
      (await runHelm(call, ['get', 'manifest', release.name, `--revision=${revision}`])) ?? ''
    )
    redactor.hideSecretData(secrets)
    const distance = distanceFromGood(
      objects.map(({ manifest }) => manifest),
      changes
    )
    if (distance !== undefined && (!best || distance < best.distance)) best = { revision, distance }
    if (distance === 0) break
  }
  if (!best) return undefined
  const { revision } = best
  return { revision, run: () => rollBackRelease(call, release.name, made, revision) }
}

function upgrades({ program, args, env, end }: Call, { name, namespace }: HelmReleaseName): boolean {
  if (program !== 'helm' || !end) return false
  const { verb, effect, release, cluster } = readHelmArgs(args, env)
  return verb === 'upgrade' && effect === 'write' && release === name && (cluster.namespace ?? namespace) === namespace
}

async function rollBackRelease(call: Call, name: string, from: number, to: number): Promise<Prose | undefined> {
  const latest = (await helmHistory(call, name)).at(-1)
  if (!latest) return say`Helm could not read the history of release ${name}`
  if (latest.revision !== from) return say`a newer revision of release ${name} has replaced the failed one`
  if ((await runHelm(call, ['rollback', name, String(to)], LONGEST_ROLLBACK)) !== undefined) return undefined
  const after = (await helmHistory(call, name)).at(-1)
  const why = after && after.revision > from && say`: ${after.description}`
  return say`${'helm rollback'} failed${why}. Check the release with ${'helm history'} before the next deploy`
}
