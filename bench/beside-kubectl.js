import assert from 'node:assert/strict'
import { deploy, openSpace } from '../test/cluster/space.js'
import { object, SERVE } from '../test/scenarios/build.js'
import { run } from '../test/support/process.js'
import { measureStep } from './step.js'

const SUCCESS_RUNS = 11
const SIGN_RUNS = 3

/** `sign` is what to watch, and the text by which the cluster first shows the fault. */
const FAULTS = [
  {
    name: 'An invalid image name',
    times: 60,
    change: (edit) => edit.app({ image: 'registry.test/App:v2' }),
    cause: 'image/invalid-name',
    sign: ['pods', /InvalidImageName/]
  },
  {
    name: 'A missing image',
    times: 12,
    change: (edit) => edit.app({ image: 'registry.test/app:v9' }),
    cause: 'image/not-found',
    sign: ['pods', /ErrImagePull/]
  },
  {
    name: 'A crash loop',
    times: 12,
    change: (edit) => edit.run('echo no database; exit 1'),
    cause: 'crash/app-error',
    sign: ['pods', /"exitCode": 1,/]
  },
  {
    name: 'A full quota',
    times: 12,
    before: (space) =>
      space.apply(object('ResourceQuota', 'team', { spec: { hard: { pods: '1' } } })).then(() => space.sleep(3)),
    cause: 'create/quota',
    sign: ['replicasets', /FailedCreate/]
  }
]

async function inSpace(work) {
  let close
  const space = await openSpace((cleanUp) => {
    close = cleanUp
  })
  await space.grant('view')
  return work(space).finally(close)
}

const step = (space, inputs) =>
  measureStep({ kubeconfig: space.kubeconfig, namespace: space.namespace, workloads: 'deploy/web', ...inputs })

/** Both start at the same moment, just after the deploy. `ours` is called when the action has ended. */
function race(scenario, ours) {
  return inSpace(async (space) => {
    await deploy(scenario, space)
    const began = performance.now()
    const [action, kubectl] = await Promise.all([
      step(space).finally(ours),
      run('kubectl', ['-n', space.namespace, 'rollout', 'status', 'deploy/web'], { env: space.env })
    ])
    assert.equal(action.report.cause, scenario.cause)
    assert.equal(kubectl.code, scenario.cause ? 1 : 0)
    return {
      action: (action.endedAt - began) / 1000,
      kubectl: (kubectl.endedAt - began) / 1000,
      megabytes: action.megabytes
    }
  })
}

function lagAfterFirstSign({ sign: [resource, pattern], ...scenario }, grace) {
  return inSpace(async (space) => {
    let shownAt
    let watch
    const onOutput = (printed, child) => {
      if (!shownAt && pattern.test(printed)) shownAt = child.kill() && performance.now()
    }
    const before = async () => {
      await scenario.before?.(space)
      watch = run('kubectl', ['-n', space.namespace, 'get', resource, '--watch', '-o', 'json'], {
        env: space.env,
        onOutput
      })
      await space.sleep(1)
    }
    await deploy({ ...scenario, before }, space)
    const { report, suspectedAt, endedAt } = await step(space, { grace, timeout: '8s' })
    assert.equal(report.cause, scenario.cause)
    await watch
    return (Math.min(suspectedAt ?? endedAt, endedAt) - shownAt) / 1000
  })
}

const seconds = (value, digits = 1) => `${value.toFixed(digits)} s`

export async function besideKubectl() {
  // One at a time until the action has its verdict; kubectl then idles through its ten minutes beside the rest.
  const races = []
  for (const fault of FAULTS) await new Promise((ended) => races.push(race(fault, ended)))
  const successes = []
  for (let index = 0; index < SUCCESS_RUNS; index++)
    successes.push(await race({ change: (edit) => edit.run(`sleep 10; ${SERVE}`) }))
  const lags = { '45s': [], 0: [] }
  for (let index = 0; index < SIGN_RUNS; index++) {
    for (const fault of FAULTS)
      for (const grace of Object.keys(lags)) lags[grace].push(await lagAfterFirstSign(fault, grace))
  }
  const failures = await Promise.all(races)

  const behind = successes.map(({ action, kubectl }) => action - kubectl).sort((one, other) => one - other)
  const median = behind[(SUCCESS_RUNS - 1) / 2]
  const memory = Math.max(...[...successes, ...failures].map(({ megabytes }) => megabytes))
  const lagRow = (measure, all) => ({
    measure: `${measure}, worst of ${all.length}`,
    target: 'at most 3 s',
    result: seconds(Math.max(...all)),
    met: Math.max(...all) <= 3
  })
  return [
    {
      measure: `Success seen after kubectl, median of ${SUCCESS_RUNS}`,
      target: 'at most 0.25 s',
      result: `${seconds(median, 2)} (${seconds(behind[0], 2)} to ${seconds(behind.at(-1), 2)})`,
      met: median <= 0.25
    },
    ...failures.map(({ action, kubectl }, index) => ({
      measure: FAULTS[index].name,
      target: `${FAULTS[index].times} times sooner`,
      result: `${seconds(action)} against ${seconds(kubectl, 0)}: ${(kubectl / action).toFixed(1)} times`,
      met: kubectl / action >= FAULTS[index].times
    })),
    lagRow('Suspected cause in the log, after the first sign', lags['45s']),
    lagRow('Step ended with `grace: 0`, after the first sign', lags[0]),
    {
      measure: 'Peak memory, one Deployment',
      target: 'under 160 MB',
      result: `${memory.toFixed(0)} MB`,
      met: memory < 160
    }
  ]
}
