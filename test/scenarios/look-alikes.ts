// Faults that one plain sign would explain only by half, each with a rollout that looks like it and is not.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: values that nothing filled in
import { check, deadline, fromKey, object, SERVE } from './build.js'

const env = (edit, values) => edit.app({ env: Object.entries(values).map(([name, value]) => ({ name, value })) })
const configMap = (name) => object('ConfigMap', name, { data: { MODE: 'live' } })
const loads = (name) => (edit) => edit.app({ envFrom: [{ configMapRef: { name } }] })
const dropAll = (edit) => edit.app({ securityContext: { capabilities: { drop: ['ALL'] } } })

/** Quotes a value that is no number as Go does. */
const PARSES = `case "$WORKERS" in *[!0-9]*) printf 'fatal: strconv.Atoi: parsing "%s": invalid syntax\\n' "$(printf %s. "$WORKERS" | sed '$!s/$/\\\\n/' | tr -d '\\n.')"; exit 1; esac; ${SERVE}`
const RESOLVES = `[ "$DB_ADDRESS" = db:5432 ] || { echo "fatal: dial tcp: lookup \${DB_ADDRESS%:*}: no such host"; exit 1; }; ${SERVE}`
const CHOWNS = `mkdir -p /tmp/cache && chown 101:101 /tmp/cache || exit 1; ${SERVE}`
const ASKS = 'I0304 10:15:01.118204 1 leaderelection.go:257] attempting to acquire leader lease shop/web...'
const GETS = 'I0304 10:15:01.218204 1 leaderelection.go:271] successfully acquired lease shop/web'
/** The lease is a folder on the node. A pod that is stopped removes it or, if it still waits, never takes it. */
const withLease = (edit, k) => {
  edit.mount({ name: 'node', hostPath: { path: `/run/lease-${k.tag}`, type: 'DirectoryOrCreate' } }, '/node')
  const take =
    'trap exit TERM; until mkdir /node/held 2>/dev/null; do sleep 1; done; trap "rmdir /node/held; exit" TERM'
  edit.run(`echo '${ASKS}'; ${take}; echo '${GETS}'; ${SERVE} & wait $!`)
  edit.pod({ terminationGracePeriodSeconds: 30 })
}

export default [
  {
    name: 'why-value-ends-in-a-line-break',
    base: (edit) => {
      env(edit, { WORKERS: '4' })
      edit.run(PARSES)
    },
    change: (edit) => env(edit, { WORKERS: '8\n' }),
    inputs: { grace: '45s' },
    cause: 'crash/app-error',
    reason: 'invalid-setting',
    says: [/has a bad value in `WORKERS`, which ends in a line break/, /`\|-`/],
    never: [/probably/],
    within: 25,
    cured: true
  },
  {
    name: 'why-secret-ends-in-a-line-break',
    first: true,
    change: async (edit, k) => {
      await k.apply(object('Secret', 'pool', { stringData: { workers: '8\n' } }))
      edit.app({ env: [fromKey('WORKERS', 'secret', 'pool', 'workers')] })
      edit.run(PARSES)
    },
    cause: 'crash/app-error',
    says: [/probably gets a value that ends in a line break, from key `workers` of Secret `pool`/, /printf/],
    atLeast: 20
  },
  {
    name: 'why-line-break-is-not-the-fault',
    base: (edit) => {
      env(edit, { BANNER: 'Welcome\n', WORKERS: '4' })
      edit.run(PARSES)
    },
    change: (edit) => env(edit, { BANNER: 'Welcome back\n', WORKERS: 'auto' }),
    cause: 'crash/app-error',
    reason: 'invalid-setting',
    says: [/has a bad value in `WORKERS`, which this deploy changed/],
    never: [/line break/]
  },
  {
    name: 'why-placeholder-of-a-shell',
    base: (edit) => {
      env(edit, { DB_HOST: 'db', DB_ADDRESS: 'db:5432' })
      edit.run(RESOLVES)
    },
    change: (edit) => env(edit, { DB_HOST: 'db', DB_ADDRESS: '${DB_HOST}:5432' }),
    cause: 'crash/app-error',
    reason: 'unknown-host',
    says: [/gets `\$\{DB_HOST\}` as plain text in `DB_ADDRESS`, because Kubernetes fills in only `\$\(DB_HOST\)`/],
    cured: true
  },
  {
    name: 'why-old-pod-holds-the-lease',
    base: withLease,
    change: deadline(75),
    cause: 'readiness/failing',
    reason: 'lock-held',
    says: [/is not ready: it waits for a lock, which the old pod probably holds/, /Recreate/],
    cured: true,
    afterFix: async (k) => {
      await k.kubectl('patch', 'deployment/web', '-p', '{"spec":{"progressDeadlineSeconds":600}}')
      await k.kubectl('wait', '--for=condition=Progressing', 'deployment/web', '--timeout=120s')
    }
  },
  {
    name: 'why-has-the-lease-and-is-not-ready',
    change: (edit) => {
      edit.run(`echo '${ASKS}'; echo '${GETS}'; sleep 600`)
      deadline(20)(edit)
    },
    cause: 'readiness/failing',
    never: [/old pod probably/, /Recreate/]
  },
  {
    name: 'liveness-path-differs-on-a-first-install',
    first: true,
    change: (edit) =>
      edit.app({ livenessProbe: check({ initialDelaySeconds: 4, failureThreshold: 1 }, { path: '/health' }) }),
    inputs: { 'stable-for': '30s' },
    cause: 'crash/liveness-probe',
    says: [/checks `\/health`, and the app answers 404/, /`\/healthz`, on which the readiness probe passes/],
    cured: true
  },
  {
    name: 'liveness-port-differs-on-a-first-install',
    first: true,
    change: (edit) =>
      edit.app({
        ports: [{ name: 'http', containerPort: 80 }],
        livenessProbe: check({ initialDelaySeconds: 4, failureThreshold: 1 }, { port: 'http' })
      }),
    inputs: { 'stable-for': '30s' },
    cause: 'crash/liveness-probe',
    says: [/checks port 80, but the readiness probe passes on port 8080/],
    never: [/startupProbe/],
    cured: true
  },
  {
    name: 'why-capability-dropped',
    base: (edit) => edit.run(CHOWNS),
    change: dropAll,
    cause: 'crash/app-error',
    reason: 'permission',
    says: [/the app needs capability `CHOWN`, which this deploy dropped/],
    cured: true
  },
  {
    name: 'why-user-changed-and-capability-dropped',
    base: (edit) => edit.run(CHOWNS),
    change: (edit) => {
      dropAll(edit)
      edit.pod({ securityContext: { runAsUser: 1000 } })
    },
    cause: 'crash/app-error',
    reason: 'permission',
    says: [/this deploy set `runAsUser: 1000`/],
    never: [/needs capability/]
  },
  {
    name: 'reference-lacks-the-hash',
    base: async (edit, k) => {
      await k.apply(configMap('settings-7g2k9m4h5t'))
      loads('settings-7g2k9m4h5t')(edit)
    },
    change: loads('settings'),
    cause: 'config/missing-configmap',
    says: [/needs ConfigMap `settings`, but its generated name is `settings-7g2k9m4h5t`/, /same namespace/],
    never: [/kubectl .* patch/]
  },
  {
    name: 'reference-lacks-the-release-name',
    first: true,
    change: async (edit, k) => {
      await k.apply(configMap('web-settings'))
      loads('settings')(edit)
    },
    cause: 'config/missing-configmap',
    says: [/needs ConfigMap `settings`, but its generated name is `web-settings`/],
    cured: true
  },
  {
    name: 'reference-resembles-other-names',
    before: (k) => k.apply(configMap('cart-settings'), configMap('settings-production')),
    change: loads('settings'),
    cause: 'config/missing-configmap',
    says: [/ConfigMap `settings` doesn't exist/],
    never: [/generated/]
  }
]
