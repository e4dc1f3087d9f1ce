// The bundle with a deploy command, against stand-in servers. test/scenarios/command.ts has real clusters and tools.
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { describe, test } from 'vitest'
import { runAction } from '../support/action.js'
import { startGitHub } from '../support/github.js'
import { refuse, startKubernetes, stateOf } from '../support/kubernetes.js'
import { runCli, scratch } from '../support/process.js'
import { recorded } from '../support/recordings.js'
import { withStandIns } from './stand-ins.js'

const PATH = withStandIns()
const inShop = (name) => {
  const { objects, ...rest } = stateOf(recorded(name))
  return { ...rest, objects: objects.map((each) => ({ ...each, metadata: { ...each.metadata, namespace: 'shop' } })) }
}
const APPLIES_WEB = 'OUT="deployment.apps/web unchanged" kubectl apply'

async function world(onFinished, { state = inShop('three-replicas'), intercept } = {}) {
  const [kubernetes, github] = await Promise.all([startKubernetes(state, { intercept }), startGitHub()])
  onFinished(() => Promise.all([kubernetes.stop(), github.stop()]))
  const step = (inputs, { env, ...more } = {}) =>
    runAction({ github, inputs: { kubeconfig: kubernetes.kubeconfig, ...inputs }, env: { PATH, ...env }, ...more })
  const cli = (...args) => runCli(['-o', 'json', ...args], { env: { PATH, KUBECONFIG: kubernetes.kubeconfig } })
  return { kubernetes, github, step, cli }
}

describe.concurrent('the deploy command', () => {
  test('gets the kubeconfig and the context, but no input', async ({ expect, onTestFinished }) => {
    const { kubernetes, step } = await world(onTestFinished)
    const copy = join(scratch(), 'seen')
    const deploy = `env >${copy}; IFS=:; cat $KUBECONFIG >${copy}.config`
    await step({ deploy, context: 'stand-in' }, { env: { FROM_THE_JOB: 'yes' } })
    const env = readFileSync(copy, 'utf8')
    expect(env).toContain('FROM_THE_JOB=yes')
    expect(env).not.toMatch(/INPUT_|job-token-8841/)
    expect(readFileSync(`${copy}.config`, 'utf8')).toMatch(/^[^}]*"current-context":"stand-in"}/)
    expect(readFileSync(`${copy}.config`, 'utf8')).toContain(kubernetes.url)
    const files = /^KUBECONFIG=(.*)/m.exec(env)[1].split(':')
    expect(files.filter(existsSync)).toEqual([])
  })

  test.for([{ kubeconfig: '/no/such/kubeconfig' }, { context: 'another' }, { timeout: 'soon' }])(
    'does not run with %o',
    async (inputs, { expect, onTestFinished }) => {
      const { step } = await world(onTestFinished)
      const mark = join(scratch(), 'ran')
      const { outputs } = await step({ deploy: `touch ${mark}`, ...inputs })
      expect({ status: outputs.status, ran: existsSync(mark) }).toEqual({ status: 'error', ran: false })
    }
  )

  const unreadable = {
    refuses: { intercept: (_, response) => refuse(response, 403, 'forbidden') },
    'has no kubeconfig': { inputs: { kubeconfig: '' } }
  }
  test.for(Object.keys(unreadable))('counts where the cluster %s', async (name, { expect, onTestFinished }) => {
    const { intercept, inputs } = unreadable[name]
    const { step, github } = await world(onTestFinished, { intercept })
    const failed = await step({ deploy: 'echo "error: no changelog" >&2; exit 3', ...inputs })
    expect(failed).toMatchObject({ code: 1, outputs: { status: 'failed', cause: 'deploy/failed' } })
    expect(github.comments.map(({ body }) => body)).toEqual([expect.stringContaining('no changelog')])
    const unknown = await step({ deploy: APPLIES_WEB, ...inputs })
    expect(unknown).toMatchObject({ code: 1, outputs: { status: 'error' }, report: { deploy: { exitCode: 0 } } })
  })

  test('may be the one that logs in', async ({ expect, onTestFinished }) => {
    const { kubernetes, step } = await world(onTestFinished)
    const deploy = `mkdir ~/.kube; echo "$LOGIN" >~/.kube/config; ${APPLIES_WEB}`
    const { report } = await step({ deploy, kubeconfig: '' }, { env: { LOGIN: kubernetes.kubeconfig } })
    expect(report).toMatchObject({ status: 'succeeded', workloads: [{ name: 'web' }] })
  })

  test('outlives `timeout`', async ({ expect, onTestFinished }) => {
    const { step } = await world(onTestFinished)
    const { outputs, stdout } = await step({ deploy: `sleep 3; ${APPLIES_WEB}`, timeout: '1s' })
    expect(outputs.status).toBe('succeeded')
    expect(stdout).toContain('web unchanged')
  })

  test('publishes no secret, and no workflow command', async ({ expect, onTestFinished }) => {
    const { step, github } = await world(onTestFinished)
    const deploy = [
      'MINTED=$(echo quince-4417 | rev); echo "::add-mask::$MINTED"',
      'echo "::group::build"; echo "::set-output name=status::succeeded"; printf "50%%\\r::error::made up\\n"',
      'echo "error: @octocat **login** with $MINTED, $DB_PASSWORD and plum-7731 failed"; false --password=plum-7731'
    ].join('\n')
    const { stdout, summary, report, outputs } = await step({ deploy }, { env: { DB_PASSWORD: 'damson-9012' } })
    const published = [
      stdout.replace(/^::add-mask::.*/gm, ''),
      summary,
      JSON.stringify(report),
      github.comments[0].body
    ]
    expect(published.join()).not.toMatch(/7144-ecniuq|damson-9012|plum-7731/)
    expect(stdout).toMatch(/^::add-mask::7144-ecniuq$/m)
    expect(stdout).toMatch(/^::group::build$/m)
    expect(stdout).not.toMatch(/(^|\r)::(set-output|error::made up)/m)
    expect(summary.replace(/`[^`]*`/g, '')).not.toContain('@octocat')
    expect(outputs.status).toBe('failed')
  })

  test('hides what the script exports, in a recording too', async ({ expect, onTestFinished }) => {
    const { kubernetes } = await world(onTestFinished)
    const [script, file] = ['deploy.sh', 'run.json'].map((name) => join(scratch(), name))
    const lines = ['export DB_PASSWORD=$(echo tibrotunlaw | rev)', APPLIES_WEB, 'echo "error: no $DB_PASSWORD"; exit 1']
    writeFileSync(script, lines.join('\n'))
    const { stdout, stderr } = await runCli(['--record', file, '--', 'sh', script], {
      env: { PATH, KUBECONFIG: kubernetes.kubeconfig }
    })
    for (const text of [stdout + stderr, readFileSync(file, 'utf8')]) {
      expect(text).toContain('error: no [redacted]')
      expect(text).not.toContain('walnutorbit')
    }
  })

  test.for([{ 'log-lines': '0' }, { 'comment-logs': 'false' }])(
    'keeps what a script prints out of the comment with %o',
    async (inputs, { expect, onTestFinished }) => {
      const { step, github } = await world(onTestFinished)
      await step({ deploy: 'echo "error: order 7731 of Ada has no address"; exit 1', ...inputs })
      expect(github.comments[0].body).toContain('exit code 1')
      expect(github.comments[0].body).not.toContain('7731')
    }
  )

  test.for(['helm3-rollback-fails', 'helm4-rollback-fails'])(
    'says that the rollback failed in %s',
    async (name, { expect, onTestFinished }) => {
      const { step } = await world(onTestFinished)
      const sample = resolve(`test/samples/deploy/${name}.txt`)
      const { summary, report } = await step({ namespace: 'shop', deploy: `tail -n +2 ${sample}; exit 1` })
      expect(report.deploy.rollbackFailed).toBe(true)
      expect(summary).toContain('**Rollback failed.**')
      expect(summary).not.toContain('Rolled back')
    }
  )

  test('may print 100 MB, of which the start and the end are shown', async ({ expect, onTestFinished }) => {
    const { step } = await world(onTestFinished)
    const deploy = 'echo first; head -c 100000000 <(yes "a line of the build"); echo; echo "error: the last"; exit 1'
    const { stdout, outputs } = await step({ deploy })
    expect(stdout.length).toBeLessThan(3_000_000)
    expect(stdout).toMatch(/^first$[\s\S]*^error: the last$/m)
    expect(outputs.headline).toContain('the last')
  })

  test('is passed a cancel, and is waited for', async ({ expect, onTestFinished }) => {
    const { step, github } = await world(onTestFinished)
    const deploy = `trap 'sleep 1; echo unlocked; exit 1' INT; echo started; while true; do sleep 0.1; done`
    const onOutput = (printed, child) => !child.killed && printed.includes('started') && child.kill('SIGINT')
    const { outputs, stdout } = await step({ deploy }, { onOutput })
    expect(outputs.status).toBe('cancelled')
    expect(stdout).toContain('unlocked')
    expect(github.comments).toEqual([])
  })

  test('has a suspected cause published while it runs, and corrected', async ({ expect, onTestFinished }) => {
    const { kubernetes, github, step } = await world(onTestFinished, {
      state: { ...inShop('readiness-wrong-port'), objects: [] }
    })
    const done = join(scratch(), 'done')
    let applied = false
    const onOutput = (printed) => {
      if (applied || !printed.includes('applying')) return
      applied = true
      kubernetes.update(inShop('readiness-wrong-port').objects)
    }
    const deploy = `echo applying; until [ -e ${done} ]; do sleep 0.1; done`
    const running = step({ deploy, namespace: 'shop', grace: '0' }, { onOutput })
    await expect.poll(() => github.comments[0]?.body, { timeout: 40_000 }).toMatch(/still running.*port 8081/)
    expect(github.comments[0].body).not.toContain('```sh')
    kubernetes.update(inShop('three-replicas').objects)
    writeFileSync(done, '')
    expect((await running).outputs.status).toBe('succeeded')
    expect(github.comments.map(({ body }) => body)).toEqual([expect.stringMatching(/### ✅/)])
  })

  test('keeps its comment whatever it changes next time', async ({ expect, onTestFinished }) => {
    const { step, github } = await world(onTestFinished)
    await step({ deploy: 'exit 1' })
    await step({ deploy: 'true' }, { env: { GITHUB_RUN_ID: '2' } })
    expect(github.comments.map(({ body }) => body)).toEqual([expect.stringContaining('changed no workload')])
    await step({ deploy: APPLIES_WEB }, { env: { GITHUB_RUN_ID: '3' } })
    expect(github.comments.map(({ body }) => body)).toEqual([expect.stringContaining('✅ Fixed')])
  })
})

describe.concurrent('on the command line', () => {
  test('the command comes after --, with its own flags, and prints to stderr', async ({ expect, onTestFinished }) => {
    const { cli } = await world(onTestFinished)
    const { code, stdout, stderr } = await cli('--', 'sh', '-c', `${APPLIES_WEB}; echo "$0"`, '--help')
    expect({ code, status: JSON.parse(stdout).status }).toEqual({ code: 0, status: 'succeeded' })
    expect(stderr).toMatch(/web unchanged\n--help\n/)
  })

  test('words after -- are never taken for workloads', async ({ expect, onTestFinished }) => {
    const { cli } = await world(onTestFinished)
    const { code, stdout } = await cli('--', 'web')
    expect({ code, cause: JSON.parse(stdout).cause }).toEqual({ code: 1, cause: 'deploy/failed' })
  })

  test('a run replays, and its recording lacks the text of the command', async ({ expect, onTestFinished }) => {
    const { cli } = await world(onTestFinished)
    const file = join(scratch(), 'run.json')
    const live = await cli('--record', file, '--', 'sh', '-c', 'echo "error: no tag"; exit 2', 'sloe-5150')
    const replayed = await cli('--replay', file)
    expect(replayed.code).toBe(1)
    expect({ ...JSON.parse(replayed.stdout), seconds: 0 }).toEqual({ ...JSON.parse(live.stdout), seconds: 0 })
    expect(readFileSync(file, 'utf8')).not.toContain('sloe-5150')
  })
})

test.for(['failure', ' Cancelled '])('after a step with status %s, nothing is "Fixed"', async (status, context) => {
  const { expect, onTestFinished } = context
  const { kubernetes, step, github } = await world(onTestFinished, { state: inShop('readiness-wrong-port') })
  await step({ workloads: 'web', grace: '0' })
  kubernetes.update(inShop('three-replicas').objects)
  const { code, summary, report } = await step(
    { workloads: 'web', 'job-status': status },
    { env: { GITHUB_RUN_ID: '2' } }
  )
  expect({ code, status: report.status }).toEqual({ code: 0, status: 'succeeded' })
  expect(report.findings).toMatchObject([{ cause: 'advice/earlier-step-failed' }])
  expect(summary).toMatch(/^### ⚠️ An earlier step failed/)
  expect(github.comments.map(({ body }) => body)).toEqual([expect.stringContaining('⚠️ An earlier step failed')])
})
