import asyncio, csv, http.client, http.server, json, logging, os, subprocess, sys, threading, traceback
import aiohttp, asyncpg, boto3, celery, dynaconf, flask, httpx, jsonschema, jwt, ldap3, loguru, omegaconf, pika, psycopg2
import pydantic, pymongo, redis, requests, rich.console, rich.traceback, sqlalchemy, structlog, toml, yaml
from cryptography.fernet import Fernet

user, password, weak, key = (os.environ[name] for name in ['DB_USER', 'DB_PASSWORD', 'ADMIN_PASSWORD', 'API_KEY'])
config = {'db': {'host': 'db', 'user': user, 'password': weak}, 'api_keys': [key, weak]}

class Refuses(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401)
        self.end_headers()
    def log_message(self, *_):
        pass

server = http.server.HTTPServer(('127.0.0.1', 0), Refuses)
threading.Thread(target=server.serve_forever, daemon=True).start()
api = f'127.0.0.1:{server.server_port}'

def connect(db_user, db_password):
    raise ConnectionRefusedError('db:5432')

def rich_locals():
    try:
        connect(user, weak)
    except OSError as error:
        rich.console.Console(width=80).print(rich.traceback.Traceback.from_exception(
            OSError, error, error.__traceback__.tb_next, show_locals=True, extra_lines=0))

def loguru_diagnose():
    db_password = weak
    with loguru.logger.catch():
        connect(user, db_password)

def log_lines(text):
    logger = logging.Logger('app')
    logger.addHandler(handler := logging.StreamHandler(sys.stdout))
    handler.setFormatter(logging.Formatter('%(asctime)s %(levelname)s %(name)s: %(message)s'))
    for line in text.splitlines():
        logger.info(line)

def flask_config():
    app = flask.Flask('shop')
    app.config.update(SECRET_KEY=weak, SQLALCHEMY_DATABASE_URI=f'postgresql://{user}:{password}@db/shop')
    print(app.config)

def wire():
    connection = http.client.HTTPConnection(api)
    connection.set_debuglevel(1)
    connection.request('GET', '/', headers={'X-Api-Key': weak, 'Cookie': f'session={weak}'})

async def aiohttp_status():
    async with aiohttp.ClientSession(headers={'Authorization': f'Bearer {weak}'}) as session:
        try:
            await session.get(f'http://{api}/', params={'token': weak}, raise_for_status=True)
        except aiohttp.ClientError as error:
            print(repr(error))

def insert():
    with sqlalchemy.create_engine('sqlite://').connect() as connection:
        connection.execute(sqlalchemy.text('INSERT INTO users (name, password) VALUES (:n, :p)'), {'n': user, 'p': weak})

def as_csv():
    writer = csv.DictWriter(sys.stdout, config['db'])
    writer.writeheader()
    writer.writerow(config['db'])

def playbook(task):
    with open('play.yml', 'w') as file:
        yaml.dump([{'hosts': 'localhost', 'gather_facts': False, 'tasks': [task]}], file)
    subprocess.run(['ansible-playbook', '-c', 'local', '-i', 'localhost,', 'play.yml'], stdin=subprocess.DEVNULL)

class Database(pydantic.BaseModel):
    url: pydantic.PostgresDsn
    password: str = pydantic.Field(min_length=32)

cases = {
    'rich-locals': rich_locals,
    'loguru-diagnose': loguru_diagnose,
    'structlog': lambda: structlog.get_logger().info('starting', **config),
    'prefixed-yaml': lambda: log_lines(yaml.dump(config)),
    'prefixed-json': lambda: log_lines(json.dumps(config, indent=2)),
    'prefixed-env': lambda: log_lines(yaml.dump([{'name': 'DB_PASSWORD', 'value': weak}])),
    'flask-config': flask_config,
    'celery-config': lambda: print(celery.Celery(broker=f'amqp://{user}:{weak}@broker//', redis_password=weak).conf.changes),
    'omegaconf': lambda: print(omegaconf.OmegaConf.to_yaml(config)),
    'dynaconf': lambda: print(dynaconf.Dynaconf(**config).as_dict()),
    'toml': lambda: print(toml.dumps(config)),
    'csv': as_csv,
    'yaml-error': lambda: yaml.safe_load(f'db:\n  password: {weak}: x\n'),
    'http-wire': wire,
    'httpx-status': lambda: httpx.get(f'http://{user}:{weak}@{api}/?key={weak}', trust_env=False).raise_for_status(),
    'httpx-header': lambda: httpx.get(f'http://{api}/', headers={'X-Api-Key': f'{weak}\n'}, trust_env=False),
    'requests-header': lambda: requests.get(f'http://{api}/', headers={'X-Api-Key': f'{weak}\n'}),
    'requests-no-scheme': lambda: requests.get(f'{user}:{weak}@search:9200'),
    'aiohttp-status': lambda: asyncio.run(aiohttp_status()),
    'sqlalchemy-parameters': insert,
    'psycopg-at-sign': lambda: psycopg2.connect(f'postgresql://{user}:{weak}@{weak}@127.0.0.1:1/shop'),
    'psycopg-slash': lambda: psycopg2.connect(f'postgresql://localhost:{weak}/x@127.0.0.1:1/shop'),
    'psycopg-percent': lambda: psycopg2.connect(f'postgresql://{user}:{weak}%zz@127.0.0.1:1/shop'),
    'psycopg-space': lambda: psycopg2.connect(f'host=127.0.0.1 port=1 password=two {weak}'),
    'redis-url': lambda: redis.from_url(f'redis://:{weak}#1@127.0.0.1:1'),
    'pika-credentials': lambda: print(vars(pika.PlainCredentials(user, weak))),
    'ldap-connection': lambda: print(repr(ldap3.Connection('127.0.0.1:1', user, weak))),
    'boto-credentials': lambda: print(boto3.Session('id', weak, key).get_credentials().get_frozen_credentials()),
    'jsonschema': lambda: jsonschema.validate(config['db'], {'properties': {'password': {'minLength': 32}}}),
    'plain-pydantic': lambda: Database(url=f'pg://{user}:{weak}@db.shop.svc.cluster.local:5432/shop', password=weak),
    'subprocess-list': lambda: subprocess.run(['redis-cli', '--no-auth-warning', '-p', '1', '-a', weak, 'ping'], check=True),
    'subprocess-attached': lambda: subprocess.run(['mariadb', '-h127.0.0.1', '-P1', f'-u{user}', f'-p{weak}'], check=True),
    'ansible-loop': lambda: playbook({'debug': {'msg': 'set'}, 'loop': [{'key': 'db_password', 'value': weak}]}),
    'ansible-command': lambda: playbook({'command': f'curl -sS -u {user}:{weak} http://127.0.0.1:1/'}),
    'plain-jwt': lambda: jwt.decode('a.b', 'k', algorithms=['HS256']),
    'plain-fernet': lambda: Fernet(weak),
    'plain-pymongo': lambda: pymongo.MongoClient(f'mongodb://{user}:{weak}@x@127.0.0.1:1'),
    'plain-asyncpg': lambda: asyncio.run(asyncpg.connect(host='127.0.0.1', port=1, user=user, password=weak)),
    'plain-dynaconf': lambda: dynaconf.Dynaconf(validators=[dynaconf.Validator('API_TOKEN', must_exist=True)]).as_dict(),
    'plain-omegaconf': lambda: omegaconf.OmegaConf.create({'db': {'password': '???'}}).db.password,
    'plain-jsonschema': lambda: jsonschema.validate({}, {'required': ['password', 'api_key']}),
}
sys.stdout.reconfigure(line_buffering=True)
for name, run in cases.items():
    print('###', name)
    try:
        run()
    except Exception as error:
        traceback.print_exception(error, limit=-1, chain=False)
