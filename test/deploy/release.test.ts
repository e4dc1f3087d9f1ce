// From calls to the release and its failure. The programs' words are those recorded in test/samples/deploy.
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { split } from 'shlex'
import { describe, expect, test } from 'vitest'
import { explainCommandFailure } from '../../src/causes/deploy/explain.js'
import { RecordedCall } from '../../src/deploy/record/recorded-call.js'
import { endOf } from '../../src/deploy/release/end.js'
import { helmObjects, revisionMade, revisionReplaced } from '../../src/deploy/release/helm.js'
import { failedWrites } from '../../src/deploy/release/made-good.js'
import { MOST_MANIFESTS, parseManifests } from '../../src/deploy/release/manifests.js'
import { releaseOf } from '../../src/deploy/release/release.js'
import { Redactor } from '../../src/redact/redactor.js'
import { scratch } from '../support/process.js'
import { cases } from './cases.js'
import { sample } from './samples.js'
import { writeFiles } from './stage.js'

const yaml = (kind, name, more = '') =>
  `apiVersion: ${kind === 'Deployment' ? 'apps/v1' : 'v1'}\nkind: ${kind}\nmetadata: {name: ${name}${more}}\n`
const WEB = { 'app.yaml': yaml('Deployment', 'web') }
const context = {
  redactor: new Redactor(),
  watch: async (_, choice) => ({ server: choice.context ?? 'own', namespace: choice.namespace ?? 'shop' }),
  readSecrets: async () => {},
  existed: ({ name }) => name !== 'new'
}

/** Each step is a command line, its output, its exit code, and the files that it finds. */
async function play(steps) {
  const results = []
  for (const [line, output = '', exitCode = 0, files = WEB] of steps) {
    const [program, ...args] = split(line)
    const cwd = scratch()
    writeFiles(cwd, files)
    const call = { id: results.length, program, path: '/no/such/program', args, cwd, env: {}, startedAt: Date.now() }
    const recorded = new RecordedCall(call, context, true, () => true)
    await recorded.prepare({})
    recorded.onEnd({ exitCode, stdout: output, stderr: output })
    await recorded.catchUp()
    results.push({ ...recorded.result, call: { ...call, cwd: '.' } })
  }
  return releaseOf(results)
}

const listed = (objects) =>
  objects.map(({ kind, namespace = 'shop', name, action }) => `${namespace}/${kind}/${name} ${action}`).join(', ')
const from = (name, line = 'kubectl apply -f app.yaml') => [
  line,
  sample(name).output,
  sample(name).exitCode,
  cases.find((each) => each.name === name).files
]
const ended = async (steps, exitCode = 0, output = '') => endOf({ exitCode, output, cut: false }, await play(steps)).end

describe("kubectl's objects", () => {
  test.for([
    [from('success'), 'shop/Deployment/web changed, shop/Service/web unchanged, shop/ConfigMap/settings created'],
    [from('several-errors'), 'shop/ConfigMap/settings created, shop/Deployment/web refused, shop/Service/web refused'],
    [from('missing-crd'), 'shop/Deployment/web created, shop/ServiceMonitor/web refused'],
    [from('dry-runs', 'kubectl apply --dry-run=server -f app.yaml'), ''],
    [from('delete', 'kubectl delete deploy web'), 'shop/Deployment/web deleted'],
    [from('patch-nothing', 'kubectl patch deploy/web -p {}'), 'shop/Deployment/web unchanged'],
    [from('restart', 'kubectl -n cart rollout restart deployment'), 'cart/Deployment/web changed'],
    [from('names-only', 'kubectl get deploy -o name'), ''],
    [['kubectl set image deploy/web app=v1'], 'shop/Deployment/web unchanged'],
    [['kubectl apply -o json -f app.yaml', '{}'], 'shop/Deployment/web changed'],
    [['kubectl apply -l tier=db -f app.yaml'], ''],
    [['kubectl apply --server-side', 'deployment.apps/new serverside-applied'], 'shop/Deployment/new created'],
    [['kubectl argo rollouts set image web app=v2', 'rollout "web" image updated'], 'shop/Rollout/web changed'],
    [['kubectl argo rollouts promote web', "rollout 'web' fully promoted"], 'shop/Rollout/web changed'],
    [['kubectl my-alias', 'deployment.apps/web configured'], 'shop/Deployment/web changed'],
    [
      ['kubectl apply --prune -f app.yaml', 'deployment.apps/web unchanged\nservice/old pruned'],
      'shop/Deployment/web unchanged, shop/Service/old deleted'
    ],
    [
      [
        'kubectl apply -Rf k8s',
        'deployment.apps/web created\ndeployment.apps/web configured',
        0,
        { 'k8s/a/x.yml': yaml('Deployment', 'web', ', namespace: eu'), 'k8s/b.yaml': WEB['app.yaml'] }
      ],
      'eu/Deployment/web created, shop/Deployment/web changed'
    ],
    [
      [
        'kubectl create -f job.yaml',
        'job.batch/run-x7k2p created',
        0,
        { 'job.yaml': 'apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: run-, namespace: eu}' }
      ],
      'eu/Job/run-x7k2p created'
    ]
  ])('%# %j', async ([step, expected]) => {
    expect(listed((await play([step])).objects)).toBe(expected)
  })

  test('are one for each cluster, with the outcome of all calls', async () => {
    const apply = (flags, action) => [`kubectl ${flags} apply -f app.yaml`, `deployment.apps/web ${action}`]
    const { objects } = await play([
      apply('', 'created'),
      apply('', 'configured'),
      apply('--context eu', 'configured'),
      apply('--context eu', 'unchanged')
    ])
    expect(objects).toMatchObject([
      { server: 'own', action: 'created', call: 1 },
      { server: 'eu', action: 'changed', call: 3 }
    ])
  })
})

describe('a command that succeeded', () => {
  const REFUSED = ['kubectl apply -f app.yaml', sample('selector').output, 1]
  const APPLIED = ['kubectl apply -f app.yaml', 'deployment.apps/web configured']
  const UPGRADE = 'helm upgrade shop chart'
  const HELM_FAILED = from('helm4-selector', UPGRADE)
  const missing = (what) => `Error from server (NotFound): ${what} not found`
  test.for([
    ['hid a refused manifest', [REFUSED], 'kubectl apply'],
    [
      'applied another object after it',
      [REFUSED, ['kubectl apply -f app.yaml', 'service/web created', 0, { 'app.yaml': yaml('Service', 'web') }]],
      'kubectl apply'
    ],
    ['applied it in another namespace', [REFUSED, ['kubectl -n eu apply -f app.yaml', APPLIED[1]]], 'kubectl apply'],
    [
      'only set its image after it',
      [REFUSED, ['kubectl set image deploy/web a=b', 'deployment.apps/web image updated']],
      'kubectl apply'
    ],
    [
      'wrote the next object to the file that could not be parsed',
      [[APPLIED[0], 'error: error parsing app.yaml', 1, { 'app.yaml': 'kind: [broken' }], APPLIED],
      'kubectl apply'
    ],
    ['applied it before it', [APPLIED, REFUSED], 'kubectl apply'],
    [
      'misspelt a name',
      [['kubectl set image deploy/wbe a=b', missing('deployments.apps "wbe"'), 1]],
      'kubectl set image'
    ],
    [
      'could not delete',
      [['kubectl delete job old', 'Error from server (Forbidden): jobs.batch "old" is forbidden', 1]],
      'kubectl delete'
    ],
    ['hid a failed Helm', [HELM_FAILED], 'helm upgrade'],
    ['rolled Helm back', [HELM_FAILED, ['helm rollback shop']], 'helm upgrade'],
    ['upgraded another release', [HELM_FAILED, ['helm upgrade cart chart']], 'helm upgrade'],
    [
      'piped a failed render',
      [from('helm4-nil-value', 'helm template chart'), ['kubectl apply -f -', 'error: no objects passed to apply', 1]],
      'helm template'
    ],
    ['tried again', [REFUSED, APPLIED]],
    [
      'tried again, and a selector left an object out',
      [
        ['kubectl apply -l tier=db -f app.yaml', 'Unable to connect to the server: EOF', 1],
        ['kubectl apply -l tier=db -f app.yaml']
      ]
    ],
    ['deleted it and tried again', [REFUSED, ['kubectl delete -f app.yaml', 'deployment.apps "web" deleted'], APPLIED]],
    ['waited for a file', [[APPLIED[0], sample('missing-file').output, 1, {}], APPLIED]],
    [
      'created what was not there to update',
      [['kubectl set image deploy/web a=b', missing('deployments.apps "web"'), 1], APPLIED]
    ],
    [
      'created what exists',
      [['kubectl create cm a', 'error: failed to create configmap: configmaps "a" already exists', 1]]
    ],
    [
      'may not create its namespace',
      [['kubectl create ns shop', 'Error from server (Forbidden): namespaces is forbidden', 1], APPLIED]
    ],
    [
      'deleted what does not exist',
      [
        ['kubectl delete job old', missing('jobs.batch "old"'), 1],
        ['helm uninstall old', 'Error: uninstall: Release not loaded: old: release: not found', 1]
      ]
    ],
    [
      'may not read the namespace that it applies',
      [
        [
          APPLIED[0],
          'Error from server (Forbidden): error when retrieving current configuration of:\nResource: "/v1, Resource=namespaces", GroupVersionKind: "/v1, Kind=Namespace"\nName: "shop", Namespace: ""\nfrom server for: "app.yaml": namespaces "shop" is forbidden: User "ci" cannot get resource "namespaces" in API group "" in the namespace "shop"',
          1,
          { 'app.yaml': yaml('Namespace', 'shop') }
        ],
        APPLIED
      ]
    ],
    [
      'found nothing to clean up',
      [
        ['kubectl delete pod', 'error: resource(s) were provided, but no name was specified', 1],
        ['kubectl delete', 'error: You must provide one or more resources by argument or filename.', 1],
        ['helm uninstall', 'Error: "helm uninstall" requires at least 1 argument', 1],
        ['kubectl taint nodes --all spot-', 'error: taint "spot" not found', 1]
      ]
    ],
    [
      'set a label that is there',
      [['kubectl label deploy web a=c', "error: 'a' already has a value (b), and --overwrite is false", 1]]
    ],
    [
      'tested with get and diff',
      [
        ['kubectl get cm lock', missing('configmaps "lock"'), 1],
        ['kubectl diff -f app.yaml', '', 1]
      ]
    ],
    ['had a dry run refused', [['kubectl apply --dry-run=server -f app.yaml', REFUSED[1], 1]]],
    ['installed what is there', [from('helm3-name-in-use', 'helm install redis chart')]],
    ['upgraded where it could not install', [from('helm4-name-in-use', 'helm install shop chart'), [UPGRADE]]]
  ])('%s', async ([, steps, hiddenCall]) => {
    expect((await ended(steps)).failure?.hiddenCall).toBe(hiddenCall)
  })

  test.for([
    [[HELM_FAILED, ['helm rollback shop']], { helm: 'rolled-back' }],
    [[from('helm3-atomic', UPGRADE)], { helm: 'rolled-back' }],
    [[from('helm4-atomic-install', UPGRADE)], { helm: 'uninstalled' }],
    [[from('helm4-atomic', UPGRADE), [UPGRADE]], undefined],
    [[[UPGRADE], ['helm rollback shop']], {}],
    [[['helm rollback shop'], [UPGRADE]], undefined],
    [[APPLIED, ['kubectl rollout undo deploy/web', 'deployment.apps/web rolled back']], {}],
    [[['kubectl rollout undo deploy/web', 'deployment.apps/web rolled back'], APPLIED], undefined]
  ])('ends with a rollback, or not: %#', async ([steps, undo]) => {
    expect((await ended(steps)).undo).toEqual(undo)
  })

  test('was only a dry run unless it wrote too', async () => {
    expect((await ended([[`${UPGRADE} --dry-run`]])).onlyDryRun).toBe(true)
    expect((await ended([['helm template chart'], APPLIED])).onlyDryRun).toBeUndefined()
  })

  test('lost a field under Helm 3', async () => {
    const { droppedFields } = await ended([from('helm3-ignored-field', UPGRADE)])
    expect(droppedFields).toEqual(['spec.template.spec.containers[0].livenesProbe'])
  })
})

describe('a write that failed, and was followed by another', () => {
  const web = (image, metadata = '') =>
    `${yaml('Deployment', 'web', metadata)}spec: {template: {spec: {containers: [{name: app, image: '${image}'}]}}}\n`
  const FILES = { 'new.yaml': web('app:v2'), 'old.yaml': web('app:v1'), 'copy.yaml': `# A copy\n${web('app:v2')}` }
  const fails = (line, error = sample('selector').output, files = FILES) => [`kubectl ${line}`, error, 1, files]
  const works = (line, did = 'configured', files = FILES) => [`kubectl ${line}`, `deployment.apps/web ${did}`, 0, files]
  const NEW = fails('apply -f new.yaml')
  const ABSENT = 'Error from server (NotFound): deployments.apps "web" not found'
  const at = (version) => ({ 'new.yaml': web('app:v2', `, resourceVersion: '${version}'`) })
  const CHART = { 'chart/Chart.yaml': 'name: shop', 'a.yaml': 'tag: 1' }
  const helm = (line, failure?) => [`helm ${line}`, failure ? sample(failure).output : '', failure ? 1 : 0, CHART]
  const UPGRADE = helm('upgrade shop chart -f a.yaml --set tag=2 --atomic', 'helm4-selector')
  const sequels = (calls) => failedWrites(calls).map(({ sequel }) => sequel)

  test.for([
    ['a retry', [NEW, works('apply -f new.yaml')]],
    ['the same manifest from another file', [NEW, works('apply -f copy.yaml')]],
    ['create || apply', [fails('create -f new.yaml'), works('apply -f new.yaml')]],
    ['replace || create', [fails('replace -f new.yaml', ABSENT), works('create -f new.yaml', 'created')]],
    ['apply || replace --force', [NEW, works('replace --force -f new.yaml', 'replaced')]],
    ['apply || (delete; apply)', [NEW, works('delete deploy/web', 'deleted'), works('apply -f new.yaml', 'created')]],
    ['a fallback, and then a retry', [NEW, works('apply -f old.yaml'), works('apply -f new.yaml')]],
    [
      'a URL, applied in another way',
      [fails('apply -f https://example.test/a'), works('apply --server-side -f https://example.test/a')]
    ],
    [
      'an edit that lost a race',
      [
        fails('replace -f new.yaml', 'Error from server (Conflict)', at(1)),
        works('replace -f new.yaml', 'replaced', at(2))
      ]
    ],
    ['set image || apply', [fails('set image deploy/web app=app:v2', ABSENT), works('apply -f new.yaml', 'created')]],
    [
      'set image || create',
      [fails('set image deploy/web app=app:v2', ABSENT), works('create deploy web --image app:v2', 'created')]
    ],
    ['a scale before the first deploy', [fails('scale deploy/web --replicas 0', ABSENT), works('apply -f new.yaml')]],
    [
      'delete || delete --force',
      [fails('delete deploy web --timeout 5s', 'error: timed out'), works('delete deploy/web --force', 'force deleted')]
    ],
    [
      'helm upgrade || helm install',
      [helm('upgrade shop chart -f a.yaml', 'helm4-not-installed'), helm('install shop chart --values=a.yaml')]
    ],
    ['helm upgrade || helm upgrade --force', [UPGRADE, helm('upgrade shop chart --set tag=2 -f a.yaml --force')]],
    [
      'helm upgrade || (uninstall; install)',
      [UPGRADE, helm('uninstall shop'), helm('install shop chart -f a.yaml --set tag=2')]
    ],
    ['a rollback that was to unlock', [helm('rollback shop', 'helm4-not-installed'), helm('install shop chart')]]
  ])('is made good by %s', async ([, steps]) => {
    expect(sequels((await play(steps)).calls)).toEqual(['made-good'])
  })

  test.for([
    ['apply new || apply old', [NEW, works('apply -f old.yaml', 'unchanged')]],
    ['apply new || replace --force old', [NEW, works('replace --force -f old.yaml', 'replaced')]],
    [
      'the same file from an older commit',
      [NEW, works('apply -f new.yaml', 'configured', { 'new.yaml': web('app:v1') })]
    ],
    ['a manifest that was not read', [NEW, works('apply -f https://example.test/a')]],
    ['another image', [fails('set image deploy/web app=v2'), works('set image deploy/web app=v1', 'image updated')]],
    ['another patch', [fails('patch deploy/web -p a'), works('patch deploy/web -p b', 'patched')]],
    ['a refused patch, and an apply', [fails('patch deploy/web -p a'), works('apply -f old.yaml')]],
    [
      'a manifest without the image that was to be set',
      [fails('set image deploy/web app=app:v2', ABSENT), works('apply -f old.yaml', 'created')]
    ],
    ['other values', [UPGRADE, helm('upgrade shop chart -f a.yaml --set tag=1')]],
    ['another chart version', [UPGRADE, helm('upgrade shop chart -f a.yaml --set tag=2 --version 1.0.0')]],
    ...['reuse-values', 'reset-values', 'reset-then-reuse-values'].map((flag) => [
      `a retry with --${flag}`,
      [UPGRADE, helm(`upgrade shop chart -f a.yaml --set tag=2 --${flag}`)]
    ]),
    ['Helm without its hooks', [UPGRADE, helm('upgrade shop chart -f a.yaml --set tag=2 --no-hooks')]]
  ])('has only a fallback in %s, which fails nothing', async ([, steps]) => {
    expect(sequels((await play(steps)).calls)).toEqual(['fallback'])
    expect((await ended(steps)).failure).toBeUndefined()
  })

  test.for([
    ['the same manifests from other values', '-f b.yaml', web('app:v2'), 'made-good'],
    ['the same manifests from reused values', '--reuse-values', web('app:v2'), 'made-good'],
    ['other manifests from reused values', '--reuse-values', web('app:v2', ', labels: {a: b}'), 'fallback'],
    ['the same manifests without the hooks', '--no-hooks', web('app:v2'), 'fallback'],
    ['a retry of a chart that renders a random label', '', web('app:v2', ', labels: {roll: x7k}'), 'made-good'],
    ['the same arguments with another image', '', web('app:v1'), 'fallback'],
    ['what is left after its own rollback', '--set worker=false', web('app:v2'), 'fallback', 'helm4-atomic']
  ])('goes by what Helm rendered: %s', async ([, flags, second, sequel, failure = 'helm4-selector']) => {
    const { calls } = await play([helm('upgrade shop chart', failure), helm(`upgrade shop chart ${flags}`)])
    const rendered = [web('app:v2'), second].map((text, index) => {
      const objects = helmObjects({ objects: parseManifests(text).objects, hooks: [], earlier: [] })
      return { ...calls[index], objects: objects.map((each) => ({ ...each, ...calls[index].destination })) }
    })
    expect(sequels(rendered)).toEqual([sequel])
  })

  const twice = async (line, before, after = before) => {
    const [error, done] = line.startsWith('helm')
      ? [sample('helm4-selector').output, '']
      : ['Error from server (Conflict)', `${line.includes('secret') ? 'secret' : 'deployment.apps'}/web patched`]
    const { calls } = await play([
      [line, error, 1, before],
      [line, done, 0, after]
    ])
    return sequels(calls)
  }

  test.for([
    ['helm upgrade shop repo/chart -f a.yaml,v.yaml', 'v.yaml'],
    ['helm upgrade shop repo/chart --set-file a=a.yaml,b=v.conf', 'v.conf'],
    ['helm upgrade shop chart', 'chart/values.yaml'],
    ['helm upgrade shop .', 'charts/db/templates/db.yaml'],
    ['helm upgrade shop chart.tgz', 'chart.tgz'],
    ['kubectl patch deploy/web --patch-file p.yaml', 'p.yaml'],
    ['kubectl create secret generic web --from-file conf', 'conf/a'],
    ['kubectl create secret generic web --from-env-file .env', '.env'],
    ['kubectl create secret tls web --cert tls.crt --key tls.key', 'tls.crt']
  ])('goes by the files of %s', async ([line, file]) => {
    expect(await twice(line, { [file]: 'a: new' })).toEqual(['made-good'])
    expect(await twice(line, { [file]: 'a: new' }, { [file]: 'a: old' })).toEqual(['fallback'])
  })

  test('passes over a file that the chart ignores', async () => {
    const chart = (log) => ({ '.helmignore': '*.log', 'deploy.log': log })
    expect(await twice('helm upgrade shop .', chart('one'), chart('two'))).toEqual(['made-good'])
  })

  test.skipIf(process.platform === 'win32')('does not read a pipe, so its content is not known', async () => {
    const pipe = join(scratch(), 'pipe')
    execFileSync('mkfifo', [pipe])
    for (const file of [pipe, '/dev/fd/63'])
      expect(await twice(`helm upgrade shop chart -f ${file}`, {})).toEqual(['fallback'])
  })

  test('keeps its error when the script puts the old version back, and then gives up', async () => {
    const steps = [NEW, works('apply -f old.yaml')]
    const output = `${NEW[1]}deployment.apps/web configured\n`
    const { failure } = await ended(steps, 1, output)
    expect(explainCommandFailure(failure).cause).toBe('deploy/immutable-field')
  })
})

describe('a command that failed', () => {
  const error = 'Error from server (Forbidden): configmaps "lock" is forbidden\n'
  const GET = ['kubectl get cm lock', error, 1]
  const exists = 'Error from server (AlreadyExists): namespaces "shop" already exists\n'
  const CREATE = ['kubectl create ns shop', exists, 1]
  test.for([
    ['stopped on its last call', [GET], `${error}make: *** [deploy] Error 1\n`, error],
    ['sent that error elsewhere', [GET], 'deploying\n', error],
    ['went on after it', [GET], `${error}smoke test: 500\n`, 'smoke test: 500\n'],
    ['stopped on what other scripts expect', [CREATE], exists, exists],
    ['went on after what it expected', [CREATE], `${exists}smoke test: 500\n`, 'smoke test: 500\n'],
    ['sent away what it expected', [CREATE], 'deploying\n', 'deploying\n'],
    ['made another call after it', [GET, ['kubectl version']], error, '']
  ])('%s', async ([, steps, output, blamed]) => {
    expect((await ended(steps, 1, output)).failure.result.output).toBe(blamed)
  })
})

describe('the namespace in a command about a refused object', () => {
  const INVALID = 'The Deployment "web" is invalid: spec.selector: Invalid value: {}: field is immutable\n'
  const web = (namespace) => yaml('Deployment', 'web', `, namespace: ${namespace}`)
  const namespacesIn = ({ failure }) => (explainCommandFailure(failure).commands ?? []).map(({ steps }) => steps[0][2])
  test.for([
    ["is the call's", 'apply -f app.yaml', WEB['app.yaml'], ['shop']],
    ["is the manifest's", 'apply -f app.yaml', web('eu'), ['eu']],
    ["is not another object's", 'apply -f app.yaml', `${yaml('Service', 'web')}---\n${web('eu')}`, ['eu']],
    ['is not known for a name in two', 'apply -f app.yaml', `${web('eu')}---\n${web('us')}`, []],
    ['is not known for a manifest that was not read', 'apply -f https://example.test/app.yaml', '', []],
    ['is the one that kubectl enforces', '-n eu apply -f https://example.test/app.yaml', '', ['eu']]
  ])('%s', async ([, args, text, expected]) => {
    expect(namespacesIn(await ended([[`kubectl ${args}`, INVALID, 1, { 'app.yaml': text }]], 1))).toEqual(expected)
  })

  test('is not known without a call', async () => {
    expect(namespacesIn(await ended([], 1, INVALID))).toEqual([])
  })

  test("is the manifest's, and not the Helm release's", async () => {
    const { calls } = await play([['helm upgrade shop chart -n shop', INVALID, 1]])
    const objects = [{ kind: 'Deployment', name: 'web', namespace: 'eu', action: 'refused' }]
    const release = releaseOf([{ ...calls[0], objects }])
    expect(namespacesIn(endOf({ exitCode: 1, output: INVALID, cut: false }, release).end)).toEqual(['eu'])
  })
})

describe('a Secret with no manifest', () => {
  const files = {
    'keys/db': 'quince\n',
    '.env': '# db\r\nconn=quince\r\n',
    names: 'FRUIT\n',
    patch: 'stringData: {a: quince}'
  }
  test.for([
    ['create secret generic db --from-literal conn=quince'],
    ['create secret generic db --from-file=names,conn=keys/db'],
    ['create secret generic db --from-file keys'],
    ['create secret generic db --from-file conn=/dev/stdin'],
    ['create secret generic db --from-env-file .env'],
    ['create secret generic db --from-env-file names'],
    ['patch secret db -p \'{"data":{"conn":"cXVpbmNl"}}\''],
    ['patch secret/db --type json -p \'[{"op":"replace","path":"/data/conn","value":"cXVpbmNl"}]\''],
    ['patch secret db --patch-file patch'],
    ['create configmap db --from-literal conn=quince --from-file keys', true]
  ])('%s', async ([line, isShown = false]) => {
    const [cwd, redactor] = [scratch(), new Redactor()]
    writeFiles(cwd, files)
    const call = { program: 'kubectl', args: split(line), cwd, env: { FRUIT: 'quince' } }
    const recorded = new RecordedCall(call, { ...context, redactor }, true, () => true)
    await recorded.prepare(Object.fromEntries(recorded.inputs.map((each) => [each, join(cwd, 'keys/db')])))
    expect(redactor.text('starting with quince').includes('quince')).toBe(isShown)
  })
})

describe("Helm's objects", () => {
  const parse = (...documents) => parseManifests(documents.join('---\n')).objects
  const hook = (name, event) => yaml('Pod', name, `, annotations: {helm.sh/hook: ${event}}`)
  const contents = {
    earlier: parse(yaml('Deployment', 'web'), yaml('Service', 'web'), yaml('Service', 'old')),
    objects: parse(
      yaml('Deployment', 'web', ', labels: {a: b}'),
      yaml('Service', 'web'),
      yaml('Secret', 'db', ', namespace: eu')
    ),
    hooks: parse(hook('migrate', 'pre-upgrade'), hook('smoke', 'test'))
  }
  test.for([
    ['a label', 'data: {a: YQ==, b: Yg==}', []],
    ['the same values as text', 'stringData: {a: a, b: b}', []],
    ['a key less', 'stringData: {a: a}', []],
    ['a value', 'data: {a: YQ==, b: Yw==}', ['b']]
  ])("a Secret's keys that changed with %s", ([, data, changedKeys]) => {
    const earlier = parse(`${yaml('Secret', 'db', ', labels: {a: b}')}data: {a: YQ==, b: Yg==}`)
    const objects = parse(`${yaml('Secret', 'db')}${data}`)
    expect(helmObjects({ earlier, objects, hooks: [] })).toMatchObject([{ action: 'changed', changedKeys }])
  })

  test.for([
    ['helm4-success', 'changed unchanged created deleted'],
    ['helm3-wait-times-out', 'changed unchanged created deleted'],
    ['helm4-pre-hook-fails', 'refused unchanged refused unchanged'],
    ['helm3-selector', 'refused unchanged refused unchanged'],
    ['helm4-atomic', 'unchanged unchanged unchanged']
  ])('after %s', ([name, actions]) => {
    const { exitCode, output } = sample(name)
    const [first, ...rest] = helmObjects(contents, { exitCode, stderr: output })
    expect(first).toMatchObject({ name: 'migrate', hook: 'pre-upgrade' })
    expect(rest.map(({ action }) => action).join(' ')).toBe(actions)
  })

  test('come from the revision that the call made, against the last that was applied', () => {
    const history = ['superseded', 'failed', 'failed', 'deployed'].map((status, index) => ({
      revision: index + 1,
      updatedAt: index * 10,
      status
    }))
    expect([revisionMade(history, 15).revision, revisionReplaced(history, 3).revision]).toEqual([3, 1])
    expect(revisionMade(history, 99)).toBeUndefined()
  })
})

describe('manifests', () => {
  const names = (text) => parseManifests(text).objects.map(({ manifest }) => manifest.metadata.name)
  const [a, b] = [yaml('Service', 'a'), yaml('Service', 'b')]
  const json = (name) => ({ apiVersion: 'v1', kind: 'Service', metadata: { name } })
  test.for([
    `\uFEFF---\r\n${a.replaceAll('\n', '\r\n')}--- # next\r\n\r\n---\r\n\uFEFF${b}`,
    `${a}---\nkind: [broken\n---\n${b}...\n`,
    JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [json('a'), json('b')] }),
    `${JSON.stringify(json('a'), undefined, 2)}\n${JSON.stringify(json('b'))}\n`,
    `${a}---\n${b}spec:\n${'  # schema\n'.repeat(20_000)}`
  ])('are read as kubectl reads them: %#', (text) => {
    expect(names(text)).toEqual(['a', 'b'])
  })

  test("give a Secret's values only to be hidden", () => {
    const { objects, secrets } = parseManifests(`${yaml('Secret', 'db')}data: {a: cGx1bQ==}\nstringData: {b: quince}`)
    expect(secrets).toEqual(['plum', 'quince'])
    expect(Object.keys(objects[0].manifest.data)).toEqual(['a', 'b'])
    expect(JSON.stringify(objects)).not.toMatch(/cGx1bQ|quince/)
  })

  test('past the limit are said to be left out', () => {
    const items = Array.from({ length: MOST_MANIFESTS + 1 }, (_, index) => json(`s${index}`))
    expect(parseManifests(JSON.stringify({ apiVersion: 'v1', kind: 'List', items })).incomplete).toBe(true)
  })
})
