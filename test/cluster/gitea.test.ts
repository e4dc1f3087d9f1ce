import { beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { platformOfAction } from '../../src/publish/detect.js'
import { contract, historyContract } from '../publish/contract.js'
import { runAction } from '../support/action.js'
import { actionVariables } from '../support/forges/gitea.js'
import { startServer } from '../support/forges/server.js'
import { startKubernetes, stateOf } from '../support/kubernetes.js'
import { recorded } from '../support/recordings.js'
import { eventually, startRealGitea } from './gitea-server.js'

const WORKFLOW = `name: deploy
on: {pull_request: {}, push: {branches: [main]}}
jobs: {verify: {runs-on: test, steps: [{run: 'true'}]}}
`

let gitea: Awaited<ReturnType<typeof startRealGitea>>
let repositories = 0

async function openRepository() {
  const name = `shop-${++repositories}`
  const fullName = `acme/${name}`
  await gitea.api('POST', '/user/repos', { name, auto_init: true, default_branch: 'main' })
  const api = (method: string, path: string, ...rest) => gitea.api(method, `/repos/${fullName}${path}`, ...rest)
  let files = 0
  const commit = async (where, path = `file-${++files}`, text = 'text') =>
    (await api('POST', `/contents/${path}`, { content: btoa(text), ...where })).commit.sha
  const comments = (request: number) => api('GET', `/issues/${request}/comments`)
  return {
    fullName,
    commit,
    async open({ base = 'main' } = {}) {
      if (base !== 'main') await api('POST', '/branches', { new_branch_name: base })
      const head = `topic-${files}`
      const sha = await commit({ branch: base, new_branch: head })
      return { request: (await api('POST', '/pulls', { title: 'Change', head, base })).number, sha }
    },
    async merge(request: number) {
      // It refuses until it has checked for conflicts.
      await eventually(() => api('POST', `/pulls/${request}/merge`, { Do: 'squash' }))
      const { merge_commit_sha: sha, base } = await api('GET', `/pulls/${request}`)
      return { sha, branch: base.ref }
    },
    push: async () => ({ sha: await commit({ branch: 'main' }) }),
    addComment: (request: number, body: string) =>
      api('POST', `/issues/${request}/comments`, { body }, gitea.tokens.other),
    bodiesOn: async (request: number) => (await comments(request)).map(({ body }) => body),
    async deleteComments(request: number) {
      for (const { id } of await comments(request)) await api('DELETE', `/issues/comments/${id}`)
    }
  }
}

describe.skipIf(process.env.TEST_SHORT)('a real Gitea', () => {
  beforeAll(async () => {
    gitea = await startRealGitea()
    return gitea.stop
  }, 600_000)

  test("takes the action's comments with the job's own token, before and after the merge", async () => {
    const repository = await openRepository()
    const nextJob = await gitea.runnerOf(repository.fullName)
    await repository.commit({ branch: 'main' }, '.gitea/workflows/deploy.yml', WORKFLOW)
    await nextJob()
    const { request } = await repository.open()

    async function step(job, recording: string) {
      const kubernetes = await startKubernetes(stateOf(recorded(recording)))
      onTestFinished(kubernetes.stop)
      const names = [
        'repository',
        'sha',
        'ref',
        'run_id',
        'run_number',
        'run_attempt',
        'event_name',
        'server_url',
        'job'
      ]
      const { stdout } = await runAction({
        inputs: {
          kubeconfig: kubernetes.kubeconfig,
          workloads: 'web',
          grace: '0',
          'comment-key': 'web',
          'github-token': job.token
        },
        github: { url: job.api_url },
        files: { 'event.json': JSON.stringify(job.event) },
        env: {
          GITEA_ACTIONS: 'true',
          ...Object.fromEntries(names.map((name) => [`GITHUB_${name.toUpperCase()}`, job[name]]))
        }
      })
      expect(stdout).not.toContain('::warning')
      return repository.bodiesOn(request)
    }
    async function expectOneComment(job) {
      const [first, ...others] = await step(job, 'readiness-wrong-port')
      expect([first, others]).toEqual([expect.stringMatching(/❌.*port 8081/), []])
      const links = [...first.matchAll(/\]\((http[^)]+)\)/g)].map(([, link]) => link)
      expect(await Promise.all(links.map(async (link) => (await fetch(link)).status))).toEqual([200, 200])
      expect(await step(job, 'paused')).toEqual([expect.stringMatching(/❌.*paused/)])
      expect(await step(job, 'three-replicas')).toEqual([expect.stringContaining('✅ Fixed.')])
    }

    await expectOneComment(await nextJob())
    await repository.merge(request)
    const job = await nextJob()
    expect(job.event_name).toBe('push')
    await expectOneComment(job)
    const env = {
      ...actionVariables(job.api_url, job),
      GITEA_ACTIONS: 'true',
      GITHUB_REPOSITORY: job.repository,
      GITHUB_SERVER_URL: job.server_url
    }
    expect((await fetch(platformOfAction(env, '').forge.linkTo('.gitea/workflows/deploy.yml', 2))).status).toBe(200)
  })

  async function start() {
    const repository = await openRepository()
    // Between the action and Gitea, to count the requests and to break some.
    const proxy = await startServer(({ method, path, query, body, token }) =>
      gitea.send(method, `${path}?${new URLSearchParams(query)}`, body, { authorization: `Bearer ${token}` })
    )
    onTestFinished(proxy.stop)
    const env = { GITEA_ACTIONS: 'true', GITHUB_REPOSITORY: repository.fullName }
    return {
      ...repository,
      ...proxy,
      platform: (run) =>
        platformOfAction({ ...actionVariables(`${proxy.url}/api/v1`, run), ...env }, run.token ?? gitea.tokens.owner)
    }
  }
  contract(start)
  historyContract(start)
})
