import { Writable } from 'node:stream'
import { expect, onTestFinished } from 'vitest'
import { platformOfAction, platformOfCommandLine } from '../../src/publish/detect.js'
import { azureVariables, startAzure } from '../support/forges/azure.js'
import { actionVariables, startGitea } from '../support/forges/gitea.js'
import { gitlabVariables, startGitLab } from '../support/forges/gitlab.js'
import { TOKEN } from '../support/forges/store.js'
import { startGitHub } from '../support/github.js'
import { departures } from '../support/github-openapi.js'

const FORGES = {
  GitHub: [startGitHub, (url, run) => platformOfAction(actionVariables(url, run), run.token ?? TOKEN)],
  GitLab: [startGitLab, (url, run) => platformOfCommandLine(gitlabVariables(url, run), new Writable())],
  'Azure DevOps': [startAzure, (url, run) => platformOfCommandLine(azureVariables(url, run), new Writable())],
  Gitea: [
    startGitea,
    (url, run) =>
      platformOfAction({ ...actionVariables(`${url}/api/v1`, run), GITEA_ACTIONS: 'true' }, run.token ?? TOKEN)
  ]
}

export const FORGE_NAMES = Object.keys(FORGES)

/** A stand-in, in the form that the contract asks for. */
export async function startStandIn(name: string) {
  const [start, platformOf] = FORGES[name]
  const server = await start({ pulls: [] })
  const { pulls, comments } = server
  onTestFinished(async () => {
    await server.stop()
    if (name === 'GitHub')
      expect(server.requests.filter(({ path }) => path !== '/graphql').flatMap(departures)).toEqual([])
  })
  let commits = 0
  const commit = () => `${++commits}`.padStart(40, 'c')
  return {
    ...server,
    async open(more = {}) {
      const pull = { number: pulls.length + 1, head: { sha: commit() }, ...more }
      pulls.push(pull)
      return { request: pull.number, sha: pull.head.sha }
    },
    async merge(request: number) {
      const sha = commit()
      const pull = Object.assign(pulls[request - 1], {
        mergedAt: '2026-03-01T12:00:00Z',
        mergeCommit: sha,
        commits: [sha]
      })
      return { sha, branch: pull.base }
    },
    async push() {
      const sha = commit()
      server.history?.push(sha)
      return { sha }
    },
    platform: (run) => platformOf(server.url, run),
    addComment: async (pull: number, body: string) => server.addComment({ pull, body, author: 'ana' }),
    bodiesOn: async (request: number) => server.bodiesOn(request),
    deleteComments: async () => comments.splice(0)
  }
}
