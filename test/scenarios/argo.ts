// Argo Rollouts. The pods are real, and test/cluster/argo-controller.js plays the controller.
// `measurements` is how each analysis ends.
import { check, editor, fromKey, object, workload } from './build.js'

const canary =
  (...steps) =>
  (edit) =>
    edit.spec({ replicas: 2, strategy: { canary: { steps: [{ setWeight: 50 }, ...steps] } } })
const ANALYSIS = { analysis: { templates: [{ templateName: 'error-rate' }] } }

const blueGreen = (settings) => async (edit, k) => {
  await k.apply(object('Service', 'web', { spec: { selector: { app: 'web' }, ports: [{ port: 8080 }] } }))
  edit.spec({ strategy: { blueGreen: { activeService: 'web', ...settings } } })
}

const wrongProbePort = (edit) => edit.app({ readinessProbe: check({}, { port: 8081 }) })

/** The template is in a Deployment without pods, and `change` edits that. */
const byReference = (change) => {
  const applyHolder = (k, ...changes) => {
    const holder = workload()
    holder.spec.replicas = 0
    for (const each of changes) each?.(editor(holder))
    return k.apply(holder)
  }
  return {
    base: async (edit, k) => {
      await applyHolder(k)
      const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' }
      edit.spec({ workloadRef, template: undefined, selector: undefined })
    },
    beforeStep: (k) => applyHolder(k, (edit) => edit.app({ image: 'registry.test/app:v2' }), change)
  }
}

export default [
  {
    name: 'argo-canary-pauses-for-longer-than-its-deadline',
    base: canary({ pause: { duration: '50s' } }, ANALYSIS),
    change: (edit) => edit.spec({ progressDeadlineSeconds: 40 }),
    measurements: { phase: 'Successful', values: ['[0.01]'] },
    status: 'succeeded',
    atLeast: 60,
    says: [/rolled out: 2 pods ready on `app:v2`/]
  },
  {
    name: 'argo-canary-awaits-promotion',
    base: canary({ pause: {} }),
    status: 'succeeded',
    warning: 'advice/awaits-promotion',
    says: [/waiting to be promoted at step 2 of 2: 1 new pod ready/, /kubectl argo rollouts promote web -n /]
  },
  {
    name: 'argo-blue-green-promotes-itself',
    base: blueGreen({ autoPromotionSeconds: 10 }),
    status: 'succeeded',
    atLeast: 9,
    never: [/promot/]
  },
  {
    name: 'argo-blue-green-awaits-promotion',
    base: blueGreen({ autoPromotionEnabled: false }),
    status: 'succeeded',
    warning: 'advice/awaits-promotion'
  },
  {
    name: 'argo-template-in-a-deployment',
    ...byReference(),
    workloads: ['deploy/web'],
    status: 'succeeded',
    says: [/1 pod ready on `app:v2`/, /only holds the pod template/]
  },
  {
    name: 'argo-came-along-and-outlasts-the-timeout',
    base: canary({ pause: { duration: '3600s' } }),
    before: (k) => k.apply(workload('Deployment', 'worker')),
    beforeStep: (k) => k.kubectl('wait', '--for=jsonpath={.status.phase}=Paused', 'rollout/web', '--timeout=120s'),
    workloads: ['rollout.argoproj.io/web', 'deployment.apps/worker'],
    inputs: { timeout: '10s' },
    status: 'succeeded',
    warning: 'advice/still-rolling-out',
    says: [/web` is not finished/]
  },
  {
    name: 'argo-analysis-outlasts-the-timeout',
    base: canary(ANALYSIS),
    inputs: { timeout: '40s' },
    status: 'timed-out',
    cause: 'rollout/timeout-too-short',
    says: [/waiting for analysis/],
    never: [/undo/]
  },
  {
    name: 'argo-analysis-fails',
    base: canary(ANALYSIS),
    measurements: { phase: 'Failed', values: ['[0.21]', '[0.34]'] },
    cause: 'rollout/aborted',
    says: [/metric `error-rate` failed/, /result\[0\] < 0.05/, /\[0.34\]/, /argo rollouts undo web --to-revision=1/],
    never: [/tangerine/]
  },
  {
    name: 'argo-analysis-cannot-measure',
    base: canary(ANALYSIS),
    measurements: { phase: 'Error', message: 'dial tcp: lookup prometheus: no such host' },
    cause: 'rollout/aborted',
    says: [/could not be measured/, /no such host/, /argo rollouts retry rollout web/]
  },
  {
    name: 'argo-analysis-is-inconclusive',
    base: canary(ANALYSIS),
    measurements: { phase: 'Inconclusive', values: ['[NaN]'] },
    cause: 'rollout/inconclusive',
    says: [/argo rollouts abort web/, /argo rollouts promote web/]
  },
  {
    name: 'argo-aborts-a-crash-at-its-deadline',
    base: canary({ pause: {} }),
    change: (edit) => {
      edit.spec({ progressDeadlineSeconds: 30, progressDeadlineAbort: true })
      edit.run('echo "Error: schema $((40 + 2)) is unknown"; exit 1')
    },
    // The controller must abort first, also on a busy machine.
    inputs: { grace: '2m' },
    cause: 'rollout/aborted',
    says: [/schema 42 is unknown/],
    never: [/retry rollout/]
  },
  {
    name: 'argo-service-is-missing',
    base: blueGreen(),
    change: (edit) => edit.spec({ strategy: { blueGreen: { activeService: 'web-active' } } }),
    cause: 'rollout/invalid-spec',
    says: [/service "web-active" not found/],
    never: [/undo/, /dnsPolicy/]
  },
  { name: 'argo-paused', change: (edit) => edit.spec({ paused: true }), cause: 'rollout/paused', cured: true },
  { name: 'argo-probe-has-the-wrong-port', change: wrongProbePort, cause: 'readiness/wrong-port', cured: true },
  {
    name: 'argo-probe-in-a-deployment-has-the-wrong-port',
    ...byReference(wrongProbePort),
    cause: 'readiness/wrong-port',
    says: [/patch deployment\/web/],
    cured: true
  },
  {
    name: 'argo-config-map-key-is-misspelled',
    base: (_, k) => k.apply(object('ConfigMap', 'settings', { data: { LOG_LEVEL: 'info' } })),
    change: (edit) => edit.app({ env: [fromKey('LOG_LEVEL', 'configMap', 'settings', 'LOG_LEVL')] }),
    cause: 'config/missing-key',
    cured: true
  },
  {
    name: 'argo-quota-has-no-room-for-the-surge-pod',
    before: (k) => k.apply(object('ResourceQuota', 'team', { spec: { hard: { pods: '1' } } })).then(() => k.sleep(3)),
    cause: 'create/quota',
    says: [/strategy\/canary\/maxSurge/],
    cured: true
  }
].map((scenario) => ({
  kind: 'Rollout',
  note: 'Constructed in part: a script played the controller of Argo Rollouts.',
  ...scenario
}))
