// A printed command must leave the next deploy working. Each test deploys a fault, runs the command, deploys the
// corrected source, and compares the objects with those of a namespace whose deploys never broke.
import { describe, test } from 'vitest'
import { editor, fromKey, object, SERVE, workload } from '../scenarios/build.js'
import { commit, push } from '../scenarios/repository.js'
import { openApplication } from './argo-cd-client.js'
import { inFolder, prepare, TOOLS, terraform } from './deploy-tools.js'
import { openSpace, rolledOut } from './space.js'

const needs = (...names) =>
  `[ ${names.map((name) => `-n "$${name}"`).join(' -a ')} ] || { echo "Error: missing environment variables: ${names.join(', ')}"; exit 1; }; ${SERVE}`

/** Each gives the objects of a stage: `first`, `broken` or `corrected`. It edits the workload, and returns the others. */
const FAULTS = {
  'a wrong probe path': (edit, stage) => {
    if (stage === 'broken') edit.template.spec.containers[0].readinessProbe.httpGet.path = '/health'
  },
  'a misspelt variable': (edit, stage) => {
    edit.run(needs('QUEUE_URL'))
    edit.app({ env: [{ name: stage === 'broken' ? 'QEUUE_URL' : 'QUEUE_URL', value: `amqp://${stage}` }] })
  },
  'a misspelt key in a generated ConfigMap': (edit, stage) => {
    const name = `settings-${{ first: '7g2k9', broken: 'b84fd', corrected: 'h5t6m' }[stage]}`
    edit.run(needs('QUEUE_URL'))
    edit.app({ envFrom: [{ configMapRef: { name } }] })
    return [object('ConfigMap', name, { data: { [stage === 'broken' ? 'QEUUE_URL' : 'QUEUE_URL']: stage } })]
  },
  'two removed variables': (edit, stage) => {
    edit.run(needs('POOL_SIZE', 'WORKERS'))
    if (stage !== 'broken') edit.app({ env: ['POOL_SIZE', 'WORKERS'].map((name) => ({ name, value: '4' })) })
  },
  'a missing service account': (edit, stage) => {
    if (stage !== 'first') edit.pod({ serviceAccountName: 'shop' })
    return stage === 'corrected' ? [object('ServiceAccount', 'shop')] : []
  },
  'a Service left on the old port': (edit, stage) => {
    if (stage !== 'first') edit.app({ ports: [{ name: 'web', containerPort: 8080 }] })
    const ports = [{ port: 80, targetPort: stage === 'corrected' ? 'web' : 'http' }]
    return [object('Service', 'web', { spec: { selector: { app: 'web' }, ports } })]
  }
}

const [PROBE, VARIABLE, , , ACCOUNT] = Object.keys(FAULTS)

/** The tool, the fault, and which command is run. `false` is for a command that must not be printed. */
const CASES = [
  ...Object.keys(FAULTS).map((fault) => ['client-side apply', fault, { fix: true }]),
  ['client-side apply', PROBE, { rollback: true }],
  ['server-side apply', PROBE, { fix: false, rollback: false }],
  ['Helm 3', VARIABLE, { fix: false, rollback: true }],
  ['Helm 3', ACCOUNT, { fix: false, rollback: false }],
  ['Helm 4', PROBE, { fix: false, rollback: true }],
  ['Terraform', PROBE, { fix: false, rollback: false }]
]

function objectsAt(fault, stage) {
  const subject = workload()
  const edit = editor(subject)
  if (stage !== 'first') edit.app({ image: 'registry.test/app:v2' })
  return [...(FAULTS[fault](edit, stage) ?? []), subject]
}

async function deployed(space, tool, items) {
  await inFolder(space, prepare(space, tool, items), tool.command)
  await rolledOut(space, 'deployment/web')
}

/** Without what differs between any two namespaces, and without the mark of a restart. */
async function contentOf(space, items) {
  const names = items.map(({ kind, metadata }) => `${kind}/${metadata.name}`)
  const found = await Promise.all(names.map((name) => space.get(name)))
  return found.map(({ spec, data }) => {
    const { clusterIP: _, clusterIPs: __, ...rest } = spec ?? {}
    const { 'kubectl.kubernetes.io/restartedAt': ___, ...annotations } = rest.template?.metadata.annotations ?? {}
    if (rest.template) rest.template.metadata.annotations = annotations
    return { spec: rest, data }
  })
}

describe.skipIf(process.env.TEST_SHORT).concurrent('the next deploy', () => {
  test.for(CASES)('under %s, after %s and %j', async ([name, fault, commands], { expect, onTestFinished }) => {
    const tool = TOOLS[name]
    const [space, clean] = await Promise.all([openSpace(onTestFinished), openSpace(onTestFinished)])
    const [first, broken, corrected] = ['first', 'broken', 'corrected'].map((stage) => objectsAt(fault, stage))
    await Promise.all([space.grant('edit'), deployed(space, tool, first), deployed(clean, tool, first)])

    const env = prepare(space, tool, broken)
    // Terraform's provider lists the cluster's custom resource definitions, which `edit` may not.
    const KUBECONFIG = name === 'Terraform' ? space.env.KUBECONFIG : space.kubeconfig
    const { report } = await space.doctor([`--deploy=${tool.command}`, '--grace=5s'], { env: { ...env, KUBECONFIG } })
    expect(report.status, report.headline).toBe('failed')
    for (const [purpose, isPrinted] of Object.entries(commands)) {
      const command = report.workloads[0].findings[0].commands.find((each) => each.purpose === purpose)
      expect(Boolean(command), JSON.stringify(report.workloads[0].findings[0])).toBe(isPrinted)
      if (!command) continue
      await inFolder(space, env, command.run)
      await rolledOut(space, 'deployment/web')
    }

    await Promise.all([deployed(space, tool, corrected), deployed(clean, tool, corrected)])
    expect(await contentOf(space, corrected)).toEqual(await contentOf(clean, corrected))
  })
})

describe.skipIf(process.env.TEST_SHORT).concurrent('the next sync of Argo CD', () => {
  const filesOf = (items) => Object.fromEntries(items.map((item) => [`${item.kind}.yaml`, item]))
  const commandsOf = ({ findings, workloads }) =>
    [...findings, ...workloads.flatMap((each) => each.findings)]
      .flatMap(({ commands }) => commands)
      .filter(({ purpose }) => purpose !== 'inspect')

  /** Its sync is manual, so that only the commands of the test and of the report deploy. */
  async function open(onTestFinished, items) {
    const space = await openSpace(onTestFinished)
    const env = await openApplication(space, filesOf(items), { manual: true })
    const command = `argocd app sync ${space.namespace}/shop`
    const publish = async (more) => {
      await commit(space, filesOf(more))
      await push(space)
    }
    const run = async (script) => {
      await inFolder(space, env, script)
      await rolledOut(space, 'deployment/web')
    }
    const sync = (more) => publish(more).then(() => run(command))
    const examine = async (more) => {
      await publish(more)
      const args = ['application/shop', `--deploy=${command}`, '--grace=5s', '--patch-file=fix.patch']
      return (await space.doctor(args, { env })).report
    }
    return { space, command, run, sync, examine }
  }

  test.for([
    [PROBE, 'diff'],
    [VARIABLE, 'diff'],
    [PROBE, 'revert']
  ])('after %s and the %s', async ([fault, way], { expect, onTestFinished }) => {
    const [first, broken, corrected] = ['first', 'broken', 'corrected'].map((stage) => objectsAt(fault, stage))
    const [app, clean] = await Promise.all([open(onTestFinished, first), open(onTestFinished, first)])
    const report = await app.examine(broken)
    expect(report.status, report.headline).toBe('failed')
    const commands = commandsOf(report)
    expect(commands).toMatchObject([{ purpose: 'rollback', run: app.command }])

    if (way === 'diff') {
      await inFolder(app.space, {}, 'git apply fix.patch')
      await app.sync([])
    } else {
      await inFolder(app.space, {}, 'git revert --no-commit HEAD')
      await commit(app.space, {})
      await push(app.space)
      await app.run(commands[0].run)
      expect(await contentOf(app.space, first)).toEqual(await contentOf(clean.space, first))
    }

    await Promise.all([app.sync(corrected), clean.sync(corrected)])
    expect(await contentOf(app.space, corrected)).toEqual(await contentOf(clean.space, corrected))
  })

  test('after a missing service account and a revert to the default one', async ({ expect, onTestFinished }) => {
    const [first, broken, corrected] = ['first', 'broken', 'corrected'].map((stage) => objectsAt(ACCOUNT, stage))
    const [app, clean] = await Promise.all([open(onTestFinished, first), open(onTestFinished, first)])
    const report = await app.examine(broken)
    expect(commandsOf(report)).toEqual([])
    expect(JSON.stringify(report.workloads)).toContain('set serviceAccountName: default')
    editor(first[0]).pod({ serviceAccountName: 'default' })
    await app.sync(first)
    await Promise.all([app.sync(corrected), clean.sync(corrected)])
    expect(await contentOf(app.space, corrected)).toEqual(await contentOf(clean.space, corrected))
  })

  test('after a changed selector and the delete', async ({ expect, onTestFinished }) => {
    const moved = workload()
    moved.spec.selector.matchLabels = moved.spec.template.metadata.labels = { app: 'front' }
    const [app, clean] = await Promise.all([open(onTestFinished, [workload()]), open(onTestFinished, [moved])])
    const commands = commandsOf(await app.examine([moved]))
    expect(commands).toMatchObject([{ purpose: 'fix', run: expect.stringContaining('delete deployment/web') }])
    await app.space.paste(commands[0].run)
    await app.run(app.command)
    expect(await contentOf(app.space, [moved])).toEqual(await contentOf(clean.space, [moved]))
  })
})

describe.skipIf(process.env.TEST_SHORT).concurrent.for(['Helm 3', 'Helm 4'])('the way back under %s', (name) => {
  const tool = TOOLS[name]
  const withImage = (tag) => {
    const subject = workload()
    editor(subject).app({ image: `registry.test/app:${tag}` })
    return [subject]
  }
  const started = async (onTestFinished) => {
    const space = await openSpace(onTestFinished)
    await Promise.all([space.grant('edit'), deployed(space, tool, withImage('v1'))])
    return space
  }
  const examine = (space, items, ...flags) =>
    space.doctor([`--deploy=${tool.command}`, '--grace=5s', ...flags], {
      env: { ...prepare(space, tool, items), KUBECONFIG: space.kubeconfig }
    })

  test('`rollback` goes through Helm, and past a broken release', async ({ expect, onTestFinished }) => {
    const space = await started(onTestFinished)
    await inFolder(space, prepare(space, tool, withImage('gone')), tool.command)
    const { report } = await examine(space, withImage('lost'), '--rollback')
    expect(report.workloads[0].rollback).toMatchObject({ written: true, status: 'succeeded' })
    expect(await inFolder(space, prepare(space, tool, []), 'helm history shop -n $NS')).toContain('Rollback to 1')
    await deployed(space, tool, withImage('v2'))
  })

  test('a lock is lifted by a rollback with a number', async ({ expect, onTestFinished }) => {
    const space = await started(onTestFinished)
    const env = prepare(space, tool, withImage('gone'))
    const isPending = 'helm history shop -n $NS | grep -q pending-upgrade'
    await inFolder(space, env, `${tool.command} --wait & until ${isPending}; do sleep 1; done; kill -9 $!`)
    const { report } = await examine(space, withImage('v2'))
    const { run } = report.findings[0].commands.find(({ purpose }) => purpose === 'fix')
    expect(run).toMatch(/rollback shop 1$/)
    await inFolder(space, env, run)
    await deployed(space, tool, withImage('v2'))
  })
})

describe.skipIf(process.env.TEST_SHORT).concurrent('a value that was set by hand', () => {
  test.for(['client-side apply', 'Helm 3', 'Helm 4'])('stops blocking %s', async (name, { expect, onTestFinished }) => {
    const [tool, space] = [TOOLS[name], await openSpace(onTestFinished)]
    const [subject, settings] = [workload(), object('ConfigMap', 'db', { data: { user: 'shop' } })]
    await Promise.all([space.grant('edit'), deployed(space, tool, [settings, subject])])
    await space.kubectl('set', 'env', 'deployment/web', 'DB_USER=root')
    const env = [fromKey('DB_USER', 'configMap', 'db', 'user')]
    editor(subject).app({ env })
    const { report } = await space.doctor([`--deploy=${tool.command}`], {
      env: { ...prepare(space, tool, [settings, subject]), KUBECONFIG: space.kubeconfig }
    })
    expect(report.headline).toContain('DB_USER')
    await space.paste(report.findings[0].commands.find(({ purpose }) => purpose === 'fix').run)
    await deployed(space, tool, [settings, subject])
    expect((await space.get('deployment/web')).spec.template.spec.containers[0].env).toEqual(env)
  })
})

describe.skipIf(process.env.TEST_SHORT).concurrent('why a command is left out', () => {
  const probePath = '/spec/template/spec/containers/0/readinessProbe/httpGet/path'
  const patch = (operation) => ['patch', 'deployment/web', '--type=json', '-p', JSON.stringify([operation])]
  const deploy = (space, name, fault, stage) =>
    inFolder(space, prepare(space, TOOLS[name], objectsAt(fault, stage)), TOOLS[name].command)

  test.for(['server-side apply', 'Helm 4', 'Terraform'])('%s refuses to go past a patch', async (name, context) => {
    const space = await openSpace(context.onTestFinished)
    await deploy(space, name, PROBE, 'broken')
    await space.kubectl(...patch({ op: 'replace', path: probePath, value: '/ready' }))
    await context.expect(deploy(space, name, PROBE, 'corrected')).rejects.toThrow(/conflict/)
  })

  test('Helm 3 keeps what a patch added', async ({ expect, onTestFinished }) => {
    const space = await openSpace(onTestFinished)
    await deploy(space, 'Helm 3', PROBE, 'broken')
    await space.kubectl(...patch({ op: 'add', path: '/spec/template/spec/enableServiceLinks', value: false }))
    await deploy(space, 'Helm 3', PROBE, 'corrected')
    expect((await space.get('deployment/web')).spec.template.spec.enableServiceLinks).toBe(false)
  })

  test.for(['server-side apply', 'Helm 3', 'Helm 4'])('%s keeps an account after a revert', async (name, context) => {
    const space = await openSpace(context.onTestFinished)
    for (const stage of ['broken', 'first']) await deploy(space, name, ACCOUNT, stage)
    context.expect((await space.get('deployment/web')).spec.template.spec.serviceAccountName).toBe('shop')
  })

  test.for(['Helm 3', 'Helm 4', 'Terraform'])('%s refuses an object made by hand', async (name, context) => {
    const space = await openSpace(context.onTestFinished)
    await deploy(space, name, ACCOUNT, 'broken')
    await space.kubectl('create', 'serviceaccount', 'shop')
    await context.expect(deploy(space, name, ACCOUNT, 'corrected')).rejects.toThrow(/exists/)
  })

  test("a workload of Terraform's own resource type is known as its", async ({ expect, onTestFinished }) => {
    const space = await openSpace(onTestFinished)
    const labels = { app: 'web' }
    const template = { metadata: { labels }, spec: { container: { name: 'app', image: 'registry.test/App' } } }
    const tool = terraform((_, namespace) => ({
      kubernetes_deployment_v1: {
        web: {
          metadata: { name: 'web', namespace },
          spec: { selector: { match_labels: labels }, template },
          wait_for_rollout: false
        }
      }
    }))
    await Promise.all([space.grant('view'), inFolder(space, prepare(space, tool, []), tool.command)])
    const [{ managedBy, findings }] = (await space.doctor(['deployment/web'])).report.workloads
    expect(managedBy).toBe('Terraform')
    expect(findings[0]).toMatchObject({ cause: 'image/invalid-name', commands: [] })
  })
})
