import { askGit } from '../../git.js'
import { SECOND } from '../../time.js'

const GIT_LIMITS = { timeout: 10 * SECOND, maxBuffer: 2 ** 20 }

/** What the CI system says of the commit that it runs for. */
export interface RunCommit {
  sha: string
  /** The repository's address. */
  repository: string
  /** Absent for a pull request, whose commit is on no branch that is deployed. */
  branch?: string
  defaultBranch?: string
  /** Asks the forge. Undefined if it does not say. */
  contains?(later: string, earlier: string): Promise<boolean | undefined>
}

/** Answers questions about commits from the checkout, which it only reads, and from the CI system. */
export class Commits {
  private readonly answers = new Map<string, Promise<boolean>>()

  constructor(
    private readonly folder: string,
    private readonly run?: RunCommit
  ) {}

  head(): Promise<string | undefined> {
    return this.git('rev-parse', '--verify', 'HEAD')
  }

  /** This job's commit, if it is on that branch of that repository. One that the job has pushed comes before the run's. */
  async onBranch(url: string, given: string): Promise<string | undefined> {
    const { run } = this
    const isRuns = run !== undefined && isSameRepository(run.repository, url)
    const branch = given === 'HEAD' && isRuns ? (run.defaultBranch ?? given) : given.replace(/^refs\/heads\//, '')
    const remotes = (await this.git('config', '--get-regexp', '^remote\\..*\\.url$')) ?? ''
    const [, remote] =
      [...remotes.matchAll(/^remote\.(.+?)\.url (.+)$/gm)].find(([, , address = '']) =>
        isSameRepository(address, url)
      ) ?? []
    const pushed = remote && (await this.git('rev-parse', '--verify', `refs/remotes/${remote}/${branch}`))
    if (pushed && pushed === (await this.head())) return pushed
    return isRuns && run.branch === branch ? run.sha : undefined
  }

  /** Both are hexadecimal. A shallow checkout has no later commit, so the forge is asked, once. */
  contains(later: string, earlier: string): Promise<boolean> {
    const ask = async (): Promise<boolean> =>
      (await this.git('merge-base', '--is-ancestor', earlier, later)) !== undefined ||
      Boolean(await this.run?.contains?.(later, earlier))
    const answer = this.answers.get(`${later} ${earlier}`) ?? ask()
    this.answers.set(`${later} ${earlier}`, answer)
    return answer
  }

  private git(...args: string[]): Promise<string | undefined> {
    return askGit(this.folder, args, GIT_LIMITS)
  }
}

/** By host and path, whether an address is for HTTPS or for SSH. */
export function isSameRepository(one: string, other: string): boolean {
  const plain = (url: string): string =>
    url
      .toLowerCase()
      .replace(/^(\w+:\/\/)?([^/@]*@)?/, '')
      .replace(/^([^/:]+):(\d+\/)?/, '$1/')
      .replace(/(\.git)?\/*$/, '')
      // Azure DevOps has other hosts and paths for SSH, and older ones with the organization in the host.
      .replace(/^(ssh\.dev\.azure|vs-ssh\.visualstudio)\.com\/v3\//, 'dev.azure.com/')
      .replace(/^([^./]+)\.visualstudio\.com\/(defaultcollection\/)?/, 'dev.azure.com/$1/')
      .replace('/_git/', '/')
  return plain(one) === plain(other)
}
