// Checks against the cluster that no recording shows by itself. The variants are constructed.
import { expect, test } from 'vitest'
import { recorded, reworded, withFailingLog } from '../support/recordings.js'
import { diagnose } from '../support/replay.js'

const changedName = reworded(recorded('why-host-misspelt'), /DB_HOST/g, 'DB_NAME')
const unsetReference = reworded(recorded('why-variable-used-too-early'), /\$\(DB_NAME\)/g, '$(TENANT)')

test.for([
  [
    'database-missing',
    changedName,
    'FATAL:  database "order-db" does not exist',
    /has a bad value in DB_NAME, which this deploy changed$/
  ],
  [
    'database-missing',
    recorded('why-migration-job-failed'),
    'FATAL:  database "shop" does not exist',
    /can't find shop on its database server, and Job db-migrate failed$/
  ],
  [
    'version-mismatch',
    recorded('why-only-the-image-changed'),
    "./app: /lib/libc.so.6: version `GLIBC_2.34' not found (required by ./app)",
    /GLIBC_2\.34.*, and only the image changed$/
  ],
  [
    'missing-module',
    recorded('why-mount-hides-a-file'),
    "Error: Cannot find module '/www/server.js'",
    /this deploy mounts volume settings over \/www$/
  ],
  [
    'invalid-setting',
    unsetReference,
    'Error: Invalid URL in DB_URL: postgres://db/$(TENANT)',
    /as plain text in DB_URL, because TENANT is not set$/
  ]
])('%s, case %#', async ([reason, recording, log, headline]) => {
  const { report } = await diagnose(withFailingLog(recording, log))
  expect(report).toMatchObject({ reason, headline: expect.stringMatching(headline) })
})
