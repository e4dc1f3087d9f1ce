import { join } from 'node:path'
import { describe, test } from 'vitest'
import { stringify } from 'yaml'
import { writeFiles } from '../deploy/stage.js'
import { editor, workload } from '../scenarios/build.js'
import { runCli, scratch } from '../support/process.js'
import { withoutTimes } from '../support/recordings.js'
import { openSpace } from './space.js'

describe.skipIf(process.env.TEST_SHORT).concurrent('a recorded run replays whole', () => {
  test.for([
    ['--helm-release=shop', ['shop-migrate succeeded', 'web failed', 'worker succeeded']],
    ['--selector=team=shop', ['shop-migrate succeeded', 'web failed', 'worker succeeded']],
    ['--manifests=chart/templates', ['shop-migrate succeeded', 'web failed', 'worker succeeded']]
  ])('with %s', async ([flag, statuses], { expect, onTestFinished }) => {
    const space = await openSpace(onTestFinished)
    await space.grant('view')
    const [web, worker, hook] = [workload(), workload('Deployment', 'worker'), workload('Job', 'shop-migrate')]
    editor(web).app({ image: 'registry.test/app:v9' })
    editor(hook).run('true')
    hook.metadata.annotations = { 'helm.sh/hook': 'pre-install' }
    for (const { metadata } of [web, worker, hook]) metadata.labels = { team: 'shop' }
    writeFiles(space.folder, {
      'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
      'chart/templates/all.yaml': [web, worker, hook].map((each) => stringify(each)).join('---\n')
    })
    await space.must('helm', ['install', 'shop', join(space.folder, 'chart'), '-n', space.namespace])
    const file = join(space.folder, 'run.json')
    const { report } = await space.doctor([flag, '--grace=15s', '--record', file])
    expect(report.workloads.map(({ name, status }) => `${name} ${status}`).sort()).toEqual(statuses)
    const { stdout } = await runCli(['--replay', file, '--output=json'], { env: {}, cwd: scratch() })
    expect(withoutTimes(JSON.parse(stdout))).toEqual(withoutTimes(report))
  })
})
