const { DB_USER: user, DB_PASSWORD: password, SMTP_PASS, API_KEY, KEY_PASSPHRASE } = process.env
const env = { DB_USER: user, DB_PASSWORD: password, SMTP_PASS, KEY_PASSPHRASE, PORT: '8080' }
const config = {
  db: { host: 'db', user, password },
  apiKeys: [API_KEY, SMTP_PASS],
  secrets: { stripe: API_KEY, mail: [SMTP_PASS] },
  smtp: { auth: { user, pass: SMTP_PASS } }
}
const cases = {
  inspect: () => console.dir(config, { depth: null }),
  json: () => console.log(JSON.stringify(config)),
  'json-indented': () => console.log(JSON.stringify(config, null, 2)),
  'json-in-json': () => console.log(JSON.stringify({ msg: JSON.stringify(config, null, 1) })),
  yaml: () => console.log(require('js-yaml').dump({ ...config, token: `${API_KEY}\n${SMTP_PASS}` })),
  table: () => console.table(env),
  'table-of-rows': () => console.table([config.db, { host: 'replica', user, password: SMTP_PASS }]),
  entries: () => console.log(Object.entries(env)),
  map: () => console.log(new Map(Object.entries(env))),
  set: () => console.log({ passwords: new Set([password, SMTP_PASS]) }),
  buffer: () => console.log({ secret: Buffer.from(API_KEY) }),
  headers: () => console.log(new Headers({ 'x-api-key': API_KEY, cookie: `sid=${SMTP_PASS}` })),
  'invalid-url': () => new URL(`postgres://${user}:${SMTP_PASS}#${API_KEY}@db:5432/shop`),
  'mysql-config': () => console.log(new (require('mysql2').ConnectionConfig)(config.db)),
  axios: () =>
    require('axios')
      .get('http://127.0.0.1:1/', { proxy: false, auth: { username: user, password }, params: { api_key: API_KEY } })
      .catch((error) => console.dir(error.request._options, { depth: 1 })),
  spawn: () => require('node:child_process').execFileSync('migrate', ['--user', user, '--password', password]),
  'plain-pg-refused': () => new (require('pg').Client)({ host: '127.0.0.1', port: 1, user, password }).connect(),
  'plain-mysql-refused': () => require('mysql2/promise').createConnection({ host: '127.0.0.1', port: 1, password }),
  'plain-key-file': () => require('node:fs').readFileSync('/run/secrets/api-key'),
  'plain-bad-key': () => require('node:crypto').createHmac('sha256', process.env.JWT_SECRET)
}
async function main() {
  for (const [name, run] of Object.entries(cases)) {
    console.log(`### ${name}`)
    await Promise.resolve().then(run).catch(console.log)
  }
}
main()
