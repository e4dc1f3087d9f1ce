import { describe, expect, it } from 'vitest'
import { Redactor } from '../../src/redact/redactor.js'
import { credentials, noise, pemMarker } from '../support/credentials.js'

const redact = (text) => new Redactor().text(text)

describe('credential shapes', () => {
  it.each(credentials)('hides credential %#, alone, among other lines and in a JSON log', ({ secret, line }) => {
    for (const text of [line, `starting\r\n${line}\r\nready`, JSON.stringify({ msg: `starting\n${line}` })]) {
      const redacted = redact(text)
      expect(redacted).not.toContain(secret.slice(0, 8))
      expect(redacted).not.toContain(secret.slice(-8))
      expect(redact(redacted)).toBe(redacted)
    }
  })

  it.each([
    ['dial postgres://shop:§@db/shop refused', 'p@ss/w#rd'],
    ['["redis://a:§@one","redis://b:§@two"]', 'swordfish'],
    ['postgres://shop:§@db', '123'],
    ['API key: §', 'abcd1234'],
    ['next=client_secret%3D§%26a%3Db', 'swordfish'],
    ['DB_PASSWORD=§', 'this.is.it'],
    ['login password=§ user=shop', 'a&b;c'],
    ['/login?password=§&next=home', 'swordfish'],
    ['Server=db;Password=§;Encrypt=true', 'two words'],
    ['Config(user=shop, password=§)', 'swordfish'],
    ['Config(password=§, user=shop)', 'ab(cd'],
    ['{"password":"§","user":"shop"}', 'say \\"hi\\" \\\\'],
    ['{\\"password\\":\\"§\\",\\"user\\":\\"shop\\"}', 'a\\\\\\"b'],
    ['{"pin":§,"user":"shop"}', '48213'],
    ['{"password":"§"}', '--swordfish'],
    ['{"password":"§', 'cut off her'],
    ['db:\n  password: §\n  user: shop', 'correct horse battery'],
    ['password: |\n  §\nuser: shop', 'first\n  second'],
    ['- name: API_TOKEN\n  value: §\n- name: PORT', 'swordfish'],
    ['    Property: spring.datasource.password\n    Value: "§"\n    Reason: too short', 'swordfish'],
    [
      "db_password\n  Extra inputs are not permitted [type=extra_forbidden, input_value='§', input_type=str]",
      'swordfish'
    ],
    ['port\n  Field required [type=missing, input_value={§}, input_type=dict]', "'host': 'db', 'db_pa...ordfish'"],
    ["[('HOME', '/root'), ('DB_PASSWORD', '§')]", 'swordfish'],
    ["[(b'x-api-key', b'§')]", 'swordfish'],
    ['Config(password: Optional("§"))', 'two words'],
    ['STRIPE_KEY_LIVE=§', noise('live', 32)],
    ['login with password: § failed', 'swordfish'],
    ['the password is § now', 'hunter22'],
    ['jwt secret: §', 'my-signing-words'],
    ['API_TOKEN=§', '/tz/K9x2Lq8Vb3Nm7Rt5Yw1Zc'],
    ['using key=§ now', noise('hint', 32)],
    ["mysql -u root -p'§' shop", 'two words'],
    ['curl -u shop:§ https://example.com', '1234-abcd']
  ])('hides just the value in %j', (template, secret) => {
    expect(redact(template.replaceAll('§', secret))).toBe(template.replaceAll('§', '[redacted]'))
  })

  it('lets no terminal command swallow the lines after it', () => {
    expect(redact('a\u001b]0;title\nb\u0007')).toContain('\nb')
  })

  it('hides a token that colour codes split', () => {
    expect(redact(`gh\u001b[1mp_${noise('a', 18)}\u001b[0m${noise('b', 18)}`)).toBe('[redacted]')
  })
})

describe('private keys', () => {
  const body = [noise('1', 64), noise('2', 64), noise('3', 64), `${noise('4', 10)}==`]
  const [begin, end] = [pemMarker('BEGIN'), pemMarker('END')]
  const stamped = (lines) => lines.map((line) => `12:00:01 INFO ${line}`)

  it.each([
    ['whole', ['before', begin, ...body, end, 'after']],
    ['when the log ends inside', ['before', begin, ...body]],
    ['when the log starts inside', [...body, end, 'after']],
    ['when the log starts in the middle of a line', [body[0].slice(-12), ...body.slice(1), end]],
    ['when only its last line is left', [body[3], end, 'after']],
    ['when the log is all inside', body.slice(0, 3)],
    ['when other output interrupts it', [begin, ...body, 'after']],
    ['with a prefix on each line', stamped([...body, end, 'after'])],
    ['on one line, cut off', [[begin, ...body].join('\\n')]]
  ])('hides a key %s', (_, lines) => {
    const text = lines.join('\n')
    const redacted = redact(text)
    for (const line of body) expect(redacted).not.toContain(line.slice(-10))
    for (const word of ['before', 'after']) expect(redacted.includes(word)).toBe(text.includes(word))
  })
})

describe('ordinary text', () => {
  const digest = Buffer.from(noise('digest', 32)).toString('hex')

  it.each([
    `registry.example.com:5000/shop/web:v1@sha256:${digest}`,
    `docker://nginx:1.27@sha256:${digest}`,
    `Back-off pulling image "example.com/shop/auth-token:${digest.slice(0, 40)}"`,
    'Failed to pull image "token:1.2.3": not found',
    'pulling external-secrets:v0.9.1 and password-reset:2.1',
    'failed to resolve reference "example.com/shop/secrets:main": example.com/shop/secrets:main: not found',
    digest,
    `commit ${digest.slice(0, 40)}, request 3f2b8c1e-9a4d-4e6f-8b7a-1c2d3e4f5a6b`,
    'secret "db" not found',
    'MountVolume.SetUp failed for volume "token" : secret "api-token" not found',
    'MountVolume.SetUp failed for volume "kube-api-access-x7k2p" : failed to fetch token: serviceaccounts "web" not found',
    'MountVolume.SetUp failed for volume "tls" : references non-existent secret key: tls.crt',
    'references non-existent secret key: db-password2',
    'configmap references non-existent config key: app.properties',
    "couldn't find key secret-value in Secret shop/db",
    "couldn't find key password in Secret shop/db",
    'failed to sync secret cache: timed out waiting for the condition',
    'Unable to retrieve some image pull secrets (regcred); attempting to pull the image may not succeed.',
    'failed to authorize: failed to fetch anonymous token: unexpected status: 401 Unauthorized',
    'failed to fetch oauth token: unexpected status from GET request to https://example.com/token?scope=repository%3Ashop%3Apull&service=example.com: 403 Forbidden',
    'failed to fetch anonymous token: Get "https://example.com/token": dial tcp: i/o timeout',
    'pull access denied, repository does not exist or may require authorization: server message: insufficient_scope: authorization failed',
    'authorization failed: no basic auth credentials',
    'unable to retrieve auth token: invalid username/password: unauthorized: authentication required',
    'Requesting bearer token: invalid status code from registry 403 (Forbidden)',
    'Requesting bearer token: received unexpected HTTP status: 500',
    'failed quota: secrets: must specify limits.cpu for: app',
    'exceeded quota: shop, requested: secrets=1, used: secrets=10, limited: secrets=10',
    'node(s) had untolerated taint {node.kubernetes.io/not-ready: }',
    '{"key":"node.kubernetes.io/not-ready","topologyKey":"kubernetes.io/hostname","secretName":"db"}',
    'back-off 40s restarting failed container=token pod=api-token-5d8f7c6b9d-x7k2p_shop(3f2b8c1e)',
    'User "system:serviceaccount:secrets:web" cannot list resource "pods"',
    'password authentication failed for user "x"',
    "Access denied for user 'shop'@'10.0.0.7' (using password: YES)",
    'SyntaxError: Unexpected token: }',
    "SyntaxError: Unexpected token '<'",
    'JsonWebTokenError: jwt malformed',
    'org.springframework.security.authentication.BadCredentialsException: Bad credentials',
    'botocore.exceptions.NoCredentialsError: Unable to locate credentials',
    'DB_PASSWORD is not set',
    "missing: ('DB_PASSWORD', 'API_TOKEN')",
    '    Property: shop.pool-size\n    Value: "auto"',
    "port\n  Input should be a valid integer [type=int_parsing, input_value='tcp://10.96.0.12:80', input_type=str]",
    'KEY_SPACE=orders',
    "{ DB_PASSWORD: [ 'Required' ] }",
    'failed to hash password: bcrypt: cost too high',
    'failed to get credentials: NoCredentialProviders: no valid providers',
    'DB_PASSWORD: must not be empty',
    'entrypoint.sh: line 3: DB_PASSWORD: unbound variable',
    'entrypoint.sh: 3: API_TOKEN: parameter not set',
    'missing required secret: STRIPE_API_KEY',
    'the flag --password is required',
    'open /run/secrets/db-password: no such file or directory',
    'PASSWORD_FILE=/run/secrets/db PWD=/app TOKEN_TTL=3600 max_tokens=4096 password=****',
    'PWD=/workspace',
    'serve --password=$(DB_PASSWORD) --token $TOKEN',
    'dial postgres://shop:[redacted]@db/shop refused',
    'GET http://web:8080/users/ann@example.com',
    'git@example.com:shop/web.git',
    'docker run -u 1000:1000 -p 8080:80 web',
    '    password = os.environ["DB_PASSWORD"]',
    '    token = fetch_token(client)',
    'const secret = process.env.JWT_SECRET',
    '    at verify (/app/node_modules/@shop/auth/token.js:41:17)',
    '\tat com.shop.auth.PasswordEncoder.matches(Password.java:88)',
    '\t/app/internal/secret.go:52 +0x1d',
    'WWW-Authenticate: Bearer realm="shop"',
    `expected ${pemMarker('BEGIN')} on the first line`
  ])('keeps %j', (text) => {
    expect(redact(text)).toBe(text)
  })
})
