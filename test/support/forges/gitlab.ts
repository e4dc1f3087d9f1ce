// A stand-in for GitLab's API, for project 12. docs/tested.md lists its sources. It was never compared with a real server.
import { page, startServer } from './server.js'
import { inOneHunk, isOpen, JOB, openStore, type Pull, TOKEN } from './store.js'

const LONGEST_NOTE = 1_000_000
const MOST_LINES_ABOVE = 100
const ALLOWED = {
  order_by: ['created_at', 'updated_at'],
  sort: ['asc', 'desc'],
  state: ['opened', 'closed', 'locked', 'merged', 'all']
}
const POSITION_NEEDS = ['base_sha', 'start_sha', 'head_sha', 'position_type', 'old_path', 'new_path']

/** The number that a line of the new file had before. An added line has none. */
function oldLineOf(patch: string, line: number): number | undefined {
  let [before, after] = [0, 0]
  for (const text of patch.split('\n')) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text)
    if (hunk) [before, after] = [hunk[1] - 1, hunk[2] - 1]
    if (/^[- ]/.test(text)) before++
    if (/^[+ ]/.test(text) && ++after === line) return text.startsWith('+') ? undefined : before
  }
  return undefined
}

export async function startGitLab({ pulls = [{ number: 7 }] as Pull[] } = {}) {
  const store = openStore(pulls)
  /** The lines that it would have run as quick actions, if it paid no heed to code fences. */
  const commands = []
  const note = ({ id, body, author }) => ({ id, body, author: { id: author } })
  const mergeRequest = (pull: Pull) => ({
    iid: pull.number,
    state: pull.mergedAt ? 'merged' : isOpen(pull) ? 'opened' : 'closed',
    sha: pull.head?.sha ?? null,
    merge_commit_sha: pull.mergeCommit ?? null,
    squash_commit_sha: null,
    source_branch: pull.head?.ref ?? 'topic',
    target_branch: pull.base ?? 'main',
    source_project_id: pull.fork ? 13 : 12,
    target_project_id: 12,
    user_notes_count: store.on(pull.number).length
  })
  const diffRefs = (pull: Pull) =>
    pull.preparing ? null : { base_sha: 'ba5e', start_sha: '57a7', head_sha: pull.head?.sha }

  function startThread(pull: Pull, { body, position }) {
    const missing = POSITION_NEEDS.find((field) => !position[field])
    if (missing) return [400, { error: `position[${missing}] is missing` }]
    const { new_path: path, new_line: end, old_line } = position
    const isOnDiff =
      Object.entries(diffRefs(pull)).every(([name, sha]) => position[name] === sha) &&
      inOneHunk(pull, path, end, end) &&
      old_line === oldLineOf(pull.files[path].patch, end)
    if (!isOnDiff) return [400, { message: { line_code: ["can't be blank"] } }]
    const above = Math.min(Number(/`suggestion:-(\d+)\+0\n/.exec(body)[1]), MOST_LINES_ABOVE)
    const range = { path, start: end - above, end }
    return [201, { id: 'd15c', notes: [note(store.addComment({ body, pull: pull.number, range }))] }]
  }

  function route(request) {
    const { method, path, query, body, token } = request
    if (token !== TOKEN) return [401, { message: '401 Unauthorized' }]
    if (path === '/api/v4/user') return [200, { id: JOB }]
    const [, rest] = path.split(/^\/api\/v4\/projects\/12(?=\/)/)
    if (!rest) return [404, { message: '404 Project Not Found' }]
    const wrong = Object.keys(ALLOWED).find((name) => name in query && !ALLOWED[name].includes(query[name]))
    if (wrong) return [400, { error: `${wrong} does not have a valid value` }]
    if (/POST|PUT/.test(method) && !body?.body?.trim()) return [400, { error: 'body is missing' }]
    if (body?.body.length > LONGEST_NOTE) return [400, { message: { note: ['is too long'] } }]
    commands.push(...(body?.body.replaceAll('\r', '').match(/^\/.*/gm) ?? []))
    if (rest === '/repository/merge_base') {
      const refs = request.search.getAll('refs[]')
      const id = refs.length > 1 && store.mergeBase(...refs)
      return id ? [200, { id }] : [400, { message: 'Could not find ref' }]
    }
    const sha = /^\/repository\/commits\/(\w+)\/merge_requests$/.exec(rest)?.[1]
    if (sha) return [200, pulls.filter((pull) => pull.commits?.includes(sha)).map(mergeRequest)]
    if (rest === '/merge_requests') {
      const fits = (each) => each.state === query.state && [undefined, each.target_branch].includes(query.target_branch)
      return page(pulls.map(mergeRequest).filter(fits).reverse(), request, 20)
    }

    const [, number, part, id] = /^\/merge_requests\/(\d+)(?:\/(\w+)(?:\/(\d+))?)?$/.exec(rest) ?? []
    const pull = pulls.find((each) => each.number === Number(number))
    const comment = store.on(Number(number)).find((each) => each.id === Number(id))
    if (!pull || (id && !comment)) return [404, { message: '404 Not found' }]
    if (comment && comment.author !== JOB) return [403, { message: '403 Forbidden' }]
    switch (`${method} ${part ?? ''}${id ? '/id' : ''}`) {
      case 'GET ':
        return [200, { ...mergeRequest(pull), diff_refs: diffRefs(pull) }]
      case 'GET notes': {
        // A note that the token may not see is dropped after paging, so a short page need not be the last.
        const notes = [undefined, ...store.on(pull.number).map(note)]
        const [status, items, headers] = page(query.sort === 'asc' ? notes : notes.reverse(), request, 20)
        return [status, items.filter(Boolean), headers]
      }
      case 'POST notes':
        return [201, note(store.addComment({ body: body.body.trim(), pull: pull.number }))]
      case 'PUT notes/id':
        return [200, note(Object.assign(comment, { body: body.body.trim() }))]
      case 'DELETE notes/id':
        store.remove(comment)
        return [204]
      case 'GET diffs': {
        const files = Object.entries((!pull.preparing && pull.files) || {})
        return page(
          files.map(([file, { patch }]) => ({ old_path: file, new_path: file, diff: patch })),
          request,
          20
        )
      }
      case 'POST discussions':
        return startThread(pull, body)
      default:
        return [404, { error: '404 Not Found' }]
    }
  }
  return { ...store, ...(await startServer(route)), commands }
}

/** What GitLab gives a job. */
export function gitlabVariables(url: string, { id = 100, sha, request = undefined, branch = 'main', token = TOKEN }) {
  return {
    GITLAB_CI: 'true',
    GITLAB_TOKEN: token,
    CI_API_V4_URL: `${url}/api/v4`,
    CI_PROJECT_ID: '12',
    CI_PROJECT_URL: 'https://gitlab.example/acme/shop',
    CI_PROJECT_VISIBILITY: 'private',
    CI_COMMIT_SHA: sha,
    CI_PIPELINE_ID: `${id}`,
    CI_JOB_ID: `${id}1`,
    CI_JOB_NAME: 'deploy',
    CI_JOB_URL: `https://gitlab.example/acme/shop/-/jobs/${id}1`,
    ...(request
      ? { CI_MERGE_REQUEST_IID: `${request}`, CI_MERGE_REQUEST_PROJECT_ID: '12' }
      : { CI_COMMIT_BRANCH: branch })
  }
}
