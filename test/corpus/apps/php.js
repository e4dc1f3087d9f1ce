import { broken, silent, unexplained } from '../case.js'

export const defaults = { run: 'php bin/app' }

export const sources = ({ code }) => ({ 'bin/app': `<?php\n${code}` })

const php = String.raw

export const cases = [
  broken('newsletter', 'missing-setting', 'MAILER_DSN is missing', 'MAILER_DSN', {
    files: { '.env': 'APP_ENV=prod' },
    code: php`require 'Dotenv/autoload.php';
$dotenv = Dotenv\Dotenv::createImmutable('/app');
$dotenv->load();
$dotenv->required(['APP_ENV', 'MAILER_DSN']);`
  }),
  broken('checkout-consumer', 'missing-setting', 'Environment variable not found', 'MESSENGER_TRANSPORT_DSN', {
    run: 'php bin/app messenger:consume',
    code: php`require 'Symfony/Component/Console/autoload.php';
require 'Symfony/Component/DependencyInjection/autoload.php';
$console = new Symfony\Component\Console\Application('checkout');
$console->register('messenger:consume')->setCode(function () {
    $container = new Symfony\Component\DependencyInjection\ContainerBuilder();
    $container->setParameter('transport', '%env(MESSENGER_TRANSPORT_DSN)%');
    $container->compile(true);
});
$console->run();`
  }),
  broken('page-cache', 'invalid-setting', 'Invalid Redis DSN', null, {
    env: { CACHE_DSN: 'cache:6379' },
    code: php`require 'Symfony/Component/Cache/autoload.php';
echo "Warming up the cache for the prod environment\n";
try {
    Symfony\Component\Cache\Adapter\RedisAdapter::createConnection(getenv('CACHE_DSN'));
} catch (Throwable $e) {
    error_log(sprintf('[%s] warmup aborted: %s in %s:%d', date('c'), $e->getMessage(), $e->getFile(), $e->getLine()));
    exit(1);
}`
  }),
  broken('stock-listener', 'dependency-unreachable', 'Connection refused', 'broker:5672', {
    code: php`require 'PhpAmqpLib/autoload.php';
require 'Monolog/autoload.php';
$handler = new Monolog\Handler\StreamHandler('php://stdout');
$handler->setFormatter(new Monolog\Formatter\JsonFormatter());
$log = new Monolog\Logger('stock', [$handler]);
Monolog\ErrorHandler::register($log);
$log->info('Subscribing', ['exchange' => 'stock.changed']);
new PhpAmqpLib\Connection\AMQPStreamConnection('broker', 5672, 'stock', 'made-up');`
  }),
  broken('forum', 'unknown-host', 'getaddrinfo for mariadb-primary failed', 'mariadb-primary', {
    code: php`mysqli_report(MYSQLI_REPORT_OFF);
$tries = 3;
do {
    $db = new mysqli('mariadb-primary', 'forum', 'made-up');
    if (!$db->connect_error) exit(0);
    fwrite(STDERR, "MySQL Connection Error: ($db->connect_errno) $db->connect_error\n");
    usleep(200000);
} while (--$tries);
fwrite(STDERR, "The installer cannot continue.\n");
exit(1);`
  }),
  broken(
    'avatars',
    'missing-module code-error',
    'Call to undefined function imagecreatetruecolor()',
    'imagecreatetruecolor',
    {
      files: {
        'src/Placeholder.php':
          '<?php\nfinal class Placeholder {\n    public static function draw(int $size) { return imagecreatetruecolor($size, $size); }\n}'
      },
      code: php`require '/app/src/Placeholder.php';
echo "Generating default avatars (64, 128, 256)\n";
array_map([Placeholder::class, 'draw'], [64, 128, 256]);`
    }
  ),
  broken('shipping-rates', 'code-error', 'must therefore be declared abstract', null, {
    files: {
      'src/Carrier.php':
        '<?php\nnamespace App;\ninterface Carrier { public function quote(): int; public function transitDays(): int; }',
      'src/Ups.php':
        '<?php\nnamespace App;\nclass Ups implements Carrier { public function quote(): int { return 5; } }'
    },
    code: php`spl_autoload_register(fn ($class) => require '/app/src/' . substr($class, 4) . '.php');
echo "[boot] discovering carriers\n";
new App\Ups();`
  }),
  broken('intranet', 'permission', 'Permission denied', '/app/var/cache', {
    setup: 'mkdir var',
    code: php`require 'Symfony/Component/Filesystem/autoload.php';
require 'Symfony/Component/Console/autoload.php';
$console = new Symfony\Component\Console\Application('intranet');
$console->register('cache:warmup')->setCode(function ($input, $output) {
    (new Symfony\Component\Console\Style\SymfonyStyle($input, $output))->comment('Warming up the cache for the prod environment with debug false');
    (new Symfony\Component\Filesystem\Filesystem())->mkdir('/app/var/cache/prod');
});
$console->run();`,
    run: 'php bin/app cache:warmup'
  }),
  silent('sms-worker', 0, {
    code: php`function line($text) { echo date('Y-m-d H:i:s'), "  $text\n"; }
line('Processing jobs from the [sms] queue');
foreach ([8841, 8842] as $id) { line("SendText #$id RUNNING"); line("SendText #$id DONE"); }
line('Queue is empty, stopping (processed 2, failed 0)');`
  }),
  unexplained('erp-import', 'was already imported', {
    code: php`require 'Monolog/autoload.php';
$log = new Monolog\Logger('erp', [new Monolog\Handler\StreamHandler('php://stderr')]);
$log->info('Picked up delivery note batch', ['batch' => 'DN-20931', 'lines' => 418]);
$log->error('Batch DN-20931 was already imported, not booking it twice');
exit(1);`
  })
]
