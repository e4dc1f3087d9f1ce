import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { SERVE, workload } from '../test/scenarios/build.js'
import { run } from '../test/support/process.js'
import { FAULTS, nextRevision, rolloutStatus, seconds, step, whileServing } from './deployment.js'

const SUCCESS_RUNS = 7
const SIGN_RUNS = 2
const WRAP_RUNS = 7

/** The builds, or other variants, take turns, so that neither slows the other, and a slow minute costs both alike. */
async function inTurns(builds, runs, measure) {
  const results = Object.fromEntries(Object.keys(builds).map((name) => [name, []]))
  for (let index = 0; index < runs; index++)
    for (const name of Object.keys(results)) results[name].push(await measure(builds[name]))
  return results
}

/** The action and kubectl start at the same moment, just after the deploy, and both are waiting when it is ready. */
async function behindKubectl(root, space) {
  await space.apply(nextRevision((edit) => edit.run(`sleep 2; ${SERVE}`)))
  const [{ report, endedAt, megabytes }, kubectl] = await Promise.all([step(root, space), rolloutStatus(space)])
  assert.deepEqual([report.status, kubectl.code], ['succeeded', 0])
  return { time: endedAt - kubectl.endedAt, megabytes }
}

/** The action starts just after the deploy, so its own start counts where the fault shows at once. */
async function afterFirstSign(root, space, { sign: [resource, pattern], change, cause }, grace) {
  const deployment = nextRevision(change)
  const selector = `revision=${deployment.spec.template.metadata.labels.revision}`
  let shownAt
  const watch = run('kubectl', ['-n', space.namespace, 'get', resource, '-l', selector, '--watch', '-o', 'json'], {
    env: space.env,
    timeout: 60_000,
    onOutput: (printed, child) => {
      if (!shownAt && pattern.test(printed)) shownAt = child.kill() && performance.now()
    }
  })
  await space.sleep(1)
  await space.apply(deployment)
  const onSuspicion = grace ? (child) => child.kill('SIGINT') : undefined
  const { report, suspectedAt, endedAt, megabytes } = await step(
    root,
    space,
    { grace: `${grace}s` },
    { onSuspicion, cause }
  )
  assert.equal(report.cause, cause)
  await watch
  assert.ok(shownAt, `kubectl never showed ${pattern}`)
  await space.apply(workload())
  await space.kubectl('wait', '--for=delete', 'pods', '-l', selector)
  return { time: (grace ? (suspectedAt ?? endedAt) : endedAt) - shownAt, megabytes }
}

/** From the start of the first step to the end of the last. Unless it `wraps` the command, that is a step of its own. */
async function wholeDeploy(root, space, { wraps, rollsOut }) {
  const file = join(space.folder, 'web.json')
  if (rollsOut) writeFileSync(file, JSON.stringify(nextRevision()))
  const deploy = `kubectl apply -n ${space.namespace} -f ${file} --cache-dir ${join(space.folder, 'cache')}`
  await space.sleep(rollsOut ? 1 : 0)
  const began = performance.now()
  if (!wraps) await space.paste(deploy)
  const inputs = wraps ? { deploy, workloads: '' } : {}
  const { report, endedAt, megabytes } = await step(root, space, inputs, { env: { PATH: process.env.PATH } })
  assert.deepEqual([report.status, report.workloads.length], ['succeeded', 1])
  return { time: endedAt - began, megabytes }
}

const timesOf = (runs) => runs.map(({ time }) => time).sort((one, other) => one - other)
const median = (runs) => timesOf(runs)[runs.length >> 1]
const worst = (runs) => timesOf(runs).at(-1)
const withRange = (runs) => `${seconds(median(runs))} (${seconds(timesOf(runs)[0])} to ${seconds(worst(runs))})`
const together = (all) => ({
  current: all.flatMap(({ current }) => current),
  release: all.flatMap(({ release }) => release)
})

function successRows({ current, release }) {
  return [
    {
      measure: `Success seen after kubectl, median of ${current.length}`,
      target: 'at most 0.25 s',
      result: withRange(current),
      release: withRange(release),
      met: median(current) <= 250
    },
    {
      measure: 'That median, less that of the release',
      target: 'at most 0 s',
      result: seconds(median(current) - median(release)),
      met: median(current) <= median(release),
      compares: true
    }
  ]
}

function signRow(measure, most, { current, release }) {
  const text = (runs) => `${seconds(worst(runs))} (median ${seconds(median(runs))})`
  return {
    measure: `${measure}, after the first sign, worst of ${current.length}`,
    target: `at most ${most} s`,
    result: text(current),
    release: text(release),
    met: worst(current) <= most * 1000
  }
}

function wrapRows(measure, { oneStep, twoSteps, release }) {
  return [
    {
      measure: `${measure}, in \`deploy\` against two steps, median of ${oneStep.length}`,
      target: 'at most 1 s more',
      result: `${withRange(oneStep)} against ${withRange(twoSteps)}`,
      release: withRange(release),
      met: median(oneStep) - median(twoSteps) <= 1000
    },
    {
      measure: 'That median in `deploy`, less that of the release',
      target: 'at most 0.25 s',
      result: seconds(median(oneStep) - median(release)),
      met: median(oneStep) - median(release) <= 250,
      compares: true
    }
  ]
}

function memoryRow(all) {
  const [current, release] = [all.current, all.release].map((runs) => Math.max(...runs.map((run) => run.megabytes)))
  return {
    measure: 'Peak memory, worst of all these runs',
    target: 'under 160 MB',
    result: `${current.toFixed(0)} MB`,
    release: `${release.toFixed(0)} MB`,
    met: current < 160
  }
}

export async function onTheLab(builds) {
  const successes = await whileServing((space) => inTurns(builds, SUCCESS_RUNS, (root) => behindKubectl(root, space)))
  const [suspected, ended] = [[], []]
  for (const fault of FAULTS) {
    await whileServing(async (space) => {
      await fault.before?.(space)
      suspected.push(await inTurns(builds, SIGN_RUNS, (root) => afterFirstSign(root, space, fault, 45)))
      ended.push(await inTurns(builds, SIGN_RUNS, (root) => afterFirstSign(root, space, fault, 0)))
    })
  }
  const forms = {
    oneStep: { root: builds.current, wraps: true },
    twoSteps: { root: builds.current, wraps: false },
    release: { root: builds.release, wraps: true }
  }
  const [rolled, unchanged] = await whileServing(async (space) => {
    const deploys = (rollsOut) =>
      inTurns(forms, WRAP_RUNS, ({ root, wraps }) => wholeDeploy(root, space, { wraps, rollsOut }))
    return [await deploys(true), await deploys(false)]
  }, 'edit')
  return [
    ...successRows(successes),
    signRow('Suspected cause in the log', 0.5, together(suspected)),
    signRow('Step ended with `grace: 0`', 3, together(ended)),
    ...wrapRows('A good deploy', rolled),
    ...wrapRows('A deploy that changes nothing', unchanged),
    memoryRow(
      together([successes, ...suspected, ...ended, { current: [...rolled.oneStep, ...unchanged.oneStep], release: [] }])
    )
  ]
}
