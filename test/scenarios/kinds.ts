import { check, editor, SERVE, shell, untilPods, workload } from './build.js'

const job = (scenario) => ({ kind: 'Job', first: true, ...scenario })
/** A Job that fails on the image of the release before, and that `withJobs` selects. */
const failMigration = async (k) => {
  const migration = workload('Job', 'migrate')
  migration.metadata.labels = { part: 'shop' }
  editor(migration).spec({ backoffLimit: 0 })
  editor(migration).run('echo "error: column $(echo total) exists"; exit 1')
  await k.apply(migration)
  await k.kubectl('wait', '--for=condition=Failed', '--timeout=120s', 'job/migrate')
}
const withJobs = { selector: 'part=shop', 'expect-image': 'app:v2' }

export default [
  {
    name: 'statefulset-with-min-ready-seconds',
    kind: 'StatefulSet',
    base: (edit) => edit.spec({ replicas: 2 }),
    change: (edit) => edit.spec({ minReadySeconds: 8 }),
    status: 'succeeded'
  },
  {
    name: 'statefulset-with-a-partition',
    kind: 'StatefulSet',
    base: (edit) => edit.spec({ replicas: 2 }),
    change: (edit) => edit.spec({ updateStrategy: { rollingUpdate: { partition: 1 } } }),
    status: 'succeeded',
    says: [/`partition` is 1/]
  },
  {
    name: 'statefulset-behind-a-slow-old-pod',
    kind: 'StatefulSet',
    before: (k) =>
      k
        .kubectl(
          'patch',
          'sts/web',
          '-p',
          JSON.stringify({
            spec: { template: { spec: { containers: [{ name: 'app', args: shell(`sleep 65; ${SERVE}`) }] } } }
          })
        )
        .then(() => k.sleep(10)),
    change: (edit) => edit.app({ args: shell(SERVE) }),
    status: 'succeeded'
  },
  {
    name: 'statefulset-wrong-port',
    kind: 'StatefulSet',
    base: (edit) => edit.spec({ replicas: 2 }),
    change: (edit) => edit.app({ readinessProbe: check({}, { port: 80 }) }),
    cause: 'readiness/wrong-port',
    says: [/Partly serving/, /delete pod web-1/],
    cured: true
  },
  {
    name: 'statefulset-held-by-a-broken-pod',
    kind: 'StatefulSet',
    before: (k) =>
      k.kubectl('set', 'image', 'sts/web', 'app=registry.test/app:gone').then(() => untilPods(/ImagePull/)(k)),
    cause: 'rollout/stale-pod',
    cured: true
  },
  {
    name: 'statefulset-held-by-a-crashing-pod',
    kind: 'StatefulSet',
    before: async (k) => {
      const broken = workload('StatefulSet')
      editor(broken).run('echo "error: unknown option $(echo --turbo)"; exit 1')
      // With a restart, since the pod of v1 can show Error too as it stops.
      await k.apply(broken).then(() => untilPods(/(CrashLoopBackOff|Error) +[1-9]/)(k))
    },
    cause: 'rollout/stale-pod',
    says: [/delete pod web-0/],
    never: [/may still finish/, /rollout undo/],
    cured: true
  },
  {
    name: 'statefulset-on-delete',
    kind: 'StatefulSet',
    base: (edit) => edit.spec({ replicas: 2 }),
    change: (edit) => edit.spec({ updateStrategy: { type: 'OnDelete', rollingUpdate: null } }),
    cause: 'rollout/stale-pod',
    says: [/OnDelete/],
    cured: true
  },
  {
    name: 'statefulset-refused',
    kind: 'StatefulSet',
    change: (edit) => edit.pod({ priorityClassName: 'urgent' }),
    cause: 'create/missing-class',
    cured: true
  },
  { name: 'daemonset-healthy', kind: 'DaemonSet', status: 'succeeded' },
  {
    name: 'daemonset-taken-off-every-node',
    kind: 'DaemonSet',
    change: (edit) => edit.pod({ nodeSelector: { os: 'linus' } }),
    cause: 'scheduling/node-selector',
    cured: true
  },
  {
    name: 'daemonset-for-nodes-yet-to-come',
    kind: 'DaemonSet',
    first: true,
    change: (edit) => edit.pod({ nodeSelector: { gpu: 'yes' } }),
    status: 'succeeded',
    warning: 'advice/zero-replicas'
  },
  {
    name: 'daemonset-wrong-path',
    kind: 'DaemonSet',
    change: (edit) => edit.app({ readinessProbe: check({}, { path: '/up' }) }),
    cause: 'readiness/wrong-path',
    cured: true
  },
  job({
    name: 'job-retries-then-completes',
    change: (edit) => {
      edit.spec({ backoffLimit: 6 })
      edit.pod({ restartPolicy: 'OnFailure' })
      edit.mount({ name: 'state', emptyDir: {} }, '/state')
      edit.run('echo x >>/state/tries; [ $(wc -l </state/tries) -gt 4 ]')
    },
    status: 'succeeded'
  }),
  job({ name: 'job-runs-for-a-while', change: (edit) => edit.run('sleep 20'), status: 'succeeded' }),
  job({
    name: 'job-deleted-on-completion',
    change: (edit) => {
      edit.spec({ ttlSecondsAfterFinished: 0 })
      edit.run('sleep 12')
    },
    status: 'succeeded'
  }),
  job({
    name: 'job-gone-before-the-step',
    change: (edit) => {
      edit.spec({ ttlSecondsAfterFinished: 0 })
      edit.run('sleep 3')
    },
    beforeStep: (k) => k.kubectl('wait', '--for=delete', '--timeout=90s', 'job/web'),
    status: 'succeeded'
  }),
  job({
    name: 'job-fails',
    change: (edit) => edit.run('echo "error: table $(echo orders) is locked"; exit 1'),
    cause: 'crash/app-error',
    says: [/table orders is locked/, /BackoffLimitExceeded/]
  }),
  job({
    name: 'job-fails-and-loses-its-pod',
    change: (edit) => {
      edit.spec({ backoffLimit: 2 })
      edit.pod({ restartPolicy: 'OnFailure' })
      edit.run('sleep 2; echo "error: table $(echo orders) is locked"; exit 1')
    },
    cause: 'crash/app-error',
    says: [/table orders is locked/]
  }),
  job({
    name: 'job-outlives-its-deadline',
    change: (edit) => {
      edit.spec({ activeDeadlineSeconds: 30 })
      edit.run('echo "waiting for a lock on $(echo orders)"; sleep 600')
    },
    cause: 'rollout/deadline-too-short',
    says: [/activeDeadlineSeconds/, /waiting for a lock on orders/]
  }),
  {
    name: 'job-on-another-tag-fails',
    beforeStep: failMigration,
    inputs: withJobs,
    cause: 'crash/app-error',
    says: [/column total exists/]
  },
  {
    name: 'job-on-another-tag-failed-earlier',
    before: (k) => failMigration(k).then(() => k.sleep(65)),
    inputs: withJobs,
    status: 'succeeded',
    says: [/Not followed/, /migrate`: it failed/]
  },
  job({
    name: 'job-image-missing',
    change: (edit) => edit.app({ image: 'registry.test/app:v9' }),
    cause: 'image/not-found',
    never: [/ patch /]
  }),
  job({
    name: 'job-fails-beside-a-sidecar',
    change: (edit) => {
      edit.run('echo "error: $(echo bad) password"; exit 1')
      edit.template.spec.containers.push({ name: 'cloud-sql-proxy', image: 'registry.test/app:v1' })
    },
    cause: 'crash/app-error',
    within: 30,
    says: [/error: bad password/, /keeps the pod running/]
  }),
  {
    name: 'statefulset-that-never-worked',
    kind: 'StatefulSet',
    first: true,
    before: async (k) => {
      const broken = workload('StatefulSet')
      editor(broken).app({ image: 'registry.test/app:gone' })
      await k.apply(broken).then(() => untilPods(/ImagePull/)(k))
    },
    change: (edit) => edit.app({ image: 'registry.test/app:v9' }),
    beforeStep: (k) => k.kubectl('delete', 'pod', 'web-0'),
    cause: 'image/not-found',
    never: [/rollout undo/]
  },
  job({
    name: 'job-held-by-a-sidecar',
    change: (edit) => {
      edit.run('true')
      edit.template.spec.containers.push({ name: 'cloud-sql-proxy', image: 'registry.test/app:v1' })
    },
    cause: 'rollout/sidecar-holds-job'
  })
]
