import { type Prose, say } from '../../prose.js'
import { type Client, connect, type Timeouts } from './client.js'
import { explain, failureOf } from './failure.js'
import { compareRuns, mark } from './marker.js'
import { findPullRequest } from './pull-request.js'
import type { Run } from './run.js'
import { Thread } from './thread.js'

export interface CommentRequest {
  run: Run
  token: string
  prNumber?: number
  key: string
  /** Finished Markdown of at most 64,000 bytes. */
  body: string
  /** Whether to start a comment where there is none to update. */
  create: boolean
  signal?: AbortSignal
  timeouts?: Partial<Timeouts>
}

export interface CommentOutcome {
  url?: string
  warning?: Prose
  note?: Prose
}

// GitHub drops a request after 10 s, so a write that we gave up on should not land later.
const FULL: Timeouts = {
  total: 30_000,
  perRequest: 10_000,
  retryPauses: [1000, 3000],
  lagPauses: [2000, 5000, 8000]
}
const SHORT: Timeouts = { total: 10_000, perRequest: 5000, retryPauses: [500], lagPauses: [] }

/** Keeps one comment per key on the run's pull request. Never throws: a comment must not change a verdict. */
export async function keepComment(request: CommentRequest): Promise<CommentOutcome> {
  const { run, token, create, signal } = request
  const { repository, apiUrl } = run
  const notWritten = (reason: Prose): CommentOutcome => ({
    warning: say`The pull request comment was not ${create ? say`written` : say`updated`}: ${reason}`
  })
  // A green deploy should not nag about a comment that it probably never needed.
  const notSetUp = (reason: Prose): CommentOutcome => (create ? notWritten(reason) : {})

  if (!token) return notSetUp(say`${'github-token'} is empty. Pass a token, or set ${'comment: never'}.`)
  if (/[^!-~]/.test(token)) return notSetUp(say`${'github-token'} holds spaces or line breaks. Pass the token alone.`)
  if (!repository) return notSetUp(say`${'GITHUB_REPOSITORY'} is not set. Set it, or set ${'comment: never'}.`)
  const timeouts = { ...(create ? FULL : SHORT), ...request.timeouts }
  const client = await connect({ apiUrl, repository, token, timeouts, signal }).catch(() => undefined)
  if (!client) {
    return notSetUp(
      say`GitHub's client did not start. Check ${'GITHUB_EVENT_PATH'}, ${'GITHUB_API_URL'} and the proxy.`
    )
  }
  try {
    const pullRequest = request.prNumber ?? (await findPullRequest(client, run, timeouts.lagPauses))
    if (pullRequest) return await write(client, new Thread(client, pullRequest, request.key), request)
    const subject = run.commit ? say`commit ${run.commit.sha.slice(0, 7)}` : say`this run`
    return notSetUp(say`no pull request was found for ${subject}. Set ${'pr-number'}, or ${'comment: never'}.`)
  } catch (error) {
    if (signal?.aborted) return { note: say`The job was cancelled before the pull request comment was confirmed.` }
    const failure = failureOf(error)
    const lacksAccess = ['bad-token', 'forbidden', 'not-found'].includes(failure.kind)
    return (lacksAccess ? notSetUp : notWritten)(explain(failure, run))
  }
}

async function write(client: Client, thread: Thread, request: CommentRequest): Promise<CommentOutcome> {
  const { order } = request.run
  const body = mark(request.body, request.key, order)
  let posts = 0
  const outcome = await client.retrying<CommentOutcome>(async () => {
    const [existing] = await thread.list()
    if (existing && compareRuns(existing.writer, order) > 0) {
      return { url: existing.url, note: say`A newer run wrote the pull request comment, so it was left as it is.` }
    }
    if (existing) {
      try {
        if (!sameText(existing.body, body)) await thread.update(existing, body)
        return { url: existing.url }
      } catch (error) {
        const deletedMeanwhile = failureOf(error).kind === 'not-found'
        if (!deletedMeanwhile) throw error
      }
    }
    if (!request.create) return {}
    posts++
    return { url: await thread.create(body) }
  })
  // The comment is there, so failing to tidy up is not worth a warning.
  if (posts > 1) await deleteDuplicates(thread, body, outcome.url).catch(() => {})
  return outcome
}

/** A post that seemed lost can still turn up after we looked for it and posted again. */
async function deleteDuplicates(thread: Thread, body: string, keptUrl: string | undefined): Promise<void> {
  for (const comment of await thread.list()) {
    if (comment.url !== keptUrl && sameText(comment.body, body)) await thread.delete(comment)
  }
}

function sameText(stored: string, wanted: string): boolean {
  return stored.trimEnd() === wanted.trimEnd()
}
