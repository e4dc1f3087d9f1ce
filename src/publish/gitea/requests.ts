import * as v from 'valibot'
import type { Repository } from '../actions/event.js'
import type { ForgeApi } from '../http/api.js'
import { unlessUnknown } from '../http/failure.js'
import { commentsOnEach, LATEST_MERGED } from '../merged.js'
import type { Comment, Requests } from '../platform.js'

const USER = v.object({ id: v.number() })
const COMMENT = v.object({ id: v.number(), html_url: v.string(), body: v.string(), user: v.nullish(USER) })
const BRANCH = v.object({ ref: v.string(), sha: v.string(), repo_id: v.number() })
const COMPARISON = v.object({ total_commits: v.number() })
const PULL = v.object({
  number: v.number(),
  state: v.string(),
  merged: v.boolean(),
  comments: v.number(),
  head: BRANCH,
  base: BRANCH
})

export function giteaRequests(api: ForgeApi, { apiRoot }: Repository): Requests {
  const latest = (state: string, limit: number): Promise<v.InferOutput<typeof PULL>[]> =>
    api.get('/pulls', v.array(PULL), { state, sort: 'recentupdate', limit })

  async function comments(request: number): Promise<Comment[]> {
    // This list has no pages.
    const all = await api.get(`/issues/${request}/comments`, v.array(COMMENT))
    return all.map(({ id, html_url: url, body, user }) => ({ id, request, url, body, author: `${user?.id}` }))
  }

  return {
    async findByCommit(sha) {
      const merged = await api.get(`/commits/${sha}/pull`, PULL).catch(unlessUnknown)
      return (merged ?? (await latest('open', LATEST_MERGED)).find(({ head }) => head.sha === sha))?.number
    },
    async get(request) {
      const { state, merged, head, base } = await api.get(`/pulls/${request}`, PULL)
      return {
        state: merged ? 'merged' : state === 'open' ? 'open' : 'closed',
        head: head.sha,
        isFromFork: head.repo_id !== base.repo_id
      }
    },
    whoAmI: async () => `${(await api.get(`${apiRoot}/user`, USER)).id}`,
    comments,
    async commentsOnMerged(branch, isWanted) {
      const pulls = (await latest('closed', LATEST_MERGED)).filter(
        (pull) => pull.merged && pull.comments > 0 && (!branch || pull.base.ref === branch)
      )
      return commentsOnEach(
        pulls.map(({ number }) => number),
        comments,
        isWanted
      )
    },
    create: async (request, body) => (await api.post(`/issues/${request}/comments`, { body }, COMMENT)).html_url,
    update: ({ id }, body) => api.send('PATCH', `/issues/comments/${id}`, { body }),
    delete: ({ id }) => api.send('DELETE', `/issues/comments/${id}`),
    contains: async (later, earlier) =>
      (await api.get(`/compare/${later}...${earlier}`, COMPARISON)).total_commits === 0
  }
}
