import { broken, holdPort, POSTGRES, silent } from '../case.js'

const modules = 'mkdir node_modules; mount --bind /opt/frameworks node_modules'

export const defaults = { run: 'node main.js', build: modules, env: { DATABASE_URL: POSTGRES } }

export const sources = ({ code = '', module = '{}' }) => ({
  'main.js': `const { Inject, Injectable, Module } = require('@nestjs/common')
const { ConfigModule, ConfigService } = require('@nestjs/config')
const { NestFactory } = require('@nestjs/core')
const { TypeOrmModule } = require('@nestjs/typeorm')
const Joi = require('joi')
${code}
class AppModule {}
Module(${module})(AppModule)
NestFactory.create(AppModule).then((app) => app.listen(3000))`
})

const onInit = (body) => ({
  code: `class OrdersService {
  async onModuleInit() {
    ${body}
  }
}`,
  module: '{ providers: [OrdersService] }'
})
const typeOrm = (url) => ({
  module: `{ imports: [TypeOrmModule.forRoot({ type: 'postgres', url: '${url}', retryAttempts: 3, retryDelay: 50 })] }`
})
const validated = (schema, env) => ({
  module: `{ imports: [ConfigModule.forRoot({ validationSchema: Joi.object(${schema}) })] }`,
  env
})

export const cases = [
  broken('get-or-throw', 'missing-setting', 'does not exist', 'STRIPE_KEY', {
    module: `{ imports: [ConfigModule.forRoot()], providers: [
  { provide: 'stripe', inject: [ConfigService], useFactory: (config) => config.getOrThrow('STRIPE_KEY') }] }`
  }),
  broken('joi-required', 'missing-setting', 'is required', 'SMTP_HOST', {
    ...validated('{ SMTP_HOST: Joi.string().required(), SMTP_PORT: Joi.number().default(25) }')
  }),
  broken('joi-value', 'invalid-setting', 'must be one of', 'NODE_ENV', {
    ...validated("{ NODE_ENV: Joi.string().valid('development', 'production') }", { NODE_ENV: 'prod' })
  }),
  broken('provider', 'code-error', "Nest can't resolve dependencies", null, {
    code: "class OrdersService {}\nInject('PRICES')(OrdersService, undefined, 0)\nInjectable()(OrdersService)",
    module: '{ providers: [OrdersService] }'
  }),
  broken('typeorm-refused', 'dependency-unreachable', 'ECONNREFUSED', '10.96.0.40:5432', {
    ...typeOrm(POSTGRES.replace('@db', '@orders-db'))
  }),
  broken('typeorm-database', 'database-missing', 'does not exist', 'orders', {
    ...typeOrm(POSTGRES.replace(/shop$/, 'orders'))
  }),
  broken('driver', 'missing-module', 'has not been found installed', 'mysql', {
    module: "{ imports: [TypeOrmModule.forRoot({ type: 'mysql', retryAttempts: 1 })] }"
  }),
  broken('port', 'port-in-use', 'EADDRINUSE', '3000', { setup: holdPort(3000) }),
  broken('prisma-not-generated', 'missing-module', '.prisma/client', null, {
    ...onInit("new (require('@prisma/client').PrismaClient)()")
  }),
  broken('kafka', 'dependency-unreachable', 'ECONNREFUSED', 'broker:9092', {
    ...onInit(`const { Kafka } = require('kafkajs')
    await new Kafka({ brokers: ['broker:9092'], retry: { retries: 2, initialRetryTime: 20 } }).admin().connect()`)
  }),
  broken('fastify-route', 'code-error', "already declared for route '/cart'", null, {
    ...onInit("require('fastify')({ logger: true }).get('/cart', () => 1).get('/cart', () => 2)")
  }),
  silent('stopped', 143, { stopAt: 'successfully started' })
]
