// The lab has no DNS and no route to Services, and its image has only a shell. So each app here is a script that
// tests the real condition where it can, and otherwise the setting, and then fails as a real program would.
import { fromKey, object, SERVE, shell, workload } from './build.js'

const print = (...lines) => lines.map((line) => `echo "${line}"`).join('; ')
const unless = (test, ...lines) => `${test} || { ${print(...lines)}; exit 1; }; ${SERVE}`
const needs = (name) =>
  unless(
    `[ -n "$${name}" ]`,
    'Traceback (most recent call last):',
    '  File \\"/app/settings.py\\", line 9, in <module>',
    '    url = os.environ[name]',
    `KeyError: '${name}'`
  )
const env = (edit, values) =>
  edit.app({ env: Object.entries(values).map(([name, value]) => ({ name, value: String(value) })) })
const service = (name, port) => object('Service', name, { spec: { selector: { app: name }, ports: [{ port }] } })
const configMap = (name, data) => object('ConfigMap', name, { data })
const secret = (name, stringData) => object('Secret', name, { stringData })
const withArgs = (edit, script, ...args) => edit.app({ command: [...shell(script), 'server'], args })
const job = (name, script) => {
  const made = workload('Job', name)
  made.spec.backoffLimit = 0
  made.spec.template.spec.containers[0].command = shell(script)
  return made
}

const DATABASE_URL = 'postgres://shop:damson-jelly-42@db/shop'
const LOGIN = unless(
  '[ "$DB_PASSWORD" = $(echo yllej-nosmad | rev) ]',
  'FATAL: password authentication failed for user \\"shop\\"'
)
const HEAP_FULL = 'java.lang.OutOfMemoryError: Java heap space'
const CONNECT = unless(
  '[ $DB_HOST:$DB_PORT = orders-db:5432 ]',
  'Error: connect ECONNREFUSED $DB_HOST:$DB_PORT',
  '    at TCPConnectWrap.afterConnect [as oncomplete] (node:net:1607:16)'
)
const RESOLVE = unless('[ $DB_HOST = orders-db ]', 'Error: getaddrinfo ENOTFOUND $DB_HOST')
const FLAGS = (known) =>
  `for flag; do case $flag in ${known}) ;; *) echo "Error: unknown flag: \${flag%=*}"; exit 2; esac; done; ${SERVE}`
const database = (script) => async (edit, k) => {
  await k.apply(service('orders-db', 5432))
  env(edit, { DB_HOST: 'orders-db', DB_PORT: 5432 })
  edit.run(script)
}
/** The two images are alike, so a file that only later pods start with stands for what differs. */
const markNewPods = (edit) => edit.mount({ name: 'flag', configMap: { name: 'flag', optional: true } }, '/flag')
const createMark = (k) => k.apply(configMap('flag', { new: '' }))
const signingKey = async (edit, k) => {
  await k.apply(secret('signing', { pem: 'x' }))
  edit.mount({ name: 'signing', secret: { secretName: 'signing', defaultMode: 0o400 } }, '/signing')
  edit.run(`cat /signing/pem || exit 1; ${SERVE}`)
}
const settingsFile = (data) => (k) => k.apply(configMap('settings', data))
const SETTINGS = { name: 'settings', configMap: { name: 'settings' } }

const reasons = [
  {
    name: 'why-variable-renamed',
    namespace: 'shop',
    base: (edit) => {
      edit.spec({ replicas: 2 })
      env(edit, { DATABASE_URL })
      edit.run(needs('DATABASE_URL'))
    },
    change: (edit) => env(edit, { DATABSE_URL: DATABASE_URL }),
    inputs: { grace: '45s' },
    reason: 'missing-setting',
    says: [/the app needs `DATABASE_URL`, and this deploy renamed it to `DATABSE_URL`/],
    never: [/damson/, /probably/],
    cured: true
  },
  {
    name: 'why-variable-removed',
    base: async (edit, k) => {
      await k.apply(secret('queue', { url: 'amqp://queue' }))
      edit.app({ env: [fromKey('QUEUE_URL', 'secret', 'queue', 'url')] })
      edit.run(needs('QUEUE_URL'))
    },
    change: (edit) => edit.app({ env: undefined }),
    reason: 'missing-setting',
    says: [/needs `QUEUE_URL`, and this deploy removed it/],
    cured: true
  },
  {
    name: 'why-key-renamed-in-a-configmap',
    base: async (edit, k) => {
      await k.apply(configMap('settings-7g2k9', { QUEUE_URL: 'q' }), configMap('settings-b84fd', { QEUUE_URL: 'q' }))
      edit.app({ envFrom: [{ configMapRef: { name: 'settings-7g2k9' } }] })
      edit.run(needs('QUEUE_URL'))
    },
    change: (edit) => edit.app({ envFrom: [{ configMapRef: { name: 'settings-b84fd' } }] }),
    reason: 'missing-setting',
    says: [/renamed it to `QEUUE_URL` in ConfigMap `settings-b84fd`/],
    cured: true
  },
  {
    name: 'why-secret-no-longer-loaded',
    base: async (edit, k) => {
      await k.apply(secret('queue', { QUEUE_URL: 'amqp://queue' }))
      edit.app({ envFrom: [{ secretRef: { name: 'queue' } }] })
      edit.run(needs('QUEUE_URL'))
    },
    change: (edit) => edit.app({ envFrom: undefined }),
    reason: 'missing-setting',
    says: [/no longer loads Secret `queue`/],
    cured: true
  },
  {
    name: 'why-init-container-lacks-a-variable',
    base: (edit) => env(edit, { DATABASE_URL }),
    change: (edit) =>
      edit.pod({
        initContainers: [
          {
            name: 'migrate',
            image: 'registry.test/app:v2',
            command: shell(needs('DATABASE_URL').replace(SERVE, 'true'))
          }
        ]
      }),
    reason: 'missing-setting',
    says: [/init container `migrate` needs `DATABASE_URL`, which only container `app` sets/],
    never: [/damson/],
    cured: true
  },
  {
    name: 'why-variable-used-too-early',
    base: (edit) => {
      env(edit, { DB_NAME: 'shop', DB_URL: 'postgres://db/$(DB_NAME)' })
      edit.run(unless('[ $DB_URL = postgres://db/shop ]', 'Error: Invalid URL in DB_URL: $DB_URL'))
    },
    change: (edit) => env(edit, { DB_URL: 'postgres://db/$(DB_NAME)', DB_NAME: 'shop' }),
    reason: 'invalid-setting',
    says: [/because `DB_NAME` comes later in `env`/, /\+ app\.env \(order\): DB_URL, DB_NAME/],
    cured: true
  },
  {
    name: 'why-value-moved-to-a-secret',
    base: async (edit, k) => {
      await k.apply(secret('tuning', { workers: '4\n' }))
      env(edit, { WORKERS: 4 })
      edit.run(unless('[ "$WORKERS" = 4 ]', 'Error: WORKERS must be a number'))
    },
    change: (edit) => edit.app({ env: [fromKey('WORKERS', 'secret', 'tuning', 'workers')] }),
    reason: 'invalid-setting',
    says: [/takes from key `workers` of Secret `tuning`/, /line break/],
    cured: true
  },
  {
    name: 'why-host-misspelt',
    base: database(RESOLVE),
    change: (edit) => env(edit, { DB_HOST: 'order-db', DB_PORT: 5432 }),
    reason: 'unknown-host',
    says: [/can't resolve `order-db`, and the Service is named `orders-db`/],
    cured: true
  },
  {
    name: 'why-service-lacks-the-port',
    base: database(CONNECT),
    change: (edit) => env(edit, { DB_HOST: 'orders-db', DB_PORT: 5433 }),
    reason: 'dependency-unreachable',
    says: [/on port 5433, and that Service has only port 5432/],
    cured: true
  },
  {
    name: 'why-connects-to-localhost',
    base: database(CONNECT),
    change: (edit) => env(edit, { DB_HOST: '127.0.0.1', DB_PORT: 5432 }),
    reason: 'dependency-unreachable',
    says: [/no other container of its pod listens there/, /Service `orders-db` has that port/],
    cured: true
  },
  {
    name: 'why-dependency-has-no-pods',
    before: (k) => k.apply(service('sessions', 6379)),
    change: async (edit, k) => {
      const { spec } = await k.get('service/sessions')
      edit.run(unless('false', `panic: dial tcp ${spec.clusterIP}:6379: connect: connection refused`))
    },
    reason: 'dependency-unreachable',
    says: [/the app can't reach `sessions:6379`, and that Service has no ready pods/]
  },
  {
    name: 'why-network-policy',
    before: async (k) => {
      const ingress = [{ from: [{ podSelector: { matchLabels: { app: 'cart' } } }] }]
      const spec = { podSelector: { matchLabels: { app: 'sessions' } }, ingress }
      const policy = object('NetworkPolicy', 'only-cart', { spec }, 'networking.k8s.io/v1')
      await k.apply(service('sessions', 8080), workload('Deployment', 'sessions'), policy)
      await k.kubectl('rollout', 'status', 'deployment/sessions')
    },
    change: (edit) => edit.run(unless('false', 'panic: dial tcp sessions:8080: i/o timeout')),
    reason: 'dependency-unreachable',
    says: [/NetworkPolicy `only-cart` does not allow that connection/]
  },
  {
    name: 'why-retries-and-never-listens',
    change: (edit) => {
      edit.spec({ progressDeadlineSeconds: 40 })
      edit.run(
        'while true; do echo "WARN will retry: lookup events-broker on 10.96.0.10:53: no such host"; sleep 3; done'
      )
    },
    cause: 'readiness/failing',
    reason: 'unknown-host',
    says: [/is not ready: it can't resolve `events-broker`, and namespace `\w+` has no such Service/],
    atLeast: 30
  },
  {
    name: 'why-password-from-another-secret',
    base: async (edit, k) => {
      await k.apply(secret('db', { password: 'damson-jelly' }), secret('db-staging', { password: 'quince-jam' }))
      edit.app({ env: [fromKey('DB_PASSWORD', 'secret', 'db', 'password')] })
      edit.run(LOGIN)
    },
    change: (edit) => edit.app({ env: [fromKey('DB_PASSWORD', 'secret', 'db-staging', 'password')] }),
    reason: 'auth-refused',
    says: [/takes `DB_PASSWORD` from key `password` of Secret `db-staging`/],
    cured: true
  },
  {
    name: 'why-authority-no-longer-mounted',
    base: async (edit, k) => {
      await k.apply(configMap('company-ca', { 'ca.crt': 'x' }))
      edit.mount({ name: 'ca', configMap: { name: 'company-ca' } }, '/certs')
      edit.run(unless('[ -f /certs/ca.crt ]', 'panic: tls: x509: certificate signed by unknown authority'))
    },
    change: (edit) => {
      edit.app({ volumeMounts: undefined })
      edit.pod({ volumes: undefined })
    },
    reason: 'tls',
    says: [/no longer gives it ConfigMap `company-ca`/],
    cured: true
  },
  {
    name: 'why-service-account-changed',
    base: async (edit, k) => {
      await k.apply(object('ServiceAccount', 'uploader'), object('ServiceAccount', 'web'))
      edit.pod({ serviceAccountName: 'uploader' })
      edit.app({ env: [{ name: 'ACCOUNT', valueFrom: { fieldRef: { fieldPath: 'spec.serviceAccountName' } } }] })
      edit.run(
        unless('[ $ACCOUNT = uploader ]', 'botocore.exceptions.NoCredentialsError: Unable to locate credentials')
      )
    },
    change: (edit) => edit.pod({ serviceAccountName: 'web' }),
    reason: 'cloud-credentials',
    says: [/changed its service account from `uploader` to `web`/],
    cured: true
  },
  {
    name: 'why-first-service-account',
    base: async (edit, k) => {
      await k.apply(object('ServiceAccount', 'web'))
      edit.app({ env: [{ name: 'ACCOUNT', valueFrom: { fieldRef: { fieldPath: 'spec.serviceAccountName' } } }] })
      edit.run(unless('[ $ACCOUNT = default ]', 'botocore.exceptions.NoCredentialsError: Unable to locate credentials'))
    },
    change: (edit) => edit.pod({ serviceAccountName: 'web' }),
    reason: 'cloud-credentials',
    says: [/changed its service account from `default` to `web`/, /serviceAccountName","value":"default"/],
    cured: true
  },
  {
    name: 'why-service-account-lacks-a-role',
    change: async (edit, k) => {
      const refusal = await readLease(k)
      edit.app({ envFrom: [{ configMapRef: { name: 'answer', optional: true } }] })
      edit.run(unless('[ "$ALLOWED" ]', `fatal: ${/leases.*/.exec(refusal)[0].replaceAll('"', '\\"')}`))
    },
    // Pods can't reach the lab's API server, so the test asks it in the app's name and passes the answer on.
    afterFix: async (k) => {
      if (/NotFound/.test(await readLease(k))) await k.apply(configMap('answer', { ALLOWED: 'yes' }))
      await k.kubectl('rollout', 'restart', 'deployment/web')
    },
    reason: 'rbac-forbidden',
    says: [
      /is not allowed to `get leases`/,
      /create role web-get-leases --verb=get --resource=leases\.coordination\.k8s\.io/
    ],
    cured: true
  },
  {
    name: 'why-migration-job-failed',
    before: async (k) => {
      await k.apply(job('db-migrate', 'exit 1'))
      await k.kubectl('wait', '--for=condition=Failed', 'job/db-migrate', '--timeout=120s')
    },
    change: (edit) =>
      edit.run(unless('false', 'psycopg2.errors.UndefinedTable: relation \\"coupons\\" does not exist')),
    reason: 'migration',
    says: [/coupons.*, and Job `db-migrate` failed/]
  },
  {
    name: 'why-only-the-image-changed',
    base: (edit) => {
      markNewPods(edit)
      edit.run(unless('[ ! -e /flag/new ]', "ModuleNotFoundError: No module named 'celery'"))
    },
    before: createMark,
    reason: 'missing-module',
    says: [/can't find `celery` in its image, and only the image changed/]
  },
  {
    name: 'why-subpath-is-not-a-key',
    before: settingsFile({ 'shop.yml': 'a: 1', 'logging.yml': 'b: 2' }),
    change: (edit) => {
      edit.mount(SETTINGS, '/conf/app.yml', { subPath: 'shop.yaml' })
      edit.run(`cat /conf/app.yml || exit 1; ${SERVE}`)
    },
    reason: 'missing-file',
    says: [/its `subPath` `shop\.yaml` is not in ConfigMap `settings`/],
    cured: true
  },
  {
    name: 'why-file-mounted-as-a-folder',
    before: settingsFile({ 'app.yml': 'a: 1' }),
    change: (edit) => {
      edit.mount(SETTINGS, '/conf/app.yml')
      edit.run(unless('[ -f /conf/app.yml ]', "IsADirectoryError: [Errno 21] Is a directory: '/conf/app.yml'"))
    },
    reason: 'missing-file',
    says: [/mounted there without `subPath`/],
    cured: true
  },
  {
    name: 'why-mount-hides-a-file',
    base: (edit) => edit.run(`cat /www/healthz || exit 1; ${SERVE}`),
    before: settingsFile({ 'robots.txt': 'User-agent: *' }),
    change: (edit) => edit.mount(SETTINGS, '/www'),
    reason: 'missing-file',
    says: [/this deploy mounts volume `settings` over `\/www`/],
    cured: true
  },
  {
    name: 'why-new-user-cannot-write',
    base: (edit) => edit.run(`mkdir /www/cache || exit 1; ${SERVE}`),
    change: (edit) => edit.pod({ securityContext: { runAsUser: 1000, runAsNonRoot: true } }),
    reason: 'permission',
    says: [/`\/www\/cache`, and this deploy set `runAsUser: 1000`/, /as root again/],
    cured: true
  },
  {
    name: 'why-volume-needs-a-group',
    base: signingKey,
    change: (edit) => edit.pod({ securityContext: { runAsUser: 1000 } }),
    reason: 'permission',
    says: [/no `fsGroup` gives user 1000 access to volume `signing`/],
    cured: true
  },
  {
    name: 'why-port-taken-by-a-sidecar',
    base: (edit) => {
      env(edit, { METRICS_PORT: 9100 })
      edit.run(
        `sleep 2; ${unless('httpd -p $METRICS_PORT', 'listen tcp :$METRICS_PORT: bind: address already in use')}`
      )
      const ports = [{ containerPort: 9090 }]
      const proxy = { name: 'proxy', image: 'registry.test/app:v1', command: shell('exec httpd -f -p 9090'), ports }
      edit.template.spec.containers.push(proxy)
    },
    change: (edit) => env(edit, { METRICS_PORT: 9090 }),
    reason: 'port-in-use',
    says: [/already in use, by container `proxy` of the same pod/],
    cured: true
  },
  {
    name: 'why-old-pod-holds-the-lock',
    base: (edit, k) => {
      edit.mount({ name: 'data', hostPath: { path: `/run/lock-${k.tag}`, type: 'DirectoryOrCreate' } }, '/data')
      const test = '[ $(($(date +%s) - $(cat /data/write.lock 2>/dev/null || echo 0))) -gt 2 ]'
      const hold = 'while date +%s >/data/next; do mv /data/next /data/write.lock; sleep 1; done &'
      const refused = 'java.io.IOException: Lock held by another process: /data/write.lock'
      edit.run(`sleep 4; ${unless(test, refused).replace(SERVE, `${hold} ${SERVE}`)}`)
    },
    reason: 'lock-held',
    says: [/the old pod still uses volume `data`/, /Recreate/, /downtime/],
    cured: true
  },
  {
    name: 'why-flag-misspelt',
    base: (edit) => withArgs(edit, FLAGS('--workers=*'), '--workers=4'),
    change: (edit) => edit.app({ args: ['--worker=4'] }),
    reason: 'bad-argument',
    says: [/does not accept `--worker`, and this deploy changed `args`/],
    cured: true
  },
  {
    name: 'why-flag-dropped-by-the-image',
    base: (edit) => {
      markNewPods(edit)
      const script = `[ -e /flag/new ] || set --; ${FLAGS('--workers=*')}`
      withArgs(edit, script, '--legacy-auth', '--workers=4')
    },
    before: createMark,
    reason: 'bad-argument',
    says: [/does not accept `--legacy-auth`, which worked with the last good revision's image/],
    cured: true
  },
  {
    name: 'why-heap-flag-too-small',
    change: (edit) => {
      edit.app({ resources: { limits: { memory: '512Mi' } } })
      withArgs(edit, unless('[ $(echo $1 | tr -dc 0-9) -gt 200 ]', HEAP_FULL), '-Xmx64m')
    },
    cause: 'crash/out-of-memory',
    reason: 'runtime-memory',
    says: [/with `-Xmx64m` and a memory limit of `512Mi`/, /-Xmx384m/],
    cured: true
  },
  {
    name: 'why-default-heap-too-small',
    base: (edit) => edit.app({ resources: { limits: { memory: '512Mi' } } }),
    change: (edit) => edit.run(unless('env | grep -q Percentage=75', HEAP_FULL)),
    cause: 'crash/out-of-memory',
    reason: 'runtime-memory',
    says: [/without a heap flag/],
    cured: true
  },
  {
    name: 'why-heap-above-the-limit',
    base: (edit) => edit.app({ resources: { limits: { memory: '32Mi' } } }),
    change: (edit) => withArgs(edit, `dd if=/dev/zero of=/dev/null bs=90M count=1 || exit 137; ${SERVE}`, '-Xmx96m'),
    cause: 'crash/out-of-memory',
    says: [/less than `-Xmx96m` needs/, /128Mi/],
    cured: true
  },
  {
    name: 'why-low-port',
    change: (edit) => {
      edit.pod({ securityContext: { runAsUser: 1000 } })
      edit.run(unless('httpd -p 81', 'nginx: [emerg] bind() to 0.0.0.0:81 failed (13: Permission denied)'))
    },
    reason: 'permission',
    says: [/user 1000 may not listen below port 1024/],
    cured: true
  },
  {
    name: 'why-fs-group-removed',
    base: async (edit, k) => {
      await signingKey(edit, k)
      edit.pod({ securityContext: { runAsUser: 1000, fsGroup: 2000 } })
    },
    change: (edit) => edit.pod({ securityContext: { runAsUser: 1000 } }),
    reason: 'permission',
    says: [/this deploy removed `fsGroup`/],
    cured: true
  },
  {
    name: 'why-mount-removed',
    base: async (edit, k) => {
      await settingsFile({ 'app.yml': 'a: 1' })(k)
      edit.mount(SETTINGS, '/conf')
      edit.run(`cat /conf/app.yml || exit 1; ${SERVE}`)
    },
    change: (edit) => edit.app({ volumeMounts: undefined }),
    reason: 'missing-file',
    says: [/no longer mounts volume `settings` at `\/conf`/],
    cured: true
  },
  {
    name: 'why-app-reads-another-name',
    base: (edit) => env(edit, { DATABSE_URL: DATABASE_URL }),
    change: (edit) => edit.run(needs('DATABASE_URL')),
    reason: 'missing-setting',
    says: [/but its variable is named `DATABSE_URL`/],
    cured: true
  },
  {
    name: 'why-pod-uses-the-nodes-dns',
    base: database(unless('grep -q ndots:5 /etc/resolv.conf', 'Error: getaddrinfo ENOTFOUND $DB_HOST')),
    change: (edit) => edit.pod({ dnsPolicy: 'Default' }),
    reason: 'unknown-host',
    says: [/uses the node's DNS/],
    cured: true
  },
  {
    name: 'why-job-lacks-a-variable',
    kind: 'Job',
    first: true,
    change: (edit) => edit.run(needs('DATABASE_URL')),
    reason: 'missing-setting',
    says: [/failed: the app needs `DATABASE_URL`, which its container does not set/]
  },
  {
    name: 'why-error-is-usual',
    base: (edit) => edit.run(`echo "ERROR statsd: connect ECONNREFUSED 10.96.0.9:8125"; ${SERVE}`),
    change: (edit) => edit.run('echo "ERROR statsd: connect ECONNREFUSED 10.96.0.9:8125"; exit 4'),
    says: [/logs only errors that the last good revision logs too/]
  },
  {
    name: 'why-termination-message',
    change: (edit) => edit.run('echo starting; echo "PAYMENTS_URL is not set" >/dev/termination-log; exit 1'),
    reason: 'missing-setting',
    says: [/the app needs `PAYMENTS_URL`, which its container does not set/]
  },
  {
    name: 'why-error-and-exit-zero',
    first: true,
    change: (edit) => edit.run('echo starting; echo "Error: PAYMENTS_URL is not set"; exit 0'),
    cause: 'crash/exits-zero',
    reason: 'missing-setting',
    never: [/foreground/]
  },
  {
    name: 'two-variables-removed',
    base: (edit) => {
      edit.app({ env: ['POOL_SIZE', 'WORKERS'].map((name) => ({ name, value: '4' })) })
      edit.run(
        `[ -n "$POOL_SIZE" -a -n "$WORKERS" ] || { echo "Error: missing environment variables: POOL_SIZE, WORKERS"; exit 1; }; ${SERVE}`
      )
    },
    change: (edit) => edit.app({ env: undefined }),
    says: [/needs `POOL_SIZE`, `WORKERS`, and this deploy removed them/],
    cured: true
  },
  {
    name: 'second-mount-of-a-volume-removed',
    base: (edit, k) => {
      edit.mount({ name: 'settings', configMap: { name: 'settings' } }, '/etc/shop')
      edit.template.spec.containers[0].volumeMounts.push({ name: 'settings', mountPath: '/etc/rates' })
      edit.run(`cat /etc/rates/table || exit 1; ${SERVE}`)
      return k.apply(configMap('settings', { table: '1' }))
    },
    change: (edit) => edit.template.spec.containers[0].volumeMounts.pop(),
    says: [/no longer mounts volume `settings` at `\/etc\/rates`/, /^- .*\/etc\/rates/m],
    never: [/^\+ .*\/etc\/shop/m],
    cured: true
  }
]

function readLease(k) {
  const account = `--as=system:serviceaccount:${k.namespace}:default`
  return k.kubectl('get', 'lease', 'web', account).catch(({ message }) => message.replace(/^.*?: /, ''))
}

export default reasons.map((scenario) => ({ cause: 'crash/app-error', ...scenario }))
