import { describe, expect, it } from 'vitest'
import { HIDDEN, Redactor } from '../../src/redact/redactor.js'

// Constructed lines. What real programs printed is in samples.test.ts.

const redact = (text) => new Redactor().text(text)

describe('hides just the value', () => {
  const hides = (template, secret = 'Xk7hunter') => {
    const [text, expected] = [secret, HIDDEN].map((value) => template.replaceAll('§', () => value))
    expect(redact(text)).toBe(expected)
    expect(redact(JSON.stringify({ msg: text }))).not.toContain(secret)
  }

  it.each([
    '{"db":{"user":"app"},"apiKeys":["§","§"],"port":5432}',
    '"spring.datasource.password":{"value":"§","origin":"class path resource"}',
    'credentials: { user: "app", region: "eu-1", value: "§" }, host: "db"',
    '{"secrets":{"mail":["§"',
    'secrets:\n  mail: §\n  list:\n  - §\nhost: db',
    'api_keys:\n- §\n- "§"\nhost: db',
    'password:\n  §\nhost: db',
    'password: >-\n  §\nhost: db',
    '- value: §\n  name: DB_PASSWORD\n- value: db\n  name: HOST',
    '[{"value":"§","name":"DB_PASSWORD"},{"value":"db","name":"HOST"}]',
    '{"Name":"db.password","Type":"SecureString","Value":"§"}',
    '"env":[{"name":"UPSTREAM","value":"§"},{"name":"PORT","value":"8080"}]',
    'map[env:[map[name:UPSTREAM value:§] map[name:PORT value:80]] image:web]',
    'Env:[]core.EnvVar{core.EnvVar{Name:"UPSTREAM", Value:"§", ValueFrom:(*core.EnvVarSource)(nil)}}',
    'kind: Secret\ndata:\n  url: §\ntype: Opaque',
    '  ["password"]=>\n  string(10) "§"',
    '    [password] => §\n    [host] => db',
    "#0 /app/db.php(12): PDO->__construct('mysql:host=db', 'app', '§')",
    'DriverManager.getConnection("jdbc:h2:mem", "app", "§");',
    "auth=('app', '§')",
    "[ 'DB_PASSWORD', '§' ]",
    "command: { name: 'auth', args: [ § ] }",
    '<property><name>db.password</name><value>§</value></property>',
    '│ DB_PASSWORD │ § │',
    '| user | password | host |\n|---|---|---|\n| app | § | db |',
    'DB_PASSWORD      §\nDB_HOST          db',
    'DB_PASSWORD\t§',
    'DB_PASSWORD §',
    'invalid value "§" for flag -password: parse error',
    "Field error on field 'password': rejected value [§]; codes",
    'password = """§"""',
    '<password value="§"/>',
    '{password,<<"§">>}',
    '12:00:01 INFO DB_PASSWORD    §',
    'DB_PASSWORD ...... §',
    'DB_PASSWORD -> §'
  ])('in %j', (template) => hides(template, 'swordfish'))

  it.each([
    'could not connect, password was §',
    'the password for user app is §.',
    'Using API key § for billing',
    'Password for app: §',
    'token § was refused',
    'login failed for app/§',
    'logging in as app:§',
    'connecting to app:§@db',
    'SENTRY_DSN=https://§@sentry.example.com/1',
    'OTEL_EXPORTER_OTLP_HEADERS=x-api-key=§',
    'key: §',
    'Incorrect API key provided: §. You can find it in your account',
    'A temporary password is generated for root@localhost: §',
    'DB_PASSWORD,§',
    'PASSWORD_STORE=§',
    'Logging in with app / §',
    "create user app identified by '§';",
    '/run/secrets/password: §',
    "[ 'Host', 'db', 'X-Api-Key', '§', 'Accept', 'text/html' ]",
    'DB_PASSWORD=§\nthe server said no to §',
    '> AUTH default §',
    'rabbitmqctl add_user app §',
    'echo § | docker login --password-stdin'
  ])('in %j', (template) => hides(template))

  it.each([
    ['mongodb+srv://app:§@cluster.example.com/db?appName=a@b', 'a#h?x=1'],
    ['postgres://app:§@db/shop', '123/abc'],
    ['amqp://app:§@broker/', 'two words'],
    ['parse "postgres://app:§": invalid port ":§" after host', 'sword'],
    ['DB_PASSWORD=§\nPORT=80', 'Tr0ub&dor=x;y=z'],
    ['DB_PASSWORD=§\nPORT=80', 'correct horse battery'],
    ['DB_PASSWORD=§', '{noop}swordfish'],
    ['DB_PASSWORD=§', '[swordfish'],
    ['PGPASSWORD=§ psql -h db', 'swordfish'],
    ['Password=§;Server=db', 'two words'],
    ['Login { User = app, Password = §, Port = 80 }', 'two words'],
    ['{User:app Password:§ Port:80}', 'two words'],
    ["password: '§'", "it''s mine"],
    ["auth: '§',", 'app:swordfish'],
    ['the password is §', 'swordfish'],
    ['HEADERS=x-team=§', 'Xk71aB3dE5fG7hI9jK1lM'],
    ['Error: invalid token: §', 'abcdef'],
    ['Error: failed to load secret: §', 'Xk7hunter']
  ])('in %j', hides)
})

it.each([
  'Error loading credentials: NoCredentialProviders',
  'Error: cannot read API key: ENOENT',
  'failed to read password: EACCES: permission denied',
  'Error: failed to load secret: shop/db-credentials',
  'could not find secret: db-credentials',
  'secret: db-credentials not found',
  'missing secret: jwt-signing-key',
  'set it with bin/rails credentials:edit',
  'Error: invalid token: expired',
  'Error: invalid token: TokenExpiredError',
  'failed to refresh token: invalid_grant',
  'cannot fetch token: https://auth.example.com/token returned 503',
  'cannot get credentials: vault.shop.svc:8200: connection refused',
  'credentials: java.io.FileNotFoundException: /etc/app/key.json',
  'token: signature is invalid',
  'token: audience does not match',
  'Invalid API key: Unauthorized',
  'Error: auth: connection refused',
  'password: Field required',
  'Error: missing password: DB_PASSWORD',
  '{"password":"is required","token":["can\'t be blank"]}',
  "{ JWT_SECRET: { _errors: [ 'Required' ] } }",
  'Missing secrets:\n  - DB_PASSWORD\n  - API_KEY',
  'Missing secrets: [DB_PASSWORD, API_KEY]',
  "required: ['password', 'host']",
  "missing keys ['api_key', 'S3_BUCKET']",
  'JWT_SECRET env var not set',
  'API_KEY missing',
  'the password is incorrect',
  'password is deprecated',
  'password encryption scram-sha-256 is not supported',
  'password authentication failed for user "app2024"',
  "Access denied for user 'app1'@'db' (using password: YES)",
  'secret db-creds2 not found',
  'Secret "shop-db-v2" is invalid',
  "Can't locate revision identified by 'ae1027a6acf'",
  'failed to parse private key: x509: malformed',
  'failed to validate token: crypto/rsa: verification error',
  'Using token authentication with OAuth2Provider',
  'password authentication failed for user "Shop2app"',
  'secret arn:aws:secretsmanager:eu-west-1:123456789012:secret:shop/db-AbC123 not found',
  'OAuth2 token request failed',
  'the password is base64-encoded, and the secret needs Ed25519 or HmacSHA256',
  'migrate mysql://shop:$(cat $FILE)@db/shop',
  "KeyError: 'DB_PASSWORD'",
  'Error: config key "db.password" is not set',
  'NOAUTH Authentication required.',
  'ERR AUTH <password> called without any password configured for the default user',
  'usage: serve --password PASSWORD --api-key API_KEY',
  "    at connect ('db', 5432)",
  'secret: {"secretName":"db","defaultMode":420,"items":[{"key":"tls.key","path":"key.pem"}]}',
  "      DB_PASSWORD:  <set to the key 'password' in secret 'db'>  Optional: false",
  'NAME          TYPE     DATA   AGE\ndb-password   Opaque   1      5d',
  'api-token   0/1   CrashLoopBackOff   3   5m',
  'status code: 403, request id: Xk71aB3dE5fG7hI9jK1lM',
  'User "user:ann@example.com" cannot get resource "secrets"',
  'postgres://db:5432/shop?user=ann@example.com'
])('keeps %j', (text) => {
  expect(redact(text)).toBe(text)
})
