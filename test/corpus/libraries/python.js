import { broken, holdPort, readOnly, silent, unexplained } from '../case.js'

export const defaults = { run: 'python3 -u main.py' }

export const sources = ({ code }) => ({
  'main.py': `import asyncio, logging, os, sys, warnings
logging.basicConfig(level=logging.INFO, format='%(asctime)s | %(levelname)-8s | %(name)s | %(message)s')
log = logging.getLogger('ingest')
log.info('ingest 2.3.0, pid %d', os.getpid())
warnings.warn('BATCH is deprecated and will be removed, use BATCH_SIZE', FutureWarning)
log.warning('could not load /etc/ingest/overrides.ini, continuing with defaults')
${code}`
})

const aiohttp = (url) => `import aiohttp
async def main():
    async with aiohttp.ClientSession(raise_for_status=True) as session:
        await session.get('${url}')
asyncio.run(main())`
const mysql = (options, sql = 'SELECT 1') =>
  `import MySQLdb\nMySQLdb.connect(host='mysql', user='shop', ${options}).cursor().execute('${sql}')`

export const cases = [
  broken('decouple', 'missing-setting', 'Declare it as envvar', 'SMTP_HOST', {
    code: "from decouple import config\nconfig('SMTP_HOST')"
  }),
  broken('decouple-boolean', 'invalid-setting', 'truth value', null, {
    env: { DEBUG: 'nope' },
    code: "from decouple import config\nconfig('DEBUG', cast=bool)"
  }),
  broken('marshmallow', 'missing-setting', 'Missing data for required field', 'TOPIC', {
    code: "from marshmallow import *\nSchema.from_dict({'TOPIC': fields.Str(required=True)})(unknown=EXCLUDE).load(dict(os.environ))"
  }),
  broken('aiohttp-host', 'unknown-host', 'Name or service not known', 'catalog-api', {
    code: aiohttp('http://catalog-api/')
  }),
  broken('aiohttp-certificate', 'tls', 'CERTIFICATE_VERIFY_FAILED', 'payments', { code: aiohttp('https://payments/') }),
  broken('httpx-token', 'auth-refused', '401 Unauthorized', 'payments', {
    code: "import httpx\nhttpx.get('http://payments/v1/me').raise_for_status()"
  }),
  broken('httpx-timeout', 'dependency-unreachable', 'timed out', null, {
    code: "import httpx\nhttpx.get('http://search:9200', timeout=0.3)"
  }),
  broken('httpx-scheme', 'invalid-setting', "missing an 'http://' or 'https://' protocol", null, {
    code: "import httpx\nhttpx.get('payments/v1')"
  }),
  broken('pymongo-refused', 'dependency-unreachable', 'Connection refused', 'orders-db:27017', {
    code: "import pymongo\npymongo.MongoClient('orders-db', serverSelectionTimeoutMS=300).server_info()"
  }),
  broken('pika-refused', 'dependency-unreachable', 'Connection refused', '10.96.0.42', {
    code: "import pika\npika.BlockingConnection(pika.ConnectionParameters('broker'))"
  }),
  broken('kafka-brokers', 'dependency-unreachable', 'NoBrokersAvailable', 'broker:9092', {
    code: "import kafka\nkafka.KafkaProducer(bootstrap_servers='broker:9092')"
  }),
  broken('mysqlclient-login', 'auth-refused', 'Access denied for user', 'shop', { code: mysql("passwd='old'") }),
  broken('mysqlclient-column', 'migration', 'Unknown column', 'locale', {
    code: mysql("passwd='made-up', db='shop'", 'SELECT locale FROM users')
  }),
  broken('peewee-file', 'missing-file permission read-only-filesystem', 'unable to open database file', null, {
    setup: readOnly('/data'),
    code: "import peewee\npeewee.SqliteDatabase('/data/ingest.db').connect()"
  }),
  broken('tornado-option', 'bad-argument', 'Unrecognized command line option', 'workers', {
    code: 'import tornado.options\ntornado.options.parse_command_line()',
    run: 'python3 -u main.py --workers=4'
  }),
  broken('aiohttp-port', 'port-in-use', 'address already in use', '8080', {
    setup: holdPort(8080),
    code: 'from aiohttp import web\nweb.run_app(web.Application())'
  }),
  broken('aiohttp-route', 'code-error', 'Added route will never be executed', null, {
    code: "from aiohttp import web\nasync def home(request): pass\nweb.Application().add_routes([web.get('/', home), web.get('/', home)])"
  }),
  silent('aiohttp-stopped', 0, {
    code: 'from aiohttp import web\nweb.run_app(web.Application())',
    stopAt: 'Running on'
  }),
  silent('pika-optional', 0, {
    code: `import pika
try: pika.BlockingConnection(pika.ConnectionParameters('broker'))
except Exception: log.warning('events are off for this run')
for part in range(3): log.info('imported part %d', part)
log.info('import finished')`
  }),
  unexplained('rows-rejected', '412 of 500 rows were rejected', {
    code: "log.critical('412 of 500 rows were rejected')\nsys.exit(3)"
  })
]
