import { broken, silent, unexplained } from '../case.js'

export const defaults = {}

export const sources = () => ({})

const registry = (storage) => `version: 0.1\nlog:\n  fields:\n    service: registry\n${storage}\nhttp:\n  addr: :5000`
const lighttpd = (more) => ({
  run: 'lighttpd -D -f lighttpd.conf',
  files: { 'lighttpd.conf': `server.document-root = "/app"\nserver.port = 8080\n${more}` }
})

export const cases = [
  broken('alertmanager-receiver', 'invalid-setting', 'undefined receiver', 'on-call', {
    run: 'prometheus-alertmanager --config.file=alertmanager.yml --storage.path=/app/data --cluster.listen-address=',
    files: { 'alertmanager.yml': 'route:\n  receiver: on-call\nreceivers:\n  - name: oncall' }
  }),
  broken('registry-storage', 'missing-setting invalid-setting', 'no storage configuration provided', null, {
    run: 'docker-registry serve config.yml',
    files: { 'config.yml': registry('') }
  }),
  broken('varnish-backend', 'unknown-host', 'could not be resolved', 'storefront', {
    run: 'varnishd -F -n /app/work -a :8080 -f /app/default.vcl',
    files: { 'default.vcl': 'vcl 4.1;\nbackend default {\n  .host = "storefront";\n  .port = "80";\n}' }
  }),
  broken('lighttpd-module', 'missing-module', 'cannot open shared object file', 'mod_openssl', {
    ...lighttpd('server.modules += ("mod_openssl")')
  }),
  broken('influxdb-volume', 'permission', 'permission denied', '/data/meta', {
    run: 'influxd run -config influxdb.conf',
    files: {
      'influxdb.conf':
        'reporting-enabled = false\n[meta]\ndir = "/data/meta"\n[data]\ndir = "/data/data"\nwal-dir = "/data/wal"'
    }
  }),
  broken('exporter-flag', 'bad-argument', 'unknown long flag', '--log.colour', {
    run: 'prometheus-postgres-exporter --web.listen-address=:9187 --log.colour=false'
  }),
  broken('nginx-include', 'missing-file', 'No such file or directory', '/etc/nginx/conf.d/upstreams.conf', {
    run: '/app/docker-entrypoint.sh',
    files: {
      'docker-entrypoint.sh': `#!/bin/sh
echo "$0: no templates to render, skipping"
echo "$0: Configuration complete; ready for start up"
exec nginx -e stderr -c /app/nginx.conf`,
      'nginx.conf': 'daemon off;\npid /app/pid;\nevents {}\nhttp {\n  include /etc/nginx/conf.d/upstreams.conf;\n}'
    }
  }),
  broken('postgres-extension', 'missing-module missing-file', 'could not access file', 'timescaledb', {
    setup: 'cp -a /var/cache/initdb /data/pgdata',
    run: 'postgres -D /data/pgdata -k /app -p 5433 -c shared_preload_libraries=pg_stat_statements,timescaledb'
  }),
  broken('redis-replica', 'dependency-unreachable', 'Connection refused', 'sessions:6379', {
    run: 'redis-server --port 6380 --replicaof sessions 6379 & sleep 3; kill $!; wait $!',
    exit: 0
  }),
  silent('registry-stopped', 143, {
    run: 'docker-registry serve config.yml',
    files: { 'config.yml': registry('storage:\n  filesystem:\n    rootdirectory: /app/images') },
    stopAt: 'listening on'
  }),
  unexplained('redis-damaged-log', 'Bad file format reading the append only file', {
    run: 'redis-server --port 6380 --appendonly yes',
    files: { 'appendonly.aof': '*2\r\n$6\r\nSELECT\r\n$1\r\n0\r\n\0\0\0\0\0\0\0\0' }
  })
]
