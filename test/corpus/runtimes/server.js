import { broken, holdPort, readOnly, silent, unexplained } from '../case.js'

export const defaults = {}

export const sources = () => ({})

const nginx = (server) => ({
  run: 'nginx -e stderr -c /app/nginx.conf',
  files: {
    'nginx.conf': `daemon off;\nuser app;\npid /app/nginx.pid;\nerror_log stderr notice;\nevents {}\nhttp {\n  access_log off;\n  server {\n    listen 8080;\n    ${server}\n  }\n}`
  }
})
const postgres = (change, flags = '') => ({
  setup: `cp -a /var/cache/initdb /data/pgdata; ${change}`,
  run: `postgres -D /data/pgdata -k /app -p 5433 ${flags}`
})
const redis = 'redis-server --port 6380'
const mariadb =
  'mariadbd --no-defaults --datadir=/data/mysql --socket=/app/socket --port=3307 --innodb-log-file-size=4M'
const haproxy = (backend) => ({
  run: 'haproxy -db -f /app/haproxy.cfg',
  files: {
    'haproxy.cfg': `global\n  maxconn 100\ndefaults\n  mode http\n  timeout connect 1s\nlisten web\n  bind :8080\n  ${backend}`
  }
})

export const cases = [
  broken(
    'nginx-upstream',
    'unknown-host',
    'host not found in upstream "api-v2"',
    'api-v2',
    nginx('location / { proxy_pass http://api-v2; }')
  ),
  broken(
    'nginx-directive',
    'invalid-setting',
    'unknown directive "proxy_passs"',
    'proxy_passs',
    nginx('proxy_passs http://payments;')
  ),
  broken(
    'nginx-certificate',
    'missing-file tls',
    'cannot load certificate',
    '/etc/nginx/tls/tls.crt',
    nginx('listen 8443 ssl; ssl_certificate /etc/nginx/tls/tls.crt; ssl_certificate_key /etc/nginx/tls/tls.key;')
  ),
  broken(
    'nginx-low-port',
    'permission',
    'bind() to 0.0.0.0:81 failed (13: Permission denied)',
    '81',
    nginx('listen 81;')
  ),
  broken('nginx-read-only', 'read-only-filesystem', 'Read-only file system', '/var/lib/nginx/body', {
    ...nginx(''),
    setup: readOnly('/var/lib/nginx')
  }),
  broken('nginx-port', 'port-in-use', 'Address already in use', '8080', { ...nginx(''), setup: holdPort(8080) }),
  broken(
    'postgres-version',
    'version-mismatch',
    'database files are incompatible with server',
    null,
    postgres('echo 13 >/data/pgdata/PG_VERSION')
  ),
  broken('postgres-mode', 'permission', 'has invalid permissions', '/data/pgdata', postgres('chmod 777 /data/pgdata')),
  broken(
    'postgres-lock',
    'lock-held',
    'lock file "postmaster.pid" already exists',
    'postmaster.pid',
    postgres(
      "setpriv --reuid 1000 --regid 1000 --clear-groups pg_ctl -s -D /data/pgdata -l /app/old.log -o '-k /app -p 5434' start"
    )
  ),
  broken(
    'postgres-value',
    'invalid-setting',
    'invalid value for parameter "shared_buffers"',
    'shared_buffers',
    postgres(':', '-c shared_buffers=1Gi')
  ),
  broken('redis-value', 'invalid-setting bad-argument', 'argument must be a memory value', 'maxmemory', {
    run: `${redis} --maxmemory 1Gi`
  }),
  broken('redis-append', 'permission', 'Permission denied', 'appendonlydir', {
    run: `${redis} --dir /data --appendonly yes`
  }),
  broken('redis-format', 'version-mismatch', "Can't handle RDB format version 12", null, {
    files: { 'dump.rdb': 'REDIS0012' },
    run: redis
  }),
  broken(
    'mariadb-option',
    'bad-argument invalid-setting',
    "unknown variable 'default-auth-plugin",
    'default-auth-plugin',
    { setup: 'cp -a /var/cache/mysql /data', run: `${mariadb} --default-auth-plugin=native` }
  ),
  broken(
    'haproxy-host',
    'unknown-host',
    "could not resolve address 'checkout'",
    'checkout',
    haproxy('server one checkout:80')
  ),
  silent('nginx-stopped', 0, { ...nginx(''), stopAt: 'start worker process ' }),
  silent('postgres-stopped', 0, { ...postgres(':'), stopAt: 'ready to accept connections' }),
  silent('redis-stopped', 0, { run: redis, stopAt: 'Ready to accept connections' }),
  silent('mariadb-stopped', 0, {
    setup: 'cp -a /var/cache/mysql /data',
    run: mariadb,
    stopAt: 'ready for connections'
  }),
  unexplained(
    'postgres-checkpoint',
    'could not locate a valid checkpoint record',
    postgres('rm /data/pgdata/pg_wal/0*')
  ),
  silent('haproxy-stopped', 143, { ...haproxy('server one payments:80'), stopAt: 'timeouts' })
]
