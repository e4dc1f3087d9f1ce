import { readdirSync, readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { explainingLines } from '../../src/logs/log-lines.js'
import { Redactor } from '../../src/redact/redactor.js'

const FOLDER = new URL('../samples/logs/', import.meta.url)
const read = (name) => readFileSync(new URL(`${name}.log`, FOLDER), 'utf8')

/** A part of each line that should be picked, in order. */
const EXPECTED = {
  'dotnet-host': ['Unhandled exception. System.IO.IOException: Failed to bind', 'SocketException (98)'],
  'dotnet-inner': ['Configuration could not be loaded', 'Could not find file'],
  'dotnet-json': ['Unhandled exception', 'SocketException (98)'],
  'dotnet-missing-framework': ['You must install or update .NET'],
  'go-deadlock': ['all goroutines are asleep'],
  'go-log-fatal': ['state.db: no such file'],
  'go-panic': ['nil pointer dereference'],
  'java-caused-by': ['pool did not start', 'Caused by: java.net.ConnectException'],
  'java-heap': ['OutOfMemoryError'],
  'java-spring-description': ['Failed to bind properties', 'Property:', 'Value:', 'Reason:'],
  'json-pino': ['database is unreachable'],
  'logfmt-shutdown': ['migration 14 did not apply'],
  'nginx-bind': ['Address already in use', 'still could not bind'],
  'nginx-directive': ['unknown directive'],
  'node-cause': ['Error: cannot load settings', '[cause]: Error: ENOENT'],
  'node-heap': ['heap out of memory'],
  'node-missing-module': ['Cannot find module'],
  'node-refused': ['Error: connect ECONNREFUSED'],
  'node-type-error': ['TypeError'],
  'python-chained': ['ConnectionRefusedError', 'NotReady: the queue broker'],
  'python-gunicorn': ['Exception in worker process', 'ModuleNotFoundError'],
  'python-key-error': ["KeyError: 'DATABASE_URL'"],
  'python-pydantic': ['2 validation errors', 'database_url', 'Field required', 'port', 'valid integer'],
  'ruby-cause': ['the database did not answer', 'Errno::ECONNREFUSED'],
  'ruby-key-error': ['key not found: "REDIS_URL"'],
  'ruby-load-error': ['cannot load such file'],
  'shell-not-found': ['exec-server: not found'],
  'shell-unbound': ['QUEUE_URL: unbound variable']
}

const names = readdirSync(FOLDER).flatMap((file) => (file.endsWith('.log') ? [file.slice(0, -4)] : []))

it.each(names)('explains %s', (name) => {
  expect(explainingLines(read(name))).toEqual(EXPECTED[name].map((part) => expect.stringContaining(part)))
})

it.each(names)('finds nothing to redact in %s', (name) => {
  expect(new Redactor().text(read(name))).toBe(read(name))
})
