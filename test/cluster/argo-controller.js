// A stand-in for the controller of Argo Rollouts, written from what its source says it does. It runs real ReplicaSets,
// and writes the status, conditions and AnalysisRuns that the real one would. It routes no traffic and measures nothing.
import { createHash } from 'node:crypto'
import { setTimeout } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { KubeConfig, KubernetesObjectApi } from '@kubernetes/client-node'
import { define } from '../scenarios/build.js'

const ARGO = 'argoproj.io/v1alpha1'
const HASH = 'rollouts-pod-template-hash'
const REVISION = 'rollout.argoproj.io/revision'
const SECONDS_OF_ANALYSIS = 12

const now = () => new Date().toISOString().replace(/\.\d+/, '')
const secondsSince = (time) => (Date.now() - Date.parse(time)) / 1000
const hashOf = (set) => set.metadata.labels[HASH]
const revisionOf = (set) => Number(set.metadata.annotations[REVISION])
const available = (set) => set?.status?.availableReplicas ?? 0
const ownedBy = ({ metadata: { name, uid } }) => [{ apiVersion: ARGO, kind: 'Rollout', name, uid, controller: true }]

/** `measurements` is how every analysis ends: `{ phase, values, message }`. Without it, they run for ever. */
export async function playArgoController(space, measurements) {
  for (const kind of ['Rollout', 'AnalysisRun']) await define(space, ARGO, kind, { status: kind === 'Rollout' })
  const api = connect(space)
  let running = true
  const loop = (async () => {
    while (running) {
      for (const rollout of await api.list(ARGO, 'Rollout'))
        await reconcile(api, rollout, measurements).catch((error) => {
          if (error.code !== 409) throw error
        })
      await setTimeout(700)
    }
  })()
  space.onFinished(() => {
    running = false
    return loop
  })
}

function connect({ env, namespace, kubectl }) {
  const config = new KubeConfig()
  config.loadFromFile(env.KUBECONFIG)
  const client = KubernetesObjectApi.makeApiClient(config)
  const plain = (value) => JSON.parse(JSON.stringify(value))
  const merge = (what, change, ...flags) =>
    kubectl('patch', what, '--type=merge', '-p', JSON.stringify(change), ...flags)
  return {
    list: async (apiVersion, kind) => plain((await client.list(apiVersion, kind, namespace)).items),
    create: (object) => client.create({ ...object, metadata: { ...object.metadata, namespace } }),
    replace: (object) => client.replace(object),
    merge,
    setStatus: (rollout, status) => {
      const patch = JSON.stringify([{ op: 'add', path: '/status', value: status }])
      return kubectl('patch', `rollout/${rollout.metadata.name}`, '--subresource=status', '--type=json', '-p', patch)
    }
  }
}

async function reconcile(api, rollout, measurements) {
  const { metadata, spec } = rollout
  const status = { ...structuredClone(rollout.status), observedGeneration: String(metadata.generation) }
  const sets = (await api.list('apps/v1', 'ReplicaSet')).filter(
    (set) => set.metadata.ownerReferences?.[0].uid === metadata.uid
  )
  const source = spec.workloadRef && (await api.list('apps/v1', 'Deployment')).find(isNamed(spec.workloadRef.name))
  const service = spec.strategy.blueGreen?.activeService
  if (service && !(await api.list('v1', 'Service')).some(isNamed(service))) {
    const field = `spec.strategy.blueGreen.activeService: Invalid value: "${service}": service "${service}" not found`
    setCondition(status, 'InvalidSpec', 'InvalidSpec', `The Rollout "${metadata.name}" is invalid: ${field}`)
  } else {
    status.conditions = status.conditions?.filter(({ type }) => type !== 'InvalidSpec')
    const current = await currentSet(api, rollout, source, sets)
    if (!current) return
    if (source) status.workloadObservedGeneration = String(source.metadata.generation)
    await advance({ api, rollout, spec, status, sets, current, measurements })
  }
  ;[status.phase, status.message] = phaseOf(spec, status)
  if (!isDeepStrictEqual(JSON.parse(JSON.stringify(status)), rollout.status)) await api.setStatus(rollout, status)
}

const isNamed =
  (name) =>
  ({ metadata }) =>
    metadata.name === name

/** Makes the ReplicaSet of the template, or gives it the highest revision. Gives nothing while there is such work. */
async function currentSet(api, rollout, source, sets) {
  const { name, annotations } = rollout.metadata
  const { template, selector } = structuredClone(source?.spec ?? rollout.spec)
  for (const container of template.spec.containers) container.resources ??= {}
  const hash = createHash('sha256').update(JSON.stringify(template, sortedKeys)).digest('hex').slice(0, 10)
  const found = sets.find((set) => hashOf(set) === hash || isDeepStrictEqual(set.spec.template.spec, template.spec))
  const revision = String(1 + Math.max(0, ...sets.filter((set) => set !== found).map(revisionOf)))
  const labels = { ...template.metadata.labels, [HASH]: hash }
  const noted = {
    ...annotations,
    [REVISION]: revision,
    ...(source && { 'rollout.argoproj.io/workload-generation': String(source.metadata.generation) })
  }
  if (!found) {
    await api.create({
      apiVersion: 'apps/v1',
      kind: 'ReplicaSet',
      metadata: {
        name: `${name}-${hash}`,
        labels,
        annotations: { [REVISION]: revision },
        ownerReferences: ownedBy(rollout)
      },
      spec: {
        replicas: 0,
        selector: { matchLabels: { ...selector.matchLabels, [HASH]: hash } },
        template: { metadata: { labels }, spec: template.spec }
      }
    })
  } else if (revisionOf(found) < Number(revision)) {
    await api.merge(`rs/${found.metadata.name}`, { metadata: { annotations: { [REVISION]: revision } } })
  } else if (!isDeepStrictEqual(noted, annotations)) {
    // It writes the whole object from its Go types, which adds empty fields and so raises the generation.
    const spec = source ? rollout.spec : { ...rollout.spec, template }
    await api.replace({ ...rollout, metadata: { ...rollout.metadata, annotations: noted }, spec })
  } else return found
  return undefined
}

function sortedKeys(_, value) {
  return value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value
}

async function advance(context) {
  const { api, spec, status, sets, current } = context
  const { replicas = 1, strategy } = spec
  const before = [status.currentPodHash, status.currentStepIndex, status.updatedReplicas, status.availableReplicas]
  if (status.currentPodHash !== hashOf(current)) {
    for (const field of ['abort', 'abortedAt', 'pauseConditions', 'controllerPause', 'canary']) delete status[field]
    status.currentPodHash = hashOf(current)
    status.currentStepIndex = strategy.canary?.steps && 0
  }
  status.stableRS ??= hashOf(current)
  const stable = sets.find((set) => hashOf(set) === status.stableRS)
  if (stable === current) status.currentStepIndex = strategy.canary?.steps?.length
  const wanted =
    stable === current ? replicas : status.abort ? 0 : await (strategy.canary ? canary : blueGreen)(context, replicas)
  for (const set of spec.paused ? [] : sets) {
    const makesRoom = strategy.canary?.maxSurge === 0 ? wanted : available(current)
    const forStable = strategy.canary && !status.abort ? Math.max(0, replicas - makesRoom) : replicas
    // After a blue-green switch the old pods stay for a while.
    const stays = strategy.blueGreen && stable === current && set.spec.replicas
    const size = set === current ? wanted : set === stable ? forStable : stays || 0
    if (size !== set.spec.replicas) await api.merge(`rs/${set.metadata.name}`, { spec: { replicas: size } })
  }
  if (strategy.blueGreen) status.blueGreen = { activeSelector: status.stableRS, previewSelector: hashOf(current) }
  status.replicas = sets.reduce((sum, set) => sum + (set.status.replicas ?? 0), 0)
  status.updatedReplicas = current.status.replicas ?? 0
  status.availableReplicas = strategy.blueGreen ? available(stable) : sets.reduce((sum, set) => sum + available(set), 0)
  const after = [status.currentPodHash, status.currentStepIndex, status.updatedReplicas, status.availableReplicas]
  noteProgress(context, !isDeepStrictEqual(before, after))
}

/** Each strategy takes its next step, and gives the number of new pods that it wants. */
async function canary(context, replicas) {
  const { spec, status, current } = context
  const { steps = [] } = spec.strategy.canary
  const step = steps[status.currentStepIndex]
  const weight = step
    ? (steps.slice(0, status.currentStepIndex + 1).findLast((each) => each.setWeight)?.setWeight ?? 0)
    : 100
  const wanted = Math.ceil((replicas * weight) / 100)
  if (spec.paused) return wanted
  if (step?.pause) {
    if (pauseIsOver(status, 'CanaryPauseStep', Number.parseInt(step.pause.duration, 10))) status.currentStepIndex++
  } else if (step?.analysis) {
    if (await analysisPassed(context)) status.currentStepIndex++
  } else if (available(current) >= wanted) {
    if (step) status.currentStepIndex++
    else status.stableRS = hashOf(current)
  }
  return wanted
}

function blueGreen({ spec, status, current }, replicas) {
  const { autoPromotionEnabled = true, autoPromotionSeconds = 0 } = spec.strategy.blueGreen
  const seconds = autoPromotionEnabled ? autoPromotionSeconds : Number.NaN
  if (available(current) >= replicas && (seconds === 0 || pauseIsOver(status, 'BlueGreenPause', seconds)))
    status.stableRS = hashOf(current)
  return replicas
}

/** `seconds` is NaN for a pause without an end. A person promotes by removing the condition. */
function pauseIsOver(status, reason, seconds) {
  if (!status.controllerPause)
    Object.assign(status, { controllerPause: true, pauseConditions: [{ reason, startTime: now() }] })
  const [condition] = status.pauseConditions ?? []
  if (condition && !(secondsSince(condition.startTime) >= seconds)) return false
  delete status.controllerPause
  delete status.pauseConditions
  return true
}

async function analysisPassed(context) {
  const { api, rollout, status, current, measurements } = context
  const name = `${current.metadata.name}-${revisionOf(current)}-${status.currentStepIndex}`
  const run = (await api.list(ARGO, 'AnalysisRun')).find(isNamed(name))
  const { phase = 'Running', message } = run?.status ?? {}
  status.canary = phase === 'Successful' ? {} : { currentStepAnalysisRunStatus: { name, status: phase, message } }
  if (!run) {
    const provider = { prometheus: { address: 'http://reader:tangerine-submarine@prometheus:9090', query: 'errors' } }
    await api.create({
      apiVersion: ARGO,
      kind: 'AnalysisRun',
      metadata: { name, labels: { [HASH]: hashOf(current) }, ownerReferences: ownedBy(rollout) },
      spec: { metrics: [{ name: 'error-rate', successCondition: 'result[0] < 0.05', failureLimit: 1, provider }] }
    })
  } else if (!run.status && measurements && secondsSince(run.metadata.creationTimestamp) > SECONDS_OF_ANALYSIS) {
    await api.merge(`analysisrun/${name}`, { status: resultOf(measurements) })
  }
  if (phase === 'Inconclusive') pauseIsOver(status, 'InconclusiveAnalysisRun', Number.NaN)
  if (/Failed|Error/.test(phase)) abort(context, message)
  return phase === 'Successful'
}

function resultOf({ phase, values = Array(5).fill(undefined), message }) {
  const limit = {
    Failed: `failed (${values.length}) > failureLimit (1)`,
    Error: `consecutiveErrors (5) > consecutiveErrorLimit (4): "Error Message: ${message}"`,
    Inconclusive: `inconclusive (${values.length}) > inconclusiveLimit (0)`
  }[phase]
  return {
    phase,
    message: limit && `Metric "error-rate" assessed ${phase} due to ${limit}`,
    metricResults: [
      { name: 'error-rate', phase, message, measurements: values.map((value) => ({ phase, value, message })) }
    ]
  }
}

function abort({ status, current }, why) {
  Object.assign(status, { abort: true, abortedAt: now(), currentStepIndex: 0 })
  const message = `Rollout aborted update to revision ${revisionOf(current)}: ${why}`
  setCondition(status, 'Progressing', 'RolloutAborted', message)
}

function noteProgress(context, moved) {
  const { spec, status, current } = context
  if (status.abort) return
  const set = `ReplicaSet "${current.metadata.name}"`
  const { reason, lastUpdateTime } = status.conditions?.find(({ type }) => type === 'Progressing') ?? {}
  const progressing = (...rest) => setCondition(status, 'Progressing', ...rest)
  if (spec.paused || status.pauseConditions) progressing('RolloutPaused', 'Rollout is paused')
  else if (status.stableRS === hashOf(current) && available(current) >= (spec.replicas ?? 1))
    progressing('NewReplicaSetAvailable', `${set} has successfully progressed.`)
  else if (moved || reason === 'RolloutPaused') progressing('ReplicaSetUpdated', `${set} is progressing.`, true)
  else if (
    !status.canary?.currentStepAnalysisRunStatus &&
    secondsSince(lastUpdateTime) > spec.progressDeadlineSeconds
  ) {
    if (spec.progressDeadlineAbort) abort(context, `${set} has timed out progressing.`)
    else progressing('ProgressDeadlineExceeded', `${set} has timed out progressing.`)
  }
}

function setCondition(status, type, reason, message, renew) {
  const { conditions = [] } = status
  if (!renew && conditions.some((each) => each.type === type && each.reason === reason)) return
  const holds = /Aborted|Exceeded/.test(reason) ? 'False' : reason === 'RolloutPaused' ? 'Unknown' : 'True'
  const condition = { type, status: holds, reason, message, lastUpdateTime: now() }
  status.conditions = [...conditions.filter((each) => each.type !== type), condition]
}

function phaseOf({ paused, replicas = 1, strategy }, status) {
  const bad = status.conditions?.findLast(({ reason }) => /InvalidSpec|Aborted|Exceeded/.test(reason))
  if (bad) return ['Degraded', `${bad.reason}: ${bad.message}`]
  if (paused || status.pauseConditions) return ['Paused', paused ? 'manually paused' : status.pauseConditions[0].reason]
  const pending = [
    [status.updatedReplicas < replicas, 'more replicas need to be updated'],
    [status.availableReplicas < status.updatedReplicas, 'updated replicas are still becoming available'],
    [strategy.canary && status.replicas > status.updatedReplicas, 'old replicas are pending termination'],
    [
      status.stableRS !== status.currentPodHash,
      strategy.canary ? 'waiting for all steps to complete' : 'active service cutover pending'
    ]
  ].find(([applies]) => applies)
  return pending ? ['Progressing', pending[1]] : ['Healthy']
}
