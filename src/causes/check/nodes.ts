// A node may come before the deploy or because of it, so nothing here is certain.
import type { V1Node, V1NodeSelectorRequirement, V1NodeSelectorTerm, V1Taint } from '@kubernetes/client-node'
import { AUTOSCALER_KEY } from '../../kube/autoscaler-keys.js'
import type { Labels, PodSpec } from '../../kube/objects.js'
import { containersOf } from '../../kube/pods.js'
import { amountOf, formatAmount, podRequest } from '../../kube/quantity.js'
import { selects } from '../../kube/selector.js'
import { sameValue } from '../../kube/template.js'
import { greatest, unique } from '../../lists.js'
import { join, say, words } from '../../prose.js'
import { fits } from '../create/quota.js'
import { containerFields, type SpecEvidence } from '../evidence.js'
import type { Fault } from '../fault.js'
import { restoreFields } from '../fixes.js'
import type { CheckContext, Problem } from '../release/change.js'
import { byTemplateRule, describeMaker, findMaker, type TemplateOwner } from '../release/pod-makers.js'
import { nodeSelector } from '../scheduling/rules.js'
import { misspeltLabel, termsOf } from './node-labels.js'

export interface NodeFacts {
  name: string
  labels: Labels
  taints: V1Taint[]
  allocatable: Record<string, string>
}

/** A node has these for a while: as it starts, is drained, or is in trouble. */
const PASSING_TAINT =
  /^node\.(?:cloudprovider\.)?kubernetes\.io\/|uninitialized|not-?ready|ClusterAutoscaler$|^karpenter\.sh\//i
const MAY_COME = say`Nothing is needed if an autoscaler will add such a node, as to a pool that is now at zero.`

export function nodeFacts({ metadata, spec, status }: V1Node): NodeFacts {
  const { name = '', labels = {} } = metadata ?? {}
  return { name, labels, taints: spec?.taints ?? [], allocatable: status?.allocatable ?? {} }
}

/** Whether a pod asks something new of its node. What it asked before would only repeat on every pull request. */
export function asksAnew(spec: PodSpec, earlier: PodSpec | undefined): boolean {
  const placement = (each?: PodSpec): unknown[] => [each?.nodeSelector ?? {}, termsOf(each), each?.tolerations ?? []]
  return (
    !sameValue(placement(spec), placement(earlier)) ||
    resourcesOf(spec).some((name) => podRequest(spec, name) > (earlier ? podRequest(earlier, name) : 0))
  )
}

/** Why no node could take a pod of the workload, even an empty one. */
export function checkNodes(context: CheckContext, maker: TemplateOwner, nodes: readonly NodeFacts[]): Problem[] {
  const { spec } = maker.template
  const earlier = findMaker(context.before, maker)?.template.spec
  if (!nodes.length || !asksAnew(spec, earlier) || isPlacedOtherwise(spec)) return []
  // Charts bring DaemonSets for nodes that a cluster may not have.
  if (maker.kind === 'DaemonSet' && !(earlier && nodes.some((node) => matches(earlier, node)))) return []
  const fault = byTemplateRule(context, maker, (evidence) => noNode(evidence, nodes))
  // Its pool is at zero, and was before.
  const isKnown = earlier && sameNodes(spec, earlier) && !nodes.some((node) => matches(earlier, node))
  if (!fault || isKnown) return []
  const who = describeMaker(maker)
  if (fault.isUndecided) return [{ ...fault, title: say`Whether a node will come for ${who}: today, ${fault.title}.` }]
  const advice = fault.cause === 'scheduling/node-selector' ? fault.advice : say`${fault.advice} ${MAY_COME}`
  return [{ ...fault, subject: maker.object, outside: undefined, title: say`For ${who}, ${fault.title}`, advice }]
}

function noNode(evidence: SpecEvidence, nodes: readonly NodeFacts[]): Problem | undefined {
  const { spec } = evidence.workload.template
  const selected = nodes.filter((node) => matches(spec, node))
  if (!selected.length) {
    const cure = misspeltLabel(
      evidence,
      nodes.map(({ labels }) => labels)
    )
    // No autoscaler adds a node for a DaemonSet.
    return { ...nodeSelector(evidence), ...cure, isUndecided: !cure && evidence.workload.kind !== 'DaemonSet' }
  }
  // Such an autoscaler makes nodes to suit the pod, so today's say nothing.
  if (nodes.some(({ labels }) => AUTOSCALER_KEY.test(Object.keys(labels).join()))) return undefined
  const open = selected.filter((node) => !repelling(spec, node).length)
  if (open.length) return tooLarge(evidence, open)
  const keys = unique(selected.flatMap((node) => repelling(spec, node).map(({ key }) => key)))
  const fields = [['spec', 'tolerations']]
  return {
    cause: 'scheduling/taint',
    title: say`the nodes that could take the pod have a taint that it doesn't tolerate (${join(keys)})`,
    advice: say`Add a toleration if the pod belongs on those nodes.`,
    fields,
    ...restoreFields(evidence, fields, say`the ${'tolerations'}`)
  }
}

function tooLarge(evidence: SpecEvidence, nodes: readonly NodeFacts[]): Fault | undefined {
  const { spec } = evidence.workload.template
  const sizeOf = ({ allocatable }: NodeFacts, name: string): number => amountOf(allocatable[name])
  const [short] = resourcesOf(spec).filter(
    (name) => !nodes.some((node) => fits(podRequest(spec, name), sizeOf(node, name)))
  )
  if (!short) return undefined
  const [asked, most] = [podRequest(spec, short), greatest(nodes.map((node) => sizeOf(node, short)))]
  const fields = containerFields(evidence, 'resources')
  const what = /^(?:cpu|memory)$/.test(short) ? words(short === 'cpu' ? 'CPU' : short) : short
  const grew = evidence.good && asked > podRequest(evidence.good.template.spec, short)
  return {
    cause: 'scheduling/insufficient-resources',
    title: say`no node has the ${formatAmount(short, asked)} ${what} that the pod requests (the most is ${formatAmount(short, most)})`,
    advice: say`Lower the requests, or add a node that is large enough.`,
    fields,
    ...(grew && restoreFields(evidence, fields, say`the ${'resources'}`))
  }
}

/** By another scheduler, by its RuntimeClass, or by an autoscaler that it names. */
function isPlacedOtherwise(spec: PodSpec): boolean {
  const { nodeName, runtimeClassName, schedulerName = 'default-scheduler', tolerations } = spec
  return (
    Boolean(nodeName || runtimeClassName) ||
    schedulerName !== 'default-scheduler' ||
    AUTOSCALER_KEY.test(JSON.stringify([spec.nodeSelector, termsOf(spec), tolerations]))
  )
}

function sameNodes(one: PodSpec, other: PodSpec): boolean {
  return sameValue([one.nodeSelector ?? {}, termsOf(one)], [other.nodeSelector ?? {}, termsOf(other)])
}

function resourcesOf(spec: PodSpec): string[] {
  const all = [spec, ...containersOf(spec)].map(({ resources }) => ({ ...resources?.limits, ...resources?.requests }))
  return unique(all.flatMap((amounts) => Object.keys(amounts)))
}

function matches(spec: PodSpec, { name, labels }: NodeFacts): boolean {
  const terms = termsOf(spec)
  const meetsTerm = ({ matchExpressions, matchFields }: V1NodeSelectorTerm): boolean =>
    (matchExpressions ?? []).every((each) => meets(each, labels)) &&
    (matchFields ?? []).every((each) => meets(each, { 'metadata.name': name }))
  return selects({ matchLabels: spec.nodeSelector }, labels) && (!terms.length || terms.some(meetsTerm))
}

function meets(requirement: V1NodeSelectorRequirement, labels: Labels): boolean {
  const { key, operator, values } = requirement
  if (operator === 'Gt') return Number(labels[key]) > Number(values?.[0])
  if (operator === 'Lt') return Number(labels[key]) < Number(values?.[0])
  return selects({ matchExpressions: [requirement] }, labels)
}

/** The API server adds a toleration for each device that a pod requests, where it is set up to. */
function repelling(spec: PodSpec, { taints }: NodeFacts): V1Taint[] {
  const isTolerated = (taint: V1Taint): boolean =>
    (spec.tolerations ?? []).some(
      ({ key, operator = 'Equal', value = '', effect }) =>
        (!key || key === taint.key) &&
        (!effect || effect === taint.effect) &&
        (operator !== 'Equal' || value === (taint.value ?? ''))
    )
  return taints.filter(
    (taint) =>
      taint.effect !== 'PreferNoSchedule' &&
      !PASSING_TAINT.test(taint.key) &&
      !resourcesOf(spec).includes(taint.key) &&
      !isTolerated(taint)
  )
}
