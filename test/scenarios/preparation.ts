import { answering, deadline, fromKey, object, shell } from './build.js'

const image = (name) => (edit) => edit.app({ image: name })
const settings = (k) => k.apply(object('ConfigMap', 'settings', { data: { log_level: 'debug-of-the-configmap' } }))
const credentials = (k) => k.apply(object('Secret', 'db', { stringData: { password: 'never-read-7731' } }))

export default [
  {
    name: 'image-not-found',
    change: image('registry.test/app:v2.0.1-401'),
    cause: 'image/not-found',
    says: [/app:v2\.0\.1-401/, /--to-revision=1/]
  },
  {
    name: 'image-not-found-in-init-container',
    change: (edit) => edit.pod({ initContainers: [{ name: 'migrate', image: 'registry.test/migrations:7' }] }),
    cause: 'image/not-found',
    says: [/init container `migrate`/]
  },
  {
    name: 'image-not-found-after-a-bad-deploy',
    before: (k) => k.kubectl('set', 'image', 'deploy/web', 'app=registry.test/app:gone').then(() => k.sleep(4)),
    change: image('registry.test/app:v9'),
    cause: 'image/not-found',
    says: [/--to-revision=1/, /- app\.image: registry\.test\/app:v1/]
  },
  {
    name: 'image-not-found-after-two-recreates',
    base: (edit) => edit.spec({ strategy: { type: 'Recreate' } }),
    before: (k) => k.kubectl('set', 'image', 'deploy/web', 'app=registry.test/app:gone').then(() => k.sleep(12)),
    change: image('registry.test/app:v9'),
    cause: 'image/not-found',
    says: [/--to-revision=1/, /Not serving/]
  },
  {
    name: 'image-private',
    change: image('private.test/app:v2'),
    cause: 'image/unauthorized',
    says: [/imagePullSecrets/]
  },
  {
    name: 'image-pull-secret-dropped',
    base: async (edit, k) => {
      await k.kubectl(
        'create',
        'secret',
        'docker-registry',
        'pull',
        '--docker-server=private.test',
        '--docker-username=ci',
        '--docker-password=letmein'
      )
      edit.app({ image: 'private.test/app:v3', imagePullPolicy: 'Always' })
      edit.pod({ imagePullSecrets: [{ name: 'pull' }] })
    },
    sameImage: true,
    change: (edit) => edit.pod({ imagePullSecrets: [{ name: 'pul' }] }),
    cause: 'image/unauthorized',
    cured: true
  },
  {
    name: 'image-rate-limited',
    base: deadline(20),
    before: async (k) => {
      const containers = [
        { name: 'registry', image: 'registry.test/app:v1', command: shell(answering(5429, '429 Too Many Requests')) }
      ]
      await k.apply(
        object('Pod', 'registry', { spec: { hostNetwork: true, terminationGracePeriodSeconds: 0, containers } })
      )
      await k.kubectl('wait', '--for=condition=Ready', 'pod/registry', '--timeout=90s')
    },
    change: image('127.0.0.1:5429/app:v2'),
    cause: 'image/rate-limited'
  },
  {
    name: 'image-registry-down',
    base: deadline(20),
    change: image('127.0.0.1:5998/app:v2'),
    cause: 'image/registry-unreachable',
    says: [/connection refused/]
  },
  {
    name: 'image-name-in-capitals',
    short: true,
    change: image('registry.test/App:v2'),
    cause: 'image/invalid-name',
    cured: true
  },
  {
    name: 'image-tag-not-filled-in',
    change: image('registry.test/app:#{Build}#'),
    cause: 'image/invalid-name',
    says: [/not filled in/]
  },
  { name: 'image-for-another-platform', change: image('registry.test/app:s390x'), cause: 'image/wrong-platform' },
  {
    name: 'image-never-pulled',
    before: (k) => k.push('fresh', k.tag),
    change: (edit, k) => edit.app({ image: `registry.test/fresh:${k.tag}`, imagePullPolicy: 'Never' }),
    cause: 'image/never-pull',
    cured: true
  },
  {
    name: 'secret-missing-as-env',
    change: (edit) => edit.app({ envFrom: [{ secretRef: { name: 'payments' } }] }),
    cause: 'config/missing-secret',
    says: [/payments/]
  },
  {
    name: 'secret-renamed-as-volume',
    base: (edit, k) => credentials(k).then(() => edit.mount({ name: 'db', secret: { secretName: 'db' } }, '/db')),
    change: (edit) => edit.mount({ name: 'db', secret: { secretName: 'database' } }, '/db'),
    cause: 'config/missing-secret',
    cured: true
  },
  {
    name: 'configmap-misspelt-as-env',
    before: settings,
    change: (edit) => edit.app({ envFrom: [{ configMapRef: { name: 'setings' } }] }),
    cause: 'config/missing-configmap',
    never: [/debug-of-the-configmap/],
    cured: true
  },
  {
    name: 'configmap-missing-as-volume',
    change: (edit) => edit.mount({ name: 'rules', configMap: { name: 'rules' } }, '/rules'),
    cause: 'config/missing-configmap'
  },
  {
    name: 'configmap-key-in-another-case',
    before: settings,
    change: (edit) => edit.app({ env: [fromKey('LOG_LEVEL', 'configMap', 'settings', 'LOG_LEVEL')] }),
    cause: 'config/missing-key',
    cured: true
  },
  {
    name: 'secret-key-renamed',
    base: (edit, k) =>
      credentials(k).then(() => edit.app({ env: [fromKey('DB_PASSWORD', 'secret', 'db', 'password')] })),
    change: (edit) => edit.app({ env: [fromKey('DB_PASSWORD', 'secret', 'db', 'db-pass')] }),
    cause: 'config/missing-key',
    cured: true
  },
  {
    name: 'secret-key-missing-as-volume',
    before: credentials,
    change: (edit) =>
      edit.mount({ name: 'tls', secret: { secretName: 'db', items: [{ key: 'ca.crt', path: 'ca' }] } }, '/tls'),
    cause: 'config/missing-key',
    says: [/Secret `db` has no key `ca\.crt`/]
  },
  {
    name: 'runs-as-root',
    change: (edit) => edit.app({ securityContext: { runAsNonRoot: true } }),
    cause: 'config/runs-as-root',
    says: [/guess/],
    cured: true
  },
  {
    name: 'init-container-and-app-run-as-root',
    change: (edit) =>
      edit.pod({
        securityContext: { runAsNonRoot: true },
        initContainers: [{ name: 'prepare', image: 'registry.test/app:v2', command: ['true'] }]
      }),
    cause: 'config/runs-as-root',
    cured: true
  },
  {
    name: 'memory-in-millibytes',
    change: (edit) => edit.app({ resources: { limits: { memory: '128m' } } }),
    cause: 'config/memory-unit',
    says: [/128Mi/],
    cured: true
  }
]
