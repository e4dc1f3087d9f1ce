import { randomBytes } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { writeFiles } from '../deploy/stage.js'
import { editor, workload } from '../scenarios/build.js'
import { ROOT, run, runCli, scratch } from '../support/process.js'
import { playArgoController } from './argo-controller.js'
import { testKubeconfig } from './with-cluster.js'

const CHART = 'apiVersion: v2\nname: shop\nversion: 1.0.0\n'

/** A namespace of its own for one test, deleted afterwards. */
export async function openSpace(onFinished, name) {
  const env = { ...process.env, KUBECONFIG: testKubeconfig() }
  const tag = `t${randomBytes(3).toString('hex')}`
  const namespace = name ?? tag
  const folder = scratch()
  const must = async (program, args, input) => {
    const { code, stdout, stderr } = await run(program, args, { env, input })
    if (code) throw new Error(`${program} ${args.join(' ')}: ${stderr}`)
    return stdout
  }
  const kubectl = (...args) => must('kubectl', ['-n', namespace, ...args])
  const apply = (...items) =>
    must('kubectl', ['-n', namespace, 'apply', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }))
  const cleanups = []
  const space = {
    tag,
    namespace,
    folder,
    env,
    must,
    kubectl,
    apply,
    onFinished,
    cleanUp: (...args) => cleanups.push(args),
    applyToCluster: (...items) => {
      for (const { kind, metadata } of items) space.cleanUp('delete', '--wait=false', kind, metadata.name)
      return apply(...items)
    },
    get: async (...args) => JSON.parse(await kubectl('get', '-o', 'json', ...args)),
    sleep: (seconds) => setTimeout(seconds * 1000),
    push: (repository, version) => must(join(ROOT, 'test/cluster/lab'), ['push', repository, version]),
    paste: (command) => must('bash', ['--norc', '-ec', command]),
    /** Runs the command line as the namespace's default service account, with no kubectl on its path. */
    doctor: async (args, options) => {
      const result = await runCli(['-n', namespace, '--output=json', ...args], {
        env: { KUBECONFIG: space.kubeconfig },
        cwd: folder,
        ...options
      })
      return { ...result, report: JSON.parse(result.stdout) }
    },
    grant: (role) =>
      kubectl('create', 'rolebinding', role, `--clusterrole=${role}`, `--serviceaccount=${namespace}:default`),
    kubeconfig: join(folder, 'kubeconfig')
  }
  await kubectl('create', 'namespace', namespace)
  onFinished(async () => {
    for (const args of [
      ['delete', 'deploy,sts,ds,job', '--all', '--wait=false'],
      ...cleanups,
      ['delete', 'namespace', namespace, '--wait=false']
    ])
      await kubectl(...args)
  })
  await kubectl('create', 'serviceaccount', 'default').catch(() => kubectl('get', 'serviceaccount', 'default'))
  const config = JSON.parse(await kubectl('config', 'view', '--raw', '--minify', '--flatten', '-o', 'json'))
  config.users[0].user = { token: (await kubectl('create', 'token', 'default')).trim() }
  writeFileSync(space.kubeconfig, JSON.stringify(config))
  return space
}

/** Waits until the workload is done, by a judge other than the product. */
export async function rolledOut(space, target) {
  if (!target.startsWith('rollout/')) return space.kubectl('rollout', 'status', target, '--timeout=150s')
  return space.kubectl('wait', '--for=jsonpath={.status.phase}=Healthy', target, '--timeout=150s')
}

/** Takes a scenario up to the moment at which the step starts. */
export async function deploy(scenario, space) {
  const { kind, base, before, change, beforeStep, first, sameImage, command, earlierStep, helm, files } = scenario
  if (kind === 'Rollout') await playArgoController(space, scenario.measurements)
  const subject = workload(kind)
  const edit = editor(subject)
  const target = `${subject.kind.toLowerCase()}/web`
  await base?.(edit, space)
  const write = (more) => {
    const all = { 'web.json': subject, 'chart/templates/web.yaml': subject, ...more }
    const texts = Object.entries(all).map(([name, value]) => [name, JSON.stringify(value, undefined, 2)])
    writeFiles(space.folder, { ...Object.fromEntries(texts), 'chart/Chart.yaml': CHART })
  }
  const script = (text) => space.paste(`cd ${space.folder}; NS=${space.namespace}; ${text}`)
  if (helm && !first) {
    write()
    await script('helm install shop ./chart -n $NS --wait')
  } else if (!first) {
    await space.apply(subject)
    await rolledOut(space, target)
  }
  await before?.(space)
  if (!sameImage) edit.app({ image: 'registry.test/app:v2' })
  await change?.(edit, space)
  if (command || earlierStep) write(files)
  else await space.apply(subject)
  if (earlierStep) await script(earlierStep)
  await beforeStep?.(space)
  return target
}
