%w[rails active_record action_controller net/http sequel sidekiq].each { require _1 }
$stdout.sync = true
user, password, weak = ENV.values_at('DB_USER', 'DB_PASSWORD', 'ADMIN_PASSWORD')
class Shop < Rails::Application; end
def users
  ActiveRecord::Base.establish_connection(adapter: 'sqlite3', database: ':memory:')
  ActiveRecord::Base.connection.create_table(:users) { _1.string :name; _1.string :api_token }
  ActiveRecord::Base.logger = Logger.new($stdout)
  Class.new(ActiveRecord::Base) { self.table_name = 'users'; def self.name = 'User' }
end
{
  'rails-options': -> { p ActiveSupport::OrderedOptions.new.merge!(user_name: user, password: weak) },
  'rails-parameters': -> { p ActionController::Parameters.new(user: { password: weak }) },
  'rails-encryptor': -> { p ActiveSupport::MessageVerifier.new(weak) },
  'rails-database-url': -> { ActiveRecord::Base.establish_connection("postgres://#{user}:#{password}^@db/shop") },
  'rails-insert': -> { p users.create!(name: user, api_token: weak) },
  'net-http-header': -> { Net::HTTP::Get.new('/', 'X-Api-Key' => "#{weak}\n#{weak}") },
  'net-http-request': -> { p Net::HTTP::Get.new('/').tap { _1.basic_auth(user, weak); _1['X-Token'] = weak }.to_hash },
  'sequel-inspect': -> { p Sequel.connect("postgres://#{user}:#{weak}@db/shop", test: false) },
  'sequel-options': -> { p Sequel.connect(adapter: 'postgres', user: user, password: weak, test: false).opts },
  'redis-client': -> { p Redis.new(url: "redis://:#{weak}@cache")._client.options },
  'plain-secret-key-base': -> { Rails.env = 'production'; Shop.instance.secret_key_base },
  'plain-master-key': lambda {
    ActiveSupport::EncryptedFile.new(content_path: 'a.enc', key_path: 'config/master.key', env_key: 'RAILS_MASTER_KEY',
                                     raise_if_missing_key: true).key
  },
  'plain-sequel': -> { Sequel.connect("postgres://#{user}:#{weak}@127.0.0.1:1/shop") }
}.each do |name, run|
  puts "### #{name}"
  run.call
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end
