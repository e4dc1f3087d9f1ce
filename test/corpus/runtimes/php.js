import { broken, holdPort, readOnly, silent, unexplained } from '../case.js'

export const defaults = { run: 'php bin/console' }

export const sources = ({ code }) => ({ 'bin/console': `<?php\n${code}` })

const command = (body) => `require 'Symfony/Component/Console/autoload.php';
$app = new Symfony\\Component\\Console\\Application('shop');
$app->register('app:start')->setCode(function () {\n${body}\n});
$app->run();`
const symfony = (body) => ({ run: 'php bin/console app:start', code: command(body) })
const monolog = `require 'Monolog/autoload.php';
$log = new Monolog\\Logger('app', [new Monolog\\Handler\\StreamHandler('php://stderr')]);
$log->info('Kernel booted');\n`
const logged = (body) =>
  `${monolog}try {\n${body}\n} catch (Throwable $e) { $log->critical($e->getMessage(), ['exception' => $e]); exit(1); }`
const eloquent = (host, table) => `require 'Illuminate/Database/autoload.php';
$db = new Illuminate\\Database\\Capsule\\Manager;
$db->addConnection(['driver' => 'mysql', 'host' => '${host}', 'database' => 'shop', 'username' => 'shop', 'password' => 'made-up']);
$db->getConnection()->table('${table}')->count();`

export const cases = [
  broken(
    'variable',
    'missing-setting',
    'Environment variable not found: "MAILER_DSN"',
    'MAILER_DSN',
    symfony(
      `require 'Symfony/Component/DependencyInjection/autoload.php';\n$c = new Symfony\\Component\\DependencyInjection\\ContainerBuilder;\n$c->setParameter('mailer', '%env(MAILER_DSN)%');\n$c->compile(true);`
    )
  ),
  broken('time-zone', 'invalid-setting', 'Unknown or bad timezone (Europe/Berln)', 'Europe/Berln', {
    env: { APP_TIMEZONE: 'Europe/Berln' },
    code: "new DateTimeZone(getenv('APP_TIMEZONE'));"
  }),
  broken('host', 'unknown-host', 'getaddrinfo for mariadb failed', 'mariadb', { code: eloquent('mariadb', 'users') }),
  broken('refused', 'dependency-unreachable', 'Connection refused', null, {
    code: logged("(new Redis)->connect('sessions');")
  }),
  broken(
    'password',
    'auth-refused',
    'Access denied for user',
    'orders_rw',
    symfony("new PDO('mysql:host=mysql', 'orders_rw', 'old');")
  ),
  broken('database', 'database-missing', "Unknown database 'wordpress'", 'wordpress', {
    code: "new mysqli('mysql', 'shop', 'made-up', 'wordpress');"
  }),
  broken('table', 'migration database-missing', "Table 'shop.sessions' doesn't exist", 'sessions', {
    code: logged(eloquent('mysql', 'sessions'))
  }),
  broken('driver', 'missing-module', 'could not find driver', null, symfony("new PDO('sqlsrv:Server=db');")),
  broken('class', 'missing-module code-error', 'Class "Imagick" not found', 'Imagick', {
    code: `${monolog}new Imagick;`
  }),
  broken('autoload', 'missing-file missing-module', 'vendor/autoload.php', 'vendor/autoload.php', {
    code: "require '/app/vendor/autoload.php';"
  }),
  broken('log', 'permission', 'Permission denied', '/data/app.log', {
    code: `${monolog}$log->pushHandler(new Monolog\\Handler\\StreamHandler('/data/app.log'));\n$log->info('Ready');`
  }),
  broken('read-only', 'read-only-filesystem', 'Failed to open stream', '/app/var/routes.php', {
    setup: readOnly('/app/var'),
    ...symfony("new SplFileObject('/app/var/routes.php', 'w');")
  }),
  broken('port', 'port-in-use', 'Address already in use', '8000', {
    setup: holdPort(8000),
    run: 'php -S 0.0.0.0:8000'
  }),
  broken('option', 'bad-argument', 'The "--force" option does not exist', '--force', {
    run: 'php bin/console app:start --force',
    code: command('')
  }),
  broken('memory', 'runtime-memory', 'Allowed memory size of', null, {
    run: 'php -d memory_limit=16M bin/console',
    code: `${monolog}range(1, 9000000);`
  }),
  broken('type', 'code-error', 'must be of type array, null given', null, {
    code: `${monolog}function total(array $lines) {}\ntotal(null);`
  }),
  silent('warnings', 0, {
    code: `${monolog}$cart = [];\n$cart['coupon'];\n$log->info('Queue is empty');\n$log->info('Worker stopped');`
  }),
  silent('server-stopped', 143, { run: 'php -S 0.0.0.0:8000', stopAt: 'started' }),
  unexplained('maintenance', 'The shop is in maintenance mode', {
    code: `${monolog}$log->emergency('The shop is in maintenance mode'); exit(1);`
  }),
  unexplained('feed', 'The price feed is 3 days old', {
    code: `${monolog}$log->error('The price feed is 3 days old'); exit(2);`
  })
]
