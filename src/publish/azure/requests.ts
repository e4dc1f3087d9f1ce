import * as v from 'valibot'
import type { ForgeApi } from '../http/api.js'
import { commentsOnEach, LATEST_MERGED } from '../merged.js'
import type { Comment, Requests, Review } from '../platform.js'

interface Project {
  collection: string
  /** The repository's page. */
  home: string
  /** The one that the pipeline runs on. */
  branch?: string
}

const listOf = <T>(item: v.GenericSchema<unknown, T>): v.GenericSchema<unknown, T[]> =>
  v.pipe(
    v.object({ value: v.array(item) }),
    v.transform(({ value }) => value)
  )

const IDENTITY = v.object({ id: v.string() })
const THREAD = v.object({
  id: v.number(),
  isDeleted: v.optional(v.boolean()),
  comments: v.array(
    v.object({ content: v.nullish(v.string(), ''), author: v.nullish(IDENTITY), isDeleted: v.optional(v.boolean()) })
  )
})
const PULL = v.object({
  pullRequestId: v.number(),
  status: v.string(),
  lastMergeSourceCommit: v.optional(v.object({ commitId: v.string() })),
  forkSource: v.nullish(v.unknown())
})
const QUERY_RESULTS = v.object({ results: v.array(v.record(v.string(), v.array(PULL))) })
const CHANGE = v.object({ changeTrackingId: v.optional(v.number()), item: v.object({ path: v.nullish(v.string()) }) })
const CHANGES = v.object({ changeEntries: v.array(CHANGE) })
const MOST_CHANGES = 2000

/** A comment of ours is the first of its thread, and goes by the thread's id. */
export function azureRequests(api: ForgeApi, { collection, home, branch }: Project): Requests {
  const urlOf = (request: number, id: number): string => `${home}/pullrequest/${request}?discussionId=${id}`
  const pathOf = ({ request, id }: Comment): string => `${threadsOf(request)}/${id}/comments/1`

  async function comments(request: number): Promise<Comment[]> {
    // This list has no pages.
    const threads = await api.get(threadsOf(request), listOf(THREAD))
    return threads.flatMap(({ id, isDeleted, comments: [first] }) =>
      !first || isDeleted || first.isDeleted
        ? []
        : { id, request, url: urlOf(request, id), body: first.content, author: first.author?.id }
    )
  }

  return {
    async findByCommit(sha) {
      const query = { queries: [{ type: 'lastMergeCommit', items: [sha] }] }
      const { results } = await api.post('/pullrequestquery', query, QUERY_RESULTS)
      const merged = results[0]?.[sha]?.find(({ status }) => status === 'completed')
      if (merged || !branch) return merged?.pullRequestId
      const criteria = { 'searchCriteria.status': 'active', 'searchCriteria.sourceRefName': `refs/heads/${branch}` }
      const open = await api.get('/pullrequests', listOf(PULL), criteria)
      return open.find((pull) => !pull.forkSource && pull.lastMergeSourceCommit?.commitId === sha)?.pullRequestId
    },
    async get(request) {
      const { status, lastMergeSourceCommit, forkSource } = await api.get(`/pullrequests/${request}`, PULL)
      return {
        state: status === 'completed' ? 'merged' : status === 'active' ? 'open' : 'closed',
        head: lastMergeSourceCommit?.commitId,
        isFromFork: Boolean(forkSource)
      }
    },
    async whoAmI() {
      const schema = v.object({ authenticatedUser: IDENTITY })
      const query = { 'api-version': '6.0-preview' }
      return (await api.get(`${collection}/_apis/connectionData`, schema, query)).authenticatedUser.id
    },
    comments,
    async commentsOnMerged(into, isWanted) {
      const pulls = await api.get('/pullrequests', listOf(PULL), {
        'searchCriteria.status': 'completed',
        'searchCriteria.targetRefName': into && `refs/heads/${into}`,
        $top: LATEST_MERGED
      })
      return commentsOnEach(
        pulls.map(({ pullRequestId }) => pullRequestId),
        comments,
        isWanted
      )
    },
    // With no status, since an active thread would block the merge where comments must be resolved.
    create: async (request, body) => urlOf(request, (await api.post(threadsOf(request), threadWith(body), THREAD)).id),
    update: (comment, content) => api.send('PATCH', pathOf(comment), { content }),
    delete: (comment) => api.send('DELETE', pathOf(comment)),
    async contains(later, earlier) {
      const { commonCommit } = await api.get('/diffs/commits', v.object({ commonCommit: v.string() }), {
        baseVersionType: 'commit',
        baseVersion: earlier,
        targetVersionType: 'commit',
        targetVersion: later,
        $top: 1
      })
      return commonCommit.startsWith(earlier)
    },
    review: (request, head) => reviewOf(api, request, head, () => comments(request))
  }
}

function threadsOf(request: number): string {
  return `/pullrequests/${request}/threads`
}

function threadWith(content: string): object {
  return { comments: [{ parentCommentId: 0, content, commentType: 'text' }] }
}

/** Any line of a changed file can take a comment. */
async function reviewOf(
  api: ForgeApi,
  request: number,
  head: string,
  comments: () => Promise<Comment[]>
): Promise<Review> {
  const iterations = `/pullrequests/${request}/iterations`
  const latest = (await api.get(iterations, listOf(v.object({ id: v.number() })))).at(-1)?.id ?? 1
  const { changeEntries } = await api.get(`${iterations}/${latest}/changes`, CHANGES, { $top: MOST_CHANGES })
  const changeOf = (path: string): v.InferOutput<typeof CHANGE> | undefined =>
    changeEntries.find(({ item }) => item.path === `/${path}`)

  async function lines(path: string): Promise<Map<number, { text: string }>> {
    if (!changeOf(path)) return new Map()
    const { content } = await api.get('/items', v.object({ content: v.string() }), {
      path: `/${path}`,
      includeContent: 'true',
      'versionDescriptor.versionType': 'commit',
      'versionDescriptor.version': head
    })
    return new Map(content.split(/\r?\n/).map((text, index) => [index + 1, { text }]))
  }

  return {
    lines,
    bodies: async () => (await comments()).map(({ body }) => body),
    async suggest({ path, startLine, endLine }, body) {
      // A suggestion replaces the characters that are selected.
      const offset = ((await lines(path)).get(endLine)?.text.length ?? 0) + 1
      await api.send('POST', threadsOf(request), {
        ...threadWith(body('suggestion')),
        status: 'active',
        threadContext: {
          filePath: `/${path}`,
          rightFileStart: { line: startLine, offset: 1 },
          rightFileEnd: { line: endLine, offset }
        },
        pullRequestThreadContext: {
          changeTrackingId: changeOf(path)?.changeTrackingId,
          // The same one twice means against the common commit with the target branch.
          iterationContext: { firstComparingIteration: latest, secondComparingIteration: latest }
        }
      })
    }
  }
}
