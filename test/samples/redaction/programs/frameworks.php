<?php
foreach (['Illuminate', 'Monolog', 'Dotenv', 'Symfony/Component/VarDumper', 'Symfony/Component/Yaml'] as $library)
    require "$library/autoload.php";
[$user, $weak, $key] = array_map('getenv', ['DB_USER', 'ADMIN_PASSWORD', 'API_KEY']);
$db = ['driver' => 'mysql', 'host' => '127.0.0.1', 'port' => 1, 'database' => 'shop', 'username' => $user, 'password' => $weak];
$config = ['db' => $db, 'api_keys' => [$key, $weak]];
function show($value) {
    (new Symfony\Component\VarDumper\Dumper\CliDumper('php://output'))
        ->dump((new Symfony\Component\VarDumper\Cloner\VarCloner)->cloneVar($value));
}
function table($rows) {
    (new Symfony\Component\Console\Helper\Table(new Symfony\Component\Console\Output\ConsoleOutput))
        ->setHeaders(['Variable', 'Value', '.env'])->setRows($rows)->render();
}
$cases = [
    'laravel-config' => fn() => show(new Illuminate\Config\Repository($config)),
    'laravel-connect' => fn() => (new Illuminate\Database\Connectors\MySqlConnector)->connect($db),
    'laravel-query' => fn() => print((new Illuminate\Database\QueryException(
        'update `users` set `password` = ? where `id` = ?', [$weak, 1], new Exception('Connection refused')))->getMessage()),
    'symfony-table' => fn() => table([['APP_SECRET', $weak, $weak], ['APP_ENV', 'prod', 'dev']]),
    'symfony-yaml' => fn() => print(Symfony\Component\Yaml\Yaml::dump($config, 1)),
    'symfony-yaml-error' => fn() => Symfony\Component\Yaml\Yaml::parse("db:\n  password: @$weak"),
    'dotenv-space' => fn() => Dotenv\Dotenv::parse("DB_PASSWORD=$weak $weak"),
    'monolog' => fn() => (new Monolog\Logger('app', [new Monolog\Handler\StreamHandler('php://output')]))->error('failed', $config),
    'query-string' => fn() => print(http_build_query($config)),
    'plain-laravel-key' => fn() => throw new Illuminate\Encryption\MissingAppKeyException,
    'plain-dotenv' => fn() => Dotenv\Dotenv::createArrayBacked('.')->required(['DB_PASSWORD', 'JWT_SECRET']),
];
foreach ($cases as $name => $run) {
    echo "\n### $name\n";
    try { $run(); } catch (Throwable $error) { echo $name === 'laravel-connect' ? $error : $error->getMessage(); }
}
