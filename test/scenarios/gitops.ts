// A commit is pushed, and the step starts while the controller still shows the commit before.
// Argo CD is real. No Flux runs here, so a script writes the status that its documentation describes.
import { define, editor, workload } from './build.js'
import { commit, deployWithArgoCd, PUSH, push } from './repository.js'

const web = (version, change?) => {
  const deployment = workload()
  editor(deployment).app({ image: `registry.test/app:${version}` })
  change?.(editor(deployment))
  return deployment
}

const hook = (phase, name, change) => {
  const job = workload('Job', name)
  job.metadata.annotations = { 'argocd.argoproj.io/hook': phase }
  editor(job).spec({ backoffLimit: 0 })
  change(editor(job))
  return { 'web.yaml': web('v2'), 'hook.yaml': job }
}

/** The step finds the commit to expect in the checkout. */
const pushed = (name, files, { meanwhile = undefined, ...rest }) => ({
  name: `argo-cd-${name}`,
  note: 'A real Argo CD 3 deployed it.',
  first: true,
  git: true,
  committed: files,
  earlierStep: 'true',
  workloads: ['application/shop'],
  beforeStep: async (k) => {
    await deployWithArgoCd(k, { 'web.yaml': web('v1') })
    await k.kubectl('create', 'role', 'apps', '--verb=list,watch', '--resource=applications.argoproj.io')
    await k.kubectl('create', 'rolebinding', 'apps', '--role=apps', `--serviceaccount=${k.namespace}:default`)
    await meanwhile?.(k)
    await commit(k, files)
    if (!rest.command) await push(k)
  },
  ...rest
})

/** With the default `grace`, of which the promise is made. */
const failsInTime = { inputs: { grace: '45s' }, afterFirstSign: 60 }

const argoCd = [
  pushed(
    'good-commit',
    { 'web.yaml': web('v2') },
    {
      status: 'succeeded',
      says: [/app:v2/, /is synced to commit `[0-9a-f]{7}` and healthy/]
    }
  ),
  pushed(
    'pushed-by-the-command',
    { 'web.yaml': web('v2') },
    {
      command: PUSH,
      inputs: { workloads: 'application/shop' },
      status: 'succeeded',
      says: [/✅/, /app:v2/]
    }
  ),
  pushed(
    'missing-image',
    { 'web.yaml': web('v22') },
    {
      cause: 'image/not-found',
      says: [/Revert the commit/],
      never: [/rollout undo| patch /]
    }
  ),
  pushed(
    'manifest-refused',
    {
      'web.yaml': web('v2', (edit) => {
        edit.spec({ selector: { matchLabels: { app: 'shop' } } })
        edit.template.metadata.labels = { app: 'shop' }
      })
    },
    {
      ...failsInTime,
      cause: 'deploy/immutable-field',
      says: [/selector/, /revert the commit/],
      never: [/kubectl .*delete/]
    }
  ),
  pushed(
    'cannot-render',
    { 'kustomization.yaml': { resources: ['web.yml'] } },
    {
      ...failsInTime,
      mustBeSeen: true,
      cause: 'deploy/template-error',
      says: [/web\.yml/]
    }
  ),
  pushed(
    'presync-hook-fails',
    hook('PreSync', 'migrate', (edit) => edit.run('echo "error: migration $((6*7)) failed"; exit 1')),
    {
      ...failsInTime,
      cause: 'crash/app-error',
      says: [/`PreSync` hook `job\/migrate`/, /migration 42 failed/, /rest of this commit is not deployed/]
    }
  ),
  pushed(
    'postsync-hook-fails',
    hook('PostSync', 'smoke', (edit) => edit.run('echo "error: got $((5*100))"; exit 1')),
    {
      ...failsInTime,
      cause: 'crash/app-error',
      says: [/`PostSync` hook `job\/smoke`/, /got 500/]
    }
  ),
  pushed(
    'hook-cannot-start',
    hook('PreSync', 'migrate', (edit) => edit.app({ image: 'registry.test/app:v22' })),
    {
      cause: 'image/not-found',
      says: [/hook `job\/migrate`/]
    }
  ),
  pushed(
    'hook-passes-on-a-retry',
    hook('PreSync', 'migrate', (edit) => {
      edit.run('[ -f /state/tried ] || { touch /state/tried; echo "error: the database is locked"; exit 1; }')
      edit.app({
        env: [{ name: 'NS', valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } }],
        volumeMounts: [{ name: 'state', mountPath: '/state', subPathExpr: '$(NS)' }]
      })
      edit.pod({ volumes: [{ name: 'state', hostPath: { path: '/run/hook-state', type: 'DirectoryOrCreate' } }] })
    }),
    { status: 'succeeded', says: [/app:v2/] }
  ),
  pushed(
    'sync-is-manual',
    { 'web.yaml': web('v2') },
    {
      meanwhile: (k) => k.kubectl('patch', 'application/shop', '--type=merge', '-p', '{"spec":{"syncPolicy":null}}'),
      inputs: { timeout: '25s' },
      status: 'timed-out',
      cause: 'rollout/not-deployed',
      says: [/because its sync is manual/]
    }
  )
]

const [OLD, NEW] = ['1', '2'].map((digit) => digit.repeat(40))
const at = (sha) => `main@sha1:${sha}`
const ready = (status, reason, message) => ({ type: 'Ready', status, reason, message, observedGeneration: 1 })
const applied = (sha) => ({
  observedGeneration: 1,
  lastAppliedRevision: at(sha),
  lastAttemptedRevision: at(sha),
  conditions: [ready('True', 'ReconciliationSucceeded', `Applied revision: ${at(sha)}`)]
})
const setStatus = (k, what, status) =>
  k.kubectl('patch', what, '--subresource=status', '--type=merge', '-p', JSON.stringify({ status }))

const kustomization = (name, status, { change = undefined, ...rest }) => ({
  name: `flux-${name}`,
  note: 'Constructed: a script played the controllers of Flux.',
  sameImage: true,
  workloads: ['kustomization/shop'],
  before: async (k) => {
    const make = await define(k, 'kustomize.toolkit.fluxcd.io/v1', 'Kustomization')
    await k.apply(make('shop', { path: './k8s', sourceRef: { kind: 'GitRepository', name: 'shop' } }))
    const entries = [{ id: `${k.namespace}_web_apps_Deployment` }]
    await setStatus(k, 'kustomization/shop', { ...applied(OLD), inventory: { entries } })
  },
  during: async (k) => {
    await k.sleep(8)
    if (change) await k.apply(change)
    await setStatus(k, 'kustomization/shop', status)
  },
  ...rest,
  inputs: { 'expect-revision': NEW, ...rest.inputs }
})

const flux = [
  kustomization('commit-arrives-late', applied(NEW), {
    change: web('v2'),
    status: 'succeeded',
    says: [/app:v2/, /`2222222`/]
  }),
  kustomization(
    'commit-never-arrives',
    {},
    {
      inputs: { timeout: '15s' },
      status: 'timed-out',
      cause: 'rollout/not-deployed',
      says: [/commit `2222222` was not synced; it is at commit `1111111`/]
    }
  ),
  kustomization('commit-fixes-a-named-workload', applied(NEW), {
    workloads: ['kustomization/shop', 'deploy/web'],
    beforeStep: (k) => k.apply(web('NOT VALID')),
    change: web('v2'),
    status: 'succeeded',
    says: [/app:v2/]
  }),
  kustomization('is-ready-with-a-missing-image', applied(NEW), { change: web('v22'), cause: 'image/not-found' }),
  kustomization(
    'cannot-build',
    {
      lastAttemptedRevision: at(NEW),
      conditions: [
        ready(
          'False',
          'BuildFailed',
          "kustomize build failed: accumulating resources from 'web.yml': no such file or directory"
        )
      ]
    },
    { cause: 'deploy/template-error', says: [/web\.yml/] }
  )
]

export default [...argoCd, ...flux]
