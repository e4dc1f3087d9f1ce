import { expect, it } from 'vitest'
import { readLine } from '../../src/logs/lines.js'

it.each([
  ['Spring Boot', '2025-03-04T10:15:02.342Z ERROR 1 --- [shop] [  main] o.s.b.App   : no disk', 'error'],
  ['Logback', '10:15:02.342 [main] WARN  com.shop.App - no disk', 'warning'],
  ['Quarkus', '2025-03-04 10:15:02,342 ERROR [io.quarkus.App] (main) no disk', 'error'],
  ['Python', 'CRITICAL:shop.app:no disk', 'fatal'],
  ['Python with dashes', '2025-03-04 10:15:02,342 - shop - ERROR - no disk', 'error'],
  ['Loguru', '2025-03-04 10:15:02.342 | ERROR    | shop:main:12 - no disk', 'error'],
  ['Celery', '[2025-03-04 10:15:02,342: WARNING/MainProcess] no disk', 'warning'],
  ['Serilog', '[10:15:02 FTL] no disk', 'fatal'],
  ['env_logger', '[2025-03-04T10:15:02Z ERROR shop::db] no disk', 'error'],
  ['pino-pretty', '[10:15:02.342] ERROR (1): no disk', 'error'],
  ['Nest', '[Nest] 1  - 03/04/2025, 10:15:02 AM   ERROR [Db] no disk', 'error'],
  ['Ruby', 'F, [2025-03-04T10:15:02.342 #1] FATAL -- : no disk', 'fatal'],
  ['Sidekiq', '2025-03-04T10:15:02.342Z pid=1 tid=a1b WARN: no disk', 'warning'],
  ['Monolog', '[2025-03-04T10:15:02+00:00] app.CRITICAL: no disk [] []', 'fatal'],
  ['Go', '2025/03/04 10:15:02 main.go:12: no disk', undefined],
  ['zerolog', '10:15AM FTL no disk', 'fatal'],
  ['logrus', 'FATA[0000] no disk', 'fatal'],
  ['nginx', '2025/03/04 10:15:02 [emerg] 1#1: no disk', 'fatal'],
  ['PostgreSQL', '2025-03-04 10:15:02.342 UTC [1] FATAL:  no disk', 'fatal'],
  ['Redis', '1:M 04 Mar 2025 10:15:02.342 # no disk', undefined],
  ['logfmt', 'ts=2025-03-04T10:15:02Z level=warn msg="no disk"', 'warning'],
  ['JSON', '{"severity":"ERROR","message":"no disk","error":null}', 'error']
])('takes the format of %s off a line', (_, raw, level) => {
  expect(readLine(raw)).toMatchObject({ text: 'no disk', level })
})
