import { broken, POSTGRES, silent, unexplained } from '../case.js'

export const defaults = { run: 'ruby app.rb', env: { RACK_ENV: 'production' } }

export const sources = ({ code }) => ({ 'app.rb': `$stdout.sync = true\n${code}` })

const rack = (app) => ({ 'config.ru': `require './app'\nrun ${app}` })

export const cases = [
  broken('coupons', 'missing-setting', 'is blank', 'COUPON_SALT', {
    run: 'thin start -p 3000',
    files: rack('Coupons'),
    code: `require 'dotenv'
Dotenv.load
%w[RACK_ENV COUPON_SALT].each { |name| raise "ENV['#{name}'] is blank, see .env.example" if ENV[name].to_s.empty? }
Coupons = ->(env) { [200, {}, []] }`
  }),
  broken('feeds', 'invalid-setting', 'bad URI', null, {
    env: { FEED_ENDPOINT: '"http://search:9200"' },
    code: `require 'logger'
require 'httparty'
log = Logger.new($stdout, progname: 'feeds')
log.info 'Polling every 60s'
HTTParty.get("#{ENV['FEED_ENDPOINT']}/feeds")`
  }),
  broken('session-store', 'dependency-unreachable', 'No server available', 'sessions:11211', {
    code: `require 'dalli'
puts '-----> Checking backing services'
Dalli::Client.new('sessions:11211').get('schema')`
  }),
  broken('helpdesk', 'database-missing', "Unknown database 'helpdesk_production'", 'helpdesk_production', {
    run: 'rake db:seed',
    files: {
      Rakefile: `require './app'
namespace :db do
  task(:seed) { puts 'Seeding ticket categories'; Helpdesk.db.query('SELECT 1') }
end`
    },
    code: `require 'mysql2'
module Helpdesk
  def self.db = @db ||= Mysql2::Client.new(host: 'mysql', username: 'shop', password: 'made-up', database: "helpdesk_#{ENV['RACK_ENV']}")
end`
  }),
  broken('public-api', 'missing-module', 'Could not find gem', 'grape-swagger', {
    run: 'bundle exec ruby app.rb',
    files: { Gemfile: "gem 'rack'\ngem 'grape-swagger', '~> 2.1'" },
    code: "require 'grape-swagger'"
  }),
  broken('gift-cards', 'version-mismatch', 'but your Gemfile specified', null, {
    run: 'bundle exec ruby app.rb',
    files: { Gemfile: "ruby '3.3.6'\ngem 'rack'" },
    code: "require 'rack'"
  }),
  broken('wishlists', 'code-error missing-module', 'uninitialized constant', null, {
    run: 'unicorn -p 8080 -c unicorn.rb',
    files: { ...rack('Wishlists::API'), 'unicorn.rb': 'worker_processes 2\npreload_app true' },
    code: `require 'grape'
module Wishlists
  class API < Grape::API
    format :json
    helpers AuthHelpers
    get(:lists) { [] }
  end
end`
  }),
  broken('payouts', 'auth-refused', 'password authentication failed', 'orders_rw', {
    code: `require 'json'
require 'time'
require 'pg'
def log(level, event, **more) = puts({ ts: Time.now.utc.iso8601, level: level, event: event, **more }.to_json)
log :info, 'worker.boot', queues: %w[payouts refunds]
begin
  PG.connect(host: 'db', user: 'orders_rw', password: 'rotated', dbname: 'shop')
rescue => e
  log :fatal, 'worker.crash', exception: { class: e.class.name, message: e.message, backtrace: e.backtrace.first(3) }
  exit 1
end`
  }),
  broken('translations', 'missing-file', 'No such file or directory', 'config/locales/de-AT.yml', {
    run: 'ruby app.rb serve',
    files: { 'config/locales/en.yml': 'hello: Hello', 'config/locales/de.yml': 'hello: Hallo' },
    code: `require 'thor'
require 'yaml'
class Translations < Thor
  desc 'serve', 'Serve the strings'
  def serve
    %w[en de de-AT].each { |locale| YAML.load_file("config/locales/#{locale}.yml"); say_status :loaded, locale }
  end
end
Translations.start`
  }),
  silent('status-page', 0, {
    run: 'unicorn -p 8080',
    stopAt: 'worker=0 ready',
    files: rack('StatusPage'),
    code: "warn 'No incident feed configured; the page shows all systems as operational'\nStatusPage = ->(env) { [200, {}, []] }"
  }),
  unexplained('anonymiser', 'This task does not run in production', {
    run: 'rake data:anonymise',
    env: { DATABASE_URL: POSTGRES },
    files: {
      Rakefile: `require './app'
namespace :data do
  task(:anonymise) { guard! }
end`
    },
    code: `def guard!
  puts "Target: #{ENV['DATABASE_URL'].split('@').last}"
  abort 'This task does not run in production.' if ENV['RACK_ENV'] == 'production'
end`
  })
]
