import { describe, test } from 'vitest'
import { causeOf } from '../../src/causes/catalogue.js'
import { FOUND_BEFORE_THE_MERGE } from '../../src/causes/check/found.js'
import { checkedScenarios, expectedOf } from '../check/expected.js'
import { writeFiles } from '../deploy/stage.js'
import { asFlags } from '../support/process.js'
import { findingsOf } from '../support/recordings.js'
import { beforeTheMerge, mayListNodes } from './before-the-merge.js'
import { inFolder, prepare, TOOLS } from './deploy-tools.js'
import { openSpace } from './space.js'

const environment = (space, tool = TOOLS['Helm 4']) => prepare(space, { ...tool, files: () => ({}) })

const step = async (space, env, ...flags) =>
  (await space.doctor(flags, { env: { ...env, KUBECONFIG: space.kubeconfig } })).report

/** What a deploy writes. A status is left out, since controllers go on writing it. */
const written = (space) =>
  space.kubectl(
    'get',
    'deploy,sts,ds,job,cronjob,svc,cm,secret,sa,ingress,hpa,pdb,networkpolicy,rolebinding',
    '-o',
    'custom-columns=:kind,:.metadata.name,:.metadata.generation,:.spec,:.data'
  )

const checkBefore =
  (scenario) =>
  async ({ expect, onTestFinished }) => {
    const space = await openSpace(onTestFinished)
    await Promise.all([space.grant(scenario.role ?? 'edit'), mayListNodes(space)])
    const { script, plain } = await beforeTheMerge(scenario, space)
    const { 'on-unreachable': onUnreachable } = scenario.inputs ?? {}
    const flags = asFlags(onUnreachable && { 'on-unreachable': onUnreachable })
    const check = (command) => command && step(space, environment(space), `--check=${command}`, ...flags)
    const before = await written(space)
    const [refused, report] = [await check(script), await check(plain)]
    expect(await written(space)).toBe(before)
    if (script) {
      expect(refused).toMatchObject({ status: 'error', cause: 'input/invalid' })
      expect(refused.headline).toMatch(/can't take this command: .*(is not|needs a shell|can't be told from files)/)
    }
    if (!plain) return

    const { status, cause, finds, mayFind } = expectedOf(scenario)
    const said = JSON.stringify([report.headline, report.findings])
    const found = report.findings.map((finding) => finding.cause)
    expect({ status: report.status, cause: report.cause }, said).toEqual({ status, cause })
    expect(found, said).toEqual(expect.arrayContaining(finds))
    const alarms = found.filter((each) => each !== cause && !mayFind.includes(each) && !causeOf(each).repeats)
    expect(alarms, said).toEqual([])
    if (status !== 'error') expect(FOUND_BEFORE_THE_MERGE, said).toEqual(expect.arrayContaining(found))
  }

const chosen = checkedScenarios.filter(({ short }) => short || !process.env.TEST_SHORT)

describe.concurrent('check, before the deploy of a scenario', () => {
  for (const scenario of chosen.filter(({ alone }) => !alone)) test(scenario.name, checkBefore(scenario))
})

describe.skipIf(!chosen.some(({ alone }) => alone))('check, with the node to itself', () => {
  for (const scenario of chosen.filter(({ alone }) => alone)) test(scenario.name, checkBefore(scenario))
})

describe.concurrent.for(['Helm 3', 'Helm 4'])("helm create's chart, with %s", (helm) => {
  const UPGRADE = 'helm upgrade --install shop chart -n $NS'
  const EVERYTHING = '--set ingress.enabled=true,autoscaling.enabled=true,resources.requests.cpu=10m'
  /** The lab has no nginx. */
  const APP = 'image: {repository: registry.test/app, tag: v1}\nservice: {port: 8080}\n'
  const PROBES = 'livenessProbe: {httpGet: {path: /healthz}}\nreadinessProbe: {httpGet: {path: /healthz}}\n'

  async function withChart(role, { expect, onTestFinished }, variables = {}) {
    const space = await openSpace(onTestFinished)
    const env = { ...environment(space, TOOLS[helm]), ...variables }
    await Promise.all([space.grant(role), role === 'edit' && mayListNodes(space)])
    const version = await inFolder(space, env, 'helm version --short; helm create chart')
    expect(version.slice(0, 3)).toBe(`v${helm.at(-1)}.`)
    return {
      folder: space.folder,
      namespace: space.namespace,
      run: (command) => inFolder(space, env, command),
      check: (command) => step(space, env, `--check=${command}`),
      deploy: (command) => step(space, env, `--deploy=${command}`)
    }
  }

  test.for([
    ['edit', ''],
    ['view', ''],
    ['edit', EVERYTHING],
    ['view', EVERYTHING]
  ])('passes check as %s, before and after an install %s', async ([role, flags], context) => {
    const { run, check } = await withChart(role, context)
    const first = await check(`${UPGRADE} ${flags}`)
    await run(`${UPGRADE} ${flags}`)
    for (const report of [first, await check(`${UPGRADE} ${flags} --set image.tag=v2`)]) {
      context.expect(report).toMatchObject({ status: 'succeeded', findings: [], check: { deleted: [] } })
      context.expect(/dry run/.test(report.check.notChecked.join())).toBe(role === 'view')
    }
  })

  test.for(['', EVERYTHING])(
    'passes deploy with no warning, as an install and an upgrade %s',
    async (flags, context) => {
      const { folder, deploy } = await withChart('edit', context)
      writeFiles(folder, { 'lab.yaml': APP + PROBES })
      for (const tag of ['v1', 'v2']) {
        const report = await deploy(`${UPGRADE} -f lab.yaml ${flags} --set image.tag=${tag}`)
        const { status, needsLook } = report
        context
          .expect({ status, needsLook, findings: findingsOf(report) })
          .toEqual({ status: 'succeeded', findings: [] })
        // Only the install writes a Service, to which a route could lead.
        if (tag === 'v2') context.expect(report.missing, JSON.stringify(report.deploy)).toEqual([])
      }
    }
  )

  test.for([
    ['edit', 'secret', 'advice/older-fault'],
    ['view', 'configmap', 'advice/older-fault'],
    ['view', 'secret', 'advice/unused-value']
  ])('check as %s, with releases in a %s, calls an old typo %s', async ([role, HELM_DRIVER, cause], context) => {
    const { run, check } = await withChart(role, context, { HELM_DRIVER })
    const command = `${UPGRADE} --set ingres.enabled=true`
    await run(command)
    context.expect((await check(command)).findings).toMatchObject([{ cause }])
  })

  test('check finds what one of two namespaces loses', async (context) => {
    const { namespace, run, check } = await withChart('edit', context)
    const other = await openSpace(context.onTestFinished)
    await other.kubectl('create', 'rolebinding', 'edit', '--clusterrole=edit', `--serviceaccount=${namespace}:default`)
    const there = `helm upgrade --install shop chart -n ${other.namespace} --set serviceAccount.name=shop`
    const here = `${UPGRADE} --set serviceAccount.name=shop`
    await run(`${here}; ${there}`)
    const { findings } = await check(`${here}; ${there},serviceAccount.create=false`)
    context.expect(findings).toMatchObject([{ cause: 'create/missing-service-account' }])
  })

  test('check takes a probe of another type, and finds faults in the values', async (context) => {
    const { expect } = context
    const { folder, run, check } = await withChart('edit', context)
    await run(UPGRADE)
    writeFiles(folder, {
      'tcp.yaml': 'livenessProbe: {httpGet: null, tcpSocket: {port: http}}\n',
      'typo.yaml': 'ingres: {enabled: true}\n',
      'chart/values.schema.json': '{"type": "object"}'
    })
    expect(await check(`${UPGRADE} -f tcp.yaml`)).toMatchObject({ status: 'succeeded', findings: [] })
    expect((await check(`${UPGRADE} -f typo.yaml`)).findings).toMatchObject([{ cause: 'advice/unused-value' }])
    expect((await check(`${UPGRADE} --set image=null`)).cause).toBe('deploy/template-error')
    expect((await check('helm install other chart --set fullnameOverride=shop-chart')).cause).toBe('deploy/conflict')
  })
})
