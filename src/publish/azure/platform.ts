import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import * as v from 'valibot'
import { say } from '../../prose.js'
import { githubForge } from '../github/platform.js'
import type { Server } from '../http/api.js'
import { askOnce } from '../http/ask.js'
import type { Forge, Platform } from '../platform.js'
import { asFlag, commitSha, encodePath, positiveNumber, withoutEndSlash } from '../variables.js'
import { showOnAgent } from './agent.js'
import { azureRequests } from './requests.js'

/** Azure Pipelines builds repositories of Azure Repos and of GitHub. */
interface Hosting {
  forge: Forge
  home: string
  request?: number
  /** Whether the repository makes a report public that the pipeline's project would not. */
  isPublic: Platform['isPublic']
}

const PROJECT = v.object({ visibility: v.string() })
const HEADERS = { accept: 'application/json; api-version=6.0', 'x-tfs-fedauthredirect': 'Suppress' }

export function azurePlatform(env: NodeJS.ProcessEnv, log: NodeJS.WritableStream): Platform {
  const collection = withoutEndSlash(env.SYSTEM_COLLECTIONURI ?? '')
  const project = encodeURIComponent(env.SYSTEM_TEAMPROJECT ?? '')
  const server = { apiUrl: collection, token: tokenIn(env.SYSTEM_ACCESSTOKEN), headers: HEADERS }
  const branch = env.BUILD_SOURCEBRANCH?.match(/^refs\/heads\/(.+)/)?.[1]
  const hosting = onAzureRepos(env, server, project, branch) ?? onGitHub(env, branch)
  const sha = commitSha(env.SYSTEM_PULLREQUEST_SOURCECOMMITID, env.BUILD_SOURCEVERSION)
  const id = positiveNumber(env.BUILD_BUILDID)
  const folder = checkoutOf(env)
  return {
    run: {
      commit: hosting && sha ? { sha, url: `${hosting.home}/commit/${sha}` } : undefined,
      folder,
      link: id ? { text: 'run and summary', url: `${collection}/${project}/_build/results?buildId=${id}` } : undefined,
      workflow: env.SYSTEM_DEFINITIONID ?? '',
      job: [env.SYSTEM_STAGENAME, env.SYSTEM_PHASENAME, env.SYSTEM_JOBNAME].join('.'),
      step: env.SYSTEM_TASKINSTANCENAME,
      environment: env.ENVIRONMENT_NAME || undefined,
      order: { id: id ?? 0, attempt: positiveNumber(env.SYSTEM_JOBATTEMPT) ?? 1 },
      branch,
      request: hosting?.request ? { number: hosting.request, isMerged: false } : undefined
    },
    forge: hosting?.forge,
    async isPublic(signal) {
      const answers = await Promise.all([
        askOnce(server, `/_apis/projects/${project}`, PROJECT, signal).then(isPublicProject),
        hosting ? hosting.isPublic(signal) : false
      ])
      return answers.includes(true) || (answers.includes(undefined) ? undefined : false)
    },
    show: (report, passed) => showOnAgent(report, passed, { log, folder, temp: env.AGENT_TEMPDIRECTORY }),
    fold: (title, lines) => `##[group]${title}\n${lines}\n##[endgroup]`,
    option: asFlag
  }
}

function isPublicProject(project: v.InferOutput<typeof PROJECT> | undefined): boolean | undefined {
  return project && project.visibility === 'public'
}

/** Where a job checks out several repositories, the variables name the folder above them. */
function checkoutOf(env: NodeJS.ProcessEnv): string {
  const given = env.BUILD_REPOSITORY_LOCALPATH || env.BUILD_SOURCESDIRECTORY || '.'
  const candidates = [given, join(given, basename(env.BUILD_REPOSITORY_NAME ?? ''))]
  return candidates.find((folder) => existsSync(join(folder, '.git'))) ?? given
}

/** A variable that is not defined reaches the script as it was typed. */
function tokenIn(value = ''): string {
  return /^\$\(.*\)$/.test(value) ? '' : value.trim()
}

function onAzureRepos(env: NodeJS.ProcessEnv, server: Server, project: string, branch?: string): Hosting | undefined {
  const { BUILD_REPOSITORY_PROVIDER: provider, BUILD_REPOSITORY_ID: id, BUILD_REPOSITORY_NAME: name = '' } = env
  if (provider !== 'TfsGit' || !id || !server.apiUrl) return undefined
  const collection = server.apiUrl
  const home = pageOf(env.BUILD_REPOSITORY_URI) ?? `${collection}/${project}/_git/${encodeURIComponent(name)}`
  // A pipeline can build a repository of another project, which is found by its id alone.
  const isOwn = home.includes(`/${project}/_git/`)
  const checkedOut = commitSha(env.BUILD_SOURCEVERSION)
  const mapping = say`Add ${'SYSTEM_ACCESSTOKEN: $(System.AccessToken)'} to the step's ${'env'}.`
  const forge: Forge = {
    ...server,
    name: 'Azure DevOps',
    requestName: 'pull request',
    apiUrl: `${isOwn ? `${collection}/${project}` : collection}/_apis/git/repositories/${encodeURIComponent(id)}`,
    help: {
      'no-token': say`the step has no token. ${mapping}`,
      'bad-token': mapping,
      forbidden: say`In the repository's security settings, allow "Contribute to pull requests" for the project's Build Service.`
    },
    linkTo: (path, line) =>
      checkedOut &&
      `${home}?path=/${encodePath(path)}&version=GC${checkedOut}&line=${line}&lineEnd=${line + 1}&lineStartColumn=1&lineEndColumn=1`,
    connect: (api) => azureRequests(api, { collection, home, branch })
  }
  const isPublic: Hosting['isPublic'] = async (signal) =>
    !isOwn && isPublicProject((await askOnce(forge, forge.apiUrl, v.object({ project: PROJECT }), signal))?.project)
  return { forge, home, request: positiveNumber(env.SYSTEM_PULLREQUEST_PULLREQUESTID), isPublic }
}

/** The address for cloning has a user's name in it. */
function pageOf(cloneUrl = ''): string | undefined {
  if (!URL.canParse(cloneUrl)) return undefined
  const { origin, pathname } = new URL(cloneUrl)
  return withoutEndSlash(origin + pathname)
}

function onGitHub(env: NodeJS.ProcessEnv, branch?: string): Hosting | undefined {
  const { BUILD_REPOSITORY_PROVIDER: provider, BUILD_REPOSITORY_NAME: fullName } = env
  if (provider !== 'GitHub' || !fullName) return undefined
  const home = `https://github.com/${fullName}`
  const repository = {
    apiRoot: withoutEndSlash(env.GITHUB_API_URL || 'https://api.github.com'),
    fullName,
    home,
    checkedOut: commitSha(env.BUILD_SOURCEVERSION),
    origin: { branch }
  }
  const needs = say`Set ${'GITHUB_TOKEN'} in the step's ${'env'} to a GitHub token that may write to pull requests.`
  const help = { 'no-token': say`the repository is on GitHub. ${needs}`, 'bad-token': needs, forbidden: needs }
  const forge = githubForge(repository, tokenIn(env.GITHUB_TOKEN), help)
  const isPublic: Hosting['isPublic'] = async (signal) => {
    const answer = await askOnce(forge, forge.apiUrl, v.object({ private: v.boolean() }), signal)
    // Without a token a private repository gives no answer, and gets no comment.
    return answer ? !answer.private : forge.token ? undefined : false
  }
  return { forge, home, request: positiveNumber(env.SYSTEM_PULLREQUEST_PULLREQUESTNUMBER), isPublic }
}
