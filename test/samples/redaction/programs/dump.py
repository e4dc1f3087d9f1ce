import argparse, collections, configparser, dataclasses, json, os, pprint, subprocess, sys, traceback, urllib.parse
import django.conf, django.core.management, psycopg2, pydantic, pydantic_settings, redis, requests
import rich.console, rich.table, sqlalchemy, tabulate, yaml

names = ['DB_USER', 'DB_PASSWORD', 'SMTP_PASS', 'API_KEY', 'KEY_PASSPHRASE']
env = {name: os.environ[name] for name in names}
user, password, smtp, key, phrase = env.values()
config = {'db': {'host': 'db', 'user': user, 'password': password}, 'api_keys': [key, smtp], 'auth': (user, smtp)}
url = f'postgresql://{user}:{password}@127.0.0.1:1/shop'

@dataclasses.dataclass
class Database:
    user: str
    password: str
    tokens: list

class Settings(pydantic_settings.BaseSettings):
    db_password: int
    smtp_pass: str
    region: str

def django_settings():
    django.conf.settings.configure(SECRET_KEY=password, SECRET_KEY_FALLBACKS=[key], EMAIL_HOST_PASSWORD=smtp,
                                   DATABASES={'default': {'USER': user, 'PASSWORD': password}})
    django.setup()
    django.core.management.call_command('diffsettings')

def ini():
    parser = configparser.ConfigParser()
    parser['db'] = env
    parser.write(sys.stdout)

def rich_table():
    table = rich.table.Table('Setting', 'Value')
    for row in env.items():
        table.add_row(*row)
    rich.console.Console().print(table)

def with_locals():
    def connect(db_user, db_password):
        raise ConnectionRefusedError('db:5432')
    try:
        connect(user, password)
    except OSError as error:
        print(list(traceback.TracebackException.from_exception(error, capture_locals=True).format())[-2])

cases = {
    'dict': lambda: print(config),
    'pprint': lambda: pprint.pprint(config, width=30),
    'dataclass': lambda: print(Database(user, password, [key, smtp])),
    'namespace': lambda: print(argparse.Namespace(**env)),
    'ordered-dict': lambda: print(collections.OrderedDict(env)),
    'items': lambda: [print(name, value) for name, value in env.items()],
    'columns': lambda: print(tabulate.tabulate(env.items())),
    'grid': lambda: print(tabulate.tabulate([config['db']], headers='keys', tablefmt='psql')),
    'columns-with-head': lambda: print(tabulate.tabulate([config['db']], headers='keys')),
    'rich-table': rich_table,
    'yaml': lambda: print(yaml.safe_dump(config)),
    'yaml-env': lambda: print(yaml.safe_dump([{'value': v, 'name': n} for n, v in env.items()], sort_keys=False)),
    'json-env': lambda: print(json.dumps([{'value': v, 'name': n} for n, v in env.items()])),
    'ini': ini,
    'django': django_settings,
    'locals': with_locals,
    'pydantic': Settings,
    'url-parts': lambda: print(urllib.parse.urlsplit(f'redis://{user}:{smtp}@cache:6379/0')),
    'url': lambda: print(url),
    'psycopg-dsn': lambda: print(psycopg2.extensions.make_dsn(user=user, password=phrase, host='db')),
    'redis-pool': lambda: print(redis.ConnectionPool(password=password).connection_kwargs),
    'subprocess': lambda: subprocess.run(['false', '--token', key], check=True),
    'requests': lambda: requests.get('http://127.0.0.1:1/v1', params={'apikey': key}),
    'plain-key-error': lambda: os.environ['JWT_SECRET'],
    'plain-psycopg': lambda: psycopg2.connect(host='127.0.0.1', port=1, user=user, password=password),
    'plain-sqlalchemy': lambda: sqlalchemy.create_engine('postgresql+psycopg2://127.0.0.1:1/shop').connect(),
    'plain-redis': lambda: redis.Redis('127.0.0.1', 1, password=password).ping(),
    'plain-argparse': lambda: (parser := argparse.ArgumentParser(), parser.add_argument('--api-key', required=True),
                               parser.parse_args([])),
}
sys.stdout.reconfigure(line_buffering=True)
for name, run in cases.items():
    print('###', name)
    try:
        run()
    except SystemExit:
        pass
    except Exception as error:
        traceback.print_exception(error, limit=-3, chain=False)
