import assert from 'node:assert/strict'
import { multiplied, startKubernetes, stateOf } from '../test/support/kubernetes.js'
import { recorded } from '../test/support/recordings.js'
import { measureStep } from './step.js'

const PODS_EACH = 10
const EVENTS_EACH = 50

const CHANGING_SHARE = 10

/** Recordings drop managedFields, which a real server sends, and which is about as large as the object. */
const fieldsOf = (value) =>
  typeof value === 'object' && value
    ? Object.fromEntries(Object.entries(value).map(([key, each]) => [`f:${key}`, fieldsOf(each)]))
    : {}

function changing({ objects }) {
  let poll = 0
  return ({ resource }) => {
    if (resource !== 'pods') return
    poll++
    for (let index = poll % CHANGING_SHARE; index < objects.length; index += CHANGING_SHARE)
      objects[index].metadata.resourceVersion = `poll-${poll}`
  }
}

/** Every workload is failing, which is the most work. The wait is long enough for memory to level off. */
async function followMany(workloads, inputs) {
  const one = stateOf(recorded('readiness-wrong-path'))
  const countOf = (kind) => one.objects.filter((object) => object.kind === kind).length
  const state = multiplied(one, workloads, {
    pods: PODS_EACH / countOf('Pod'),
    events: Math.ceil(EVENTS_EACH / countOf('Event'))
  })
  for (const object of state.objects)
    object.metadata.managedFields ??= [{ manager: 'kubelet', fieldsV1: fieldsOf(object) }]
  const kubernetes = await startKubernetes(state, { intercept: changing(state) })
  const step = await measureStep({ kubeconfig: kubernetes.kubeconfig, grace: '1h', timeout: '60s', ...inputs }).finally(
    kubernetes.stop
  )
  assert.equal(step.report.cause, 'readiness/wrong-path')
  const lists = kubernetes.requests.filter(({ resource }) => resource !== 'log')
  const polls = lists.filter(({ resource }) => resource === 'pods')
  const steady = lists.filter(({ at }) => at >= polls[2].at && at < polls.at(-1).at)
  return {
    ...step,
    cpuPerPoll: step.cpuSeconds / polls.length,
    requestsPerPoll: steady.length / (polls.length - 3),
    connections: kubernetes.connections(),
    podsListed: Math.max(...polls.map(({ served }) => served)),
    events: state.objects.filter(({ kind }) => kind === 'Event').length
  }
}

export async function atScale() {
  const [single, large, huge] = [
    await followMany(200, { workloads: 'web-7', timeout: '20s' }),
    await followMany(200),
    await followMany(2000, { timeout: '150s' })
  ]
  const usage = ({ megabytes, cpuPerPoll }) => `${megabytes.toFixed(0)} MB, ${cpuPerPoll.toFixed(2)} s of CPU a poll`
  const growth = [huge.megabytes / large.megabytes, huge.cpuPerPoll / large.cpuPerPoll]
  return [
    {
      measure: 'Requests a poll, for 1 and for 200 Deployments',
      target: 'at most 5, on reused connections',
      result: `${single.requestsPerPoll.toFixed(1)} and ${large.requestsPerPoll.toFixed(1)}, on ${single.connections} and ${large.connections} connections in all`,
      met: Math.max(single.requestsPerPoll, large.requestsPerPoll) <= 5
    },
    {
      measure: `200 workloads, 2,000 pods, ${large.events.toLocaleString('en')} events`,
      target: 'under 250 MB and 1 s',
      result: usage(large),
      met: large.megabytes < 250 && large.cpuPerPoll < 1
    },
    {
      measure: 'Ten times that',
      target: 'at most ten times as much',
      result: `${usage(huge)}: ${growth.map((each) => each.toFixed(1)).join(' and ')} times`,
      met: Math.max(...growth) <= 10
    },
    {
      measure: 'One workload among the 200',
      target: `lists only its own ${PODS_EACH} pods`,
      result: `${single.podsListed} pods; ${usage(single)}`,
      met: single.podsListed === PODS_EACH
    }
  ]
}
