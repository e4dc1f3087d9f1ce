import { once } from 'node:events'
import { createServer } from 'node:http'
import { runAction } from '../test/support/action.js'

// The peak comes from /proc, since resourceUsage() would count the parent's memory at the fork.
const REPORT_USAGE = `import { readFileSync } from 'node:fs'
process.on('exit', () => console.error(JSON.stringify({ ...process.cpuUsage(), status: readFileSync('/proc/self/status', 'utf8') })))`
const USAGE = `--import=data:text/javascript,${encodeURIComponent(REPORT_USAGE)}`

/** A GitHub with no comments, which answers at once. */
const server = createServer(({ method, url }, response) => {
  const reply =
    url === '/graphql'
      ? { data: { viewer: { login: 'github-actions[bot]' } } }
      : method === 'GET'
        ? []
        : { id: 1, html_url: 'comment' }
  response.setHeader('content-type', 'application/json').end(JSON.stringify(reply))
}).unref()
await once(server.listen(0, '127.0.0.1'), 'listening')

/** Runs the bundled action as a workflow step, and says when it named a suspect and when it ended, and what it used. */
export async function measureStep(inputs) {
  let suspectedAt
  const onOutput = (printed) => {
    if (!suspectedAt && /suspected cause/.test(printed)) suspectedAt = performance.now()
  }
  const github = { url: `http://127.0.0.1:${server.address().port}` }
  const { report, stderr, endedAt } = await runAction({ inputs, github, onOutput, env: { NODE_OPTIONS: USAGE } })
  const { status, user, system } = JSON.parse(stderr.trim().split('\n').at(-1))
  const megabytes = (/VmHWM:\s+(\d+)/.exec(status)[1] * 1024) / 1e6
  return { report, endedAt, suspectedAt, megabytes, cpuSeconds: (user + system) / 1e6 }
}
