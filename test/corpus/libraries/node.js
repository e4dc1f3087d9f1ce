import { broken, holdPort, silent, unexplained } from '../case.js'

export const defaults = { setup: 'ln -s /opt/libraries/node_modules .', run: 'node server.js' }

export const sources = ({ code }) => ({
  'server.js': `const log = require('bunyan').createLogger({ name: 'checkout' })
log.info({ commit: '4be1f0c' }, 'booting')
log.warn('SENTRY_DSN is not set, errors will not be reported')
async function main() {\n${code}\n}\nmain()`
})

const logged = (code) => `try {\n${code}\n} catch (err) { log.fatal(err, 'boot aborted'); process.exit(1) }`
const convict = (schema) => `require('convict')(${schema}).validate({ allowed: 'strict' })`
const yargs = "require('yargs')(process.argv.slice(2)).option('port', { type: 'number' }).strict().parse()"
const pm2 = 'pm2-runtime start server.js --no-autorestart'

export const cases = [
  broken('convict-format', 'invalid-setting', 'must be one of the possible values', null, {
    env: { STAGE: 'prod' },
    code: convict("{ stage: { format: ['production', 'test'], default: 'test', env: 'STAGE' } }")
  }),
  broken('env-var-required', 'missing-setting', 'is a required variable', 'MAIL_HOST', {
    code: "require('env-var').get('MAIL_HOST').required().asString()"
  }),
  broken('config-property', 'missing-setting', 'is not defined', 'queue.url', {
    files: { 'config/default.json': '{}' },
    code: "require('config').get('queue.url')"
  }),
  broken('jwt-secret', 'missing-setting', 'secretOrPrivateKey must have a value', null, {
    code: logged("require('jsonwebtoken').sign({}, process.env.JWT_KEY)")
  }),
  broken('yargs-flag', 'bad-argument', 'Unknown argument', 'cluster', { code: yargs, run: 'node server.js --cluster' }),
  broken('redis-login', 'auth-refused', 'WRONGPASS', null, {
    code: "await require('redis').createClient({ url: 'redis://:old@cache' }).connect()"
  }),
  broken('axios-refused', 'dependency-unreachable', 'ECONNREFUSED', '10.96.0.42:8080', {
    code: "await require('axios').get('http://broker:8080/flags')"
  }),
  broken('axios-token', 'auth-refused', 'status code 401', null, {
    code: logged("await require('axios').get('http://payments/keys')")
  }),
  broken('nats-refused', 'dependency-unreachable', 'CONNECTION_REFUSED', null, {
    code: "await require('nats').connect({ servers: 'broker:4222' })"
  }),
  broken('mongodb-host', 'unknown-host', 'ENOTFOUND', 'mongo-0.mongo', {
    code: "await new (require('mongodb').MongoClient)('mongodb://mongo-0.mongo/?serverSelectionTimeoutMS=500').connect()"
  }),
  broken('mongodb-scheme', 'invalid-setting', 'Invalid scheme', null, {
    code: logged("new (require('mongodb').MongoClient)('mongo:27017')")
  }),
  broken('koa-port', 'port-in-use', 'EADDRINUSE', '3000', {
    setup: `${defaults.setup}; ${holdPort(3000)}`,
    code: "new (require('koa'))().listen(3000)"
  }),
  broken('koa-middleware', 'code-error', 'middleware must be a function', null, {
    code: "new (require('koa'))().use({})"
  }),
  broken('tsx-export', 'missing-module version-mismatch', 'is not defined by "exports"', null, {
    files: { 'main.ts': "import sign from 'axios/lib/sign'\nconsole.log(sign as unknown)" },
    run: 'tsx main.ts'
  }),
  broken('pm2-module', 'missing-module', 'Cannot find module', 'koa-helmet', {
    code: "require('koa-helmet')",
    run: pm2
  }),
  broken('pm2-script', 'missing-file missing-module', 'Script not found', '/app/dist/main.js', {
    run: 'pm2-runtime start dist/main.js',
    exit: 0
  }),
  silent('hapi-stopped', 143, {
    code: `const server = require('@hapi/hapi').server({ port: 3000 })
server.route({ method: 'GET', path: '/', handler: () => null.id })
await server.start(); await server.inject('/'); log.info('accepting requests')`,
    stopAt: 'accepting requests'
  }),
  unexplained('bunyan-catalogue', 'price list is 3 days old', {
    code: "log.fatal('price list is 3 days old'); process.exit(2)"
  }),
  unexplained('seed-declined', 'the store already has orders', {
    code: "log.error({ orders: 31 }, 'the store already has orders'); process.exit(1)"
  })
]
