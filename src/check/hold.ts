import { checksBeforeDeploy } from '../causes/check/checks.js'
import { asksAnew } from '../causes/check/nodes.js'
import type { NewPods } from '../causes/check/templates.js'
import type { Problem } from '../causes/release/change.js'
import { AnswerReader } from '../cluster/answers.js'
import { ApiError } from '../cluster/api.js'
import type { Cluster } from '../cluster/cluster.js'
import { redactOutput } from '../deploy/record/shown-output.js'
import type { ChartFacts, Touched } from '../deploy/release/change.js'
import { touchedOf } from '../deploy/release/touched.js'
import { orUndefined } from '../errors.js'
import { groupOf } from '../kube/custom.js'
import type { PodSpec } from '../kube/objects.js'
import { type KnownKind, resourceOf } from '../kube/resources.js'
import { valueAt } from '../kube/template.js'
import { groupBy, unique } from '../lists.js'
import { join, type Prose, say } from '../prose.js'
import type { Redactor } from '../redact/redactor.js'
import { problemsOf } from './change.js'
import { type InRelease, type Tried, templatePathOf, tryObject } from './dry-run.js'
import { earlyHook } from './helm.js'
import { deletedBy } from './installed.js'
import type { PlannedObject, RenderedCall } from './objects.js'
import { judgeAnswers } from './refusals.js'
import { type ApiServer, mapFewAtOnce } from './server.js'
import { mergedPorts } from './services.js'
import { emptyKeysOf, storedForm } from './stored.js'

export interface CheckResult {
  problems: Problem[]
  /** As `kind/name`. */
  deleted: string[]
  notChecked: Prose[]
}

/** Without `live`, only the files are held against each other. */
export async function holdAgainst(
  calls: readonly RenderedCall[],
  charts: ReadonlyMap<RenderedCall, ChartFacts | undefined>,
  live: { server: ApiServer; cluster: Cluster } | undefined,
  redactor: Redactor
): Promise<CheckResult> {
  const keyOf = ({ apiVersion, kind, namespace, name }: PlannedObject, index: number): string =>
    `${groupOf(apiVersion)}/${kind}/${namespace}/${name || index}`
  // Of an object that is applied twice, the last counts.
  const objects = [
    ...new Map(calls.flatMap((call) => call.objects).map((each, at) => [keyOf(each, at), each])).values()
  ]
  const names = new Set(
    objects.flatMap(({ kind, name, namespace }) => [`/${kind}/${name}`, `${namespace}/${kind}/${name}`])
  )
  const inRelease: InRelease = (kind, name, namespace = '') => names.has(`${namespace}/${kind}/${name}`)
  const answered = await mapFewAtOnce(
    objects,
    async (object): Promise<Tried> => (live ? tryObject(live.server, object, inRelease) : { object })
  )
  const deletions = calls.map((call) => ({ call, touched: deletedBy(call) }))
  const phaseOf = (call: RenderedCall): string => (call.isUpgrade ? 'upgrade' : 'install')
  const tried = answered.filter(({ object: { hook, from } }) => !hook || hook.includes(phaseOf(from)))
  const definitions = [...charts.values()].flatMap((chart) => chart?.definitions.map(({ name }) => name) ?? [])
  const { faults, notChecked } = live ? judgeAnswers(tried, definitions, redactor) : { faults: [], notChecked: [] }
  const deleted = deletions.flatMap(({ call, touched }) =>
    call.isRough ? [] : touched.map(({ kind, name }) => `${kind}/${name}`)
  )
  // The rules take objects that the API server accepts.
  if (faults.some(({ broke }) => broke)) return { problems: faults, deleted, notChecked }

  const problems: Problem[] = [...faults, ...tried.flatMap(mergedPorts)]
  const unread: string[] = []
  const nodes = live && tried.some(needsNodes) ? await live.server.nodes().catch(unlessUnread) : []
  if (!nodes) unread.push('nodes')
  const byNamespace = groupBy(tried, ({ object }) => object.namespace)
  for (const namespace of unique([...calls.map((call) => call.namespace), ...byNamespace.keys()])) {
    const own = byNamespace.get(namespace) ?? []
    const here = deletions.filter(({ call }) => call.namespace === namespace)
    const facts = here.flatMap(({ call }) => charts.get(call) ?? [])
    const gone = (isRough: boolean): Touched[] =>
      here
        .flatMap(({ call, touched }) => (call.isRough === isRough ? touched : []))
        .filter(({ kind, name }) => !inRelease(kind, name, namespace))
    const reader = live && new AnswerReader(live.cluster, namespace)
    try {
      const change = {
        namespace,
        objects: own.flatMap(({ object, live: found }) => storedForm(object, found) ?? []),
        touched: [...touchedBy(own), ...gone(false)],
        mayBeDeleted: gone(true),
        emptyKeys: own.flatMap(({ object, live: found }) =>
          emptyKeysOf(object, found).map((key) => `${object.kind}/${object.name}/${key}`)
        ),
        chart: {
          unusedValues: facts.flatMap((each) => each.unusedValues),
          definitions: facts.flatMap((each) => each.definitions)
        }
      }
      const pods = newPodsOf(own, (object) => earlyHook(object, phaseOf(object.from), own, calls), redactor)
      problems.push(...(await problemsOf(change, checksBeforeDeploy(pods, nodes), reader)))
    } catch (error) {
      // Without a dry run, nothing has shown that a list is a list.
      if (!(error instanceof TypeError) || own.every(({ answer }) => answer && !answer.untried)) throw error
      problems.push({
        cause: 'deploy/invalid-manifest',
        title: say`A manifest for ${namespace} lacks a field or has one of the wrong type, so the release was not checked`,
        advice: say`A dry run names the field. Check with an account that may send one.`
      })
    }
    for (const { query } of reader?.failures.values() ?? [])
      if (!query.type && query.kind !== 'Rollout') unread.push(resourceOf(query.kind as KnownKind).plural)
  }
  if (unread.length) notChecked.push(say`The cluster's ${join(unique(unread).sort())}, which could not be read.`)
  notChecked.push(...problems.filter(({ isUndecided }) => isUndecided).map(({ title }) => title))
  return { problems: problems.filter(({ isUndecided }) => !isUndecided), deleted, notChecked }
}

/** A list of nodes can be large, and most changes leave a pod's demands as they were. */
function needsNodes({ object, live, hasNewPods }: Tried): boolean {
  const path = templatePathOf(object)
  if (!path || !hasNewPods) return false
  const specOf = (value: unknown): PodSpec | undefined => valueAt(value, [...path, 'spec']) as PodSpec | undefined
  const spec = specOf(object.value)
  // One that is not well formed is reported later.
  return Boolean(spec && orUndefined(() => asksAnew(spec, specOf(live))))
}

function unlessUnread(error: unknown): undefined {
  if (!(error instanceof ApiError)) throw error
  return undefined
}

function touchedBy(tried: readonly Tried[]): ReturnType<typeof touchedOf> {
  return touchedOf(
    tried.map(({ object: { apiVersion, kind, name, value }, live }) => ({
      kind,
      name,
      group: groupOf(apiVersion),
      action: live ? 'changed' : 'created',
      manifest: { ...value, apiVersion, kind, metadata: { name } }
    }))
  )
}

function newPodsOf(
  tried: readonly Tried[],
  hookOf: (object: PlannedObject) => NewPods['hook'],
  redactor: Redactor
): NewPods[] {
  return tried.flatMap(({ object, hasNewPods = true, pod }) => {
    const refusal = pod?.refusal && redactOutput(pod.refusal, redactor)
    return templatePathOf(object) && hasNewPods
      ? { kind: object.kind, name: object.name, refusal, hook: hookOf(object) }
      : []
  })
}
