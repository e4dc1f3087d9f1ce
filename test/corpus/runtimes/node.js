import { broken, holdPort, POSTGRES, readOnly, silent, unexplained } from '../case.js'

export const defaults = {
  build: 'mkdir node_modules; mount --bind /opt/node_modules node_modules',
  run: 'node src/server.js',
  env: { NODE_ENV: 'production', npm_config_update_notifier: 'false' }
}

export const sources = ({ code }) => ({
  'package.json': '{"name":"shop-web","version":"2.4.1","scripts":{"start":"node src/server.js"}}',
  'src/server.js': `const fs = require('fs')\n${code}`
})

const run = 'npm start'
const plain = `console.log('shop-web 2.4.1 starting (production)')\nconsole.warn('SENTRY_DSN is not set, error reporting is off')\n`
const pino = `const log = require('pino')()
log.info({ version: '2.4.1' }, 'starting')
const fatal = (err) => { log.fatal({ err }, 'startup failed'); process.exitCode = 1; setTimeout(process.exit, 50) }
`
const winston = `const { createLogger, format, transports } = require('winston')
const log = createLogger({ format: format.combine(format.timestamp(), format.printf((i) => i.timestamp + ' ' + i.level + ': ' + i.message)), transports: [new transports.Console()] })
log.info('Loading modules')
const fatal = (e) => { log.error('Could not start: ' + e.message); log.info('Shutting down'); setTimeout(() => process.exit(1), 50) }
`
const pg = (url, sql = 'select 1') =>
  `new (require('pg').Pool)({ connectionString: '${url}', connectionTimeoutMillis: 3000 }).query('${sql}')`
const s3 = `const { S3Client, ListBucketsCommand } = require('@aws-sdk/client-s3')
new S3Client({ region: 'eu-west-1', endpoint: 'http://storage:9000', forcePathStyle: true }).send(new ListBucketsCommand({}))`
const kill = (signal) => `\nsetTimeout(() => process.kill(process.pid, '${signal}'), 300); setInterval(() => {}, 999)`

export const cases = [
  broken('envalid', 'missing-setting', 'STRIPE_KEY', 'STRIPE_KEY', {
    run,
    code: `const e = require('envalid')\ne.cleanEnv(process.env, { STRIPE_KEY: e.str(), PORT: e.port({ default: 80 }) })`
  }),
  broken('zod-absent', 'missing-setting', 'DATABASE_URL', 'DATABASE_URL', {
    code: `${plain}const { z } = require('zod')\nz.object({ DATABASE_URL: z.string() }).parse(process.env)`
  }),
  broken('required-variable', 'missing-setting', 'Missing required environment variable: JWT_ISSUER', 'JWT_ISSUER', {
    run,
    code: `${pino}function need(name) {\n  if (!process.env[name]) throw new Error('Missing required environment variable: ' + name)\n}\nneed('JWT_ISSUER')`
  }),
  broken('mongoose-no-uri', 'missing-setting invalid-setting', 'must be a string, got "undefined"', null, {
    code: `require('mongoose').connect(process.env.MONGO_URL)`
  }),
  broken('envalid-port', 'invalid-setting', 'Invalid port input', 'REDIS_PORT', {
    env: { REDIS_PORT: 'tcp://10.96.0.22:6379' },
    code: `const e = require('envalid')\ne.cleanEnv(process.env, { REDIS_PORT: e.port() })`
  }),
  broken('url-unexpanded', 'invalid-setting', 'Invalid URL', '$(API_BASE)/v2', {
    env: { API_URL: '$(API_BASE)/v2' },
    code: `${plain}new URL(process.env.API_URL)`
  }),
  broken('pg-host', 'unknown-host', 'getaddrinfo ENOTFOUND postgress', 'postgress', {
    code: `${pino}${pg('postgres://shop@postgress/shop')}.catch(fatal)`
  }),
  broken('fetch-host', 'unknown-host', 'getaddrinfo ENOTFOUND flags.platform', 'flags.platform', {
    run,
    code: `${plain}fetch('http://flags.platform/v1/all')`
  }),
  broken('ioredis-retry', 'dependency-unreachable', 'connect ECONNREFUSED 10.96.0.41:6379', '10.96.0.41:6379', {
    code: `${plain}new (require('ioredis'))('redis://sessions', { maxRetriesPerRequest: 3 }).ping()`
  }),
  broken('mongoose-refused', 'dependency-unreachable', 'connect ECONNREFUSED 127.0.0.1:27017', '127.0.0.1:27017', {
    run,
    code: `require('mongoose').connect('mongodb://127.0.0.1/shop', { serverSelectionTimeoutMS: 700 })`
  }),
  broken('amqp-refused', 'dependency-unreachable', 'connect ECONNREFUSED 10.96.0.42:5672', '10.96.0.42:5672', {
    code: `${winston}require('amqplib').connect('amqp://broker').catch(fatal)`
  }),
  broken('pg-timeout', 'dependency-unreachable', 'connection timeout', null, {
    code: `${plain}${pg('postgres://shop@search/shop')}`
  }),
  broken('pg-password', 'auth-refused', 'password authentication failed for user "orders_rw"', 'orders_rw', {
    run,
    code: `${plain}${pg('postgres://orders_rw:old@db/shop')}`
  }),
  broken('mysql-password', 'auth-refused', "Access denied for user 'orders_rw'", 'orders_rw', {
    code: `${pino}require('mysql2/promise').createConnection('mysql://orders_rw:old@mysql/shop').catch(fatal)`
  }),
  broken('s3-no-credentials', 'cloud-credentials', 'Could not load credentials from any providers', null, {
    code: plain + s3
  }),
  broken('s3-bad-key', 'cloud-credentials auth-refused', 'Access Key Id you provided does not exist', null, {
    env: { AWS_ACCESS_KEY_ID: 'made-up', AWS_SECRET_ACCESS_KEY: 'made-up' },
    code: `${winston}${s3}.catch(fatal)`
  }),
  broken('self-signed', 'tls', 'self-signed certificate', null, {
    code: `${plain}fetch('https://payments/keys').catch((cause) => { throw new Error('Cannot load signing keys', { cause }) })`
  }),
  broken('wrong-name', 'tls', "does not match certificate's altnames", 'ledger', {
    env: { NODE_EXTRA_CA_CERTS: '/etc/tls/ca.crt' },
    code: `${pino}require('https').get('https://ledger/').on('error', fatal)`
  }),
  broken('api-forbidden', 'rbac-forbidden', 'cannot list resource "endpoints"', 'endpoints', {
    env: { NODE_EXTRA_CA_CERTS: '/etc/tls/ca.crt' },
    code: `${winston}fetch('https://kubernetes.default.svc/api/v1/namespaces/shop/endpoints').then((r) => r.json()).then(fatal)`
  }),
  broken('mysql-database', 'database-missing', "Unknown database 'shop_prod'", 'shop_prod', {
    code: `new (require('sequelize'))('mysql://shop:made-up@mysql/shop_prod').authenticate()`
  }),
  broken('pg-column', 'migration database-missing', 'column "locale" does not exist', 'locale', {
    code: `${plain}${pg(POSTGRES, 'select locale from users')}`
  }),
  broken('knex-migration', 'migration', 'could not create unique index', null, {
    run: `knex migrate:latest --client pg --connection ${POSTGRES} --migrations-directory migrations`,
    files: {
      'migrations/20260301_unique_email.js': `exports.up = (k) => k.schema.alterTable('users', (t) => t.unique('email'))\nexports.down = () => {}`
    }
  }),
  broken('require', 'missing-module', "Cannot find module 'compression'", 'compression', {
    run,
    code: `require('express')\nrequire('compression')`
  }),
  broken('import', 'missing-module', "Cannot find package 'dotenv'", 'dotenv', {
    run: 'node main.mjs',
    files: { 'main.mjs': "import 'dotenv/config'" }
  }),
  broken('addon-abi', 'version-mismatch', 'NODE_MODULE_VERSION 108', null, {
    setup: 'g++ -shared -fPIC -o hash.node hash.cc',
    files: {
      'hash.cc':
        'struct M { int v; unsigned f; void *d; const char *n; void *r, *c; const char *m; void *p, *l; } m = {108};\nextern "C" void node_module_register(void *);\n__attribute__((constructor)) static void init() { node_module_register(&m); }'
    },
    code: `require('../hash.node')`
  }),
  broken('config-absent', 'missing-file', 'ENOENT: no such file or directory', '/etc/shop/config.json', {
    code: `${plain}fs.readFileSync('/etc/shop/config.json')`
  }),
  broken('mkdir-refused', 'permission', 'EACCES: permission denied', '/data/uploads', {
    run,
    code: `${plain}fs.mkdirSync('/data/uploads')`
  }),
  broken('read-only', 'read-only-filesystem', 'EROFS: read-only file system', '/app/.cache/index', {
    setup: readOnly('/app/.cache'),
    code: `${pino}fs.promises.writeFile('/app/.cache/index', '').catch(fatal)`
  }),
  broken('express-port', 'port-in-use', 'EADDRINUSE', '3000', {
    run,
    setup: holdPort(3000),
    code: `${plain}require('express')().listen(3000)`
  }),
  broken('commander-flag', 'bad-argument', "unknown option '--worker'", '--worker', {
    run: 'node src/server.js --worker 4',
    code: `require('commander').program.option('--workers <n>').parse()`
  }),
  broken('heap', 'runtime-memory', 'JavaScript heap out of memory', null, {
    run: 'node --max-old-space-size=24 src/server.js',
    code: `${plain}const all = []\nfor (;;) all.push({ sku: 'x' + all.length })`
  }),
  broken('undefined-property', 'code-error', "Cannot read properties of undefined (reading 'map')", null, {
    run,
    files: { 'src/routes.js': 'exports.mount = (catalog) =>\n  catalog.items.map((item) => item.path)' },
    code: `${plain}require('./routes').mount({})`
  }),
  broken('bug-after-retry', 'code-error', 'prices.reduce is not a function', null, {
    code: `${winston}require('net').connect(6379, 'sessions').on('error', (e) => {\n  log.warn('Cache is off: ' + e.message)\n  log.info('Using the in-memory cache')\n  log.info('Loaded 412 products')\n  const prices = {}\n  setTimeout(() => prices.reduce(Math.max), 20)\n})`
  }),
  silent('listening-killed', 137, {
    code: `${plain}require('express')().listen(3000, () => console.log('Listening on :3000'))${kill('SIGKILL')}`
  }),
  silent('recovered', 143, {
    code: `${pino}${pg('postgres://shop@orders-db/shop')}.catch((err) => { log.warn({ err }, 'database not ready, retrying'); return ${pg(POSTGRES)} }).then(() => { log.info('database connected'); log.info({ port: 3000 }, 'listening'); log.info({ path: '/healthz', status: 200 }, 'request completed')${kill('SIGTERM')} })`
  }),
  silent('script-ends', 0, { run, code: `${plain}console.log('Synced 1204 products, 0 errors')` }),
  silent('deprecation', 137, {
    code: `new Buffer(1)\nrequire('punycode')\nconsole.log('Routes: GET /errors, GET /healthz, POST /login')\nconsole.log('timeout=30s tls=false retries=3')${kill('SIGKILL')}`
  }),
  unexplained('licence', 'Licence covers 5 seats, but 9 are active', {
    code: `${winston}log.error('Licence covers 5 seats, but 9 are active'); process.exitCode = 1`
  }),
  silent('request-errors', 137, {
    code: `${pino}log.info({ port: 3000 }, 'listening')\nfor (const [path, status] of [['/login', 401], ['/admin', 403], ['/favicon.ico', 404], ['/healthz', 200]]) log.info({ path, status, text: require('http').STATUS_CODES[status] }, 'request completed')${kill('SIGKILL')}`
  }),
  silent('cache-reconnected', 143, {
    code: `${winston}require('net').connect(6379, 'sessions').on('error', (e) => {\n  log.warn('Redis: ' + e.message + ', trying the next node')\n  require('net').connect(6379, 'cache', () => { log.info('Redis connected'); log.info('Server started on port 3000')${kill('SIGTERM')} })\n})`
  })
]
