import { broken, holdPort, POSTGRES, readOnly, silent, unexplained } from '../case.js'

export const defaults = { run: 'ruby config/boot.rb' }

export const sources = ({ code }) => ({
  'config.ru': "require_relative 'config/boot'\nrun ->(env) { [200, {}, ['ok']] }",
  'config/boot.rb': `require 'logger'\n$stdout.sync = true\nLOG = Logger.new($stdout)\nLOG.info('Booting storefront')\n${code ?? ''}`
})

const run = 'puma -e production -p 3000'
const record = (url) =>
  `require 'active_record'\nActiveRecord::Base.establish_connection('${url}')\nconnection = ActiveRecord::Base.connection\n`

export const cases = [
  broken('fetch', 'missing-setting', 'key not found: "SECRET_KEY_BASE"', 'SECRET_KEY_BASE', {
    run,
    code: "ENV.fetch('SECRET_KEY_BASE')"
  }),
  broken('integer', 'invalid-setting', 'invalid value for Integer(): "auto"', null, {
    env: { MAX_THREADS: 'auto' },
    code: "Integer(ENV.fetch('MAX_THREADS'))"
  }),
  broken('host', 'unknown-host', 'Name or service not known', 'redis-master', {
    run,
    code: "require 'redis'\nRedis.new(host: 'redis-master').ping"
  }),
  broken('refused', 'dependency-unreachable', 'Connection refused', '10.96.0.40', {
    code: record('postgresql://shop@orders-db/shop')
  }),
  broken('no-password', 'auth-refused', 'NOAUTH Authentication required', null, {
    code: "require 'redis'\nRedis.new(host: 'cache').get('a')"
  }),
  broken('certificate', 'tls', 'certificate verify failed', null, {
    code: "require 'net/http'\nNet::HTTP.get(URI('https://payments/'))"
  }),
  broken('database', 'database-missing', 'database "storefront_production" does not exist', 'storefront_production', {
    run,
    code: record('postgresql://shop:made-up@db/storefront_production')
  }),
  broken('migration', 'migration', 'contains null values', null, {
    files: {
      'db/migrate/20260102030405_add_name.rb':
        'class AddName < ActiveRecord::Migration[6.1]\n  def change\n    add_column :users, :name, :string, null: false\n  end\nend'
    },
    code: `${record(POSTGRES)}ActiveRecord::MigrationContext.new('db/migrate', ActiveRecord::SchemaMigration).migrate`
  }),
  broken('gem', 'missing-module', 'cannot load such file -- sidekiq', 'sidekiq', { run, code: "require 'sidekiq'" }),
  broken('gem-version', 'version-mismatch missing-module', "Could not find 'activerecord' (~> 7.1)", 'activerecord', {
    code: "gem 'activerecord', '~> 7.1'"
  }),
  broken('pid-folder', 'missing-file', 'No such file or directory', 'tmp/pids/server.pid', {
    run: `${run} --pidfile tmp/pids/server.pid`
  }),
  broken('log', 'permission', 'Permission denied', '/data/production.log', {
    code: "Logger.new('/data/production.log')"
  }),
  broken('read-only', 'read-only-filesystem', 'Read-only file system', '/app/tmp/cache', {
    run,
    setup: readOnly('/app/tmp'),
    code: "require 'fileutils'\nFileUtils.mkdir_p('/app/tmp/cache')"
  }),
  broken('port', 'port-in-use', 'Address already in use', '3000', { run, setup: holdPort(3000) }),
  broken('option', 'bad-argument', 'invalid option: --daemon', '--daemon', { run: `${run} --daemon` }),
  broken('nil', 'code-error', "undefined method `upcase' for nil", null, {
    run,
    code: 'settings = {}\nsettings[:currency].upcase'
  }),
  silent('puma-stopped', 143, { run, stopAt: 'Ctrl-C' }),
  silent('rescued', 0, {
    code: "begin\n  require 'bootsnap'\nrescue LoadError => e\n  LOG.warn(\"#{e.message}, going on without it\")\nend\nLOG.info('Sent 12 mails')\nLOG.info('Finished')"
  }),
  unexplained('abort', 'Refusing to seed a shop that has orders', {
    code: "abort 'Refusing to seed a shop that has orders'"
  }),
  silent('warnings-killed', 137, {
    code: "LIMIT = 1\nLIMIT = 2\nLOG.info('Eager loading')\nProcess.kill('KILL', Process.pid)"
  })
]
