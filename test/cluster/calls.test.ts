// Real helmfile, OpenTofu, Helm 3 and Helm 4, and a second address for the cluster.
import { readFileSync, writeFileSync } from 'node:fs'
import { describe, test } from 'vitest'
import { writeFiles } from '../deploy/stage.js'
import { editor, workload } from '../scenarios/build.js'
import { inFolder, prepare, TOOLS } from './deploy-tools.js'
import { openSpace } from './space.js'

const { Terraform } = TOOLS
const HELMFILE = { ...TOOLS['Helm 4'], folder: Terraform.folder, command: 'helmfile sync -n $NS' }

function web(app = {}) {
  const object = workload()
  editor(object).app(app)
  return object
}

/** `step` deploys the objects with the tool, in the action. */
async function open(onFinished, tool) {
  const space = await openSpace(onFinished)
  await space.grant('edit')
  writeFiles(space.folder, { 'helmfile.yaml': 'releases: [{name: shop, chart: ./chart, createNamespace: false}]\n' })
  const envFor = (items) => ({ ...prepare(space, tool, items), KUBECONFIG: space.kubeconfig })
  const step = async (items, command = tool.command, ...flags) =>
    (await space.doctor([`--deploy=${command}`, '--grace=15s', ...flags], { env: envFor(items) })).report
  return { space, step, run: (items, command = tool.command) => inFolder(space, envFor(items), command) }
}

describe.skipIf(process.env.TEST_SHORT).concurrent('calls', () => {
  test('helmfile succeeds, and then fails with the cause that Helm gave', async ({ expect, onTestFinished }) => {
    const { step } = await open(onTestFinished, HELMFILE)
    expect(await step([web()])).toMatchObject({ status: 'succeeded', workloads: [{ name: 'web' }] })
    const moved = web()
    moved.spec.selector.matchLabels = moved.spec.template.metadata.labels = { app: 'front' }
    expect(await step([moved])).toMatchObject({
      cause: 'deploy/immutable-field',
      headline: expect.stringMatching(/selector/)
    })
  })

  test('OpenTofu succeeds, and then fails with its own error', async ({ expect, onTestFinished }) => {
    const { space, step } = await open(onTestFinished, Terraform)
    // Its provider lists the cluster's CustomResourceDefinitions.
    writeFileSync(space.kubeconfig, readFileSync(space.env.KUBECONFIG))
    const good = await step([web()])
    expect(good).toMatchObject({ status: 'succeeded', workloads: [{ name: 'web' }] })
    expect(good.unconfirmed).toBeUndefined()
    const { cause, headline, findings } = await step([web()], 'tofu apply -auto-approve -var colour=red')
    expect({ cause, headline }).toEqual({
      cause: 'deploy/failed',
      headline: expect.stringContaining('Value for undeclared variable')
    })
    expect(findings[0].evidence[0].text).toContain('"colour"')
    const refused = await step([web({ ports: [{ containerPort: 99_999, protocol: 'TCP' }] })])
    expect(JSON.stringify([refused.headline, refused.findings])).toMatch(/containerPort.*between 1 and 65535/)
  })

  test.for([
    ['client-side apply', 'kubectl replace --force -n $NS -f all.json'],
    ['Helm 4', 'helm uninstall shop -n $NS --wait && helm install shop ./chart -n $NS']
  ])('under %s, a fallback needs a look, and the same content does not', async ([name, again], context) => {
    const tool = TOOLS[name]
    const { step, run } = await open(context.onTestFinished, tool)
    await run([web()], `${tool.command} && mkdir old && cp -r ${name === 'Helm 4' ? 'chart' : 'all.json'} old`)
    const moved = web({ image: 'registry.test/app:v2' })
    moved.spec.selector.matchLabels = moved.spec.template.metadata.labels = { app: 'front' }
    const fallback = await step([moved], `${tool.command} || (cd old && ${tool.command})`)
    context
      .expect(fallback, fallback.headline)
      .toMatchObject({ status: 'succeeded', unconfirmed: true, needsLook: true })
    context.expect(fallback.findings[0].title).toContain('wrote something else in its place')
    const sameImage = web()
    sameImage.spec.selector.matchLabels = sameImage.spec.template.metadata.labels = { app: 'front' }
    const restored = await step([sameImage], `${tool.command} || (cp -r old/. . && ${tool.command})`)
    context.expect(restored, restored.headline).toMatchObject({ status: 'succeeded', unconfirmed: true })
    context.expect(restored.findings[0].title).toContain('wrote something else in its place')
    const repaired = await step([moved], `${tool.command} || (${again})`)
    context.expect([repaired.status, repaired.unconfirmed], repaired.headline).toEqual(['succeeded', undefined])
  })

  describe.for([
    ['Helm 3', '--atomic'],
    ['Helm 4', '--rollback-on-failure']
  ])('%s', ([name, atomic]) => {
    const tool = TOOLS[name]
    test.for([
      [atomic, 'deployed'],
      ['--wait', 'failed']
    ])(
      'is stopped while it only waits with %s, and leaves no lock',
      async ([flag, status], { expect, onTestFinished }) => {
        const { step, run } = await open(onTestFinished, tool)
        await run([web()], `${tool.command} --wait`)
        const broken = [web({ image: 'registry.test/app:v22' })]
        const report = await step(broken, `${tool.command} ${flag} --timeout 1h`)
        expect(report).toMatchObject({ status: 'failed', cause: 'image/not-found' })
        expect(report.deploy.rolledBackBy).toBe(status === 'deployed' ? 'Helm' : undefined)
        expect(await run(broken, 'helm status shop -n $NS')).toContain(`STATUS: ${status}`)
      }
    )

    test("is not stopped in a hook, and a re-run does not blame that run's hook", async ({
      expect,
      onTestFinished
    }) => {
      const { step, run } = await open(onTestFinished, tool)
      await run([web()], `${tool.command} --wait`)
      const hook = workload('Job', 'shop-migrate')
      hook.metadata.annotations = { 'helm.sh/hook': 'pre-upgrade' }
      editor(hook).app({ image: 'registry.test/app:v22' })
      const first = await step([web(), hook], `${tool.command} --wait --timeout 45s`)
      expect(first).toMatchObject({ cause: 'image/not-found', headline: expect.stringContaining('shop-migrate') })
      expect(first.deploy.seconds).toBeGreaterThanOrEqual(45)
      for (const flags of [[], ['--helm-release=shop']]) {
        const again = await step([web(), hook], `${tool.command} -f missing.yaml`, ...flags)
        expect([again.cause, again.workloads.map(({ name }) => name)]).toEqual(['deploy/failed', ['web']])
      }
    })
  })

  test('Helm 3 drops a field, and the report says so', async ({ expect, onTestFinished }) => {
    const { step } = await open(onTestFinished, TOOLS['Helm 3'])
    const findings = [{ cause: 'advice/dropped-field', title: expect.stringContaining('livenesProbe') }]
    expect(await step([web({ livenesProbe: {} })])).toMatchObject({ status: 'succeeded', needsLook: true, findings })
  })

  test('a context with other credentials is followed with those', async ({ expect, onTestFinished }) => {
    const { space, step, run } = await open(onTestFinished, TOOLS['Helm 4'])
    const other = await openSpace(onTestFinished)
    await other.grant('edit')
    await run([web()], `${TOOLS['Helm 4'].command} --wait`)
    const config = JSON.parse(readFileSync(space.kubeconfig, 'utf8'))
    config.users.push({ ...JSON.parse(readFileSync(other.kubeconfig, 'utf8')).users[0], name: 'eu' })
    config.contexts.push({
      name: 'eu',
      context: { ...config.contexts[0].context, user: 'eu', namespace: other.namespace }
    })
    writeFileSync(space.kubeconfig, JSON.stringify(config))
    const report = await step(
      [web({ image: 'registry.test/app:v22' })],
      'helm install shop ./chart --kube-context eu',
      'web'
    )
    expect(report).toMatchObject({
      cause: 'image/not-found',
      workloads: [{ context: 'eu', namespace: other.namespace }]
    })
  })

  test('a deploy that leaves no pods gets no tick', async ({ expect, onTestFinished }) => {
    const tool = TOOLS['client-side apply']
    const { step, run } = await open(onTestFinished, tool)
    await run([web()])
    const report = await step([web()], 'kubectl -n $NS scale deploy/web --replicas 0')
    expect(report).toMatchObject({ status: 'succeeded', needsLook: true, findings: [{ cause: 'advice/not-checked' }] })
  })
})
