// The real `argocd` is the deploy command. With TEST_RECORD, what it prints for a failed sync goes to test/samples/argocd.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, test } from 'vitest'
import { writeFiles } from '../deploy/stage.js'
import { editor, workload } from '../scenarios/build.js'
import { commit, push } from '../scenarios/repository.js'
import { ROOT } from '../support/process.js'
import { openApplication } from './argo-cd-client.js'
import { openSpace } from './space.js'

function web(version, app = 'web') {
  const deployment = workload()
  editor(deployment).app({ image: `registry.test/app:${version}` })
  deployment.spec.selector.matchLabels = deployment.spec.template.metadata.labels = { app }
  return { 'web.yaml': deployment }
}

function failingHook() {
  const job = workload('Job', 'migrate')
  job.metadata.annotations = { 'argocd.argoproj.io/hook': 'PreSync' }
  editor(job).spec({ backoffLimit: 0 })
  editor(job).run('echo "error: migration $((6*7)) failed"; exit 1')
  return { 'hook.yaml': job }
}

const HOOK = { ...web('v2'), ...failingHook() }
const UNRENDERED = { 'kustomization.yaml': { resources: ['web.yml'] } }

const COMMITS = [
  { name: 'good-commit', files: web('v2'), says: /web rolled out.*app:v2/ },
  { name: 'missing-image', files: web('v22'), cause: 'image/not-found', says: /app:v22/ },
  { name: 'manifest-refused', files: web('v2', 'front'), cause: 'deploy/immutable-field', says: /selector/ },
  { name: 'hook-fails', files: HOOK, cause: 'crash/app-error', says: /migration 42 failed/ },
  { name: 'cannot-render', files: UNRENDERED, cause: 'deploy/template-error', says: /web\.yml does not exist/ }
]
const CASES = [
  ...COMMITS.flatMap((each) => [[], ['application/shop']].map((targets) => ({ ...each, targets }))),
  { ...COMMITS[3], name: 'text-log', flags: '--logformat text', targets: [] }
]

describe.skipIf(process.env.TEST_SHORT).concurrent('argocd app sync', () => {
  test.for(CASES)('$name, with the targets $targets', async (given, { expect, onTestFinished }) => {
    const { name, files, cause, says, targets, flags = '' } = given
    const space = await openSpace(onTestFinished)
    const env = await openApplication(space, web('v1'), { manual: true })
    await commit(space, files)
    await push(space)
    const sync = `--deploy=argocd app sync ${space.namespace}/shop ${flags}`
    const records = process.env.TEST_RECORD && !targets.length && cause?.match(/^(?:deploy|crash)/)
    const { report } = await space.doctor([...targets, records ? `${sync} 2>&1 | tee out` : sync, '--grace=5s'], {
      env
    })
    if (records) {
      const output = readFileSync(join(space.folder, 'out'), 'utf8')
      const neutral = output.replaceAll(space.namespace, 'shop').replaceAll(space.folder, '/srv/git')
      writeFiles(ROOT, { [`test/samples/argocd/${name}.txt`]: neutral })
    }
    expect(report.headline).toMatch(says)
    expect(report.headline).not.toMatch(/level\W+fatal|rpc error/)
    expect([report.status, report.cause, report.unconfirmed]).toEqual([
      cause ? 'failed' : 'succeeded',
      cause,
      undefined
    ])
  })
})
