import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { createServer } from 'node:http'
import { runAction } from '../test/support/action.js'
import { ROOT, scratch } from '../test/support/process.js'

export const RELEASE = 'bd53da5'

// The peak comes from /proc, since resourceUsage() would count the parent's memory at the fork.
const REPORT_USAGE = `import { readFileSync } from 'node:fs'
process.on('exit', () => console.error(JSON.stringify(readFileSync('/proc/self/status', 'utf8'))))`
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

/** The folders of the two actions that are compared. */
export function builds() {
  const release = scratch()
  process.on('exit', () => rmSync(release, { recursive: true }))
  const archive = execFileSync('git', ['archive', RELEASE, 'dist', 'action.yml', 'package.json'], {
    cwd: ROOT,
    maxBuffer: 2 ** 26
  })
  execFileSync('tar', ['-x', '-C', release], { input: archive })
  return { current: ROOT, release }
}

/** Runs a bundled action as a workflow step, and says when it suspected a `cause` and when it ended, and its peak memory. */
export async function measureStep(root, inputs, { env, onSuspicion, cause = '' } = {}) {
  let suspectedAt
  const onOutput = (printed, child) => {
    if (suspectedAt || !printed.includes(`suspected cause ${cause}`)) return
    suspectedAt = performance.now()
    onSuspicion?.(child)
  }
  const github = { url: `http://127.0.0.1:${server.address().port}` }
  const { report, stderr, endedAt } = await runAction({
    root,
    inputs,
    github,
    onOutput,
    env: { NODE_OPTIONS: USAGE, ...env }
  })
  const megabytes = (/VmHWM:\s+(\d+)/.exec(JSON.parse(stderr.trim().split('\n').at(-1)))[1] * 1024) / 1e6
  return { report, endedAt, suspectedAt, megabytes }
}
