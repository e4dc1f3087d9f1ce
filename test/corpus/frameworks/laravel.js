import { broken, readOnly, unexplained } from '../case.js'

export const defaults = {
  run: 'php artisan shop:start',
  build: 'install -d -o 1000 bootstrap/cache storage/logs database/migrations',
  env: { APP_KEY: 'made-up-made-up-made-up-made-up-', DB_HOST: 'mysql', DB_DATABASE: 'shop', DB_USERNAME: 'shop' }
}

export const sources = ({ code = '' }) => ({
  artisan: `<?php
require 'Illuminate/autoload.php';
$app = new Illuminate\\Foundation\\Application(__DIR__);
$app->singleton(Illuminate\\Contracts\\Debug\\ExceptionHandler::class, Illuminate\\Foundation\\Exceptions\\Handler::class);
$app->singleton(Illuminate\\Contracts\\Console\\Kernel::class, Illuminate\\Foundation\\Console\\Kernel::class);
$kernel = $app->make(Illuminate\\Contracts\\Console\\Kernel::class);
$app->booted(fn () => require __DIR__.'/routes/console.php');
exit($kernel->handle(new Symfony\\Component\\Console\\Input\\ArgvInput, new Symfony\\Component\\Console\\Output\\ConsoleOutput));`,
  'config/app.php': `<?php
return ['env' => 'production', 'key' => env('APP_KEY'), 'cipher' => 'AES-256-CBC', 'timezone' => 'UTC', 'providers' => [
    Illuminate\\Cache\\CacheServiceProvider::class, Illuminate\\Database\\DatabaseServiceProvider::class,
    Illuminate\\Database\\MigrationServiceProvider::class, Illuminate\\Encryption\\EncryptionServiceProvider::class,
    Illuminate\\Filesystem\\FilesystemServiceProvider::class, Illuminate\\Redis\\RedisServiceProvider::class,
    Illuminate\\Foundation\\Providers\\ComposerServiceProvider::class,
]];`,
  'config/database.php': `<?php
return ['default' => env('DB_CONNECTION', 'mysql'), 'migrations' => 'migrations',
    'connections' => ['mysql' => ['driver' => 'mysql', 'host' => env('DB_HOST'), 'port' => 3306,
        'database' => env('DB_DATABASE'), 'username' => env('DB_USERNAME'), 'password' => 'made-up']],
    'redis' => ['client' => 'phpredis', 'default' => ['host' => env('REDIS_HOST'), 'port' => 6379]]];`,
  'config/logging.php': `<?php
return ['default' => env('LOG_CHANNEL', 'stderr'), 'channels' => [
    'single' => ['driver' => 'single', 'path' => storage_path('logs/laravel.log')],
    'stderr' => ['driver' => 'monolog', 'handler' => Monolog\\Handler\\StreamHandler::class, 'with' => ['stream' => 'php://stderr']],
]];`,
  'routes/console.php': `<?php
use Illuminate\\Support\\Facades\\{Artisan, DB, Log};

Artisan::command('shop:start', function () {
    ${code}
});`
})

const migrate = 'php artisan migrate --force'

export const cases = [
  broken('app-key', 'missing-setting', 'No application encryption key', null, {
    code: "encrypt('cart');",
    env: { APP_KEY: undefined }
  }),
  broken('short-key', 'invalid-setting', 'Unsupported cipher or incorrect key length', null, {
    code: "encrypt('cart');",
    env: { APP_KEY: 'made-up' }
  }),
  broken('refused', 'dependency-unreachable', 'Connection refused', null, {
    run: migrate,
    env: { DB_HOST: 'orders-db' }
  }),
  broken('unknown-host', 'unknown-host', 'Name or service not known', 'mariadb', {
    run: migrate,
    env: { DB_HOST: 'mariadb', LOG_CHANNEL: 'single' }
  }),
  broken('login', 'auth-refused', 'Access denied for user', 'forge', { run: migrate, env: { DB_USERNAME: 'forge' } }),
  broken('no-table', 'migration', 'Base table or view not found', 'shop.jobs', { code: "DB::table('jobs')->count();" }),
  broken('connection-name', 'invalid-setting missing-setting', 'Database connection [maria] not configured', 'maria', {
    run: migrate,
    env: { DB_CONNECTION: 'maria' }
  }),
  broken('redis', 'auth-refused', 'NOAUTH Authentication required', null, {
    code: "app('redis')->get('cart');",
    env: { REDIS_HOST: 'cache' }
  }),
  broken('log-file', 'permission', 'Permission denied', '/app/storage/logs/laravel.log', {
    code: "Log::info('starting');",
    setup: 'chown 0 storage/logs',
    exit: 0,
    env: { LOG_CHANNEL: 'single' }
  }),
  broken('cache-folder', 'read-only-filesystem permission', 'must be present and writable', '/app/bootstrap/cache', {
    setup: readOnly('/app/bootstrap/cache')
  }),
  broken('binding', 'code-error missing-module', 'Target class [App\\Billing] does not exist', null, {
    code: "app('App\\Billing');"
  }),
  broken('dotenv', 'invalid-setting', 'Failed to parse dotenv file', null, { files: { '.env': 'APP_NAME=My Shop' } }),
  broken('null', 'code-error', 'Attempt to read property "rate" on null', null, {
    code: '$tax = null;\n    echo $tax->rate;'
  }),
  unexplained('gives-up', 'The catalogue import was rejected', {
    code: "$this->error('The catalogue import was rejected');\n    return 1;"
  })
]
