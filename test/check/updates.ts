// Scenarios for `check` alone, on what a deploy makes of an object that is there already.
import { editor, fromKey, object, workload } from '../scenarios/build.js'

const UPGRADE = 'helm upgrade --install shop ./chart -n $NS'
const list = (items) => ({ apiVersion: 'v1', kind: 'List', items })

/** An earlier deploy applied `was`, and this one applies `now`. */
function applying(name, was, now, { flags = '', ...rest } = {}) {
  return {
    name,
    earlierStep: was.length ? `kubectl apply -n $NS ${flags} -f was.json` : undefined,
    command: `kubectl apply -n $NS ${flags} -f now.json`,
    files: { 'was.json': list(was), 'now.json': list(now) },
    status: rest.cause ? 'failed' : 'succeeded',
    ...rest
  }
}

function worker(change, kind = 'Deployment') {
  const subject = workload(kind, 'worker')
  change?.(editor(subject))
  return subject
}

const service = (spec, name = 'shop') =>
  object('Service', name, { spec: { selector: { app: 'web' }, ports: [{ port: 8080 }], ...spec } })
const [TCP, UDP] = ['TCP', 'UDP'].map((protocol) => ({ name: protocol.toLowerCase(), port: 8080, protocol }))
const exposed = (name, nodePort) => service({ type: 'NodePort', ports: [{ port: 8080, nodePort }] }, name)
const repeating = worker(({ app }) => app({ env: ['info', 'debug'].map((value) => ({ name: 'LOG', value })) }))
const annotated = (key, value) => ({
  ...service(),
  metadata: { name: 'shop', annotations: { [`service.kubernetes.io/${key}`]: value } }
})
const withoutLabels = worker(({ template }) => Object.assign(template.metadata, { labels: null }), 'Job')
const CLAIM = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } }
const claim = (spec) => object('PersistentVolumeClaim', 'uploads', { spec: { ...CLAIM, ...spec } })
const recreated = worker(({ spec }) => spec({ strategy: { type: 'Recreate' } }))
const secret = (fields) => object('Secret', 'db', fields)
const readsLogin = worker(({ app }) => app({ env: [fromKey('LOGIN', 'secret', 'db', 'login')] }))
const requesting = worker(({ app }) => app({ resources: { requests: { cpu: '5m' } } }))
const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'worker' }
const autoscaler = (version) =>
  object('HorizontalPodAutoscaler', 'scale', { spec: { maxReplicas: 3, scaleTargetRef } }, `autoscaling/${version}`)
const mounting = (claimName) => (edit) => edit.mount({ name: 'data', persistentVolumeClaim: { claimName } }, '/data')
const withClaims = worker((edit) => {
  mounting('data')(edit)
  edit.spec({ volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: CLAIM }] })
}, 'StatefulSet')
const backup = (claimName) => {
  const job = workload('Job', 'backup')
  mounting(claimName)(editor(job))
  return object('CronJob', 'backup', { spec: { schedule: '0 3 1 1 *', jobTemplate: { spec: job.spec } } }, 'batch/v1')
}

/** The chart asks the cluster, and the upgrade drops its template `gone`. */
function withLookup(name, gone, queue, rest) {
  const asks = '{{ lookup `v1` `Secret` .Release.Namespace `other` | len }}'
  return {
    name,
    helm: true,
    earlierStep: `${UPGRADE} --wait; rm chart/templates/${gone}.yaml; cp later.json chart/templates/later.yaml`,
    command: UPGRADE,
    files: {
      'chart/templates/worker.yaml': worker(({ app }) =>
        app({ env: [fromKey('Q', 'configMap', 'settings', 'queue')] })
      ),
      'chart/templates/later.yaml': object('ConfigMap', 'settings', { data: { queue: asks } }),
      'later.json': object('ConfigMap', queue, { data: { other: asks } })
    },
    status: 'succeeded',
    ...rest
  }
}

export const updates = [
  applying(
    'load-balancer-goes-with-its-source-ranges',
    [service({ type: 'LoadBalancer', loadBalancerSourceRanges: ['10.0.0.0/8'] })],
    [service({ type: 'ClusterIP' })]
  ),
  applying('claim-loses-its-class', [claim({ storageClassName: 'fast' })], [claim()], {
    cause: 'deploy/immutable-field'
  }),
  applying(
    'service-swaps-an-annotation',
    [annotated('topology-aware-hints', 'auto')],
    [annotated('topology-mode', 'Auto')]
  ),
  applying('job-with-empty-labels-stays', [withoutLabels], [withoutLabels], { flags: '--server-side' }),
  applying('unknown-field-on-the-server', [worker()], [worker(({ spec }) => spec({ replica: 2 }))], {
    flags: '--server-side',
    cause: 'deploy/invalid-manifest'
  }),
  applying(
    'statefulset-keeps-its-default-partition',
    [worker(undefined, 'StatefulSet')],
    [worker(({ spec }) => spec({ updateStrategy: { type: 'OnDelete' } }), 'StatefulSet')],
    { cause: 'deploy/invalid-manifest' }
  ),
  applying('strategy-becomes-recreate', [worker()], [recreated]),
  applying('strategy-becomes-recreate-on-the-server', [worker()], [recreated], {
    flags: '--server-side',
    cause: 'deploy/invalid-manifest'
  }),
  applying(
    'stated-strategy-becomes-recreate-on-the-server',
    [worker(({ spec }) => spec({ strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: 1 } } }))],
    [recreated],
    { flags: '--server-side' }
  ),
  {
    ...applying('strategy-becomes-recreate-in-the-first-apply-on-the-server', [worker()], [recreated]),
    command: 'kubectl apply -n $NS --server-side --force-conflicts -f now.json',
    status: 'failed',
    cause: 'deploy/invalid-manifest'
  },
  applying('new-workload-repeats-a-variable', [], [repeating]),
  applying('new-workload-repeats-a-variable-on-the-server', [], [repeating], {
    flags: '--server-side',
    cause: 'deploy/invalid-manifest'
  }),
  applying('node-port-moves', [exposed('a', 31761)], [service({}, 'a'), exposed('b', 31761)]),
  applying('node-port-is-freed-too-late', [exposed('a', 31762)], [exposed('b', 31762), service({}, 'a')], {
    cause: 'deploy/conflict'
  }),
  applying('node-port-is-taken-twice', [], [exposed('a', 31763), exposed('b', 31763)], { cause: 'deploy/conflict' }),
  applying('port-gets-a-second-protocol', [service({ ports: [TCP] })], [service({ ports: [TCP, UDP] })], {
    warning: 'advice/broken-route'
  }),
  applying('key-has-no-value', [], [secret({ data: { login: null } }), readsLogin], { cause: 'config/missing-key' }),
  applying('secret-loses-its-last-key', [secret({ data: { login: btoa('heron') } }), readsLogin], [secret()], {
    cause: 'config/missing-key',
    beforeStep: (k) => k.kubectl('rollout', 'status', 'deployment/worker')
  }),
  applying(
    'secret-keeps-a-key-of-its-string-data',
    [secret({ stringData: { login: 'heron' } }), readsLogin],
    [secret({ stringData: { user: 'heron' } })]
  ),
  ...['v1', 'v2'].map((version) =>
    applying(
      `default-metric-of-${version}-loses-its-request`,
      [requesting, autoscaler(version)],
      [worker(), autoscaler(version)],
      {
        cause: 'release/autoscaler'
      }
    )
  ),
  applying('cronjob-mounts-the-claim-of-a-statefulset', [], [withClaims, backup('data-worker-0')]),
  applying('cronjob-mounts-the-claim-of-no-statefulset', [], [withClaims, backup('data-db-0')], {
    cause: 'volume/missing-claim'
  }),
  withLookup('chart-with-a-lookup-drops-a-worker-and-its-key', 'worker', 'settings'),
  withLookup('chart-with-a-lookup-drops-what-a-worker-needs', 'later', 'renamed', {
    warning: 'config/missing-configmap'
  }),
  {
    name: 'upgrade-would-reuse-the-last-values',
    helm: true,
    earlierStep: `${UPGRADE} --set team=shop`,
    command: UPGRADE,
    isRefused: true,
    status: 'error',
    cause: 'input/invalid'
  },
  {
    name: 'upgrade-with-an-empty-file-would-reuse-the-last-values',
    helm: true,
    earlierStep: `${UPGRADE} --set team=shop; echo '# none' > empty.yaml`,
    command: `${UPGRADE} -f empty.yaml`,
    isRefused: true,
    status: 'error',
    cause: 'input/invalid'
  },
  {
    name: 'upgrade-has-values-that-are-not-yaml',
    helm: true,
    earlierStep: `${UPGRADE} --set team=shop; echo 'team: "shop' > open.yaml`,
    command: `${UPGRADE} -f open.yaml`,
    status: 'failed',
    cause: 'deploy/template-error'
  },
  {
    name: 'chart-with-a-lookup-keeps-an-immutable-secret',
    helm: true,
    earlierStep: UPGRADE,
    command: UPGRADE,
    files: {
      'chart/templates/db.yaml': secret({
        immutable: true,
        data: {
          login: '{{ dig `data` `login` (randAlpha 12 | b64enc) (lookup `v1` `Secret` .Release.Namespace `db`) }}'
        }
      })
    },
    status: 'succeeded'
  },
  {
    name: 'upgrade-resets-the-last-values',
    helm: true,
    earlierStep: `${UPGRADE} --set team=shop`,
    command: `${UPGRADE} --reset-values`,
    status: 'succeeded'
  }
]
