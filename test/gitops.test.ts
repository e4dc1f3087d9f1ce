// What the lab does not show. The statuses are constructed, from the documentation of Argo CD and Flux.
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { describe, expect, onTestFinished, test } from 'vitest'
import { explainCommandFailure } from '../src/causes/deploy/explain.js'
import { ApiError } from '../src/cluster/api.js'
import { customFields } from '../src/kube/custom.js'
import { FLUX_SOURCE_TYPES } from '../src/kube/gitops/fields.js'
import { OPERATOR_TYPES } from '../src/kube/operators.js'
import { githubPlatform } from '../src/publish/github/platform.js'
import { runCommitOf } from '../src/publish/run-commit.js'
import { readSettings } from '../src/settings/settings.js'
import { resolveTargets } from '../src/targets/resolve.js'
import { Commits, isSameRepository } from '../src/targets/resources/commits.js'
import { scratch } from './support/process.js'
import { diagnose } from './support/replay.js'

const [OLD, NEW, LATER] = ['1', '2', '3'].map((digit) => digit.repeat(40))
const START = Date.parse('2030-01-01T00:00:00Z')
const TYPES = { ...OPERATOR_TYPES, ...FLUX_SOURCE_TYPES }
const time = (seconds) => new Date(START + seconds * 1000).toISOString()

/** Runs the search and the engine. `objectsAt` gives the objects named `shop` by their kind, for each second. */
function follow(kind, objectsAt, inputs = { 'expect-revision': NEW }, { commits = undefined, refused = '' } = {}) {
  const given = { workloads: `${kind}/shop`, ...inputs }
  const type = TYPES[kind]
  const discovery = {
    groups: async () => [{ group: type.group, versions: ['v1'] }],
    kinds: async () => [{ type, names: [kind.toLowerCase()] }]
  }
  let search = {}
  const tamper = (cluster, clock) => {
    const list = async (_, namespace, filter) => {
      if (namespace === refused) throw new ApiError('forbidden', 'refused')
      const fields = filter?.type && objectsAt(clock.elapsed() / 1000)[filter.type.kind]
      const metadata = { name: 'shop', uid: filter?.type?.kind, generation: 1 }
      return { items: fields ? [customFields({ metadata, ...fields }, filter.type, namespace)] : [] }
    }
    search = { cluster: { ...cluster, list, discovery }, namespace: 'gitops', manifests: [], commits, now: clock.now }
    return search.cluster
  }
  const findTargets = () => resolveTargets({ ...search, selection: readSettings(given).selection })
  return diagnose({ startedAt: START, targets: [], frames: [{ at: START }] }, given, { tamper, findTargets })
}

const application = (revision, status = {}, spec = {}) => ({
  Application: {
    spec: {
      source: { repoURL: 'https://ci:tangerine@git.test/acme/shop.git', targetRevision: 'main' },
      destination: { name: 'in-cluster' },
      syncPolicy: { automated: {} },
      ...spec
    },
    status: { sync: { status: 'Synced', revision }, health: { status: 'Healthy' }, ...status }
  }
})

const renderError = (since, message = 'failed exit status 1: Error: no chart') =>
  application('main', {
    sync: { status: 'Unknown', revision: 'main' },
    conditions: [{ type: 'ComparisonError', message, lastTransitionTime: time(since) }]
  })

const failedSync = (revision, message) =>
  application(revision, {
    sync: { status: 'OutOfSync', revision },
    operationState: { phase: 'Failed', message, finishedAt: time(0), syncResult: { revision } }
  })

describe('an Application', () => {
  test.for([
    ['a later commit that contains the expected one', true, 'succeeded'],
    ['another commit', false, 'timed-out']
  ])('at %s', async ([, contains, status]) => {
    const commits = { contains: async (later, earlier) => contains && later === LATER && earlier === NEW }
    const { report } = await follow('Application', () => application(LATER), undefined, { commits })
    expect(report.status).toBe(status)
  })

  test('with several sources needs the commit in one', async () => {
    const sources = [{ chart: 'web', targetRevision: '1.2.0' }, { repoURL: 'https://git.test/values' }]
    const at = (sha) => application(undefined, { sync: { status: 'Synced', revisions: ['1.2.0', sha] } }, { sources })
    const { report } = await follow('Application', (second) => at(second < 30 ? OLD : NEW))
    expect(report).toMatchObject({ status: 'succeeded', seconds: expect.toSatisfy((seconds) => seconds >= 30) })
  })

  test('says which commit it saw, where none is expected', async () => {
    const { report } = await follow('Application', () => application(OLD), {})
    expect(report.headline).toBe('Application gitops/shop is synced to commit 1111111 and healthy')
  })

  test.for([
    ['a render error', renderError(-3600)],
    ['a failed sync', failedSync(OLD, 'one or more objects failed to apply')]
  ])('does not fail on %s that this commit fixes', async ([, before]) => {
    const { report } = await follow('Application', (second) => (second < 170 ? before : application(NEW)))
    expect(report.status).toBe('succeeded')
  })

  test('fails on an older render error that stays', async () => {
    const { report } = await follow('Application', () => renderError(-3600))
    expect(report).toMatchObject({ status: 'failed', cause: 'deploy/template-error' })
    expect(report.seconds).toBeCloseTo(360, -1)
  })

  test('does not blame the commit for a Git server that does not answer', async () => {
    const { report } = await follow('Application', () => renderError(0, 'failed to list refs: i/o timeout'))
    expect(report).toMatchObject({ status: 'timed-out', cause: 'rollout/not-deployed' })
    expect(report.headline).toContain('ComparisonError')
  })

  test('fails at once when Argo CD gives up', async () => {
    const { report } = await follow('Application', () => failedSync(NEW, 'resource is not permitted in project'))
    expect(report).toMatchObject({ status: 'failed', seconds: expect.toSatisfy((seconds) => seconds < 5) })
  })

  test.for([
    ['the values of a chart', renderError(0, '`helm template . --set db=tangerine` failed exit status 1: Error: no')],
    ['a manifest', failedSync(NEW, 'error when patching: Invalid value: {"data":{"note":"tangerine"}}: refused')]
  ])('never quotes %s', async ([, objects]) => {
    const { report, json, log } = await follow('Application', () => objects)
    expect(report.status).toBe('failed')
    expect(json + log).not.toContain('tangerine')
  })

  test.for([
    ['Healthy', 'succeeded'],
    ['Degraded', 'failed'],
    ['Progressing', 'timed-out']
  ])('that is %s in another cluster has %s by its status alone', async ([health, status]) => {
    const objects = application(NEW, { health: { status: health } }, { destination: { server: 'https://prod.test' } })
    const { report, summary } = await follow('Application', () => objects)
    expect(report.status).toBe(status)
    expect(summary).toContain('another cluster')
  })

  test("waits for its commit's hook, when a later commit that changes nothing is synced", async () => {
    const resources = [{ kind: 'Job', name: 'smoke', hookType: 'PostSync', hookPhase: 'Failed' }]
    const operationAt = (second) => ({
      phase: second < 30 ? 'Running' : 'Failed',
      syncResult: { revision: NEW, resources }
    })
    const objectsAt = (second) => application(LATER, { operationState: operationAt(second) })
    const { report } = await follow('Application', objectsAt, undefined, { commits: { contains: async () => true } })
    expect(report).toMatchObject({ status: 'failed', headline: expect.stringContaining('PostSync hook job/smoke') })
  })

  test('lists the workloads that may not be read', async () => {
    const resources = [{ group: 'apps', kind: 'Deployment', namespace: 'prod', name: 'web', status: 'Synced' }]
    const { report } = await follow('Application', () => application(NEW, { resources }), undefined, {
      refused: 'prod'
    })
    expect(report).toMatchObject({
      status: 'succeeded',
      skipped: [{ name: 'web', reason: expect.stringContaining('prod') }]
    })
  })
})

describe('Flux', () => {
  const ready = (status, reason, message = '') => ({ type: 'Ready', status, reason, message })
  const flux = (revision, conditions = [ready('True')], spec = {}) => ({
    spec: { sourceRef: { kind: 'GitRepository', name: 'shop' }, ...spec },
    status: { observedGeneration: 1, lastAttemptedRevision: revision, conditions }
  })
  const release = (version, conditions, reconcileStrategy) => ({
    HelmRelease: flux(version, conditions, {
      sourceRef: undefined,
      chart: { spec: { sourceRef: { kind: 'GitRepository' }, reconcileStrategy } }
    })
  })

  test.for([
    ['it is suspended', { Kustomization: flux(`main@sha1:${OLD}`, undefined, { suspend: true }) }],
    [
      'it reports DependencyNotReady',
      { Kustomization: flux(`main@sha1:${OLD}`, [ready('False', 'DependencyNotReady')]) }
    ],
    [
      'its source reports AuthenticationFailed',
      {
        Kustomization: flux(`main@sha1:${OLD}`),
        GitRepository: { status: { conditions: [ready('False', 'AuthenticationFailed')] } }
      }
    ]
  ])('has not synced, because %s', async ([why, objects]) => {
    const { report } = await follow('Kustomization', () => objects)
    expect(report).toMatchObject({ cause: 'rollout/not-deployed', headline: expect.stringContaining(`because ${why}`) })
  })

  test.for([
    [NEW, 'succeeded'],
    [OLD, 'timed-out']
  ])('an OCI artifact that was built from %s has %s', async ([sha, status]) => {
    const revision = `latest@sha256:${'a'.repeat(64)}`
    const { report } = await follow('Kustomization', () => ({
      Kustomization: flux(revision, undefined, { sourceRef: { kind: 'OCIRepository', name: 'shop' } }),
      OCIRepository: {
        status: { artifact: { revision, metadata: { 'org.opencontainers.image.revision': `main@sha1:${sha}` } } }
      }
    }))
    expect(report.status).toBe(status)
  })

  test.for([
    [NEW, `1.2.0+${NEW.slice(0, 12)}`, 'Revision', 'succeeded', []],
    [NEW, `1.2.0+${OLD.slice(0, 12)}`, 'Revision', 'timed-out', ['rollout/not-deployed']],
    [NEW, '1.2.0', undefined, 'succeeded', ['resource/no-readiness']],
    ['1.3.0', '1.2.0', undefined, 'timed-out', ['rollout/not-deployed']],
    ['v1.2.0', '1.2.0', undefined, 'succeeded', []]
  ])('expecting %s, a HelmRelease at %s by %s has %s', async ([expected, version, strategy, status, causes]) => {
    const { report, findings } = await follow('HelmRelease', () => release(version, undefined, strategy), {
      'expect-revision': expected
    })
    expect([report.status, findings.map(({ cause }) => cause)]).toEqual([status, causes])
  })

  test('a HelmRelease that was rolled back says why', async () => {
    const message =
      'Helm upgrade failed: cannot patch "web" with kind Deployment: Deployment.apps "web" is invalid: spec.selector: Invalid value: {}: field is immutable'
    const conditions = [ready('False', 'RollbackSucceeded'), { type: 'Released', status: 'False', message }]
    const { report } = await follow('HelmRelease', () => release('1.2.0', conditions), {})
    expect(report).toMatchObject({ status: 'failed', cause: 'deploy/immutable-field' })
  })
})

describe('expect-revision', () => {
  test.for([
    [` ${'AB'.repeat(20)} `, 'ab'.repeat(20)],
    [`main@sha1:${NEW}`, NEW],
    ['head', 'HEAD']
  ])('%j is %s', ([text, revision]) => {
    expect(readSettings({ 'expect-revision': text }).selection.revision).toBe(revision)
  })

  test.for(['main', 'abc', '--all'])('%j is refused', (text) => {
    expect(() => readSettings({ 'expect-revision': text })).toThrow("a commit's SHA")
  })

  test('is refused where nothing could show it', async () => {
    await expect(follow('Certificate', () => ({ Certificate: {} }))).rejects.toThrow('application/shop')
  })
})

describe('commits', () => {
  const URL = 'https://git.test/acme/shop'
  const run = { sha: OLD, repository: URL, branch: 'main', defaultBranch: 'main' }

  test.for([
    ['git@git.test:Acme/shop.git', true],
    ['ssh://git@git.test:22/acme/shop/', true],
    ['https://git.test/acme/shop-config', false]
  ])('%s is this repository: %s', ([url, expected]) => {
    expect(isSameRepository(URL, url)).toBe(expected)
  })

  test.for([
    ['git@ssh.dev.azure.com:v3/acme/store/shop', true],
    ['acme@vs-ssh.visualstudio.com:v3/acme/store/shop', true],
    ['https://acme.visualstudio.com/DefaultCollection/store/_git/shop', true],
    ['git@ssh.dev.azure.com:v3/acme/other/shop', false]
  ])('%s is this repository on Azure DevOps: %s', ([url, expected]) => {
    expect(isSameRepository('https://acme@dev.azure.com/acme/store/_git/shop', url)).toBe(expected)
  })

  test.for([
    [URL, 'main', OLD],
    [URL, 'HEAD', OLD],
    [URL, 'release', undefined],
    [`${URL}-config`, 'main', undefined]
  ])('with no checkout, %s at %s must have %s', async ([url, branch, expected]) => {
    expect(await new Commits(scratch(), run).onBranch(url, branch)).toBe(expected)
  })

  test("one that the job has pushed comes before the run's, and contains it", async () => {
    const folder = scratch()
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=ci', '-c', 'user.email=ci@example.test', ...args], {
        cwd: folder,
        encoding: 'utf8'
      }).trim()
    git('init', '-q')
    git('remote', 'add', 'origin', `${URL}.git`)
    const [first, second] = ['one', 'two'].map(
      (text) => git('commit', '-q', '--allow-empty', '-m', text) || git('rev-parse', 'HEAD')
    )
    const commits = new Commits(folder, { ...run, sha: first })
    expect(await commits.onBranch(URL, 'main')).toBe(first)
    git('update-ref', 'refs/remotes/origin/main', second)
    expect(await commits.onBranch(URL, 'main')).toBe(second)
    expect([await commits.contains(second, first), await commits.contains(first, second)]).toEqual([true, false])
  })

  test('GitHub is asked about one that the checkout lacks', async () => {
    const server = createServer(({ url }, response) => {
      const isLater = url.startsWith(`/repos/acme/shop/compare/${NEW}...${LATER}`)
      response.end(JSON.stringify({ status: isLater ? 'ahead' : 'behind' }))
    }).listen(0, '127.0.0.1')
    await once(server, 'listening')
    onTestFinished(() => server.close().closeAllConnections())
    const env = {
      GITHUB_REPOSITORY: 'acme/shop',
      GITHUB_SHA: NEW,
      GITHUB_REF: 'refs/heads/main',
      GITHUB_API_URL: `http://127.0.0.1:${server.address().port}`
    }
    const commits = new Commits(scratch(), runCommitOf(githubPlatform(env, 'token'), new AbortController().signal))
    expect(await commits.onBranch('git@github.com:acme/shop.git', 'main')).toBe(NEW)
    expect([await commits.contains(LATER, NEW), await commits.contains(OLD, NEW)]).toEqual([true, false])
  })
})

const printed = (name) => readFileSync(new URL(`samples/argocd/${name}.txt`, import.meta.url), 'utf8')

// As argocd 3.4 printed it.
test.for([
  [
    /^Argo CD server address unspecified/,
    '{"level":"fatal","msg":"Argo CD server address unspecified","time":"2026-12-30T23:33:00Z"}'
  ],
  [/^Argo CD's sync failed/, printed('hook-fails')],
  [/^spec.selector of Deployment web/, printed('manifest-refused')],
  [/^kustomize could not build the manifests: web.yml does not exist/, printed('cannot-render')],
  [/^Argo CD's sync failed/, printed('text-log')]
])('the log line of argocd is not the headline: %s', ([title, output]) => {
  expect(String(explainCommandFailure({ result: { exitCode: 1, output }, namespace: 'shop' }).title)).toMatch(title)
})
