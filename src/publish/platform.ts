import type { Prose } from '../prose.js'
import type { Report } from '../report/model.js'
import type { TextOptions } from '../report/text.js'
import type { ForgeApi, Server } from './http/api.js'

/** The CI system that runs this step, and the forge that holds its repository. */
export interface Platform {
  run: Run
  /** Absent where the repository is hosted somewhere that takes no comments from us. */
  forge?: Forge
  /** Whether anyone may read what is published. Undefined if that can't be found out. */
  isPublic(signal: AbortSignal): Promise<boolean | undefined>
  /** Puts the summary and the annotations on the run's page, where it has such things. */
  show?(report: Report, passed: boolean): Promise<void>
  fold?: TextOptions['fold']
  /** An input as it is typed here: `comment: never`, or `--comment never`. */
  option(name: string, value?: string): string
}

export interface Run {
  /** The commit that was deployed, which is not always the one that started the run. */
  commit?: { sha: string; url: string }
  /** The checkout on this machine. */
  folder: string
  link?: { text: string; url: string }
  workflow: string
  job: string
  step?: string
  /** The platform's own name for where the job deploys. */
  environment?: string
  /** When the triggering event happened, in epoch milliseconds. A re-run has none. */
  triggeredAt?: number
  order: RunOrder
  branch?: string
  defaultBranch?: string
  /** The pull request, if the event names one. */
  request?: { number: number; isMerged: boolean }
}

/** By run id, because run numbers of different workflows can't be compared. */
export interface RunOrder {
  id: number
  attempt: number
}

export interface Forge extends Server {
  name: string
  requestName: 'pull request' | 'merge request'
  /** Each says what to set. */
  help: Record<'no-token' | 'bad-token' | 'forbidden', Prose>
  /** `path` is from the repository's root. */
  linkTo(path: string, line: number): string | undefined
  /** Defuses what this forge would run as a command. */
  inert?(markdown: string): string
  connect(api: ForgeApi): Requests
}

/** The repository's pull requests. */
export interface Requests {
  /** The one that brought this commit. It never waits for one. */
  findByCommit(sha: string): Promise<number | undefined>
  get(request: number): Promise<PullRequest>
  /** The token's owner, in the form of a comment's `author`. */
  whoAmI(): Promise<string>
  comments(request: number): Promise<Comment[]>
  /** Those that `isWanted` lets through, on the latest pull requests that were merged into `branch`, or into any. */
  commentsOnMerged(branch: string | undefined, isWanted: (body: string) => boolean): Promise<Comment[]>
  /** Resolves to its address. */
  create(request: number, body: string): Promise<string>
  update(comment: Comment, body: string): Promise<void>
  delete(comment: Comment): Promise<void>
  /** Whether the one commit has the other in its history. */
  contains(later: string, earlier: string): Promise<boolean>
  /** Absent where the forge has no suggested changes. */
  review?(request: number, head: string): Promise<Review>
}

export interface PullRequest {
  state: 'open' | 'merged' | 'closed'
  head?: string
  isFromFork: boolean
}

export interface Comment {
  /** A later one has a greater id. */
  id: number
  request: number
  url: string
  body: string
  author?: string
}

/** The diff of an open pull request. Paths are from the repository's root. */
export interface Review {
  /** The text of each line that can take a comment, by its number in the new file. */
  lines(path: string): Promise<ReadonlyMap<number, { text: string }>>
  /** The most that one suggestion may replace. */
  mostLines?: number
  /** The text of every comment on the diff. */
  bodies(): Promise<string[]>
  /** `body` is given the word that opens a suggestion's code fence. */
  suggest(range: LineRange, body: (fence: string) => string): Promise<void>
}

export interface LineRange {
  path: string
  startLine: number
  endLine: number
}
