import { latest } from '../../kube/events.js'
import { conditionOf, createdAt, timeOf } from '../../kube/objects.js'
import { isLive } from '../../kube/pods.js'
import { formatAmount, podRequest } from '../../kube/quantity.js'
import { selects } from '../../kube/selector.js'
import { unique } from '../../lists.js'
import { join, type Prose, say, words } from '../../prose.js'
import { SECOND } from '../../time.js'
import { containerFields, type PodScene, type Scene } from '../evidence.js'
import { type Fault, quoteEvent, quoteText } from '../fault.js'
import { changed, inspect, kubectl, restoreFields, withoutSurge } from '../fixes.js'
import { claimFault, heldVolume } from '../volume/rules.js'
import { AUTOSCALER_DECISION_TIME, autoscalerEvent, autoscalerMayAct, nodeComingUntil } from './autoscaler.js'

const SCHEDULER_SILENCE = 10 * SECOND

const NODE_SELECTOR = ['spec', 'nodeSelector']
const NODE_AFFINITY = ['spec', 'affinity', 'nodeAffinity']
const TOLERATIONS = ['spec', 'tolerations']
const CORDON = /were unschedulable/

// A node reports only the first filter that refuses it. These are in reverse order of filtering, so the
// first match speaks for the nodes that came closest; the largest count is often an unrelated pool.
const REFUSALS: [RegExp, (scene: PodScene, refusal: string) => Fault][] = [
  [/cannot allocate all claims/, unschedulable],
  [/anti-affinity rules/, antiAffinity],
  [/pod affinity rules/, unschedulable],
  [/topology spread constraints/, topologySpread],
  [/ReadWriteOncePod/, heldVolume],
  [/max volume count|no available disk|free storage/, unschedulable],
  [/Insufficient |Too many pods/, insufficient],
  [/free ports/, hostPort],
  // Out of turn: a node far from the pod's volume could never take it, however much room it has.
  [/volume node affinity|PersistentVolume's node affinity|volume zone/, unschedulable],
  [/node affinity\/selector|scheduler-enforced node affinity/, selectorOrTaint],
  [/untolerated taint|had taint/, taint]
]

export function schedulingFault(scene: PodScene): Fault | undefined {
  const { pod, now } = scene
  if (pod.spec.nodeName) return undefined
  if (pod.spec.schedulingGates?.length) return gated(scene)
  const condition = conditionOf(pod, 'PodScheduled')
  const message = condition?.message ?? ''
  const claim = claimFault(scene, message)
  // Only this refusal of a claim is one node's, which another node may not repeat.
  if (claim && !/persistent volumes to bind/.test(message)) return claim
  if (condition?.status !== 'False') return now - createdAt(pod) > SCHEDULER_SILENCE ? unanswered(scene) : undefined

  const refusal =
    message
      .split('preemption:')[0]
      ?.replace(/no new claims to deallocate,?/, '')
      .trim() ?? ''
  const fault = claim ?? (REFUSALS.find(([pattern]) => pattern.test(refusal))?.[1] ?? unschedulable)(scene, refusal)
  const since = timeOf(condition.lastTransitionTime)
  const autoscaler = autoscalerEvent(scene.podEvents)
  const coming = nodeComingUntil(scene.podEvents)
  return {
    since,
    needsRoom: true,
    ...fault,
    evidence: [...(claim?.evidence ?? quoteText(refusal)), ...quoteEvent(autoscaler)],
    notBefore: coming ?? (autoscalerMayAct(scene) ? since + AUTOSCALER_DECISION_TIME : undefined),
    ...((coming || pod.status?.nominatedNodeName) && { patience: 'deadline', looksLikeStart: true })
  }
}

function insufficient(scene: PodScene, refusal: string): Fault {
  const { pod, good, rollout } = scene
  const resources = unique([...refusal.matchAll(/Insufficient ([\w./-]*\w)/g)].map(([, name]) => name ?? ''))
  const asked = join(
    resources.map(
      (name) =>
        say`${formatAmount(name, podRequest(pod.spec, name))} ${/^(cpu|memory)$/.test(name) ? words(name === 'cpu' ? 'CPU' : name) : name}`
    ),
    ' and '
  )
  const grew =
    good && resources.some((name) => podRequest(rollout.template.spec, name) > podRequest(good.template.spec, name))
  const serving = good && rollout.oldPods.some((old) => isLive(old) && old.spec.nodeName)
  const fields = containerFields(scene, 'resources')
  if (serving && !grew && resources.length && resources.every((name) => name === 'cpu' || name === 'memory')) {
    return {
      cause: 'scheduling/no-surge-headroom',
      title: say`no node has room for one more pod (${asked}) while the old ones still run`,
      advice: say`Add a node, or lower the requests.`,
      outside: true,
      ...withoutSurge(scene, say`add a node`)
    }
  }
  return {
    cause: 'scheduling/insufficient-resources',
    title: resources.length
      ? say`no node has room for the ${asked} that the pod requests`
      : say`every node has as many pods as it may`,
    advice: say`Lower the requests or the replicas, or add a node that is large enough.`,
    fields,
    outside: Boolean(good) && !grew,
    ...(grew ? restoreFields(scene, fields, say`the ${'resources'}`) : withoutSurge(scene, say`add a node`))
  }
}

export function nodeSelector(scene: Scene, refusal = ''): Fault {
  const wanted = Object.entries(scene.rollout.template.spec.nodeSelector ?? {}).map(([key, value]) => `${key}=${value}`)
  const byAffinity = !wanted.length || (changed(scene, NODE_AFFINITY) && !changed(scene, NODE_SELECTOR))
  const tainted =
    /taint/.test(refusal) && say` If the nodes that you mean are tainted, the pod also needs a toleration.`
  const restored = restoreFields(
    scene,
    [NODE_SELECTOR, NODE_AFFINITY],
    byAffinity ? say`the node affinity` : say`the ${'nodeSelector'}`
  )
  return {
    cause: 'scheduling/node-selector',
    title: byAffinity
      ? say`no node matches the pod's node affinity`
      : say`no node matches the node selector ${join(wanted)}`,
    confidence: tainted && !restored ? 'medium' : 'high',
    fields: [byAffinity ? NODE_AFFINITY : NODE_SELECTOR],
    outside: Boolean(scene.good) && !restored,
    ...restored,
    advice: say`${restored?.advice ?? say`Correct it.`} Or add a node with those labels.${tainted}`,
    commands: [
      ...(restored?.commands ?? []),
      inspect(say`Lists the nodes' labels.`, ['kubectl', 'get', 'nodes', '--show-labels'])
    ]
  }
}

/** Taints are checked first, so the nodes that the selector means may be among the tainted. */
function selectorOrTaint(scene: PodScene, refusal: string): Fault {
  const selectorChanged = changed(scene, NODE_SELECTOR) || changed(scene, NODE_AFFINITY)
  const selectorWorked = scene.good && !selectorChanged
  if (selectorWorked && CORDON.test(refusal) && !changed(scene, TOLERATIONS)) return unschedulable(scene, refusal)
  return /taint/.test(refusal) && selectorWorked && (changed(scene, TOLERATIONS) || scene.rollout.oldPods.some(isLive))
    ? taint(scene, refusal)
    : nodeSelector(scene, refusal)
}

function taint(scene: PodScene, refusal: string): Fault {
  const taints = unique([...refusal.matchAll(/taint \{([^:}]+)/g)].map(([, key]) => key ?? ''))
  const restored = restoreFields(scene, [TOLERATIONS], say`the ${'tolerations'}`)
  const cordon = CORDON.test(refusal) && !restored
  // Newer schedulers don't name the taint, so the control plane's can't be told from one that matters.
  if (cordon && taints.length && taints.every((key) => /^node-role.kubernetes.io\/(control-plane|master)$/.test(key)))
    return unschedulable(scene, refusal)
  return {
    cause: 'scheduling/taint',
    confidence: cordon ? 'medium' : 'high',
    title: say`the nodes that could take the pod ${cordon && say`are cordoned, or `}have a taint that it doesn't tolerate${taints.length > 0 && say` (${join(taints)})`}`,
    advice: say`${cordon && say`Ask whoever runs the cluster to uncordon the nodes. `}Add a toleration if the pod belongs on those nodes. A taint under ${'node.kubernetes.io'} means that the node itself is in trouble.`,
    commands: [
      inspect(say`Lists the nodes' taints.`, [
        'kubectl',
        'get',
        'nodes',
        '-o',
        'custom-columns=NAME:.metadata.name,TAINTS:.spec.taints'
      ])
    ],
    fields: [TOLERATIONS],
    outside: Boolean(scene.good) && !restored,
    ...restored
  }
}

function antiAffinity(scene: PodScene): Fault {
  const path = ['spec', 'affinity', 'podAntiAffinity']
  const { labels } = scene.rollout.template.metadata ?? {}
  const terms = [scene.pod, ...scene.rollout.oldPods].flatMap(
    ({ spec }) => spec.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? []
  )
  const againstItself = terms.some(({ labelSelector }) => labelSelector && selects(labelSelector, labels))
  const restored = restoreFields(scene, [path], say`the anti-affinity`)
  const surge = againstItself ? withoutSurge(scene, say`add a node, or make the rule a preference`) : undefined
  // A rule that is new may not fit the replicas at all, and the old pods may all share one node.
  const remedy = restored && scene.rollout.desired > 1 ? restored : (surge ?? restored)
  return {
    cause: 'scheduling/anti-affinity',
    title: surge
      ? say`pod anti-affinity keeps the new pod off every node, since an old pod is still there`
      : say`pod anti-affinity rules out every node`,
    advice: say`Add a node, run fewer replicas, or make the rule a preference (${'preferredDuringSchedulingIgnoredDuringExecution'}).`,
    fields: [path],
    ...remedy
  }
}

function topologySpread(scene: PodScene, refusal: string): Fault {
  const path = ['spec', 'topologySpreadConstraints']
  const keys = unique((scene.pod.spec.topologySpreadConstraints ?? []).map(({ topologyKey }) => topologyKey))
  const unlabelled = /missing required label/.test(refusal)
  return {
    cause: 'scheduling/topology-spread',
    title: unlabelled
      ? say`the pods must spread over ${join(keys)}, a label that the nodes lack`
      : say`no node can take the pod without breaking its spread over ${join(keys)}`,
    advice: say`Check ${'topologyKey'}, add a node where one is missing, or set ${'whenUnsatisfiable: ScheduleAnyway'}.`,
    fields: [path],
    ...(restoreFields(scene, [path], say`the spread constraints`) ??
      (unlabelled ? undefined : withoutSurge(scene, say`add a node`)))
  }
}

function hostPort(scene: PodScene): Fault {
  const hostPortsOf = ({ spec }: PodScene['pod']): number[] =>
    spec.containers.flatMap(({ ports = [] }) => ports.flatMap((port) => port.hostPort ?? []))
  const ports = hostPortsOf(scene.pod)
  const ownOldPod = scene.rollout.oldPods.some(
    (old) => isLive(old) && hostPortsOf(old).some((port) => ports.includes(port))
  )
  const fields = [...containerFields(scene, 'ports'), ['spec', 'hostNetwork']]
  return {
    cause: 'scheduling/host-port',
    title: say`host port ${words(ports.join(', '))} is taken on every node${ownOldPod && say`, by the old pods`}`,
    advice: say`Use a Service instead of ${'hostPort'}, choose another port, or run no more replicas than there are nodes.`,
    fields,
    ...(ownOldPod
      ? withoutSurge(scene, say`use a Service instead of ${'hostPort'}`)
      : restoreFields(scene, fields, say`the ports`))
  }
}

function gated(scene: PodScene): Fault {
  const gates = (scene.pod.spec.schedulingGates ?? []).map(({ name }) => name)
  return {
    cause: 'scheduling/gated',
    title: say`scheduling gate ${join(gates)} holds the pod back`,
    evidence: quoteText(conditionOf(scene.pod, 'PodScheduled')?.message),
    advice: say`Check the controller that should lift the gate.`,
    ...restoreFields(scene, [['spec', 'schedulingGates']], say`${'schedulingGates'}`)
  }
}

function unanswered(scene: PodScene): Fault {
  const { schedulerName } = scene.pod.spec
  return {
    cause: 'scheduling/unschedulable',
    confidence: schedulerName === 'default-scheduler' ? 'low' : 'high',
    title: say`scheduler ${schedulerName} has not placed the pod or said why`,
    evidence: quoteEvent(latest(scene.podEvents, 'FailedScheduling')),
    advice: say`Check that a scheduler of that name is running.`,
    patience: 'deadline',
    ...restoreFields(scene, [['spec', 'schedulerName']], say`${'schedulerName'}`)
  }
}

function unschedulable(scene: PodScene, refusal: string): Fault {
  const titles: [RegExp, Prose][] = [
    [/cannot allocate all claims/, say`no node has the devices that the pod claims`],
    [/pod affinity/, say`no node runs the pods that this one must be near`],
    [/volume|\bdisk\b(?!-)|free storage/i, say`no node can use the pod's volume`],
    [CORDON, say`the nodes are cordoned`]
  ]
  const title = titles.find(([pattern]) => pattern.test(refusal))?.[1] ?? say`no node accepts the pod`
  const restored = restoreFields(scene, [['spec', 'affinity'], NODE_SELECTOR], say`the pod's placement`)
  return {
    cause: 'scheduling/unschedulable',
    title,
    advice: say`Add or free a node that meets what the scheduler's message asks.`,
    commands: [
      inspect(
        say`Shows the scheduler's latest word.`,
        kubectl(scene.rollout, 'describe', 'pod', scene.pod.metadata.name)
      )
    ],
    outside: Boolean(scene.good) && !restored,
    ...restored
  }
}
