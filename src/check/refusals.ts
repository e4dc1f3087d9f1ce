import { explainRejection, type RefusedFault } from '../causes/check/refusal.js'
import { isFlagOn } from '../deploy/flags.js'
import { redactOutput } from '../deploy/record/shown-output.js'
import { groupOf, isCustomGroup } from '../kube/custom.js'
import { valueAt } from '../kube/template.js'
import { groupBy } from '../lists.js'
import { count, join, type Prose, say } from '../prose.js'
import type { Redactor } from '../redact/redactor.js'
import type { Tried } from './dry-run.js'
import { ownershipError } from './helm.js'
import { isNodePortFreed, nodePortError } from './services.js'

const MOST_NAMED = 3
const NO_NAMESPACE = /^namespaces "([^"]+)" not found/
const NOT_THERE_YET = say`its namespace or its kind comes with this release`
const KEEPS_ITS_VALUES = say`it is immutable, and the chart may keep its values`
const MAY_DIFFER = say`This is not certain, since the chart asks the cluster and may render something else in a real deploy.`
const PORT_IS_FREED = say`its node port comes from another Service of this release`
const FORBIDDEN = say`this account may not send it`

/** What the deploy tool or the API server would refuse, and what could not be tried. */
export function judgeAnswers(
  all: readonly Tried[],
  definitions: readonly string[],
  redactor: Redactor
): { faults: RefusedFault[]; notChecked: Prose[] } {
  const stated = (kind: string, ...path: string[]): unknown[] =>
    all.flatMap(({ object }) => (object.kind === kind ? [valueAt(object.value, path)] : []))
  const newGroups = new Set([
    ...stated('CustomResourceDefinition', 'spec', 'group'),
    ...definitions.map((name) => name.slice(name.indexOf('.') + 1))
  ])
  const newNamespaces = new Set([
    ...stated('Namespace', 'metadata', 'name'),
    ...all.flatMap(({ object: { from } }) => (isFlagOn(from.flags, 'create-namespace') ? from.namespace : []))
  ])
  const untried: { what: string; why: Prose }[] = []

  const faults = all.flatMap((tried): RefusedFault[] => {
    const { object, served, answer, pod, dropped } = tried
    const { apiVersion, kind, name, from } = object
    const skip = (why: Prose, what = `${kind}/${name}`): [] => {
      untried.push({ what, why })
      return []
    }
    const explain = (text: string, isCertain = !from.isRough): RefusedFault => {
      const fault = explainRejection(redactOutput(`Error from server: ${text}`, redactor), Boolean(from.release), {
        kind,
        name
      })
      return { ...fault, broke: isCertain, advice: from.isRough ? say`${MAY_DIFFER} ${fault.advice}` : fault.advice }
    }
    // The text stands for the tool's, which was not run.
    const unquoted = (fault: RefusedFault): RefusedFault[] => [{ ...fault, quotes: [] }]
    if (served === undefined) return skip(say`its API does not answer`)
    const isDefinedHere = newGroups.has(groupOf(apiVersion))
    if (!served) {
      if (isDefinedHere) return skip(NOT_THERE_YET)
      // A packed subchart may bring the definition.
      const isCertain = !(from.release && isCustomGroup(groupOf(apiVersion)))
      return unquoted(explain(`no matches for kind "${kind}" in version "${apiVersion}"`, isCertain))
    }
    const foreseen = ownershipError(tried) ?? nodePortError(tried, all)
    if (foreseen) return unquoted(explain(foreseen))
    if (answer?.untried) skip(reasonOf(answer.untried))
    else if (pod?.untried) skip(reasonOf(pod.untried), `a pod of ${kind}/${name}`)
    const { refusal } = answer ?? {}
    if (refusal && (isDefinedHere || newNamespaces.has(NO_NAMESPACE.exec(refusal)?.[1]))) return skip(NOT_THERE_YET)
    if (isNodePortFreed(tried, all)) return skip(PORT_IS_FREED)
    const refused = refusal ? [explain(refusal)] : []
    // Such a chart makes up a password only where `lookup` finds none.
    if (from.isRough && kind === 'Secret' && refused[0]?.cause === 'deploy/immutable-field')
      return skip(KEEPS_ITS_VALUES)
    if (!dropped || isDefinedHere) return refused
    // Helm drops it, or kubectl was told to.
    return [
      ...refused,
      { ...explain(dropped, false), ...(!from.release && { cause: 'advice/dropped-field' as const }) }
    ]
  })

  const notChecked = Array.from(groupBy(untried, ({ why }) => String(why)).values(), (same) => {
    const [{ why }] = same
    const names = same.slice(0, MOST_NAMED).map(({ what }) => what)
    const more = same.length > MOST_NAMED && say` and ${count(same.length - MOST_NAMED, 'other object')}`
    if (why === FORBIDDEN && same.length === all.length)
      return say`Whether the API server accepts the objects and their pods: this account may not send a dry run.`
    return say`The dry run of ${join(names)}${more}: ${why}.`
  })
  return { faults, notChecked }
}

function reasonOf(untried: string): Prose {
  return untried === 'forbidden' ? FORBIDDEN : say`${untried}`
}
