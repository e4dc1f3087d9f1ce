import { broken, holdLock, POSTGRES, silent, unexplained } from '../case.js'

export { defaults } from '../runtimes/go.js'

export const sources = ({ imports, code }) => ({
  'main.go': `package main\n\nimport (\n${imports.map((path) => `\t${path.replace(/[^ ]+$/, '"$&"')}`).join('\n')}\n)\n\n${code}`
})

export const cases = [
  broken('webhooks', 'missing-setting', "failed on the 'required' tag", 'SigningKey', {
    imports: ['log', 'os', 'github.com/joho/godotenv', 'github.com/go-playground/validator/v10'],
    code: `type Config struct {
  Addr string \`validate:"required"\`
  SigningKey string \`validate:"required"\`
}
func main() {
  if err := godotenv.Load(); err != nil { log.Printf("skipping dotenv: %v", err) }
  if err := validator.New().Struct(Config{":8080", os.Getenv("SIGNING_KEY")}); err != nil { log.Fatalf("config: %s", err) }
}`
  }),
  broken('rate-limiter', 'invalid-setting', 'strconv.Atoi', 'REDIS_PORT', {
    env: { REDIS_PORT: 'tcp://10.96.0.22:6379' },
    imports: ['fmt', 'os', 'strconv', 'github.com/pkg/errors'],
    code: `func intFromEnv(name string) (int, error) {
  value, err := strconv.Atoi(os.Getenv(name))
  return value, errors.Wrapf(err, "reading %s", name)
}
func main() {
  fmt.Println("ratelimiter rev 9d1c2aa")
  if _, err := intFromEnv("REDIS_PORT"); err != nil { fmt.Fprintf(os.Stderr, "%+v\\n", err); os.Exit(1) }
}`
  }),
  broken('clickstream', 'dependency-unreachable', 'client has run out of available brokers', 'broker:9092', {
    imports: ['os', 'github.com/Shopify/sarama', 'github.com/go-kit/log', 'github.com/go-kit/log/level'],
    code: `func main() {
  logger := log.With(log.NewLogfmtLogger(os.Stderr), "ts", log.DefaultTimestampUTC, "caller", log.DefaultCaller)
  level.Info(logger).Log("msg", "Starting clickstream", "version", "2.7.0")
  level.Info(logger).Log("msg", "Creating consumer group", "brokers", "broker:9092", "group", "clicks")
  config := sarama.NewConfig()
  config.Version = sarama.V2_0_0_0
  if _, err := sarama.NewConsumerGroup([]string{"broker:9092"}, "clicks", config); err != nil {
    level.Error(logger).Log("msg", "Error creating consumer group", "err", err)
    os.Exit(1)
  }
}`
  }),
  broken('dispatch', 'unknown-host', 'no such host', 'rabbitmq.messaging.svc', {
    imports: ['os', 'time', 'github.com/hashicorp/go-hclog', 'github.com/streadway/amqp'],
    code: `func main() {
  log := hclog.New(&hclog.LoggerOptions{Name: "dispatch"})
  log.Info("agent starting", "workers", 8)
  for attempt := 1; attempt <= 4; attempt++ {
    _, err := amqp.Dial("amqp://rabbitmq.messaging.svc:5672/")
    if err == nil { return }
    log.Named("amqp").Warn("broker not ready, backing off", "attempt", attempt, "error", err)
    time.Sleep(200 * time.Millisecond)
  }
  log.Error("retries exhausted, exiting")
  os.Exit(1)
}`
  }),
  broken('schema-job', 'migration', 'contains null values', 'tenant_id', {
    files: { 'sql/0014_tenant.sql': '-- +migrate Up\nALTER TABLE users ADD COLUMN tenant_id int NOT NULL;' },
    imports: ['database/sql', 'fmt', 'os', '_ github.com/lib/pq', 'migrate github.com/rubenv/sql-migrate'],
    code: `func main() {
  db, _ := sql.Open("postgres", "${POSTGRES}?sslmode=disable")
  fmt.Println("==> upgrading the schema")
  n, err := migrate.Exec(db, "postgres", &migrate.FileMigrationSource{Dir: "sql"}, migrate.Up)
  if err != nil { fmt.Printf("==> stopped after %d steps: %v\\n", n, err); os.Exit(1) }
}`
  }),
  broken('reviews-api', 'code-error', 'all middlewares must be defined before routes', null, {
    imports: ['log', 'net/http', 'github.com/go-chi/chi', 'github.com/go-chi/chi/middleware'],
    code: `func routes() http.Handler {
  r := chi.NewRouter()
  r.Get("/healthz", func(http.ResponseWriter, *http.Request) {})
  r.Use(middleware.RequestID)
  return r
}
func main() {
  log.Print("[INFO] profanity list loaded, 1204 words")
  log.Fatal(http.ListenAndServe(":8080", routes()))
}`
  }),
  broken('media-store', 'cloud-credentials', 'InvalidAccessKeyId', null, {
    imports: [
      'github.com/aws/aws-sdk-go/aws',
      'github.com/aws/aws-sdk-go/aws/credentials',
      'github.com/aws/aws-sdk-go/aws/session',
      'github.com/aws/aws-sdk-go/service/s3',
      'github.com/sirupsen/logrus'
    ],
    code: `func main() {
  logrus.SetFormatter(&logrus.JSONFormatter{})
  log := logrus.WithField("bucket", "media-prod")
  log.Info("checking the storage backend")
  client := s3.New(session.Must(session.NewSession(&aws.Config{Region: aws.String("eu-west-1"), Endpoint: aws.String("http://storage:9000"),
    S3ForcePathStyle: aws.Bool(true), Credentials: credentials.NewStaticCredentials("made-up", "made-up", "")})))
  if _, err := client.ListObjectsV2(&s3.ListObjectsV2Input{Bucket: aws.String("media-prod")}); err != nil { log.Fatalf("storage self-test: %v", err) }
}`
  }),
  broken('dns-operator', 'rbac-forbidden', 'cannot list resource', 'ingresses', {
    env: { SSL_CERT_FILE: '/etc/tls/ca.crt' },
    imports: ['encoding/json', 'net/http', 'time', 'k8s.io/klog'],
    code: `func main() {
  klog.Info("Using the in-cluster configuration")
  klog.Info("Waiting for caches to sync")
  for i := 0; i < 3; i++ {
    response, err := http.Get("https://kubernetes.default.svc/apis/networking.k8s.io/v1/ingresses")
    if err != nil { klog.Exit(err) }
    var status struct{ Message string }
    json.NewDecoder(response.Body).Decode(&status)
    klog.Warningf("failed to list *v1.Ingress: %s", status.Message)
    time.Sleep(300 * time.Millisecond)
  }
  klog.Exit("timed out waiting for caches to sync")
}`
  }),
  broken('shortener', 'bad-argument', 'unexpected argument', 'server', {
    run: 'server server --listen :8080',
    imports: ['github.com/alecthomas/kong'],
    code: `var cli struct {
  Run struct{ Listen string } \`cmd:"" help:"Serve redirects."\`
  Prune struct{} \`cmd:"" help:"Delete expired links."\`
}
func main() { kong.Parse(&cli, kong.Name("shortener"), kong.UsageOnError()) }`
  }),
  broken('outbox', 'lock-held', 'another instance may be running', '/data/outbox.db', {
    setup: holdLock('/data/outbox.db'),
    imports: ['log', 'time', 'bolt go.etcd.io/bbolt'],
    code: `func main() {
  log.SetPrefix("outbox: ")
  log.Println("opening the journal")
  _, err := bolt.Open("/data/outbox.db", 0600, &bolt.Options{Timeout: time.Second})
  if err == bolt.ErrTimeout { log.Fatalf("/data/outbox.db: %v (another instance may be running)", err) }
}`
  }),
  silent('quotes', 1, {
    stopAt: 'http server started',
    imports: ['context', 'os', 'os/signal', 'syscall', 'github.com/labstack/echo'],
    code: `func main() {
  e := echo.New()
  go func() {
    stop := make(chan os.Signal, 1)
    signal.Notify(stop, syscall.SIGTERM)
    <-stop
    e.Shutdown(context.Background())
  }()
  e.Logger.Fatal(e.Start(":8080"))
}`
  }),
  unexplained('smoke-test', 'FAIL', {
    imports: ['fmt', 'os'],
    code: `func main() {
  fmt.Println("post-deploy checks")
  fmt.Println("  ok    home page renders (41ms)")
  fmt.Println("  ok    unknown product gives 404 (12ms)")
  fmt.Println("  FAIL  basket total: got 41.90, want 39.90")
  fmt.Println("2 passed, 1 failed")
  os.Exit(1)
}`
  })
]
