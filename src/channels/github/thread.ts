import type { Client } from './client.js'
import { compareRuns, writerOf } from './marker.js'
import type { RunOrder } from './run.js'

export interface OwnComment {
  id: number
  url: string
  body: string
  writer: RunOrder
}

/** The comments of one pull request that carry one key and that this token wrote. */
export class Thread {
  private login?: string

  constructor(
    private readonly client: Client,
    private readonly pullRequest: number,
    private readonly key: string
  ) {}

  /** The newest run's comes first. There are several only where two writes crossed. */
  async list(): Promise<OwnComment[]> {
    const { octokit, repository } = this.client
    const comments = await octokit.paginate(octokit.rest.issues.listComments, {
      ...repository,
      issue_number: this.pullRequest,
      per_page: 100
    })
    const own: OwnComment[] = []
    for (const { id, html_url: url, body = '', user } of comments) {
      const writer = writerOf(body, this.key)
      if (writer && user?.login === (await this.whoAmI())) own.push({ id, url, body, writer })
    }
    return own.sort((a, b) => compareRuns(b.writer, a.writer))
  }

  async create(body: string): Promise<string> {
    const { octokit, repository } = this.client
    const { data } = await octokit.rest.issues.createComment({ ...repository, issue_number: this.pullRequest, body })
    return data.html_url
  }

  async update({ id }: OwnComment, body: string): Promise<void> {
    await this.client.octokit.rest.issues.updateComment({ ...this.client.repository, comment_id: id, body })
  }

  async delete({ id }: OwnComment): Promise<void> {
    await this.client.octokit.rest.issues.deleteComment({ ...this.client.repository, comment_id: id })
  }

  /** Through GraphQL, because `GET /user` refuses the job's token and an app's. */
  private async whoAmI(): Promise<string> {
    this.login ??= (
      await this.client.octokit.graphql<{ viewer: { login: string } }>('{ viewer { login } }')
    ).viewer.login
    return this.login
  }
}
