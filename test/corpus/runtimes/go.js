import { broken, holdLock, holdPort, POSTGRES, readOnly, silent, unexplained } from '../case.js'

export const defaults = {
  build:
    'GO111MODULE=off GOPATH=/usr/share/gocode GOCACHE=/var/cache/go CGO_ENABLED=0 /usr/lib/go-1.19/bin/go build -ldflags=-w -o server main.go',
  run: 'server'
}

const PACKAGES = {
  cobra: 'github.com/spf13/cobra',
  http: 'net/http',
  json: 'encoding/json',
  logrus: 'github.com/sirupsen/logrus',
  slog: 'golang.org/x/exp/slog',
  sql: 'database/sql',
  zap: 'go.uber.org/zap',
  ...Object.fromEntries('errors flag fmt log net os syscall time'.split(' ').map((name) => [name, name]))
}

// How each logger says hello, and how it reports the error that ends the program.
const LOGGERS = {
  log: ['log.Println("starting shop-api v0.14.2")', 'log.Fatalf("startup: %v", err)'],
  panic: ['fmt.Println("shop-api v0.14.2")', 'panic(err)'],
  zap: ['l, _ := zap.NewProduction(); l.Info("starting")', 'l.Fatal("cannot start", zap.Error(err))'],
  console: ['l, _ := zap.NewDevelopment(); l.Info("starting")', 'l.Fatal("setup failed", zap.Error(err))'],
  logrus: [
    'logrus.Info("starting"); logrus.Warn("metrics address not set, metrics are off")',
    'logrus.WithError(err).Fatal("service stopped")'
  ],
  slog: ['l := slog.New(slog.NewJSONHandler(os.Stdout)); l.Info("starting")', 'l.Error("run failed", err); os.Exit(1)']
}

export function sources({ logger = 'log', code }) {
  const [hello, fatal] = LOGGERS[logger]
  const body = `func run() (err error) {\n${code}\nreturn\n}\nfunc main() {\n${hello}\nif err := run(); err != nil {\n${fatal}\n}\n}`
  const imports = Object.entries(PACKAGES)
    .filter(([name]) => new RegExp(`\\b${name}\\.[A-Z]`).test(body))
    .map(([, path]) => `"${path}"`)
  if (body.includes('sql.Open')) imports.push('_ "github.com/lib/pq"', '_ "github.com/go-sql-driver/mysql"')
  return { 'main.go': `package main\nimport (\n${imports.join('\n')}\n)\n${body}` }
}

const wrap = (doing) => `\nif err != nil { return fmt.Errorf("${doing}: %w", err) }`
const query = (driver, source, sql = 'select 1') =>
  `db, _ := sql.Open("${driver}", "${source}")\n_, err = db.Exec("${sql}")${wrap('open store')}`
const postgres = (url, sql) => query('postgres', `${url}?sslmode=disable`, sql)
const api = (path, doing) =>
  `r, _ := http.Get("https://kubernetes.default.svc${path}")\nvar status struct{ Message string }\njson.NewDecoder(r.Body).Decode(&status)\nerr = errors.New(status.Message)${wrap(doing)}`
const trusted = { SSL_CERT_FILE: '/etc/tls/ca.crt' }
const kill = (signal) => `\nsyscall.Kill(os.Getpid(), syscall.${signal}); time.Sleep(time.Minute)`

export const cases = [
  broken('variable', 'missing-setting', 'environment variable QUEUE_URL is required', 'QUEUE_URL', {
    logger: 'zap',
    code: 'if os.Getenv("QUEUE_URL") == "" { err = errors.New("environment variable QUEUE_URL is required") }'
  }),
  broken('cobra-required', 'missing-setting bad-argument', 'required flag(s) "bucket" not set', 'bucket', {
    code: 'c := &cobra.Command{Use: "server", Run: func(*cobra.Command, []string) {}}\nc.Flags().String("bucket", "", "where to store files"); c.MarkFlagRequired("bucket")\nif c.Execute() != nil { os.Exit(1) }'
  }),
  broken('duration', 'invalid-setting', 'missing unit in duration', 'READ_TIMEOUT', {
    logger: 'logrus',
    env: { READ_TIMEOUT: '30' },
    code: `_, err = time.ParseDuration(os.Getenv("READ_TIMEOUT"))${wrap('parse READ_TIMEOUT')}`
  }),
  broken('host', 'unknown-host', 'no such host', 'pg.data.svc', {
    logger: 'slog',
    code: postgres('postgres://shop@pg.data.svc/shop')
  }),
  broken('refused', 'dependency-unreachable', 'connection refused', '10.96.0.40:3306', {
    logger: 'console',
    code: query('mysql', 'shop@tcp(orders-db)/shop')
  }),
  broken('deadline', 'dependency-unreachable', 'Client.Timeout exceeded', 'search:9200', {
    logger: 'logrus',
    code: `_, err = (&http.Client{Timeout: time.Second}).Get("http://search:9200/")${wrap('ping index')}`
  }),
  broken('retrying', 'dependency-unreachable', 'connection refused', '10.96.0.42:4222', {
    code: `for i := 1; i < 6; i++ { _, e := net.Dial("tcp", "broker:4222"); log.Printf("waiting for the broker (attempt %d): %v", i, e) }${kill('SIGTERM')}`
  }),
  broken('password', 'auth-refused', 'Access denied for user', 'orders_rw', {
    logger: 'panic',
    code: query('mysql', 'orders_rw:old@tcp(mysql)/shop')
  }),
  broken('authority', 'tls', 'certificate signed by unknown authority', 'vault', {
    logger: 'zap',
    code: `_, err = http.Get("https://vault/v1/auth")${wrap('log in')}`
  }),
  broken('no-ssl', 'tls invalid-setting', 'SSL is not enabled on the server', null, {
    code: query('postgres', POSTGRES)
  }),
  broken('forbidden-nodes', 'rbac-forbidden', 'nodes is forbidden', 'nodes', {
    logger: 'logrus',
    env: trusted,
    code: api('/api/v1/nodes', 'sync cache')
  }),
  broken('forbidden-configmap', 'rbac-forbidden', 'cannot get resource', 'configmaps', {
    logger: 'zap',
    env: trusted,
    code: api('/api/v1/namespaces/shop/configmaps/flags', 'load flags')
  }),
  broken('database', 'database-missing', 'does not exist', 'catalog', {
    logger: 'slog',
    code: postgres('postgres://shop:made-up@db/catalog')
  }),
  broken('column', 'migration database-missing', "Unknown column 'tier'", 'tier', {
    code: query('mysql', 'shop:made-up@tcp(mysql)/shop', 'select tier from users')
  }),
  broken('time-zone', 'missing-module missing-file', 'unknown time zone Europe/Berlin', 'Europe/Berlin', {
    logger: 'panic',
    setup: 'mount -t tmpfs none /usr/share/zoneinfo; mount -t tmpfs none /usr/lib/go-1.19',
    code: '_, err = time.LoadLocation("Europe/Berlin")'
  }),
  broken('config', 'missing-file', 'no such file or directory', '/etc/shop/api.yaml', {
    logger: 'logrus',
    code: `_, err = os.ReadFile("/etc/shop/api.yaml")${wrap('load config')}`
  }),
  broken('mkdir', 'permission', 'permission denied', '/data/wal', {
    logger: 'slog',
    code: 'err = os.Mkdir("/data/wal", 0700)'
  }),
  broken('read-only', 'read-only-filesystem', 'read-only file system', '/data/server.pid', {
    logger: 'panic',
    setup: readOnly('/data'),
    code: 'err = os.WriteFile("/data/server.pid", nil, 0600)'
  }),
  broken('port', 'port-in-use', 'address already in use', '9090', {
    logger: 'zap',
    setup: holdPort(9090),
    code: 'err = http.ListenAndServe(":9090", nil)'
  }),
  broken('flock', 'lock-held', 'resource temporarily unavailable', '/data/LOCK', {
    setup: holdLock('/data/LOCK'),
    code: `f, _ := os.Open("/data/LOCK")\nerr = syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)${wrap('lock /data/LOCK')}`
  }),
  broken('flag', 'bad-argument', 'flag provided but not defined: -listen-addr', 'listen-addr', {
    run: 'server --listen-addr=:80',
    code: 'flag.String("listen", ":8080", "address to listen on"); flag.Duration("timeout", 0, "connection timeout"); flag.Parse()'
  }),
  broken('cobra-command', 'bad-argument', 'unknown command "migrat"', 'migrat', {
    run: 'server migrat',
    code: 'c := &cobra.Command{Use: "server"}\nc.AddCommand(&cobra.Command{Use: "migrate", Run: func(*cobra.Command, []string) {}})\nerr = c.Execute()'
  }),
  broken('memory', 'runtime-memory', 'out of memory', null, {
    run: 'ulimit -v 2000000; server',
    code: 'log.Println(len(make([]byte, 8<<30)))'
  }),
  broken('nil-pointer', 'code-error', 'nil pointer dereference', null, {
    logger: 'zap',
    code: 'var r *http.Request\nfmt.Println(r.Host)'
  }),
  broken('nil-map', 'code-error', 'assignment to entry in nil map', null, {
    logger: 'logrus',
    code: 'var seen map[string]bool\ngo func() { seen["a"] = true }()\ntime.Sleep(time.Minute)'
  }),
  silent('killed', 137, {
    logger: 'logrus',
    code: `logrus.WithField("errors", 0).Info("cache warmed"); logrus.WithField("addr", ":8080").Info("listening")${kill('SIGKILL')}`
  }),
  silent('recovered', 143, {
    logger: 'logrus',
    code: `_, e := net.Dial("tcp", "sessions:6379"); logrus.WithError(e).Error("cache not ready, trying the replica")\nnet.Dial("tcp", "cache:6379"); logrus.Info("connected to the cache"); logrus.Info("listening on :8080"); logrus.Info("ready")${kill('SIGTERM')}`
  }),
  silent('optional-config', 0, {
    code: '_, e := os.Open(".env"); log.Printf("skipping optional file: %v", e)\nlog.Println("processed 31 jobs"); log.Println("done")'
  }),
  unexplained('leader', 'leader election lost', { logger: 'zap', code: 'err = errors.New("leader election lost")' }),
  unexplained('shards', 'cluster has 3 shards but the snapshot has 5', {
    logger: 'slog',
    code: 'err = errors.New("cluster has 3 shards but the snapshot has 5")'
  }),
  silent('settings-printed', 137, {
    logger: 'zap',
    code: `l, _ := zap.NewProduction()\nl.Info("settings", zap.Bool("read_only", false), zap.String("lock_timeout", "5s"), zap.Bool("tls_verify", true), zap.Bool("migrate", false))\nl.Info("serving")${kill('SIGKILL')}`
  })
]
