import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { namespaceOf, POLL_MS, serve } from './busy-namespace.js'
import { measureStep } from './step.js'

const CHURNS = [0.01, 0.1]
/** Left out after the first list, for the first logs, and before the time-out, for the verdict. */
const MARGIN_MS = 2000
/** /proc counts in hundredths of a second on every Linux. */
const TICKS_A_SECOND = 100

/** Of all its threads, so the garbage collector counts. */
function cpuSecondsOf(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11)
  return (Number(user) + Number(system)) / TICKS_A_SECOND
}

async function follow(root, kubernetes, inputs, options) {
  const all = { kubeconfig: kubernetes.kubeconfig, grace: '1h', ...inputs }
  const step = await measureStep(root, all, options).finally(kubernetes.stop)
  assert.equal(step.report.status, 'timed-out')
  assert.equal(step.report.cause, 'readiness/wrong-path')
  return step
}

/** All that the server sends in a run of a minute, the first list and the last included. */
export async function megabytesSent(root, namespace, churn) {
  const kubernetes = await serve(namespace, () => churn)
  await follow(root, kubernetes, { workloads: 'web-7', timeout: '60s' })
  return kubernetes.bytes() / 1e6
}

/**
 * Follows every workload. Each churn gets half of the wait after the first list. A build that `polls` is sampled
 * as each poll begins, however long they take. One that watches is sampled every 2 s, however often it polls its store.
 */
export async function followAll(root, namespace, { seconds, polls }) {
  const endsAt = performance.now() + seconds * 1000 - MARGIN_MS
  const intervals = CHURNS.map(() => [])
  let steady
  let last
  let phase = 0
  // The churn changes only here, so that each interval has one churn.
  const sample = () => {
    const at = performance.now()
    if (!steady || at < steady.at || (at > endsAt && !polls)) return
    const cpu = cpuSecondsOf(steady.pid)
    if (last) intervals[phase].push({ cpu: cpu - last.cpu, polls: polls ? 1 : (at - last.at) / POLL_MS })
    if (last && at > (steady.at + endsAt) / 2) phase = 1
    last = { at, cpu }
  }
  const intercept = ({ resource, query }) => {
    if (polls && resource === 'deployments' && !query.watch && !query.continue) sample()
  }
  const kubernetes = await serve(namespace, () => CHURNS[phase], { intercept })
  const timer = polls ? undefined : setInterval(sample, POLL_MS)
  const onSuspicion = ({ pid }) => {
    steady = { pid, at: performance.now() + MARGIN_MS }
  }
  const { megabytes } = await follow(root, kubernetes, { timeout: `${seconds}s` }, { onSuspicion }).finally(() =>
    clearInterval(timer)
  )
  const cpu = intervals.map((all) => {
    const sum = (name) => all.reduce((total, each) => total + each[name], 0)
    return sum('cpu') / sum('polls')
  })
  return { megabytes, cpu }
}

const percent = (share) => `${share * 100} %`
const megabytes = (value) => `${value.toFixed(0)} MB`
/** On a busy machine, a half of the wait can hold no whole poll. */
const milliseconds = (seconds) =>
  Number.isNaN(seconds) ? 'not measured' : `${(seconds * 1000).toLocaleString('en', { maximumFractionDigits: 0 })} ms`
const timesLess = (current, release) => `${(release / current).toFixed(1)} times less`

function sizeOf({ objects }) {
  const countOf = (kind) => objects.filter((object) => object.kind === kind).length.toLocaleString('en')
  return `${countOf('Pod')} pods and ${countOf('Event')} events`
}

/** Bytes don't depend on the load, so these run together. */
async function oneAmongMany({ current, release }) {
  const namespace = namespaceOf(200, 100)
  return Promise.all(
    CHURNS.map(async (churn) => {
      const [now, before] = await Promise.all([current, release].map((root) => megabytesSent(root, namespace, churn)))
      return {
        measure: `One workload among ${sizeOf(namespace)}, churn ${percent(churn)}: bytes in a minute`,
        target: '20 times less',
        result: `${megabytes(now)}: ${timesLess(now, before)}`,
        release: megabytes(before),
        met: now <= before / 20
      }
    })
  )
}

async function many({ current, release }, { workloads, seconds, cpu, memory }) {
  const namespace = namespaceOf(workloads, 50)
  const now = await followAll(current, namespace, { seconds })
  const before = await followAll(release, namespace, { seconds, polls: true })
  const name = `${workloads.toLocaleString('en')} workloads`
  return [
    ...CHURNS.map((churn, index) => ({
      measure: `${name}, churn ${percent(churn)}: CPU a poll`,
      target: cpu.target,
      result: `${milliseconds(now.cpu[index])}${now.cpu[index] && before.cpu[index] ? `: ${timesLess(now.cpu[index], before.cpu[index])}` : ''}`,
      release: milliseconds(before.cpu[index]),
      met: now.cpu[index] <= cpu.most(before.cpu[index])
    })),
    {
      measure: `${name}, with ${sizeOf(namespace)}: peak memory`,
      target: memory.target,
      result: megabytes(now.megabytes),
      release: megabytes(before.megabytes),
      met: now.megabytes <= memory.most(before.megabytes)
    }
  ]
}

export async function atScale(builds) {
  return [
    ...(await oneAmongMany(builds)),
    ...(await many(builds, {
      workloads: 200,
      seconds: 50,
      cpu: { target: '10 times less', most: (release) => release / 10 },
      memory: { target: 'no more', most: (release) => release }
    })),
    ...(await many(builds, {
      workloads: 2000,
      seconds: 80,
      cpu: { target: 'at most 1,000 ms', most: () => 1 },
      memory: { target: 'half or less', most: (release) => release / 2 }
    }))
  ]
}
