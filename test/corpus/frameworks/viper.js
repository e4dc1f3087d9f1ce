import { broken, POSTGRES, unexplained } from '../case.js'

export const defaults = {
  run: './shop',
  build:
    'GO111MODULE=off GOPATH=/usr/share/gocode GOCACHE=/var/cache/go CGO_ENABLED=0 /usr/lib/go-1.19/bin/go build -o shop'
}

const PACKAGES = {
  context: 'context',
  envconfig: 'github.com/kelseyhightower/envconfig',
  fmt: 'fmt',
  log: 'github.com/rs/zerolog/log',
  os: 'os',
  pgx: 'github.com/jackc/pgx/v4',
  viper: 'github.com/spf13/viper',
  zerolog: 'github.com/rs/zerolog'
}

export function sources({ code }) {
  const body = `func run() error {
${code}
}

func main() {
  log.Info().Str("version", "1.4.2").Msg("starting")
  if err := run(); err != nil {
    log.Fatal().Err(err).Msg("cannot start")
  }
}`
  const imports = Object.entries(PACKAGES).filter(([name]) => body.includes(`${name}.`))
  return { 'main.go': `package main\n${imports.map(([, path]) => `import "${path}"`).join('\n')}\n${body}` }
}

const read = 'viper.SetConfigName("shop")\nviper.AddConfigPath("/app/conf")\nerr := viper.ReadInConfig()'
const connect = (url) => `db, err := pgx.Connect(context.Background(), "${url}")
if err != nil { return err }
_, err = db.Exec(context.Background(), "SELECT 1 FROM invoices")
return err`
const environment = (field) => `var settings struct { ${field} }\nreturn envconfig.Process("shop", &settings)`
const asText = 'log.Logger = log.Output(zerolog.ConsoleWriter{Out: os.Stderr})\n'

export const cases = [
  broken('no-file', 'missing-file', 'Config File \\"shop\\" Not Found', '/app/conf', { code: `${read}\nreturn err` }),
  broken('bad-yaml', 'invalid-setting', 'While parsing config', null, {
    code: `${read}\npanic(fmt.Errorf("fatal error config file: %w", err))`,
    files: { 'conf/shop.yaml': 'port: 80\n  host: a' }
  }),
  broken('decode', 'invalid-setting', "cannot parse 'Workers' as int", 'Workers', {
    code: `${read}\nif err != nil { return err }\nvar settings struct{ Workers int }\nreturn viper.Unmarshal(&settings)`,
    files: { 'conf/shop.yaml': 'workers: many' }
  }),
  broken('envconfig-required', 'missing-setting', 'missing value', 'SHOP_BUCKET', {
    code: environment('Bucket string `required:"true"`')
  }),
  broken('envconfig-value', 'invalid-setting', 'converting', 'SHOP_DEBUG', {
    code: environment('Debug bool'),
    env: { SHOP_DEBUG: 'yes' }
  }),
  broken('pgx-refused', 'dependency-unreachable', 'connection refused', '10.96.0.40:5432', {
    code: connect(POSTGRES.replace('@db', '@orders-db'))
  }),
  broken('pgx-host', 'unknown-host', 'no such host', 'pg-rw', {
    code: asText + connect(POSTGRES.replace('@db', '@pg-rw'))
  }),
  broken('pgx-login', 'auth-refused', 'password authentication failed', 'orders_rw', {
    code: connect(POSTGRES.replace('//shop', '//orders_rw'))
  }),
  broken('pgx-tls', 'tls', 'server refused TLS connection', null, { code: connect(`${POSTGRES}?sslmode=require`) }),
  broken('pgx-no-url', 'dependency-unreachable missing-setting', 'dial unix', null, {
    code: connect('host=/tmp')
  }),
  broken('pgx-table', 'migration', 'SQLSTATE 42P01', 'invoices', { code: asText + connect(POSTGRES) }),
  unexplained('own-error', 'shard 7 is owned by another region', {
    code: 'return fmt.Errorf("shard %d is owned by another region", 7)'
  })
]
