const { DB_USER: user, DB_PASSWORD: password, ADMIN_PASSWORD: weak, API_KEY: key } = process.env
const config = { db: { host: 'db', user, password: weak }, apiKeys: [key, weak] }
const closed = { host: '127.0.0.1', port: 1 }
const cases = {
  typeorm: () => console.log(new (require('typeorm').DataSource)({ type: 'mssql', ...config.db }).options),
  joi: () => {
    const Joi = require('joi')
    const schema = Joi.object({ password: Joi.string().pattern(/^\d+$/) })
    console.log(schema.validate({ password: weak }).error)
  },
  convict: () => require('convict')({ db: { password: { format: ['a', 'b'], default: weak } } }).validate(),
  ajv: () => {
    const validate = new (require('ajv'))({ verbose: true }).compile({
      type: 'object',
      properties: { password: { type: 'string', minLength: 32 } }
    })
    validate({ password: weak })
    console.log(validate.errors)
  },
  'class-validator': () => {
    const { MinLength, validateSync } = require('class-validator')
    class Env {
      JWT_SECRET = weak
    }
    MinLength(32)(Env.prototype, 'JWT_SECRET')
    console.log(validateSync(new Env()))
  },
  got: () =>
    require('got')('http://127.0.0.1:1/', { username: user, password: weak, retry: 0 }).catch((error) =>
      console.log(error.options.url)
    ),
  superagent: () => console.log(require('superagent').get('http://127.0.0.1:1/').auth(user, weak).toJSON()),
  bunyan: () => require('bunyan').createLogger({ name: 'shop', hostname: 'web' }).info(config, 'using %j', config),
  yargs: () => console.log(require('yargs')(['--db-password', weak, '--api-keys', key, '--api-keys', weak]).argv),
  argv: () => console.log(['node', '/app/server.js', '--database-user', user, '--database-password', weak, '--verbose']),
  debug: () => {
    require('debug').enable('shop:*')
    require('debug')('shop:config')('%O', { ...config, secrets: [key, weak, key, weak, key, weak] })
  },
  nodemailer: () => console.log(require('nodemailer').createTransport(`smtp://${user}:${weak}@mail`).transporter.auth),
  'plain-redis-url': () => require('redis').createClient({ url: `redis://:${password}@cache:6379` }),
  'fetch-header': () => new Headers({ 'x-api-key': `${weak}\n${weak}` }),
  'fetch-login': () => new Request(`http://${user}:${weak}@127.0.0.1:1/`),
  'json-error': () => JSON.parse(`{"password": ${weak}}`),
  'yaml-error': () => require('js-yaml').load(`db:\n  password: ${weak}\n api_keys:\n  - ${weak}\n`),
  'form-body': () => console.log(String(new URLSearchParams({ config: JSON.stringify(config) }))),
  'search-params': () => console.log(new URLSearchParams({ client_id: user, client_secret: weak })),
  assert: () => require('node:assert').deepStrictEqual(config, {}),
  'plain-kafka': () =>
    new (require('kafkajs').Kafka)({
      brokers: ['127.0.0.1:1'],
      retry: { retries: 0 },
      sasl: { mechanism: 'plain', username: user, password: weak }
    })
      .producer()
      .connect(),
  'plain-mssql': () => require('mssql').connect({ server: closed.host, port: closed.port, user, password: weak }),
  'plain-jwt': () => require('jsonwebtoken').sign({}, process.env.JWT_SECRET),
  'plain-joi': () => require('joi').attempt({}, require('joi').object({ JWT_SECRET: require('joi').required() })),
  'plain-convict': () => require('convict')({ db: { password: { format: String, default: null } } }).validate(),
  'plain-smtp': () => require('nodemailer').createTransport({ ...closed, auth: { user, pass: weak } }).verify()
}
async function main() {
  Error.stackTraceLimit = 2
  for (const [name, run] of Object.entries(cases)) {
    console.log(`### ${name}`)
    await Promise.resolve().then(run).catch(console.log)
  }
}
main()
