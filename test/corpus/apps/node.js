import { broken, POSTGRES, silent, unexplained } from '../case.js'

export const defaults = {
  build: 'mkdir node_modules; mount --bind /opt/apps/node_modules node_modules',
  run: 'node dist/index.js',
  env: { NODE_ENV: 'production', npm_config_update_notifier: 'false' },
  manifest: {}
}

export const sources = ({ id, code, manifest }) => ({
  'package.json': JSON.stringify({
    name: id,
    version: '1.12.0',
    scripts: { start: 'node dist/index.js' },
    ...manifest
  }),
  'dist/index.js': code
})

export const cases = [
  broken('subscriptions', 'missing-setting', 'Neither apiKey nor config.authenticator provided', null, {
    run: 'npm start',
    files: {
      'dist/billing/client.js': `const Stripe = require('stripe')
exports.stripe = new Stripe(process.env.STRIPE_SECRET_KEY, { maxNetworkRetries: 2 })`
    },
    code: `require('dotenv').config()
console.log('Registering webhook handlers')
require('./billing/client')`
  }),
  broken('notifier', 'missing-setting', 'Please set the following', 'SLACK_SIGNING_SECRET', {
    env: { SLACK_BOT_TOKEN: 'made-up' },
    code: `const { consola } = require('consola')
consola.start('notifier 1.12.0')
consola.info('Environment:', process.env.NODE_ENV)
const unset = ['SLACK_BOT_TOKEN', 'SLACK_SIGNING_SECRET', 'DEFAULT_CHANNEL'].filter((name) => !process.env[name])
if (unset.length) {
  consola.error('Please set the following environment variables: ' + unset.join(', '))
  process.exit(1)
}`
  }),
  broken('digest-scheduler', 'invalid-setting', 'Constraint error, got value 24', null, {
    env: { DIGEST_CRON: '0 24 * * *' },
    code: `const log4js = require('log4js')
log4js.configure({ appenders: { out: { type: 'stdout', layout: { type: 'basic' } } }, categories: { default: { appenders: ['out'], level: 'info' } } })
const log = log4js.getLogger('scheduler')
const jobs = { cleanup: '*/15 * * * *', digest: process.env.DIGEST_CRON }
try {
  for (const [name, cron] of Object.entries(jobs)) {
    const next = require('cron-parser').parseExpression(cron).next()
    log.info('job %s scheduled, next run %s', name, next.toISOString())
  }
} catch (error) {
  log.fatal('Scheduler could not be initialised', error)
  log4js.shutdown(() => process.exit(1))
}`
  }),
  broken('pdf-worker', 'dependency-unreachable', 'ECONNREFUSED', '127.0.0.1:6379', {
    stopAt: 'waiting=unknown',
    code: `const { Worker } = require('bullmq')
const say = (level, msg, more) => console.log(JSON.stringify({ severity: level, time: new Date(), message: msg, ...more }))
say('INFO', 'pdf-worker up', { concurrency: 4 })
const worker = new Worker('render', async () => {}, { connection: { host: process.env.REDIS_HOST || '127.0.0.1', port: 6379 } })
worker.on('error', (error) => say('ERROR', 'worker error', { error: error.message }))
setTimeout(() => say('INFO', 'heartbeat active=0 waiting=unknown'), 4000)`
  }),
  broken('loyalty-api', 'migration', 'relation "loyalty_tiers" does not exist', 'loyalty_tiers', {
    manifest: { type: 'module' },
    env: { DATABASE_URL: POSTGRES },
    code: `import { drizzle } from 'drizzle-orm/postgres-js'
import { integer, pgTable, text } from 'drizzle-orm/pg-core'
const tiers = pgTable('loyalty_tiers', { id: integer('id'), name: text('name') })
console.log('🚀 Starting loyalty-api...')
const db = drizzle(process.env.DATABASE_URL)
await db.execute('select 1')
console.log('✅ Database connected')
try {
  await db.select().from(tiers)
} catch (error) {
  console.error('❌ Failed to start server:', error)
  process.exit(1)
}`
  }),
  broken('storefront-bff', 'missing-module', "Cannot find module '@/routes/cart'", '@/routes/cart', {
    run: 'npm run start',
    files: {
      'dist/app.js': `"use strict";\nconst express_1 = require("express");\nconst cart_1 = require("@/routes/cart");`,
      'dist/routes/cart.js': 'exports.router = {}'
    },
    code: `"use strict";\nconsole.log("[otel] tracing initialised, sampling 10%");\nconst app_1 = require("./app");`
  }),
  broken('admin-portal', 'code-error version-mismatch', 'Missing parameter name', null, {
    code: `const express = require('express')
const debug = require('debug')('portal:boot')
const app = express()
debug('mounting /api')
app.use('/api', express.Router())
debug('serving static files from %s', __dirname + '/public')
app.use(express.static(__dirname + '/public'))
app.get('*', (request, response) => response.sendFile(__dirname + '/public/index.html'))
app.listen(3000)`,
    env: { DEBUG: 'portal:*' }
  }),
  broken('graph-gateway', 'code-error', 'Query.wishlist defined in resolvers, but not in schema', null, {
    code: `const { ApolloServer } = require('@apollo/server')
const { startStandaloneServer } = require('@apollo/server/standalone')
async function bootstrap() {
  console.info('[gateway] building schema from 1 module')
  const server = new ApolloServer({ typeDefs: 'type Query { wishlists: [String] }', resolvers: { Query: { wishlist: () => [] } } })
  await startStandaloneServer(server)
}
process.on('unhandledRejection', (reason) => {
  console.error('[gateway] Unhandled Rejection:', reason)
  process.exit(1)
})
bootstrap()`
  }),
  broken('mail-relay', 'unknown-host', 'ENOTFOUND', 'smtp-relay.mail', {
    code: `const { createLogger, format, transports } = require('winston')
const logger = createLogger({ defaultMeta: { service: 'mail-relay' }, format: format.combine(format.timestamp(), format.json()), transports: [new transports.Console()] })
logger.info('Loaded 14 templates')
logger.info('Verifying SMTP transport')
require('nodemailer').createTransport({ host: 'smtp-relay.mail', port: 587 }).verify().catch((error) => {
  logger.error('SMTP verification failed', { code: error.code, reason: error.message })
  logger.info('Closing HTTP server')
  process.exitCode = 1
})`
  }),
  silent('presence', 0, {
    stopAt: '"GET /healthz',
    code: `const app = require('express')()
app.use(require('morgan')('combined'))
app.get('/health', (request, response) => response.send('ok'))
const server = app.listen(3000, () => console.log('presence listening on :3000'))
const probe = setInterval(() => fetch('http://127.0.0.1:3000/healthz').catch(() => {}), 60)
process.on('SIGTERM', () => {
  console.log('SIGTERM received, draining connections')
  clearInterval(probe)
  server.close(() => console.log('Bye'))
})`
  }),
  unexplained('sitemap-job', 'Refusing to publish', {
    code: `const log = require('pino')({ name: 'sitemap', formatters: { level: (level) => ({ level }) } })
log.info('collecting product pages')
log.info({ urls: 212, previous: 48113 }, 'sitemap built')
log.error({ shrink: '99.6%' }, 'Refusing to publish a sitemap that shrank by more than half')
process.exitCode = 1`
  })
]
