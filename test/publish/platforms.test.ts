// What one platform does in its own way.
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { Writable } from 'node:stream'
import { describe, expect, onTestFinished, test } from 'vitest'
import { explainFailure } from '../../src/publish/comment/explain.js'
import { platformOfCommandLine } from '../../src/publish/detect.js'
import { azureVariables, startAzure } from '../support/forges/azure.js'
import { gitlabVariables } from '../support/forges/gitlab.js'
import { startServer } from '../support/forges/server.js'
import { scratch } from '../support/process.js'
import { failed, publish } from './contract.js'
import { startStandIn } from './stand-ins.js'

const RUN = { id: 101, sha: 'c'.repeat(40), request: 7 }
const platformOf = (env) => platformOfCommandLine(env, new Writable())

describe('on GitLab', () => {
  const variables = gitlabVariables('https://gitlab.example', RUN)

  test.for([
    ['public', '12', true],
    ['private', '12', false],
    [undefined, '12', undefined],
    ['public', '13', true],
    ['private', '13', undefined]
  ])(
    'a pipeline in the %s project %s, for a merge request of 12, is public: %s',
    async ([visibility, id, expected]) => {
      const env = { ...variables, CI_PROJECT_VISIBILITY: visibility, CI_PROJECT_ID: id }
      expect(await platformOf(env).isPublic()).toBe(expected)
    }
  )

  test.for([
    [{ note: ['is too long', 'is invalid'] }, '(note is too long: note is invalid)'],
    [{ error: 'It was taken for spam' }, '(It was taken for spam)']
  ])('the refusal %j is quoted', async ([message, quoted]) => {
    const forge = await startStandIn('GitLab')
    forge.faults.push({ on: /^POST/, answer: 400, message })
    expect((await publish(forge, { ...(await forge.open()), id: 101 }, failed())).warning).toContain(quoted)
  })

  test("a certificate of the company's own authority says what to set", () => {
    const platform = platformOf(variables)
    const said = (code: string) => String(explainFailure({ kind: 'no-answer', code }, platform.forge, platform))
    expect(said('UNABLE_TO_VERIFY_LEAF_SIGNATURE')).toContain('NODE_EXTRA_CA_CERTS')
    expect(said('ECONNREFUSED')).toContain('Check that the runner can reach')
  })
})

describe('on Azure', () => {
  async function start(options = {}) {
    const azure = await startAzure(options)
    onTestFinished(azure.stop)
    return azure
  }

  test.for([
    ['public', true],
    ['private', false],
    [undefined, undefined]
  ])('a project that is %s is public: %s', async ([visibility, expected]) => {
    const azure = await start({ visibility })
    if (!visibility) azure.faults.push({ answer: 503 })
    expect(await platformOf(azureVariables(azure.url, RUN)).isPublic()).toBe(expected)
  })

  test.for([
    ['public', true],
    ['private', false]
  ])('a repository in another project, which is %s, gets its comment and links', async ([visibility, expected]) => {
    const azure = await start({ home: { name: 'Apps', visibility } })
    const home = `${azure.url}/acme/Apps/_git/shop`
    const env = { ...azureVariables(azure.url, RUN), BUILD_REPOSITORY_URI: home.replace('//', '//acme@') }
    expect(await publish({ platform: () => platformOf(env) }, RUN, failed())).toEqual({
      url: `${home}/pullrequest/7?discussionId=1`
    })
    expect(azure.bodiesOn(7)).toEqual([expect.stringContaining(`(${home}/commit/${RUN.sha})`)])
    expect(await platformOf(env).isPublic()).toBe(expected)
  })

  test.for([
    [[200, { private: false }], '', true],
    [[200, { private: true }], 'token', false],
    [[503], 'token', undefined],
    [[404], '', false]
  ])('a repository on GitHub that answers %j to the token "%s" is public: %s', async ([answer, token, expected]) => {
    const [azure, github] = await Promise.all([start(), startServer(() => answer)])
    onTestFinished(github.stop)
    const env = {
      ...azureVariables(azure.url, RUN),
      BUILD_REPOSITORY_PROVIDER: 'GitHub',
      BUILD_REPOSITORY_NAME: 'acme/shop',
      GITHUB_API_URL: github.url,
      GITHUB_TOKEN: token
    }
    expect(await platformOf(env).isPublic()).toBe(expected)
  })

  test('the checkout is found where a job checks out several repositories', () => {
    const sources = scratch()
    const env = { ...azureVariables('https://azure.example', RUN), BUILD_REPOSITORY_LOCALPATH: sources }
    for (const name of ['charts', 'shop']) mkdirSync(join(sources, name, '.git'), { recursive: true })
    expect(platformOf(env).run.folder).toBe(join(sources, 'shop'))
    mkdirSync(join(sources, '.git'))
    expect(platformOf(env).run.folder).toBe(sources)
  })
})
