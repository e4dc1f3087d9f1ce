import { check, deadline, object, SERVE } from './build.js'

const HOST = 'kubernetes.io/hostname'
const near = (app) => ({
  requiredDuringSchedulingIgnoredDuringExecution: [{ labelSelector: { matchLabels: { app } }, topologyKey: HOST }]
})
const claim = (name, spec) =>
  object('PersistentVolumeClaim', name, {
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...spec }
  })
const useClaim = (claimName) => (edit) => edit.mount({ name: 'data', persistentVolumeClaim: { claimName } }, '/data')

export default [
  {
    name: 'requests-fit-no-node',
    change: (edit) => edit.app({ resources: { requests: { memory: '900Gi' } } }),
    cause: 'scheduling/insufficient-resources',
    says: [/900Gi/],
    cured: true
  },
  {
    name: 'no-room-for-the-surge-pod',
    base: async (edit, k) => {
      const [node] = (await k.get('nodes')).items
      edit.app({ resources: { requests: { cpu: `${node.status.capacity.cpu * 550}m` } } })
    },
    cause: 'scheduling/no-surge-headroom',
    says: [/downtime/, /probably not the cause/],
    cured: true
  },
  {
    name: 'node-selector-matches-nothing',
    change: (edit) => edit.pod({ nodeSelector: { pool: 'gpu' } }),
    cause: 'scheduling/node-selector',
    says: [/pool=gpu/],
    cured: true
  },
  {
    name: 'toleration-dropped',
    alone: true,
    base: async (edit, k) => {
      await k.kubectl('taint', 'nodes', '--all', 'dedicated=web:NoSchedule')
      k.cleanUp('taint', 'nodes', '--all', 'dedicated-')
      edit.pod({ tolerations: [{ key: 'dedicated', operator: 'Exists' }] })
    },
    change: (edit) => edit.pod({ tolerations: undefined }),
    cause: 'scheduling/taint',
    cured: true
  },
  {
    name: 'anti-affinity-with-the-old-pod',
    base: (edit) => edit.pod({ affinity: { podAntiAffinity: near('web') } }),
    cause: 'scheduling/anti-affinity',
    cured: true
  },
  {
    name: 'spread-over-a-missing-label',
    change: (edit) =>
      edit.pod({
        topologySpreadConstraints: [
          {
            maxSkew: 1,
            topologyKey: 'example.com/rack',
            whenUnsatisfiable: 'DoNotSchedule',
            labelSelector: { matchLabels: { app: 'web' } }
          }
        ]
      }),
    cause: 'scheduling/topology-spread',
    cured: true
  },
  {
    name: 'host-port-held-by-the-old-pod',
    base: (edit) => edit.app({ ports: [{ containerPort: 8080, hostPort: 18471 }] }),
    cause: 'scheduling/host-port',
    cured: true
  },
  {
    name: 'scheduling-gate',
    base: deadline(20),
    change: (edit) => edit.pod({ schedulingGates: [{ name: 'example.com/budget' }] }),
    cause: 'scheduling/gated',
    cured: true
  },
  {
    name: 'affinity-to-a-missing-pod',
    change: (edit) => edit.pod({ affinity: { podAffinity: near('cache') } }),
    cause: 'scheduling/unschedulable',
    cured: true
  },
  {
    name: 'unknown-scheduler',
    base: deadline(20),
    change: (edit) => edit.pod({ schedulerName: 'volcano' }),
    cause: 'scheduling/unschedulable',
    says: [/volcano/],
    cured: true
  },
  { name: 'claim-missing', change: useClaim('uploads'), cause: 'volume/missing-claim', says: [/uploads/] },
  {
    name: 'claim-of-an-unknown-class',
    before: (k) => k.apply(claim('uploads', { storageClassName: 'fast' })),
    change: useClaim('uploads'),
    cause: 'volume/unbound-claim',
    says: [/`fast`, which doesn't exist/]
  },
  {
    name: 'claim-held-by-the-old-pod',
    base: async (edit, k) => {
      const shared = { accessModes: ['ReadWriteOncePod'], storageClassName: k.tag }
      await k.applyToCluster(
        object('PersistentVolume', k.tag, {
          spec: { ...shared, capacity: { storage: '1Gi' }, hostPath: { path: '/run/held', type: 'DirectoryOrCreate' } }
        })
      )
      await k.apply(claim('data', shared))
      useClaim('data')(edit)
    },
    cause: 'volume/held-by-old-pod',
    cured: true
  },
  {
    name: 'host-path-missing',
    base: deadline(20),
    change: (edit) => edit.mount({ name: 'certs', hostPath: { path: '/run/none', type: 'Directory' } }, '/certs'),
    cause: 'volume/mount-failed'
  },
  {
    name: 'runtime-not-installed',
    base: deadline(20),
    before: (k) => k.applyToCluster(object('RuntimeClass', k.tag, { handler: 'kata' }, 'node.k8s.io/v1')),
    change: (edit, k) => edit.pod({ runtimeClassName: k.tag }),
    cause: 'node/sandbox-failed'
  },
  {
    name: 'evicted-for-its-disk-use',
    base: deadline(150),
    change: (edit) => {
      edit.app({
        resources: { limits: { 'ephemeral-storage': '1Mi' } },
        readinessProbe: check({ initialDelaySeconds: 100 })
      })
      edit.run(`dd if=/dev/zero of=/tmp/cache bs=1M count=5; ${SERVE}`)
    },
    cause: 'node/evicted'
  },
  {
    // With no grace, since the ReplicaSet makes new pods as fast as the kubelet rejects them.
    name: 'kubelet-rejects-a-sysctl',
    alone: true,
    change: (edit) => edit.pod({ securityContext: { sysctls: [{ name: 'net.core.somaxconn', value: '1024' }] } }),
    inputs: { grace: '0' },
    cause: 'node/rejected',
    says: [/SysctlForbidden/],
    cured: true
  },
  {
    name: 'node-never-answers',
    base: deadline(25),
    change: (edit) => edit.pod({ nodeName: 'retired-1' }),
    cause: 'node/not-ready'
  }
]
