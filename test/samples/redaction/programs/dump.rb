%w[active_record json ostruct pg pp redis uri yaml].each { require _1 }
$stdout.sync = true
user, password, smtp, key = ENV.values_at('DB_USER', 'DB_PASSWORD', 'SMTP_PASS', 'API_KEY')
config = { db: { host: 'db', user: user, password: password }, 'api_keys' => [key, smtp], credentials: [user, smtp] }
Login = Struct.new(:user, :password)
class Mailer
  def initialize(password) = (@host, @password = 'mail', password)
end
{
  inspect: -> { p config },
  pp: -> { PP.pp(config, $stdout, 20) },
  yaml: -> { puts config.to_yaml },
  struct: -> { p Login.new(user, password), OpenStruct.new(api_key: key) },
  'no-method': -> { Mailer.new(password).deliver },
  pairs: -> { p config[:db].to_a },
  'invalid-uri': -> { URI("postgres://#{user}:#{password} @db/shop".delete(' ') + '#a b') },
  'active-record': -> { ActiveRecord::Base.configurations = { 'production' => config[:db] }; p ActiveRecord::Base.configurations },
  'plain-fetch': -> { ENV.fetch('SECRET_KEY_BASE') },
  'plain-pg': -> { PG.connect(host: '127.0.0.1', port: 1, user: user, password: password) },
  'plain-redis': -> { Redis.new(host: '127.0.0.1', port: 1, password: password).ping }
}.each do |name, run|
  puts "### #{name}"
  run.call
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end
