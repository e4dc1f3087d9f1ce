import { broken, holdPort, silent, unexplained } from '../case.js'

export { defaults } from '../frameworks/viper.js'

const PACKAGES = {
  cli: 'github.com/urfave/cli/v2',
  env: 'github.com/caarlos0/env',
  gin: 'github.com/gin-gonic/gin',
  gorm: 'github.com/jinzhu/gorm',
  nats: 'github.com/nats-io/nats.go',
  redis: 'gopkg.in/redis.v5',
  os: 'os',
  log: 'log'
}

export function sources({ code }) {
  const body = `func check(doing string, err error) { if err != nil { log.Fatalln(doing, err) } }
func main() {
log.SetFlags(log.LstdFlags | log.Lshortfile)
log.Println("stock 0.31.0")
log.Println("no .env file found, reading the environment")
${code}
}`
  const imports = Object.entries(PACKAGES).filter(([name]) => new RegExp(`\\b${name}\\.[A-Z]`).test(body))
  const driver = body.includes('gorm.') ? 'import _ "github.com/lib/pq"' : ''
  return { 'main.go': `package main\n${imports.map(([, path]) => `import "${path}"`).join('\n')}\n${driver}\n${body}` }
}

const cli =
  'check("stock:", (&cli.App{Name: "stock", Flags: []cli.Flag{&cli.IntFlag{Name: "shards", EnvVars: []string{"SHARDS"}, Required: true, Usage: "fails unless it matches the store"}}}).Run(os.Args))'
const gorm =
  'db, err := gorm.Open("postgres", "host=db user=shop password=made-up sslmode=disable")\ncheck("open", err)'

export const cases = [
  broken('env-required', 'missing-setting', 'is not set', 'WAREHOUSE_ID', {
    code: 'check("settings", env.Parse(&struct{ Id string `env:"WAREHOUSE_ID,required"` }{}))'
  }),
  broken('urfave-required', 'bad-argument missing-setting', 'Required flag', 'shards', { code: cli }),
  broken('urfave-value', 'invalid-setting bad-argument', 'could not parse', 'shards', {
    code: cli,
    env: { SHARDS: 'two' }
  }),
  broken('redis-no-login', 'auth-refused', 'NOAUTH', null, {
    code: 'check("cache", redis.NewClient(&redis.Options{Addr: "cache:6379"}).Ping().Err())'
  }),
  broken('nats-servers', 'dependency-unreachable', 'no servers available for connection', null, {
    code: '_, err := nats.Connect("broker:4222")\ncheck("events", err)'
  }),
  broken('gorm-constraint', 'migration', 'could not create unique index', null, {
    code: `${gorm}\ncheck("migrate", db.Table("users").AddUniqueIndex("users_email", "email").Error)`
  }),
  broken('gin-port', 'port-in-use', 'address already in use', '8080', {
    setup: holdPort(8080),
    exit: 0,
    code: 'gin.Default().Run()'
  }),
  broken('gin-route', 'code-error', 'conflicts with existing wildcard', null, {
    code: 'r := gin.Default()\nr.GET("/:id", nil)\nr.GET("/:sku/count", nil)'
  }),
  broken('gin-templates', 'missing-file', 'pattern matches no files', 'templates/*', {
    code: 'gin.Default().LoadHTMLGlob("templates/*")'
  }),
  silent('gin-stopped', 143, { code: 'gin.Default().Run()', stopAt: 'Listening and serving' }),
  unexplained('stock-count', 'counted 118 pallets, expected 120', {
    code: 'log.Fatal("counted 118 pallets, expected 120")'
  })
]
