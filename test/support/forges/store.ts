export interface Pull {
  number: number
  /** The commits for which the look-up lists it. */
  commits?: string[]
  head?: { sha?: string; ref?: string; label?: string }
  base?: string
  repository?: string
  mergedAt?: string
  mergeCommit?: string
  closed?: boolean
  fork?: boolean
  /** GitLab has not yet worked out its diff. */
  preparing?: boolean
  /** The hunks of each changed file, and its new text. */
  files?: Record<string, { patch: string; content: string }>
}

export const isOpen = (pull: Pull) => !pull.mergedAt && !pull.closed

/** Whether one hunk of the pull request's diff holds these lines of the new file. */
export function inOneHunk(pull: Pull, path: string, start: number, end: number): boolean {
  const hunks = pull.files?.[path]?.patch.matchAll(/^@@ -\S+ \+(\d+),(\d+)/gm) ?? []
  return [...hunks].some(([, first, count]) => start >= +first && end < +first + +count)
}

/** The token of the job, and its owner. Any other token is refused. */
export const TOKEN = 'job-token-8841'
export const JOB = 41
const SOMEONE_ELSE = 5

/** What the stand-ins for GitLab, Azure DevOps and Gitea hold. A comment with `range` is on the diff. */
export function openStore(pulls: Pull[]) {
  const comments = []
  const history: string[] = []
  let lastId = 0
  function addComment({ author = undefined, pull = 7, ...rest }) {
    comments.push({ id: ++lastId, author: author ? SOMEONE_ELSE : JOB, pull, ...rest })
    return comments.at(-1)
  }
  return {
    pulls,
    /** The commits of main, the oldest first. */
    history,
    /** Undefined if either is unknown. */
    mergeBase: (...commits: string[]) => history[Math.min(...commits.map((commit) => history.indexOf(commit)))],
    comments,
    addComment,
    remove: (comment) => comments.splice(comments.indexOf(comment), 1),
    on: (pull: number) => comments.filter((comment) => comment.pull === pull),
    bodiesOn: (pull: number) => comments.filter((each) => each.pull === pull && !each.range).map(({ body }) => body),
    suggestions: () => comments.filter(({ range }) => range).map(({ range, body }) => ({ ...range, body }))
  }
}
