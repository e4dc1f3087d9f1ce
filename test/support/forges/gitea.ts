// A stand-in for Gitea's API, for acme/shop. test/cluster/gitea.test.ts holds the real one to the same contract.
import { startServer } from './server.js'
import { isOpen, JOB, openStore, type Pull, TOKEN } from './store.js'

export async function startGitea({ pulls = [{ number: 7 }] as Pull[] } = {}) {
  const store = openStore(pulls)
  const reply = ({ id, body, author, pull }) => ({
    id,
    body,
    user: { id: author },
    html_url: `https://gitea.example/acme/shop/pulls/${pull}#issuecomment-${id}`
  })
  const pullRequest = (pull: Pull) => ({
    number: pull.number,
    state: isOpen(pull) ? 'open' : 'closed',
    merged: Boolean(pull.mergedAt),
    comments: store.on(pull.number).length,
    head: { ref: 'topic', sha: '', ...pull.head, repo_id: pull.fork ? 2 : 1 },
    base: { ref: pull.base ?? 'main', sha: 'ba5e', repo_id: 1 }
  })

  function route({ method, path, query, body, token }) {
    if (token !== TOKEN) return [401, { message: 'invalid username, password or token' }]
    if (path === '/api/v1/user') return [200, { id: JOB }]
    const at = (pattern) => path.match(`^/api/v1/repos/acme/shop${pattern}$`)?.[1]
    const numbered = (pattern) => pulls.find(({ number }) => number === Number(at(pattern)))
    if (at('/(pulls)'))
      return [
        200,
        pulls
          .map(pullRequest)
          .filter(({ state }) => state === query.state)
          .reverse()
      ]
    const compared = at('/compare/(.+)')?.split('...')
    if (compared && store.mergeBase(...compared)) {
      const [base, head] = compared.map((commit) => store.history.indexOf(commit))
      return [200, { total_commits: Math.max(0, head - base) }]
    }
    const sha = at('/commits/(\\w+)/pull')
    const pull = sha ? pulls.find(({ mergeCommit }) => mergeCommit === sha) : numbered('/pulls/(\\d+)')
    if (pull) return [200, pullRequest(pull)]
    const issue = numbered('/issues/(\\d+)/comments')
    if (issue && method === 'GET') return [200, store.on(issue.number).map(reply)]
    if (issue) return [201, reply(store.addComment({ body: body.body, pull: issue.number }))]
    const comment = store.comments.find(({ id }) => id === Number(at('/issues/comments/(\\d+)')))
    if (!comment) return [404, { message: 'not found' }]
    if (method === 'PATCH') return [200, reply(Object.assign(comment, body))]
    store.remove(comment)
    return [204]
  }
  return { ...store, ...(await startServer(route)) }
}

/** What a runner of GitHub's or Gitea's gives a step, but for the event's file. */
export function actionVariables(apiUrl: string, { id = 100, sha, request = undefined, branch = 'main' }) {
  return {
    GITHUB_API_URL: apiUrl,
    GITHUB_REPOSITORY: 'acme/shop',
    GITHUB_RUN_ID: `${id}`,
    GITHUB_RUN_NUMBER: `${id - 50}`,
    GITHUB_SHA: sha,
    GITHUB_REF: request ? `refs/pull/${request}/head` : `refs/heads/${branch}`
  }
}
