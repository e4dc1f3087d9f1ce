import * as v from 'valibot'
import { linesInDiff } from '../diff-lines.js'
import type { ForgeApi } from '../http/api.js'
import { commentsOnEach, LATEST_MERGED } from '../merged.js'
import type { Comment, Requests, Review } from '../platform.js'

interface Project {
  apiRoot: string
  project: number
  home: string
  /** The one that the pipeline runs on. */
  branch?: string
}

const PAGE = { per_page: 100 }
const WITH_ID = v.object({ id: v.number() })
const NOTE = v.object({ id: v.number(), body: v.string(), author: WITH_ID })
const MERGE_REQUEST = v.object({
  iid: v.number(),
  state: v.string(),
  sha: v.nullish(v.string()),
  merge_commit_sha: v.nullish(v.string()),
  squash_commit_sha: v.nullish(v.string()),
  source_branch: v.string(),
  target_branch: v.string(),
  source_project_id: v.nullable(v.number()),
  target_project_id: v.number(),
  user_notes_count: v.optional(v.number())
})
/** They are filled in some time after a merge request is opened or pushed to. */
const DIFF_REFS = v.object({
  diff_refs: v.nullish(v.record(v.string(), v.nullable(v.string())))
})
const COMMIT = v.object({ id: v.string() })
/** GitLab cuts a longer range short, and would put all of the new text in place of the rest. */
const MOST_SUGGESTED_LINES = 101
const FILE = v.object({ old_path: v.string(), new_path: v.string(), diff: v.string() })

export function gitlabRequests(api: ForgeApi, { apiRoot, project, home, branch }: Project): Requests {
  const notes = (request: number): string => `/merge_requests/${request}/notes`
  const urlOf = (request: number, id: number): string => `${home}/-/merge_requests/${request}#note_${id}`
  const latestMerged = (into: string | undefined): Promise<v.InferOutput<typeof MERGE_REQUEST>[]> =>
    api.get('/merge_requests', v.array(MERGE_REQUEST), {
      state: 'merged',
      target_branch: into,
      order_by: 'updated_at',
      per_page: LATEST_MERGED
    })

  async function comments(request: number): Promise<Comment[]> {
    // Oldest first, so that a note that is added meanwhile moves no other to another page.
    const all = await api.getPages(notes(request), NOTE, { ...PAGE, order_by: 'created_at', sort: 'asc' })
    return all.map(({ id, body, author }) => ({ id, request, url: urlOf(request, id), body, author: `${author.id}` }))
  }

  return {
    async findByCommit(sha) {
      const all = await api.get(`/repository/commits/${sha}/merge_requests`, v.array(MERGE_REQUEST))
      const ours = all.filter((each) => each.target_project_id === project)
      const best =
        ours.find((each) => each.state === 'merged' && each.target_branch === branch) ??
        ours.find((each) => each.state === 'opened' && each.source_branch === branch) ??
        ours.find((each) => each.state === 'merged') ??
        // Older versions don't know a merge request by its merge commit.
        (await latestMerged(branch)).find((each) => [each.merge_commit_sha, each.squash_commit_sha].includes(sha))
      return best?.iid
    },
    async get(request) {
      const { state, sha, source_project_id } = await api.get(`/merge_requests/${request}`, MERGE_REQUEST)
      return {
        state: state === 'merged' ? state : state === 'opened' ? 'open' : 'closed',
        head: sha ?? undefined,
        isFromFork: source_project_id !== project
      }
    },
    whoAmI: async () => `${(await api.get(`${apiRoot}/user`, WITH_ID)).id}`,
    comments,
    async commentsOnMerged(into, isWanted) {
      const discussed = (await latestMerged(into)).filter((each) => each.user_notes_count !== 0)
      return commentsOnEach(
        discussed.map(({ iid }) => iid),
        comments,
        isWanted
      )
    },
    create: async (request, body) => urlOf(request, (await api.post(notes(request), { body }, WITH_ID)).id),
    update: ({ request, id }, body) => api.send('PUT', `${notes(request)}/${id}`, { body }),
    delete: ({ request, id }) => api.send('DELETE', `${notes(request)}/${id}`),
    contains: async (later, earlier) =>
      (await api.get('/repository/merge_base', COMMIT, { 'refs[]': [later, earlier] })).id.startsWith(earlier),
    review: (request, head) => reviewOf(api, request, head, () => comments(request))
  }
}

async function reviewOf(
  api: ForgeApi,
  request: number,
  head: string,
  comments: () => Promise<Comment[]>
): Promise<Review> {
  const base = `/merge_requests/${request}`
  const [{ diff_refs }, files] = await Promise.all([api.get(base, DIFF_REFS), api.getPages(`${base}/diffs`, FILE, {})])
  const fileAt = (path: string): v.InferOutput<typeof FILE> | undefined => files.find((file) => file.new_path === path)
  return {
    lines: async (path) => linesInDiff(diff_refs?.head_sha === head ? fileAt(path)?.diff : undefined),
    mostLines: MOST_SUGGESTED_LINES,
    bodies: async () => (await comments()).map(({ body }) => body),
    suggest: ({ path, startLine, endLine }, body) =>
      api.send('POST', `${base}/discussions`, {
        body: body(`suggestion:-${endLine - startLine}+0`),
        position: {
          ...diff_refs,
          position_type: 'text',
          old_path: fileAt(path)?.old_path,
          new_path: path,
          // A line that the merge request did not change needs both of its numbers.
          old_line: linesInDiff(fileAt(path)?.diff).get(endLine)?.oldLine,
          new_line: endLine
        }
      })
  }
}
