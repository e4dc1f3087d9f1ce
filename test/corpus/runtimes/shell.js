import { broken, holdLock, POSTGRES, readOnly, silent, unexplained } from '../case.js'

export const defaults = { run: '/app/entrypoint.sh', shell: '/bin/bash' }

export const sources = ({ shell, code }) => ({
  'entrypoint.sh': `#!${shell}\nset -e\necho "[entrypoint] Preparing the container"\n${code}`
})

const dash = '/bin/sh'
const ash = '/bin/busybox sh'

export const cases = [
  broken('unbound', 'missing-setting', 'DB_HOST: unbound variable', 'DB_HOST', {
    code: 'set -u\necho "Waiting for $DB_HOST"'
  }),
  broken('parameter', 'missing-setting', 'BUCKET: parameter not set', 'BUCKET', {
    shell: dash,
    code: `: "\${BUCKET:?}"`
  }),
  broken('wget-host', 'unknown-host', "bad address 'assets-cdn'", 'assets-cdn', {
    shell: ash,
    code: 'busybox wget -O bundle.tgz http://assets-cdn/bundle.tgz'
  }),
  broken(
    'curl-refused',
    'dependency-unreachable',
    'Failed to connect to inventory.shop.svc.cluster.local port 8080',
    'inventory.shop.svc.cluster.local',
    {
      code: 'for i in 1 2 3; do curl -fsS http://inventory.shop.svc.cluster.local:8080/ready && exit; echo "Attempt $i failed"; done\necho "Timed out"; exit 1'
    }
  ),
  broken('psql-hba', 'auth-refused', 'no pg_hba.conf entry for host', 'reports', {
    code: 'psql -h db -U reports shop -c "select 1"'
  }),
  broken('curl-certificate', 'tls', 'unable to get local issuer certificate', null, {
    code: 'curl -fsS https://vault/v1/sys/health'
  }),
  broken('curl-forbidden', 'rbac-forbidden', 'cannot get resource', 'jobs', {
    code: 'curl -sS --fail-with-body --cacert /etc/tls/ca.crt https://kubernetes.default.svc/apis/batch/v1/namespaces/shop/jobs/seed'
  }),
  broken('psql-script', 'migration', 'column "email" of relation "users" already exists', 'email', {
    files: { 'migrations/007.sql': 'ALTER TABLE users ADD COLUMN email text;' },
    code: `echo "Applying 007.sql"\npsql ${POSTGRES} -v ON_ERROR_STOP=1 -f migrations/007.sql`
  }),
  broken('command', 'missing-module missing-file bad-argument', 'dockerize: not found', 'dockerize', {
    shell: dash,
    code: 'exec dockerize -wait tcp://db:5432'
  }),
  broken('shared-library', 'missing-module', 'error while loading shared libraries: libvips.so.42', 'libvips.so.42', {
    setup:
      "echo 'int f(){}' | gcc -xc -shared -o libvips.so.42 -; echo 'int main(){f();}' | gcc -w -xc - -o resize -L. -l:libvips.so.42; rm libvips.so.42",
    code: 'exec /app/resize'
  }),
  broken('symbol-version', 'version-mismatch', "version `CODEC_2.0' not found", 'libcodec.so', {
    setup:
      "lib() { echo \"CODEC_$1 { global: f; };\" >map; echo 'int f(){}' | gcc -xc -shared -Wl,--version-script=map -o libcodec.so -; }; lib 2.0; echo 'int main(){f();}' | gcc -w -xc - -o encode -L. -lcodec -Wl,-rpath=/app; lib 1.0",
    code: 'exec /app/encode'
  }),
  broken('source-absent', 'missing-file', 'No such file or directory', '/vault/secrets/env', {
    code: 'source /vault/secrets/env'
  }),
  broken('chown', 'permission', 'Operation not permitted', '/data', { shell: ash, code: 'chown -R app /data' }),
  broken('not-executable', 'permission', 'Permission denied', '/app/bin/start', {
    files: { 'bin/start': 'true' },
    setup: 'chmod 644 bin/start',
    shell: dash,
    code: 'exec /app/bin/start'
  }),
  broken('sed-read-only', 'read-only-filesystem', 'Read-only file system', '/app/html/env.js', {
    setup: readOnly('/app/html'),
    code: 'echo "window.env = {}" > /app/html/env.js'
  }),
  broken('flock', 'lock-held', 'failed to get lock', null, {
    setup: holdLock('/data/backup.lock'),
    code: 'flock --verbose -n /data/backup.lock true'
  }),
  broken('option', 'bad-argument', "unrecognized option '--parallel=4'", '--parallel', {
    code: 'pg_dump --parallel=4 shop'
  }),
  silent('trace-exit', 1, {
    code: 'set -x\nmkdir -p /app/run\necho ready > /app/run/state\ngrep -q done /app/run/state'
  }),
  silent('waited', 0, {
    code: 'pg_isready -h orders-db || echo "Trying the primary"\npg_isready -h db\necho "Database is up"\necho "Done"'
  }),
  silent('ignored-error', 137, {
    shell: ash,
    code: 'rm /app/tmp/server.pid || true\necho "Rendering templates"\necho "Starting the server"\necho "Listening on 8080"\nkill -9 $$'
  }),
  unexplained('checksum', 'did NOT match', {
    code: 'echo a > model.bin; sha256sum model.bin > sums; echo b > model.bin\nsha256sum -c sums'
  }),
  unexplained('disk-full', 'No space left on device', {
    setup: 'mount -t tmpfs -o size=8k,mode=777 volume /data',
    code: 'cp /bin/bash /data/snapshot'
  })
]
