import { broken, POSTGRES, silent, unexplained } from '../case.js'

export const defaults = { run: 'ruby app.rb' }

export const sources = ({ code }) => ({
  'app.rb': `$stdout.sync = true
require 'logger'
LOG = Logger.new($stdout)
LOG.info('mailer booting')
LOG.warn('statsd is unreachable, metrics are disabled')
${code}`
})

const sequel = (url, code = '') => `require 'sequel'\nDB = Sequel.connect('${url}', logger: LOG)\n${code}`

export const cases = [
  broken('sequel-adapter', 'missing-module', 'cannot load such file', 'tiny_tds', {
    code: sequel('tinytds://db/shop')
  }),
  broken('sequel-behind', 'migration', 'current migration version does not match', null, {
    files: { 'db/20260101000000_add.rb': 'Sequel.migration { change {} }' },
    code: sequel(POSTGRES, "Sequel.extension :migration\nSequel::Migrator.check_current(DB, 'db')")
  }),
  broken('sequel-mysql-host', 'unknown-host', 'Unknown server host', 'mysql-primary', {
    code: sequel('mysql2://shop@mysql-primary/shop')
  }),
  broken('bunny-refused', 'dependency-unreachable', 'Could not establish TCP connection', null, {
    code: "require 'bunny'\nBunny.new(host: 'broker').start"
  }),
  broken('faraday-token', 'auth-refused', 'status 401', null, {
    code: "require 'faraday'\nFaraday.new('http://payments') { |f| f.response :raise_error }.get('/')"
  }),
  broken('sinatra-option', 'bad-argument', 'invalid option', '--threads', {
    code: "require 'sinatra'",
    run: 'ruby app.rb --threads 4'
  }),
  silent('sinatra-stopped', 143, { code: "require 'sinatra'", stopAt: 'Use Ctrl-C' }),
  unexplained('mailer-quota', 'daily quota of 5000 mails is used up', {
    code: "LOG.fatal('daily quota of 5000 mails is used up')\nexit 1"
  })
]
