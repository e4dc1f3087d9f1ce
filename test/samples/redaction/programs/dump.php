<?php
[$user, $password, $smtp, $key] = array_map('getenv', ['DB_USER', 'DB_PASSWORD', 'SMTP_PASS', 'API_KEY']);
$config = ['db' => ['user' => $user, 'password' => $password], 'api_keys' => [$key, $smtp], 'port' => 80];
class Mailer {
    function __construct(public $host, private $password, protected $apiKey) {}
    function login($user, $password) { throw new RuntimeException('535 Authentication failed'); }
}
function db_connect($host, $user, $password) { return new PDO("pgsql:host=$host;port=1", $user, $password); }
$mailer = new Mailer('mail', getenv('KEY_PASSPHRASE'), $key);
$cases = [
    'var-dump' => fn() => var_dump($config),
    'var-dump-object' => fn() => var_dump($mailer),
    'print-r' => fn() => print_r($config),
    'print-r-object' => fn() => print_r($mailer),
    'var-export' => fn() => var_export($config),
    'serialize' => fn() => print(serialize($config)),
    'json' => fn() => print(json_encode($config + ['url' => "mysql://$user:$password@db/shop"])),
    'trace-pdo' => fn() => db_connect('127.0.0.1', $user, $password),
    'trace-login' => fn() => $mailer->login($user, $smtp),
    'plain-mysqli' => fn() => new mysqli('127.0.0.1', $user, $password, 'shop', 1),
    'plain-undefined' => fn() => $config['client_secret'],
];
foreach ($cases as $name => $run) {
    echo "\n### $name\n";
    try { $run(); } catch (Throwable $error) { echo $error; }
}
