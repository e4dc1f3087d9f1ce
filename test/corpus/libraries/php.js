import { broken, unexplained } from '../case.js'

export const defaults = { run: 'php worker.php' }

export const sources = ({ code }) => ({
  'worker.php': `<?php
foreach (['GuzzleHttp', 'Doctrine/DBAL', 'Symfony/Component/Yaml', 'Twig', 'Predis'] as $name) require "$name/autoload.php";
echo "[worker] starting\\n";
trigger_error('Passing null as the queue name is deprecated', E_USER_DEPRECATED);
${code}`
})

const dbal = (database) =>
  `Doctrine\\DBAL\\DriverManager::getConnection(['driver' => 'pdo_pgsql', 'host' => 'db', 'user' => 'shop', 'password' => 'made-up', 'dbname' => '${database}'])`

export const cases = [
  broken('guzzle-token', 'auth-refused', '401 Unauthorized', null, {
    code: "(new GuzzleHttp\\Client())->get('http://payments/');"
  }),
  broken('doctrine-database', 'database-missing', 'does not exist', 'reviews', {
    code: `${dbal('reviews')}->fetchOne('SELECT 1');`
  }),
  broken('doctrine-grant', 'permission auth-refused', 'permission denied for table', 'pg_authid', {
    code: `${dbal('shop')}->fetchOne('SELECT 1 FROM pg_authid');`
  }),
  broken('yaml-indent', 'invalid-setting', 'A colon cannot be used', null, {
    files: { 'config/queues.yaml': 'name: mail\n  size: 3' },
    code: "Symfony\\Component\\Yaml\\Yaml::parseFile('config/queues.yaml');"
  }),
  broken('twig-folder', 'missing-file', 'directory does not exist', '/app/views', {
    code: "new Twig\\Loader\\FilesystemLoader('/app/views');"
  }),
  broken('predis-refused', 'dependency-unreachable', 'Connection refused', 'sessions:6379', {
    code: "(new Predis\\Client('tcp://sessions:6379'))->ping();"
  }),
  unexplained('worker-paused', 'queue is paused by an operator', {
    code: 'fwrite(STDERR, "[worker] queue is paused by an operator\\n"); exit(1);'
  })
]
