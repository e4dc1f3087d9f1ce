import { createHash } from 'node:crypto'

// Every credential here is made up, and put together at run time so that secret scanners pass over this file.

/** The same letters and digits on every run, different for each seed. */
export function noise(seed: string, length: number): string {
  const bytes = createHash('shake256', { outputLength: length * 2 })
    .update(seed)
    .digest()
  return bytes.toString('base64').replace(/\W/g, '').slice(0, length)
}

export function pemMarker(edge: 'BEGIN' | 'END', kind = 'RSA'): string {
  return `-----${[edge, kind, 'PRIVATE', 'KEY'].join(' ')}-----`
}

const base64 = (text: string) => Buffer.from(text).toString('base64')
const base64url = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url')
const planted = (secret: string, template: string) => ({ secret, line: template.replace('§', () => secret) })

/** Only the text around the § gives these away. */
const CONTEXTS = [
  'dial postgres://shop:§@db:5432/shop refused',
  'redis://:§@cache:6379',
  'mongodb+srv://shop:§@cluster.example.com/?retryWrites=true',
  'amqp://shop@tenant:§@broker/',
  'shop:§@tcp(db:3306)/shop',
  'proxy shop:§@proxy.example.com:3128',
  'jdbc:oracle:thin:shop/§@db:1521/shop',
  'jdbc:postgresql://db/shop?user=shop&password=§&ssl=true',
  'Server=db;User Id=shop;Pwd=§;Encrypt=true',
  'AccountName=shop;AccountKey=§;EndpointSuffix=example.com',
  'DB_PASSWORD=§',
  'export PGPASSWORD="§"',
  'AWS_SECRET_ACCESS_KEY=§',
  'SECRET_KEY_BASE=§',
  'level=info msg=connecting api_key=§ retries=3',
  'connecting with password: § to db',
  '  clientSecret: §',
  'spring.datasource.password = §',
  '-Djavax.net.ssl.keyStorePassword=§',
  '//registry.example.com/:_authToken=§',
  '{"user":"shop","password":"§"}',
  '{"msg":"{\\"access_token\\":\\"§\\"}"}',
  '{"name":"DB_PASSWORD","value":"§"}',
  "{'api_key': b'§'}",
  '{:password=>"§"}',
  '{User:shop Password:§ Port:5432}',
  '<db><password>§</password></db>',
  '<add key="SmtpPassword" value="§"/>',
  'GET /hook?token=§ HTTP/1.1',
  'https://files.example.com/a?sv=2024&sig=§',
  'https://files.example.com/a?X-Amz-Expires=60&X-Amz-Signature=§',
  'next=postgres%3A%2F%2Fshop%3A§%40db',
  'Authorization: Bearer §',
  '{"Authorization":["Token §"]}',
  'Authorization: Digest username="shop", response="§"',
  'X-Api-Key: §',
  'Cookie: theme=dark; login=§',
  'Set-Cookie: id=§; HttpOnly',
  'sent Bearer § upstream',
  'server --db-password § --verbose',
  'args: ["--token","§"]',
  'curl -fsS -u shop:§ https://example.com',
  'mysql -h db -u root -p§ shop',
  'redis-cli -h cache -a § ping',
  'docker login -u shop -p § registry.example.com',
  "CREATE USER shop IDENTIFIED BY '§';",
  "ALTER ROLE shop WITH PASSWORD '§';",
  'DB_PASS\u001b[0mWORD=\u001b[32m§\u001b[0m'
]

/** These give themselves away: the pieces of a prefix, and how many characters follow. */
const PREFIXES: [string, string, number][] = [
  ['gh', 'p_', 36],
  ['gh', 's_', 36],
  ['github', '_pat_', 82],
  ['gl', 'pat-', 20],
  ['xo', 'xb-1234-', 24],
  ['sk', '_live_', 24],
  ['wh', 'sec_', 32],
  ['AI', 'za', 35],
  ['ya', '29.', 60],
  ['abc8', 'Q~', 34],
  ['np', 'm_', 36],
  ['sk', '-', 48],
  ['sk', '-proj-', 80],
  ['sk', '-ant-api03-', 90],
  ['S', `G.${noise('sendgrid', 22)}.`, 43],
  ['hv', 's.', 90],
  ['dckr', '_pat_', 27]
]

/** One line each, with the part that must not survive. */
export const credentials: { secret: string; line: string }[] = [
  ...CONTEXTS.map((context) => planted(`${noise(context, 13)}7`, context)),
  ...PREFIXES.map(([a, b, length]) => planted(a + b + noise(a + b, length), 'upstream refused § just now')),
  planted(['AK', 'IA', noise('aws', 16).toUpperCase()].join(''), 'signing as §'),
  planted([base64url({ alg: 'HS256' }), base64url({ sub: 'shop' }), noise('jwt', 43)].join('.'), 'got § back'),
  planted(noise('slack', 24), `posting to https://${['hooks', 'slack', 'com'].join('.')}/services/T0001/B0001/§`),
  planted(noise('url', 32), 'cloning https://§@git.example.com/shop.git'),
  planted(base64(`shop:${noise('basic', 9)}`), 'tried Basic § first'),
  planted(base64(`ci:${noise('docker', 6)}`), '{"auths":{"registry.example.com":{"auth":"§"}}}'),
  planted(noise('pem', 64), `loaded ${pemMarker('BEGIN')}\\n§\\n${pemMarker('END')}\\n`)
]
