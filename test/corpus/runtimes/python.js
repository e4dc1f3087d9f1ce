import { broken, holdLock, holdPort, POSTGRES, readOnly, silent, unexplained } from '../case.js'

export const defaults = { run: 'python3 main.py', env: { PYTHONUNBUFFERED: '1', DJANGO_SETTINGS_MODULE: 'settings' } }

export const sources = ({ code }) => ({
  'main.py': `import logging, os, signal, sys
logging.basicConfig(level=logging.INFO, format='%(asctime)s %(levelname)s [%(name)s] %(message)s')
log = logging.getLogger('shop')
log.info('Starting shop 3.2.0')
${code}`
})

const gunicorn = 'gunicorn -b 0.0.0.0:8000 main:app'
const uvicorn = 'python3 -m uvicorn main:app --host 0.0.0.0'
const flask = 'import flask\napp = flask.Flask(__name__)\n'
const startup = (line) => `import fastapi\napp = fastapi.FastAPI()\n@app.on_event('startup')\ndef start():\n    ${line}`
const caught = (line, handler) => `try:\n    ${line}\nexcept Exception as error:\n    ${handler}`
const asJson = `import json, traceback; print(json.dumps({'level': 'error', 'event': 'startup failed', 'exception': traceback.format_exc()})); sys.exit(1)`
const alchemy = (url, sql = 'select 1') =>
  `import sqlalchemy as sa; sa.create_engine('${url}').connect().execute(sa.text('${sql}'))`
const django = (command, database, files = {}) => ({
  run: `python3 -m django ${command}`,
  files: {
    'settings.py': `SECRET_KEY = 'made-up'\nINSTALLED_APPS = ['orders']\nDATABASES = {'default': {'ENGINE': 'django.db.backends.postgresql', 'HOST': 'db', 'NAME': 'shop', 'USER': 'shop', 'PASSWORD': 'made-up', ${database}}}`,
    'orders/__init__.py': '',
    'orders/migrations/__init__.py': '',
    ...files
  }
})
const kubernetes = 'from kubernetes import client, config\nconfig.load_incluster_config()\n'
const s3 = `import boto3; boto3.client('s3', endpoint_url='http://storage:9000').list_buckets()`

export const cases = [
  broken('environ', 'missing-setting', "KeyError: 'DATABASE_URL'", 'DATABASE_URL', {
    run: gunicorn,
    code: `${flask}app.config['DB'] = os.environ['DATABASE_URL']`
  }),
  broken('pydantic-absent', 'missing-setting', 'field required', 'redis_url', {
    run: uvicorn,
    code: 'import pydantic\nclass Settings(pydantic.BaseSettings):\n    redis_url: str\nsettings = Settings()'
  }),
  broken('django-secret', 'missing-setting', 'The SECRET_KEY setting must not be empty', 'SECRET_KEY', {
    files: { 'settings.py': "import os\nSECRET_KEY = os.getenv('SECRET_KEY', '')" },
    code: "from django.core import signing\nsigning.dumps('warm-up')"
  }),
  broken('boto-region', 'missing-setting cloud-credentials', 'You must specify a region', null, {
    code: "import boto3\nboto3.client('sqs', endpoint_url='http://storage:9000')"
  }),
  broken('int-port', 'invalid-setting', 'invalid literal for int() with base 10', 'CACHE_PORT', {
    env: { CACHE_PORT: 'tcp://10.96.0.22:6379' },
    code: "port = int(os.environ.get('CACHE_PORT', 6379))"
  }),
  broken('pydantic-boolean', 'invalid-setting', 'value could not be parsed to a boolean', 'debug', {
    env: { DEBUG: 'nope' },
    code: 'import pydantic\nclass Settings(pydantic.BaseSettings):\n    debug: bool = False\nSettings()'
  }),
  broken('alchemy-url', 'invalid-setting', 'Could not parse', null, { run: gunicorn, code: alchemy('$(DB_URL)') }),
  broken(
    'django-host',
    'unknown-host',
    'could not translate host name "postgres-primary"',
    'postgres-primary',
    django('migrate', "'HOST': 'postgres-primary'")
  ),
  broken('requests-host', 'unknown-host', 'Name or service not known', 'config-server', {
    code: "import requests\nrequests.get('http://config-server:8888/shop')"
  }),
  broken('redis-refused', 'dependency-unreachable', 'Error 111 connecting to sessions:6379', 'sessions:6379', {
    run: uvicorn,
    code: startup("import redis; redis.Redis('sessions').ping()")
  }),
  broken('alchemy-refused', 'dependency-unreachable', 'Connection refused', 'orders-db', {
    run: gunicorn,
    code: alchemy('postgresql://shop@orders-db/shop')
  }),
  broken('retry-timeout', 'dependency-unreachable', 'timeout expired', 'search', {
    code: `import psycopg2\nfor attempt in (1, 2):\n    try:\n        psycopg2.connect(host='search', connect_timeout=2)\n    except psycopg2.Error as error:\n        log.warning('Database not ready (%d/2): %s', attempt, error)\nsys.exit('Giving up')`
  }),
  broken(
    'django-password',
    'auth-refused',
    'password authentication failed for user "shop_ro"',
    'shop_ro',
    django('migrate', "'USER': 'shop_ro'")
  ),
  broken('redis-password', 'auth-refused', 'invalid username-password pair', null, {
    code: caught("import redis; redis.Redis('cache', password='old').ping()", asJson)
  }),
  broken('http-token', 'auth-refused', '401 Client Error: Unauthorized', 'payments', {
    code: "import requests\nrequests.get('http://payments/v1/account').raise_for_status()"
  }),
  broken('boto-absent', 'cloud-credentials', 'Unable to locate credentials', null, { run: uvicorn, code: startup(s3) }),
  broken('boto-bad-key', 'cloud-credentials auth-refused', 'InvalidAccessKeyId', null, {
    env: { AWS_ACCESS_KEY_ID: 'made-up', AWS_SECRET_ACCESS_KEY: 'made-up' },
    code: caught(s3, "log.critical('Storage check failed: %s', error); sys.exit(2)")
  }),
  broken('expired', 'tls', 'certificate has expired', 'billing', {
    code: "import requests\nrequests.get('https://billing/plans', verify='/etc/tls/ca.crt')"
  }),
  broken('list-pods', 'rbac-forbidden', 'cannot list resource', 'pods', {
    code: `${kubernetes}client.CoreV1Api().list_namespaced_pod('shop')`
  }),
  broken('read-lease', 'rbac-forbidden', 'cannot get resource', 'leases', {
    code:
      kubernetes +
      caught(
        "client.CoordinationV1Api().read_namespaced_lease('scheduler', 'shop')",
        "raise RuntimeError('Leader election failed') from error"
      )
  }),
  broken(
    'django-database',
    'database-missing',
    'database "shop_v2" does not exist',
    'shop_v2',
    django('migrate', "'NAME': 'shop_v2'")
  ),
  broken('alchemy-table', 'migration database-missing', 'relation "coupons" does not exist', 'coupons', {
    run: uvicorn,
    code: startup(alchemy(POSTGRES, 'select * from coupons'))
  }),
  broken(
    'django-parent',
    'migration',
    'dependencies reference nonexistent parent node',
    null,
    django('migrate', '', {
      'orders/migrations/0002_total.py':
        "from django.db import migrations\nclass Migration(migrations.Migration):\n    dependencies = [('orders', '0001_initial')]"
    })
  ),
  broken('alembic-revision', 'migration', "Can't locate revision identified by '9f2c41d07a3b'", '9f2c41d07a3b', {
    setup: `python3 -m alembic.config init db >/dev/null; sed -i 's|^sqlalchemy.url.*|sqlalchemy.url = ${POSTGRES}|' alembic.ini; psql -q ${POSTGRES} -c "create table if not exists alembic_version as select '9f2c41d07a3b'::text version_num"`,
    run: 'python3 -m alembic.config upgrade head'
  }),
  broken('import', 'missing-module', "No module named 'celery'", 'celery', {
    run: gunicorn,
    code: `${flask}from celery import Celery`
  }),
  broken('removed-name', 'version-mismatch missing-module', "cannot import name 'escape' from 'jinja2'", 'jinja2', {
    code: 'from jinja2 import escape'
  }),
  broken('config-folder', 'missing-file', 'Is a directory', '/app/config.yaml', {
    setup: 'mkdir config.yaml',
    code: caught("open('/app/config.yaml')", "raise RuntimeError('Cannot load settings') from error")
  }),
  broken('log-file', 'permission', 'Permission denied', '/data/shop.log', {
    run: gunicorn,
    code: "log.addHandler(logging.FileHandler('/data/shop.log'))"
  }),
  broken('read-only', 'read-only-filesystem', 'Read-only file system', '/app/static/css', {
    setup: readOnly('/app/static'),
    code: caught("os.makedirs('/app/static/css')", asJson)
  }),
  broken('uvicorn-port', 'port-in-use', 'address already in use', '8000', {
    run: uvicorn,
    setup: holdPort(8000),
    code: startup('pass')
  }),
  broken('gunicorn-port', 'port-in-use', 'Connection in use', '8000', {
    run: gunicorn,
    setup: holdPort(8000),
    code: flask
  }),
  broken('sqlite-locked', 'lock-held', 'database is locked', null, {
    code: "import sqlite3\nother = sqlite3.connect('state.db'); other.execute('begin exclusive')\nsqlite3.connect('state.db', timeout=0.1).execute('create table jobs (id)')"
  }),
  broken('flock', 'lock-held', 'Could not lock /data/beat.lock', '/data/beat.lock', {
    setup: holdLock('/data/beat.lock'),
    code: caught(
      "import fcntl; fcntl.flock(open('/data/beat.lock'), fcntl.LOCK_EX | fcntl.LOCK_NB)",
      "log.exception('Could not lock /data/beat.lock'); sys.exit(1)"
    )
  }),
  broken('click-command', 'bad-argument', "No such command 'server'", 'server', {
    run: 'python3 main.py server',
    code: 'import click\n@click.group()\ndef cli(): pass\n@cli.command()\ndef serve(): pass\ncli()'
  }),
  broken('gunicorn-flag', 'bad-argument', 'unrecognized arguments: --max-request-count', '--max-request-count', {
    run: `${gunicorn} --max-request-count=500`,
    code: flask
  }),
  broken('memory', 'runtime-memory', 'MemoryError', null, {
    run: 'ulimit -v 200000; python3 main.py',
    code: "log.info('Loading embeddings')\nvectors = [0.0] * 400_000_000"
  }),
  broken('dict-key', 'code-error', "KeyError: 'EUR'", null, {
    run: gunicorn,
    files: { 'billing/rates.py': "RATES = {'USD': 1}\ndef rate(currency):\n    return RATES[currency]" },
    code: "from billing.rates import rate\nrate('EUR')"
  }),
  broken('none-attribute', 'code-error', "'NoneType' object has no attribute 'group'", null, {
    run: uvicorn,
    code:
      caught("import redis; redis.Redis('sessions').ping()", "log.warning('Cache is off: %s', error)\n") +
      startup("import re; re.match('v[0-9]', 'latest').group(0)")
  }),
  broken('syntax', 'code-error', 'SyntaxError', null, {
    files: { 'tasks.py': 'def run(job)\n    return job' },
    code: 'import tasks'
  }),
  silent('gunicorn-stopped', 0, { run: gunicorn, stopAt: 'Ready', code: `${flask}log.info('Ready')` }),
  silent('uvicorn-stopped', 0, {
    run: uvicorn,
    stopAt: 'Uvicorn running',
    code: startup("log.warning('OTEL_ENDPOINT is not set, tracing is off')")
  }),
  silent('handled-traceback', 137, {
    code: `${caught("open('/app/local.ini')", "log.warning('No local overrides, using defaults', exc_info=True)")}\nlog.info('Worker ready')\nfor batch in range(6): log.info('Batch %d done', batch)\nos.kill(os.getpid(), 9)`
  }),
  silent('optional-import', 139, {
    code: `${caught('import ujson5', "log.info('%s, falling back to json', error)")}\nlog.info('Loading model')\nlog.info('Model loaded')\nimport ctypes; ctypes.string_at(0)`
  }),
  silent('django-nothing-to-do', 0, django('migrate', '')),
  unexplained('quality-gate', 'Import rejected: 14% of rows are duplicates', {
    code: "log.info('Read 5000 rows')\nlog.critical('Import rejected: 14% of rows are duplicates')\nsys.exit(3)"
  }),
  silent('retry-succeeded', 143, {
    code: `import psycopg2\nfor host in ('orders-db', 'orders-db', 'db'):\n    try:\n        psycopg2.connect(host=host, user='shop', password='made-up')\n    except psycopg2.Error as error:\n        log.warning('Waiting for the database: %s', error)\nlog.info('Connected to the database')\nlog.info('Consuming from orders')\nos.kill(os.getpid(), signal.SIGTERM)`
  }),
  silent('flask-stopped', 143, { stopAt: 'Running on', code: `${flask}app.run(port=5000)` })
]
