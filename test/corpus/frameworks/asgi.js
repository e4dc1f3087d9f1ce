import { broken, POSTGRES } from '../case.js'

export const defaults = {
  run: 'python -m uvicorn main:app --host 0.0.0.0',
  env: { PATH: '/opt/python/bin:/usr/bin:/usr/sbin', DATABASE_URL: POSTGRES, PYTHONUNBUFFERED: '1' }
}

export const sources = ({ settings = '', code = 'pass', django = '' }) => ({
  'main.py': `from contextlib import asynccontextmanager
import asyncpg
from fastapi import FastAPI
from pydantic_settings import BaseSettings

class Settings(BaseSettings):
    database_url: str
    ${settings}

settings = Settings()

@asynccontextmanager
async def lifespan(app):
    ${code}
    yield

app = FastAPI(lifespan=lifespan)`,
  'tasks.py': `import os
from celery import Celery
app = Celery('shop', broker=os.environ['BROKER_URL'])
app.conf.broker_connection_max_retries = 2`,
  'settings.py': `SECRET_KEY = 'made-up'
INSTALLED_APPS = ['django.contrib.contenttypes']
DATABASES = {'default': {'ENGINE': 'django.db.backends.postgresql', 'HOST': 'db', 'NAME': 'shop', 'USER': 'shop', 'PASSWORD': 'made-up'}}
${django}`
})

const pool = 'pool = await asyncpg.create_pool(settings.database_url, min_size=1)'
const celery = (BROKER_URL, app = 'tasks') => ({ run: `python -m celery -A ${app} worker -c 1`, env: { BROKER_URL } })
const manage = (command, django) => ({ run: `python -m django ${command} --settings settings`, django })

export const cases = [
  broken('pydantic-required', 'missing-setting', 'Field required', 'redis_url', { settings: 'redis_url: str' }),
  broken('pydantic-many', 'missing-setting', 'Field required', 'smtp_host', {
    settings: ['smtp_host', 'smtp_user', 'sender', 'region', 'bucket'].map((name) => `${name}: str`).join('\n    ')
  }),
  broken('pydantic-number', 'invalid-setting', 'Input should be a valid integer', 'redis_port', {
    settings: 'redis_port: int = 6379',
    env: { REDIS_PORT: 'tcp://10.96.0.22:6379' }
  }),
  broken('pydantic-list', 'invalid-setting', 'error parsing value for field', 'cors_origins', {
    settings: 'cors_origins: list[str] = []',
    env: { CORS_ORIGINS: 'shop.example,admin.example' }
  }),
  broken('pydantic-moved', 'version-mismatch missing-module', '`BaseSettings` has been moved', null, {
    files: { 'main.py': 'from pydantic import BaseSettings' }
  }),
  broken('asyncpg-refused', 'dependency-unreachable', 'Connection refused', null, {
    code: pool,
    env: { DATABASE_URL: POSTGRES.replace('@db', '@orders-db') }
  }),
  broken('asyncpg-column', 'migration', 'UndefinedColumnError', 'locale', {
    code: `${pool}\n    await pool.fetch('SELECT locale FROM users')`
  }),
  broken('asyncpg-scheme', 'invalid-setting', 'invalid DSN', null, {
    code: pool,
    env: { DATABASE_URL: POSTGRES.replace('postgresql', 'postgresql+asyncpg') }
  }),
  broken('structlog', 'missing-file', 'No such file or directory', '/models/ranker.onnx', {
    code: `import os, structlog
    structlog.configure(processors=[structlog.processors.add_log_level, structlog.processors.dict_tracebacks, structlog.processors.JSONRenderer()])
    try:
        open('/models/ranker.onnx')
    except OSError:
        structlog.get_logger().exception('model_load_failed')
        os._exit(1)`
  }),
  broken('celery-broker', 'dependency-unreachable', 'Connection refused', 'sessions:6379', {
    ...celery('redis://sessions:6379/0')
  }),
  broken('celery-app', 'missing-module bad-argument', 'The module worker was not found', 'worker', {
    ...celery('redis://cache', 'worker')
  }),
  broken('django-hosts', 'missing-setting invalid-setting', 'You must set settings.ALLOWED_HOSTS', 'ALLOWED_HOSTS', {
    ...manage('runserver --noreload')
  }),
  broken('django-static', 'missing-setting', 'without having set the STATIC_ROOT', 'STATIC_ROOT', {
    ...manage(
      'collectstatic --noinput',
      "INSTALLED_APPS += ['django.contrib.staticfiles']\nSTATIC_URL = '/static/'\nSTATICFILES_DIRS = ['assets']"
    ),
    files: { 'assets/shop.css': 'a {}' }
  }),
  broken('django-removed', 'version-mismatch', "cannot import name 'ugettext'", 'ugettext', {
    ...manage('migrate', 'from django.utils.translation import ugettext')
  })
]
