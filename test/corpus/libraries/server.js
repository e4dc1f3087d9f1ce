import { broken, holdPort, readOnly, silent } from '../case.js'

export const defaults = {}

export const sources = () => ({})

const withFile = (run, name) => (text, more) => ({ run, files: { [name]: text }, ...more })
const prometheus = (flags = '', text = 'global: {}') =>
  withFile(`prometheus --config.file=prometheus.yml --storage.tsdb.path=/data/tsdb ${flags}`, 'prometheus.yml')(text)
const caddy = withFile('caddy run --config Caddyfile', 'Caddyfile')
const httpd = (text) =>
  withFile(
    'apache2 -f /app/httpd.conf -DFOREGROUND',
    'httpd.conf'
  )(
    `LoadModule mpm_event_module /usr/lib/apache2/modules/mod_mpm_event.so\nErrorLog /dev/stderr\nPidFile /app/pid\nDocumentRoot /app\n${text}`
  )
const supervisor = (command) =>
  withFile(
    'supervisord -c supervisord.conf',
    'supervisord.conf'
  )(`[supervisord]\nnodaemon=true\n[program:worker]\ncommand=${command}
startretries=1\nredirect_stderr=true\nstdout_logfile=/dev/stdout\nstdout_logfile_maxbytes=0`)
const pgbouncer = (text) =>
  withFile(
    'pgbouncer pgbouncer.ini',
    'pgbouncer.ini'
  )(`[databases]\nshop = host=db user=shop\n[pgbouncer]\nlisten_addr = 127.0.0.1\nauth_type = any\n${text}`)
const fpm = (text) =>
  withFile(
    'php-fpm8.2 -F -y fpm.conf',
    'fpm.conf'
  )(`[global]\nerror_log = /proc/self/fd/2\n[www]\nlisten = 127.0.0.1:9001\n${text}`)
const mosquitto = withFile('mosquitto -c mosquitto.conf', 'mosquitto.conf')
const ownData = 'chown 1000 /data'

export const cases = [
  broken(
    'prometheus-field',
    'invalid-setting',
    'not found in type',
    'scrape_intervall',
    prometheus('', 'global:\n  scrape_intervall: 5s')
  ),
  broken(
    'prometheus-flag',
    'bad-argument',
    'unknown long flag',
    '--storage.local.path',
    prometheus('--storage.local.path=/data')
  ),
  broken('prometheus-volume', 'permission missing-file', 'queries.active', '/data/tsdb', prometheus()),
  silent('prometheus-stopped', 0, { ...prometheus(), setup: ownData, stopAt: 'Server is ready' }),
  broken('etcd-read-only', 'read-only-filesystem', 'read-only file system', '/data/etcd', {
    run: 'etcd --data-dir /data/etcd',
    setup: readOnly('/data')
  }),
  broken('etcd-url', 'invalid-setting bad-argument', 'URL scheme must be', null, {
    run: 'etcd',
    env: { ETCD_LISTEN_CLIENT_URLS: 'tcp://0.0.0.0:2379' }
  }),
  silent('etcd-stopped', 143, { run: 'etcd', stopAt: 'serving insecure' }),
  broken(
    'caddy-directive',
    'invalid-setting',
    'unrecognized directive',
    'reverse_proxi',
    caddy(':8080 {\nreverse_proxi payments:80\n}')
  ),
  broken(
    'caddy-port',
    'port-in-use',
    'address already in use',
    '8080',
    caddy(':8080 {\nrespond ok\n}', { setup: holdPort(8080) })
  ),
  silent('caddy-stopped', 0, caddy(':8080 {\nrespond ok\n}', { stopAt: 'serving initial' })),
  broken(
    'httpd-command',
    'invalid-setting missing-module',
    'Invalid command',
    'RewriteEngine',
    httpd('Listen 8080\nRewriteEngine on')
  ),
  broken('httpd-low-port', 'permission', 'Permission denied', '81', httpd('Listen 81')),
  silent('httpd-stopped', 0, { ...httpd('Listen 8080'), stopAt: 'Command line' }),
  broken('supervisor-child', 'missing-module', 'No module named', 'rq', {
    ...supervisor('python3 -m rq worker'),
    stopAt: 'gave up',
    exit: 0
  }),
  broken(
    'supervisor-variable',
    'missing-setting',
    'cannot be expanded',
    'ENV_QUEUES',
    supervisor('worker %(ENV_QUEUES)s')
  ),
  broken('pgbouncer-mode', 'invalid-setting', 'invalid value', 'pool_mode', pgbouncer('pool_mode = transactions')),
  silent('pgbouncer-stopped', 1, { ...pgbouncer(''), stopAt: 'process up' }),
  broken(
    'fpm-children',
    'invalid-setting missing-setting',
    'must be a positive value',
    'pm.max_children',
    fpm('pm = static\npm.max_children = 0')
  ),
  silent('fpm-stopped', 0, { ...fpm('user = nobody\npm = static\npm.max_children = 1'), stopAt: 'ready to handle' }),
  broken('memcached-size', 'invalid-setting bad-argument', 'Item max size cannot be less than', null, {
    run: 'memcached -I 10'
  }),
  broken(
    'mosquitto-passwords',
    'missing-file',
    'Unable to open pwfile',
    '/mosquitto/passwd',
    mosquitto('listener 1883\npassword_file /mosquitto/passwd')
  ),
  broken('nats-key-pair', 'tls', 'private key does not match public key', null, {
    run: 'nats-server --tls --tlscert /etc/tls/self.crt --tlskey /etc/tls/other.key'
  }),
  broken('nats-no-name', 'missing-setting', 'requires `server_name` to be set', 'server_name', {
    run: 'nats-server -js -sd /app --cluster nats://127.0.0.1:6222 --cluster_name shop --routes nats://broker:6222'
  }),
  silent('mosquitto-stopped', 0, mosquitto('persistence false', { stopAt: ' running' })),
  silent('supervisor-stopped', 0, { ...supervisor('sleep 99'), stopAt: 'entered RUNNING' })
]
