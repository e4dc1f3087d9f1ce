// A stand-in for the API of Azure DevOps. docs/tested.md lists its sources. It was never compared with a real server.
import { startServer } from './server.js'
import { isOpen, JOB, openStore, type Pull, TOKEN } from './store.js'

const LONGEST_COMMENT = 150_000
const MOST_CHANGES = 2000
const LATEST_ITERATION = 2
/** The service writes threads of its own, for a vote or a push. */
const SYSTEM_THREAD = {
  id: 9000,
  threadContext: null,
  isDeleted: false,
  comments: [{ id: 1, content: 'Ana voted 10', commentType: 'system', author: { id: 'service' } }]
}

/** `visibility` is of the pipeline's project, and `home` is the repository's project where that is another. */
export async function startAzure({
  pulls = [{ number: 7 }] as Pull[],
  visibility = 'private',
  home = { name: 'Web%20Shop', visibility }
} = {}) {
  const store = openStore(pulls)
  /** A deleted comment stays in the list, without its text. */
  const deleted = []
  const list = (value) => [200, { count: value.length, value }]
  const thread = ({ id, body, author }) => ({
    id,
    comments: [{ id: 1, content: body, author: { id: `user-${author}` }, isDeleted: body === undefined }]
  })
  const pullRequest = (pull: Pull) => ({
    pullRequestId: pull.number,
    status: pull.mergedAt ? 'completed' : isOpen(pull) ? 'active' : 'abandoned',
    sourceRefName: `refs/heads/${pull.head?.ref ?? 'topic'}`,
    targetRefName: `refs/heads/${pull.base ?? 'main'}`,
    lastMergeSourceCommit: pull.head?.sha && { commitId: pull.head.sha },
    forkSource: pull.fork ? { name: 'refs/heads/topic' } : undefined
  })

  const changes = (pull: Pull) =>
    Object.keys(pull.files ?? {}).map((file, index) => ({ changeTrackingId: index + 1, item: { path: `/${file}` } }))

  function startThread(pull: Pull, { comments, threadContext, pullRequestThreadContext: tracking }) {
    const { filePath, rightFileStart: start, rightFileEnd: end } = threadContext ?? {}
    const range = filePath && { path: filePath.slice(1), start: start.line, end: end.line }
    if (range) {
      const change = changes(pull).find(({ item }) => item.path === filePath)
      if (!change || tracking?.changeTrackingId !== change.changeTrackingId)
        return [400, { message: 'changeTrackingId must be set for a pull request with iterations' }]
      const last = pull.files[range.path].content.split(/\r?\n/)[end.line - 1]
      // Not a refusal of the service's: there, part of a line would be replaced.
      if (start.offset !== 1 || end.offset !== last.length + 1) return [400, { message: 'Not whole lines' }]
    }
    return [200, thread(store.addComment({ body: comments[0].content, pull: pull.number, range }))]
  }

  function route({ method, path, query, body, token, headers }) {
    if (token !== TOKEN) return headers['x-tfs-fedauthredirect'] === 'Suppress' ? [401] : [203, 'Sign in']
    const version = query['api-version'] ?? /api-version=(\S+)/.exec(headers.accept)?.[1]
    if (!version) return [400, { message: 'No api-version was supplied' }]
    if (path === '/acme/_apis/connectionData')
      return version.includes('-preview')
        ? [200, { authenticatedUser: { id: `user-${JOB}` } }]
        : [400, { message: 'The requested version of the resource is under preview' }]
    if (path === '/acme/_apis/projects/Web%20Shop') return [200, { visibility }]
    const content = body?.content ?? body?.comments?.[0]?.content
    if (content?.length > LONGEST_COMMENT) return [400, { message: 'The comment is too long' }]
    // By its id, a repository needs no project.
    const [, rest] = path.split(new RegExp(`^/acme(?:/${home.name})?/_apis/git/repositories/5f1d`))
    if (rest === undefined) return [404, { message: 'TF401019: The Git repository does not exist' }]
    if (!rest) return [200, { id: '5f1d', project: home }]
    if (rest === '/diffs/commits') {
      const areCommits = query.baseVersionType === 'commit' && query.targetVersionType === 'commit'
      const commonCommit = areCommits && store.mergeBase(query.baseVersion, query.targetVersion)
      return commonCommit ? [200, { commonCommit }] : [404, { message: 'The version could not be resolved' }]
    }
    if (rest === '/pullrequestquery') {
      const [{ type, items }] = body.queries
      const [sha] = items
      const found = pulls.filter((pull) => type === 'lastMergeCommit' && pull.mergeCommit === sha).map(pullRequest)
      return [200, { results: [found.length ? { [sha]: found } : {}] }]
    }
    if (rest === '/pullrequests') {
      const fields = ['status', 'sourceRefName', 'targetRefName']
      const criteria = { 'searchCriteria.status': 'active', ...query }
      const fits = (pull) =>
        fields.every((field) => [undefined, pull[field]].includes(criteria[`searchCriteria.${field}`]))
      return list(pulls.map(pullRequest).filter(fits).reverse().slice(0, query.$top))
    }
    if (rest === '/items') {
      const commit = query['versionDescriptor.versionType'] === 'commit' && query['versionDescriptor.version']
      const file = pulls.find((pull) => pull.head?.sha === commit)?.files[query.path.slice(1)]
      if (!file) return [404, { message: 'TF401174: The item could not be found' }]
      return [200, { path: query.path, content: query.includeContent === 'true' ? file.content : undefined }]
    }

    const [, number, part = ''] = /^\/pullrequests\/(\d+)(.*)$/.exec(rest) ?? []
    const pull = pulls.find((each) => each.number === Number(number))
    const id = Number(/^\/threads\/(\d+)\/comments\/1$/.exec(part)?.[1])
    const comment = store.on(Number(number)).find((each) => each.id === id)
    if (!pull || (id && !comment)) return [404, { message: 'TF401180: The requested pull request was not found.' }]
    if (comment && comment.author !== JOB) return [403, { message: 'Only its author may change a comment' }]
    if (/POST|PATCH/.test(method) && !content) return [400, { message: 'A thread needs a comment' }]
    switch (`${method} ${id ? 'comment' : part}`) {
      case 'GET ':
        return [200, pullRequest(pull)]
      case 'GET /threads':
        return list([SYSTEM_THREAD, ...[...deleted, ...store.on(pull.number)].map(thread)])
      case 'POST /threads':
        return startThread(pull, body)
      case 'PATCH comment':
        return [200, thread(Object.assign(comment, { body: content })).comments[0]]
      case 'DELETE comment':
        store.remove(comment)
        deleted.push({ ...comment, body: undefined })
        return [200]
      case 'GET /iterations':
        return list([{ id: 1 }, { id: LATEST_ITERATION }])
      case `GET /iterations/${LATEST_ITERATION}/changes`:
        if (query.$top > MOST_CHANGES) return [400, { message: '$top is out of range' }]
        return [200, { changeEntries: changes(pull).slice(0, query.$top ?? 100) }]
      default:
        return [404, { message: 'Not found' }]
    }
  }
  return { ...store, ...(await startServer(route)) }
}

/** What Azure Pipelines gives a step. */
export function azureVariables(url: string, { id = 100, sha, request = undefined, branch = 'main', token = TOKEN }) {
  return {
    TF_BUILD: 'True',
    SYSTEM_ACCESSTOKEN: token,
    SYSTEM_COLLECTIONURI: `${url}/acme/`,
    SYSTEM_TEAMPROJECT: 'Web Shop',
    SYSTEM_DEFINITIONID: '3',
    SYSTEM_PHASENAME: 'deploy',
    BUILD_BUILDID: `${id}`,
    BUILD_REPOSITORY_PROVIDER: 'TfsGit',
    BUILD_REPOSITORY_ID: '5f1d',
    BUILD_REPOSITORY_NAME: 'shop',
    BUILD_REPOSITORY_URI: `${url.replace('//', '//acme@')}/acme/Web%20Shop/_git/shop`,
    BUILD_SOURCEVERSION: sha,
    BUILD_SOURCEBRANCH: request ? `refs/pull/${request}/merge` : `refs/heads/${branch}`,
    ...(request && { SYSTEM_PULLREQUEST_PULLREQUESTID: `${request}`, SYSTEM_PULLREQUEST_SOURCECOMMITID: sha })
  }
}
