import { broken, silent, unexplained } from '../case.js'

export const defaults = { run: '/app/docker-entrypoint.sh' }

export const sources = ({ code }) => ({ 'docker-entrypoint.sh': code })

export const cases = [
  broken('backup', 'missing-setting', 'You need to set', 'S3_BUCKET', {
    code: `#!/bin/sh
set -e
echo "pg-backup 3.1"
if [ -z "$S3_BUCKET" ]; then
  echo "You need to set the S3_BUCKET environment variable."
  exit 1
fi`
  }),
  broken('role-switch', 'invalid-setting', 'expected one of', 'CONTAINER_ROLE', {
    env: { CONTAINER_ROLE: 'workers' },
    code: `#!/bin/bash
log() { printf '\\033[%sm%s\\033[0m %s ==> %s\\n' "$1" "$2" "$(date +%T.%2N)" "$3"; }
log 32 'INFO ' 'Welcome to the shop container'
log 32 'INFO ' 'Validating settings'
case $CONTAINER_ROLE in
  web | worker | cron) ;;
  *) log 31 ERROR "CONTAINER_ROLE is '$CONTAINER_ROLE', expected one of web, worker, cron"; exit 1 ;;
esac`
  }),
  broken('wait-for-db', 'dependency-unreachable', 'no response', 'orders-db:5432', {
    stopAt: '(4)',
    code: `#!/bin/sh
n=0
until pg_isready -h orders-db -p 5432; do
  n=$((n + 1))
  echo "Postgres is unavailable - sleeping ($n)"
  sleep 1
done`
  }),
  broken('wait-for-it', 'dependency-unreachable', 'timeout occurred after waiting', 'broker:5672', {
    code: `#!/bin/bash
set -e
wait-for-it broker:5672 --timeout=3 --strict -- echo "Starting the consumer"`
  }),
  broken('cache-flush', 'auth-refused', 'WRONGPASS', null, {
    env: { REDISCLI_AUTH: 'previous' },
    code: `#!/bin/bash
set -euo pipefail
trap 'echo "hook failed at line $LINENO" >&2' ERR
echo "--- post-upgrade: dropping rendered pages"
redis-cli -e -h cache del pages`
  }),
  broken('secrets-init', 'missing-module', 'jq: command not found', 'jq', {
    files: { 'secret.json': '{"user":"shop"}' },
    run: 'PATH=/app/bin /bin/bash /app/docker-entrypoint.sh',
    code: `#!/bin/bash
set -euo pipefail
echo "Rendering credentials for the app container"
user=$(jq -r .user secret.json)`
  }),
  broken('spa-config', 'read-only-filesystem', 'Read-only file system', '/app/www', {
    files: { 'www/main.js': 'const api = "__API_URL__"' },
    setup: 'mount --bind -o ro www www',
    code: `#!/bin/sh
set -ex
API_URL=https://api.shop.example
sed -i "s|__API_URL__|$API_URL|g" /app/www/main.js
exec busybox httpd -f -p 8080 -h /app/www`
  }),
  broken('seed-assets', 'missing-file', "cannot stat '/app/public/build/*'", '/app/public/build', {
    setup: 'chown 1000 /data',
    code: `#!/bin/bash
step() { echo "[$(date -u +%FT%TZ)] $*"; }
step "Copying assets to the shared volume"
cp -r /app/public/build/* /data/ || { step "Copy did not complete"; exit 1; }`
  }),
  broken('apply-sql', 'migration', "Duplicate column name 'email'", 'email', {
    env: { MYSQL_PWD: 'made-up' },
    files: { 'sql/V31__noop.sql': 'SELECT 1;', 'sql/V32__email.sql': 'ALTER TABLE users ADD email varchar(255);' },
    code: `#!/bin/bash
for file in sql/*.sql; do
  echo "-> $file"
  mariadb -h mysql -u shop shop <"$file" >/dev/null || { echo "!! aborting, later files were not run"; exit 1; }
done`
  }),
  silent('daemonised', 0, {
    code: `#!/bin/sh
echo "Fixing permissions... done"
echo "Starting the file server"
busybox httpd -p 8080 -h /app
echo "Started."`
  }),
  unexplained('restore', 'unexpected end of file', {
    setup: 'seq 200000 | gzip | head -c 9000 >/data/latest.sql.gz || true',
    code: `#!/bin/bash
set -eo pipefail
echo "Restoring from /data/latest.sql.gz ($(stat -c %s /data/latest.sql.gz) bytes)"
gzip -t /data/latest.sql.gz`
  })
]
