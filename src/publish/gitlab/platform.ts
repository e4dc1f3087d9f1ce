import { say } from '../../prose.js'
import type { Forge, Platform } from '../platform.js'
import { asFlag, commitSha, encodePath, positiveNumber, withoutEndSlash } from '../variables.js'
import { gitlabRequests } from './requests.js'

const ERASE_LINE = '\u001b[0K'

export function gitlabPlatform(env: NodeJS.ProcessEnv): Platform {
  const number = positiveNumber(env.CI_MERGE_REQUEST_IID)
  // A pipeline for merged results runs on a merge commit of its own.
  const sha = commitSha(env.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA, env.CI_COMMIT_SHA)
  const home = env.CI_PROJECT_URL
  return {
    run: {
      commit: home && sha ? { sha, url: `${home}/-/commit/${sha}` } : undefined,
      folder: env.CI_PROJECT_DIR || '.',
      link: env.CI_JOB_URL ? { text: 'job', url: env.CI_JOB_URL } : undefined,
      workflow: '',
      job: env.CI_JOB_NAME ?? '',
      environment: env.CI_ENVIRONMENT_NAME || undefined,
      // A job that is retried gets a new id in the same pipeline.
      order: { id: positiveNumber(env.CI_PIPELINE_ID) ?? 0, attempt: positiveNumber(env.CI_JOB_ID) ?? 1 },
      branch: env.CI_COMMIT_BRANCH || undefined,
      defaultBranch: env.CI_DEFAULT_BRANCH,
      request: number ? { number, isMerged: false } : undefined
    },
    forge: gitlabForge(env),
    isPublic: async () => isPublic(env),
    fold,
    option: asFlag
  }
}

/** A fork may be private though the project that takes the comment is public. */
function isPublic(env: NodeJS.ProcessEnv): boolean | undefined {
  const { CI_PROJECT_VISIBILITY: visibility, CI_PROJECT_ID: own, CI_MERGE_REQUEST_PROJECT_ID: target } = env
  if (visibility === 'public') return true
  return visibility && (!target || target === own) ? false : undefined
}

function gitlabForge(env: NodeJS.ProcessEnv): Forge | undefined {
  // A fork's pipeline belongs to another project than its merge request.
  const project = positiveNumber(env.CI_MERGE_REQUEST_PROJECT_ID || env.CI_PROJECT_ID)
  const home = env.CI_MERGE_REQUEST_PROJECT_URL || env.CI_PROJECT_URL
  if (!project || !home || !env.CI_API_V4_URL) return undefined
  const apiRoot = withoutEndSlash(env.CI_API_V4_URL)
  const checkedOut = commitSha(env.CI_COMMIT_SHA)
  const needs = say`an access token with the scope ${'api'} and the role Reporter or higher`
  return {
    name: 'GitLab',
    requestName: 'merge request',
    apiUrl: `${apiRoot}/projects/${project}`,
    token: env.GITLAB_TOKEN?.trim() ?? '',
    help: {
      'no-token': say`${'GITLAB_TOKEN'} is not set, and the job's own token can't write comments. Set that CI/CD variable to ${needs}. A protected variable reaches only protected branches.`,
      'bad-token': say`Set ${'GITLAB_TOKEN'} to an access token that has not expired.`,
      forbidden: say`${'GITLAB_TOKEN'} must be ${needs}.`
    },
    linkTo: (path, line) => checkedOut && `${env.CI_PROJECT_URL}/-/blob/${checkedOut}/${encodePath(path)}#L${line}`,
    // A line that starts with a slash is a quick action. Older versions find one even in a long code fence.
    inert: (markdown) => markdown.replace(/^\//gm, ' /'),
    connect: (api) => gitlabRequests(api, { apiRoot, project, home, branch: env.CI_COMMIT_BRANCH })
  }
}

function fold(title: string, lines: string): string {
  const section = `${Math.floor(Date.now() / 1000)}:${title.toLowerCase().replace(/\W+/g, '_')}`
  return `${ERASE_LINE}section_start:${section}[collapsed=true]\r${ERASE_LINE}${title}\n${lines}\n${ERASE_LINE}section_end:${section}\r${ERASE_LINE}`
}
