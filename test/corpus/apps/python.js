import { broken, POSTGRES, readOnly, silent, unexplained } from '../case.js'

export const defaults = { run: 'python3 app.py', env: { PYTHONUNBUFFERED: '1' } }

export const sources = ({ code }) => ({ 'app.py': code })

export const cases = [
  broken('recommender', 'missing-setting', "KeyError: 'MODEL_BUCKET'", 'MODEL_BUCKET', {
    files: {
      'config.py': `import os
from dataclasses import dataclass

@dataclass
class Config:
    bucket: str
    top_k: int

def load():
    return Config(bucket=os.environ['MODEL_BUCKET'], top_k=int(os.getenv('TOP_K', 20)))`
    },
    code: `import sys
from loguru import logger
import config
logger.remove()
logger.add(sys.stderr, diagnose=False)

@logger.catch(onerror=lambda _: sys.exit(1))
def main():
    logger.info('recommender {} warming up', '0.8.1')
    settings = config.load()

main()`
  }),
  broken('returns-api', 'missing-setting', 'must be set', 'SQLALCHEMY_DATABASE_URI', {
    run: 'gunicorn --workers 2 --bind :8000 "app:create_app()"',
    code: `import os
from flask import Flask
from flask_sqlalchemy import SQLAlchemy
db = SQLAlchemy()

def create_app():
    app = Flask(__name__)
    app.config['SQLALCHEMY_DATABASE_URI'] = os.getenv('DATABASE_URL')
    db.init_app(app)
    return app`
  }),
  broken('report-cron', 'invalid-setting', 'Europe/Berln', 'Europe/Berln', {
    env: { REPORT_TZ: 'Europe/Berln' },
    code: `import logging, os
from apscheduler.schedulers.blocking import BlockingScheduler
logging.basicConfig(level='INFO')
logging.info('Registering 3 reports')
scheduler = BlockingScheduler(timezone=os.environ['REPORT_TZ'])
scheduler.start()`
  }),
  broken('backend-prestart', 'dependency-unreachable', 'Connection refused', null, {
    code: `import logging
import psycopg
from tenacity import after_log, before_log, retry, stop_after_attempt, wait_fixed
logging.basicConfig(level=logging.INFO)
logger = logging.getLogger(__name__)

@retry(stop=stop_after_attempt(3), wait=wait_fixed(0.5), before=before_log(logger, logging.INFO), after=after_log(logger, logging.WARN))
def init():
    with psycopg.connect('host=orders-db user=shop dbname=orders') as connection:
        connection.execute('SELECT 1')

logger.info('Initializing service')
init()
logger.info('Service finished initializing')`
  }),
  broken('fraud-scorer', 'dependency-unreachable', 'failed to connect to all addresses', null, {
    code: `import logging, sys
import grpc
from pythonjsonlogger import jsonlogger
handler = logging.StreamHandler()
handler.setFormatter(jsonlogger.JsonFormatter('%(asctime)s %(levelname)s %(name)s %(message)s'))
logging.basicConfig(level='INFO', handlers=[handler])
log = logging.getLogger('fraud.bootstrap')
log.info('rules compiled', extra={'rules': 86})
try:
    grpc.insecure_channel('10.96.0.42:50051').unary_unary('/features.Store/ListViews')(b'', timeout=3)
except grpc.RpcError:
    log.exception('feature views could not be listed')
    sys.exit(1)`
  }),
  broken('cms', 'missing-module', "No module named 'bleach'", 'bleach', {
    run: 'uwsgi-core --plugin python3 --http-socket :8000 --module app:application --master --processes 2 --need-app',
    files: { 'cms/__init__.py': '', 'cms/pages.py': 'import html\nimport bleach\n\nclass Pages: pass' },
    code: `import falcon
from cms.pages import Pages
application = falcon.App()
application.add_route('/pages', Pages())`
  }),
  broken('accounts', 'code-error', 'most likely due to a circular import', null, {
    run: 'waitress-serve --port=8080 app:app',
    files: {
      'accounts/__init__.py': '',
      'accounts/models.py': 'from accounts.services import send_welcome\n\nclass User: pass',
      'accounts/services.py': 'from accounts.models import User\n\ndef send_welcome(user): pass'
    },
    code: 'from flask import Flask\nfrom accounts.models import User\napp = Flask(__name__)'
  }),
  broken('invoice-render', 'missing-file', 'TemplateNotFound', 'invoice.html.j2', {
    code: `import jinja2, typer
cli = typer.Typer(pretty_exceptions_show_locals=False)

@cli.command()
def serve(templates: str = 'templates'):
    typer.echo(f'Precompiling templates in {templates}/')
    jinja2.Environment(loader=jinja2.FileSystemLoader(templates)).get_template('invoice.html.j2')

cli()`
  }),
  broken('warehouse-sync', 'auth-refused', 'Access denied for user', 'etl', {
    code: `import sys, time
import pymysql
def log(text): print(time.strftime('[%d/%b/%Y %H:%M:%S]'), text)
log('=== warehouse sync ===')
log('Step 1/4: open source database')
try:
    pymysql.connect(host='mysql', user='etl', password='made-up', database='shop')
except Exception as error:
    log(f'Step 1/4 FAILED: {error}')
    log('Synced 0 tables, skipped 12')
    sys.exit(1)`
  }),
  silent('embedder', 137, {
    code: `import logging, os, warnings
logging.basicConfig(level='INFO', format='%(levelname)s:%(asctime)s:%(module)s: %(message)s')
warnings.warn('No GPU was found, falling back to the CPU', UserWarning)
logging.info('Tokenizer ready (vocabulary 30522)')
for shard in (1, 2): logging.info('Loading checkpoint shard %d/4', shard)
os.kill(os.getpid(), 9)`
  }),
  unexplained('backfill', 'Row counts differ', {
    env: { DSN: POSTGRES },
    code: `import logging, os, sys
import psycopg
from rich.logging import RichHandler
logging.basicConfig(level='INFO', format='%(message)s', handlers=[RichHandler()])
log = logging.getLogger('backfill')
connection = psycopg.connect(os.environ['DSN'])
log.info('Connected, verifying the copy')
rows, distinct = connection.execute('select count(*), count(distinct email) from users').fetchone()
if rows != distinct:
    log.error('Row counts differ: source %d, target %d', rows, distinct)
    sys.exit(2)`
  }),
  broken('label-printer', 'read-only-filesystem', 'Read-only file system', '/home/app/.cache', {
    setup: readOnly('/home/app'),
    code: `from pathlib import Path
import cherrypy
def prepare_fonts():
    (Path.home() / '.cache').mkdir(exist_ok=True)
cherrypy.config.update({'server.socket_port': 8080, 'engine.autoreload.on': False})
cherrypy.engine.subscribe('start', prepare_fonts)
cherrypy.engine.start()
cherrypy.engine.block()`
  })
]
