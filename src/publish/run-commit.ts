import type { RunCommit } from '../targets/resources/commits.js'
import { SECOND } from '../time.js'
import { ForgeApi, type Timeouts } from './http/api.js'
import type { Platform } from './platform.js'

const TIMEOUTS: Timeouts = { total: 10 * SECOND, perRequest: 4 * SECOND, retryPauses: [SECOND, SECOND], rateLimit: 0 }

/** For the commit that Argo CD or Flux must sync. */
export function runCommitOf(platform: Platform | undefined, signal: AbortSignal): RunCommit | undefined {
  const { run, forge } = platform ?? {}
  if (!run?.commit) return undefined
  const contains = async (later: string, earlier: string): Promise<boolean | undefined> => {
    if (!forge) return undefined
    const api = new ForgeApi(forge, TIMEOUTS, signal)
    return api.retrying(() => forge.connect(api).contains(later, earlier)).catch(() => undefined)
  }
  return {
    sha: run.commit.sha,
    repository: run.commit.url.replace(/(\/-)?\/commit\/\w+$/, ''),
    branch: run.branch,
    defaultBranch: run.defaultBranch,
    contains
  }
}
