import { check, deadline, fromKey, object, SERVE } from './build.js'
import { quota } from './creation.js'
import { expired } from './rollout.js'

export default [
  {
    name: 'three-replicas',
    short: true,
    base: (edit) => edit.spec({ replicas: 3 }),
    says: [/rolled out: 3 pods ready on `app:v2`/],
    never: [/nothing/]
  },
  {
    name: 'nothing-changed',
    sameImage: true,
    beforeStep: (k) => k.sleep(3),
    warning: 'advice/nothing-rolled-out',
    says: [/^### .*nothing was rolled out/],
    within: 1
  },
  { name: 'only-an-empty-field-changed', sameImage: true, change: (edit) => edit.app({ securityContext: {} }) },
  { name: 'liveness-probe-added', change: (edit) => edit.app({ livenessProbe: check({}, { path: '/index.html' }) }) },
  {
    name: 'first-probe-on-a-slow-app',
    base: (edit) => edit.app({ readinessProbe: undefined }),
    change: (edit) => {
      edit.app({ readinessProbe: check() })
      edit.run(`sleep 55; ${SERVE}`)
    }
  },
  {
    name: 'slow-app-moves-its-port',
    change: (edit) => {
      edit.app({ readinessProbe: check({}, { port: 9090 }), ports: [{ containerPort: 9090 }] })
      edit.run('sleep 55; exec httpd -f -p 9090 -h /www')
    }
  },
  {
    name: 'new-path-warms-up-after-a-slow-start',
    change: (edit) => {
      edit.app({ readinessProbe: check({ periodSeconds: 5 }, { path: '/warm' }) })
      edit.run(`sleep 45; (sleep 15; touch /www/warm) & ${SERVE}`)
    }
  },
  {
    name: 'secret-for-a-volume-arrives-late',
    change: (edit) => edit.mount({ name: 'tls', secret: { secretName: 'tls' } }, '/tls'),
    during: (k) => k.sleep(38).then(() => k.apply(object('Secret', 'tls', { stringData: { crt: 'in-time' } })))
  },
  { name: 'scaled-to-zero', change: (edit) => edit.spec({ replicas: 0 }), warning: 'advice/zero-replicas' },
  {
    name: 'latest-tag',
    change: (edit) => edit.app({ image: 'registry.test/app:latest' }),
    warning: 'advice/mutable-tag'
  },
  {
    name: 'no-readiness-probe',
    change: (edit) => edit.app({ readinessProbe: undefined }),
    warning: 'advice/no-readiness-probe',
    says: [/counts a pod as ready as soon as it starts/],
    atLeast: 20
  },
  {
    name: 'unchanged-sidecar-without-a-probe',
    base: (edit) => edit.template.spec.containers.push({ name: 'proxy', image: 'busybox', command: ['sleep', '3600'] }),
    within: 25
  },
  {
    // Its recording has no EndpointSlices, so the finding is not certain. With them it is traffic-label-changed.
    name: 'label-that-a-service-selects-changed',
    replayOnly: true,
    base: (edit) => Object.assign(edit.template.metadata.labels, { tier: 'front' }),
    before: (k) => k.apply(object('Service', 'shop', { spec: { selector: { tier: 'front' }, ports: [{ port: 80 }] } })),
    change: (edit) => Object.assign(edit.template.metadata.labels, { tier: 'frontend' }),
    warning: 'advice/no-service-match'
  },
  { name: 'slow-start', change: (edit) => edit.run(`echo "metrics listening on :9090"; sleep 65; ${SERVE}`) },
  {
    name: 'slow-start-with-a-new-path',
    change: (edit) => {
      edit.app({ readinessProbe: check({}, { path: '/index.html' }) })
      edit.run(`sleep 65; ${SERVE}`)
    }
  },
  {
    name: 'controller-gives-up-on-a-slow-start',
    base: deadline(20),
    change: (edit) => {
      edit.app({ startupProbe: check({ failureThreshold: 45 }) })
      edit.run(`sleep 40; ${SERVE}`)
    },
    warning: 'rollout/deadline-too-short',
    says: [/controller's deadline ran out/, /progressDeadlineSeconds: 120/]
  },
  {
    name: 'deadline-barely-enough',
    change: (edit) => edit.spec({ minReadySeconds: 26, progressDeadlineSeconds: 30 }),
    warning: 'rollout/deadline-too-short'
  },
  {
    name: 'old-pod-takes-its-grace-period',
    base: (edit) => {
      edit.spec({ strategy: { type: 'Recreate' }, progressDeadlineSeconds: 20 })
      edit.pod({ terminationGracePeriodSeconds: 50 })
      edit.run('httpd -p 8080 -h /www; while true; do sleep 1; done')
    },
    change: (edit) => edit.pod({ terminationGracePeriodSeconds: 1 })
  },
  {
    name: 'host-port-frees-when-the-old-pod-has-stopped',
    base: (edit) => {
      edit.spec({ strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } } })
      edit.pod({ terminationGracePeriodSeconds: 60 })
      edit.app({ ports: [{ containerPort: 8080, hostPort: 18472 }] })
      edit.run('httpd -p 8080 -h /www; while true; do sleep 1; done')
    },
    change: (edit) => edit.pod({ terminationGracePeriodSeconds: 1 })
  },
  {
    name: 'quota-slows-the-surge',
    base: (edit) => edit.spec({ replicas: 2, strategy: { rollingUpdate: { maxSurge: 2, maxUnavailable: 0 } } }),
    before: quota({ pods: '3' }),
    change: (edit) => edit.run(`sleep 50; ${SERVE}`)
  },
  {
    name: 'undo-after-an-expired-rollout',
    base: (edit) => {
      edit.spec({ progressDeadlineSeconds: 25, strategy: { type: 'Recreate' } })
      edit.run(`sleep 6; ${SERVE}`)
    },
    change: (edit) => edit.app({ image: 'registry.test/app:gone' }),
    beforeStep: (k) => expired(k).then(() => k.kubectl('rollout', 'undo', 'deploy/web')),
    never: [/controller's deadline ran out/, /nothing was rolled out/]
  },
  {
    name: 'scaled-during-the-rollout',
    change: (edit) => edit.run(`sleep 12; ${SERVE}`),
    during: (k) => k.sleep(8).then(() => k.kubectl('scale', 'deploy/web', '--replicas=2'))
  },
  {
    name: 'secret-arrives-late',
    change: (edit) => edit.app({ env: [fromKey('KEY', 'secret', 'api', 'key')] }),
    during: (k) => k.sleep(20).then(() => k.apply(object('Secret', 'api', { stringData: { key: 'in-time' } })))
  },
  {
    name: 'image-pushed-late',
    change: (edit, k) => edit.app({ image: `registry.test/late:${k.tag}` }),
    during: (k) => k.sleep(8).then(() => k.push('late', k.tag))
  },
  { name: 'pull-secret-missing-but-not-needed', change: (edit) => edit.pod({ imagePullSecrets: [{ name: 'none' }] }) },
  {
    name: 'crashes-three-times-then-starts',
    change: (edit) => {
      edit.mount({ name: 'state', emptyDir: {} }, '/state')
      edit.run(
        `echo x >>/state/tries; [ $(wc -l </state/tries) -gt 3 ] || { echo "error: no database yet"; exit 1; }; ${SERVE}`
      )
    }
  },
  {
    // The lab has no autoscaler, so this writes its event, and later makes the node fit.
    name: 'autoscaler-brings-a-node',
    change: (edit, k) => edit.pod({ nodeSelector: { [k.tag]: 'yes' } }),
    during: async (k) => {
      await k.sleep(8)
      const { name, uid } = (await k.get('pods', '--field-selector=status.phase=Pending')).items[0].metadata
      const now = new Date().toISOString()
      const involvedObject = { apiVersion: 'v1', kind: 'Pod', namespace: k.namespace, name, uid }
      await k.apply(
        object('Event', 'nominated', {
          involvedObject,
          type: 'Normal',
          reason: 'Nominated',
          message: 'Pod should schedule on: nodeclaim/default-x7k2p',
          firstTimestamp: now,
          lastTimestamp: now
        })
      )
      await k.sleep(55)
      await k.kubectl('label', 'nodes', '--all', `${k.tag}=yes`)
    }
  },
  {
    name: 'expected-image-arrives-late',
    sameImage: true,
    inputs: { 'expect-image': 'app:v2' },
    during: (k) => k.sleep(12).then(() => k.kubectl('set', 'image', 'deploy/web', 'app=registry.test/app:v2')),
    says: [/app:v2/],
    atLeast: 4
  },
  {
    name: 'expected-annotation-arrives-late',
    sameImage: true,
    inputs: { 'expect-annotation': 'example.com/commit=4f2a91c' },
    during: (k) => k.sleep(12).then(() => k.kubectl('annotate', 'deploy/web', 'example.com/commit=4f2a91c')),
    atLeast: 4
  }
]
