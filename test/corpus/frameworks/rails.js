import { broken, holdPort, POSTGRES, readOnly, unexplained } from '../case.js'

export const defaults = {
  run: 'ruby bin/rails server -b 0.0.0.0',
  env: { RAILS_ENV: 'production', DATABASE_URL: POSTGRES, SECRET_KEY_BASE: 'made-up' }
}

export const sources = ({ code = '' }) => ({
  'bin/rails': `APP_PATH = File.expand_path('../config/application', __dir__)
require 'rails/commands'`,
  Rakefile: `require_relative 'config/application'
Rails.application.load_tasks`,
  'config.ru': `require_relative 'config/environment'
run Rails.application`,
  'config/application.rb': `require 'rails'
require 'active_record/railtie'
require 'action_controller/railtie'
require 'puma'

module Shop
  class Application < Rails::Application
    config.load_defaults 6.1
    config.eager_load = true
    config.cache_classes = true
    config.active_record.dump_schema_after_migration = false
    config.logger = ActiveSupport::TaggedLogging.new(Logger.new($stdout))
  end
end`,
  'config/environment.rb': `require_relative 'application'
Rails.application.initialize!`,
  'config/database.yml': 'production:\n  adapter: postgresql',
  'config/initializers/shop.rb': code
})

const migrate = 'ruby bin/rails db:migrate'
const sidekiq = 'sidekiq -r /app'
const url = (from, to) => ({ DATABASE_URL: POSTGRES.replace(from, to) })

export const cases = [
  broken('secret-key-base', 'missing-setting', 'Missing `secret_key_base`', 'secret_key_base', {
    code: "Rails.application.message_verifier('cart')",
    env: { SECRET_KEY_BASE: undefined }
  }),
  broken('master-key', 'missing-setting missing-file', 'Missing encryption key', 'RAILS_MASTER_KEY', {
    code: 'Rails.application.config.require_master_key = true\nRails.application.credentials.stripe',
    files: { 'config/credentials.yml.enc': 'bWFkZQ==--dXA=--bWFkZQ==' }
  }),
  broken('env-fetch', 'missing-setting', 'key not found', 'MAILER_HOST', { code: "ENV.fetch('MAILER_HOST')" }),
  broken('unknown-host', 'unknown-host', 'could not translate host name', 'postgres-primary', {
    run: migrate,
    env: url('@db', '@postgres-primary')
  }),
  broken('password', 'auth-refused', 'password authentication failed', 'shop_ro', {
    run: migrate,
    env: url('//shop', '//shop_ro')
  }),
  broken('no-database', 'database-missing', 'does not exist', 'shop_production', {
    run: migrate,
    env: url(/shop$/, 'shop_production')
  }),
  broken('migration', 'migration', 'PG::DuplicateColumn', 'email', {
    run: migrate,
    files: {
      'db/migrate/20240611101500_add_email.rb': `class AddEmail < ActiveRecord::Migration[6.1]
  def change
    add_column :users, :email, :text
  end
end`
    }
  }),
  broken('autoload', 'code-error', 'to define constant OrderLine', null, {
    files: { 'app/models/order_line.rb': 'class Orderline; end' }
  }),
  broken('nil', 'code-error', "undefined method `fetch' for nil", null, {
    code: 'plans = nil\nplans.fetch(:basic)'
  }),
  broken('server-pid', 'lock-held', 'A server is already running', '/app/tmp/pids/server.pid', {
    setup: 'install -D -o 1000 <(echo 1) tmp/pids/server.pid; chown -R 1000 tmp'
  }),
  broken('read-only', 'read-only-filesystem', 'Read-only file system', '/app/tmp/cache', {
    setup: readOnly('/app/tmp')
  }),
  broken('port', 'port-in-use', 'Address already in use', '3000', { setup: holdPort(3000) }),
  broken('gem', 'missing-module', 'Could not find gem', 'stripe', {
    run: 'bundle3.1 exec ruby bin/rails server',
    files: { Gemfile: "gem 'railties'\ngem 'stripe'" }
  }),
  broken('task', 'bad-argument', "Don't know how to build task", 'db:migrat', { run: 'ruby bin/rails db:migrat' }),
  broken('database-yml', 'invalid-setting', 'YAML syntax error', null, {
    run: migrate,
    files: { 'config/database.yml': 'production:\n  adapter: postgresql\n   pool: 5' }
  }),
  broken('sidekiq-redis', 'dependency-unreachable', 'Error connecting to Redis', 'sessions:6379', {
    run: sidekiq,
    env: { REDIS_URL: 'redis://sessions:6379' }
  }),
  unexplained('abort', 'the price list has no currency', { code: "abort 'the price list has no currency'" })
]
