import { once } from 'node:events'
import { createServer } from 'node:http'
import { runAction } from '../test/support/action.js'

const USAGE = `--import=data:text/javascript,${encodeURIComponent('process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))')}`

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
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(stderr.trim().split('\n').at(-1))
  return {
    report,
    endedAt,
    suspectedAt,
    megabytes: (maxRSS * 1024) / 1e6,
    cpuSeconds: (userCPUTime + systemCPUTime) / 1e6
  }
}
