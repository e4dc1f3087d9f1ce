// A credential plugin that logs each run to the file in RUNS, then acts out the mode given as its argument.
import { spawn } from 'node:child_process'
import { appendFileSync, readFileSync } from 'node:fs'

const { RUNS, STATUS = '{}', KUBERNETES_EXEC_INFO } = process.env
const [mode, ...args] = process.argv.slice(2)
const helper =
  mode === 'leave-helper' &&
  spawn(process.execPath, ['-e', 'setTimeout(() => {}, 60_000)'], { stdio: 'inherit', detached: true })
if (helper) helper.unref()
appendFileSync(
  RUNS,
  `${JSON.stringify({ pid: process.pid, helper: helper.pid, args, info: JSON.parse(KUBERNETES_EXEC_INFO) })}\n`
)
const run = readFileSync(RUNS, 'utf8').trim().split('\n').length

if (mode === 'hang') setTimeout(() => {}, 30_000)
else if (mode === 'flood') console.log('quince'.repeat(500_000))
else if (mode === 'babble') console.log('token: quince-marmalade')
else if (mode === 'fail' || (mode === 'fail-once' && run === 1)) {
  console.error('the SSO login has expired')
  process.exitCode = 3
} else console.log(JSON.stringify({ kind: 'ExecCredential', status: { token: `token-${run}`, ...JSON.parse(STATUS) } }))
