import { Readable } from 'node:stream'
import { expect, test } from 'vitest'
import { readSettings } from '../../src/settings/settings.js'
import { readManifests } from '../../src/targets/manifests.js'
import { resolveTargets } from '../../src/targets/resolve.js'
import { refusalOf, WEB } from './setup.js'

const JOB = 'apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: migrate-}\n'

async function targetsOf(piped, awaiting = false) {
  const { objects } = await readManifests(['-'], '.', { stdin: Readable.from([Buffer.from(piped)]) })
  const { selection } = readSettings({ manifests: '-' })
  return resolveTargets({
    selection,
    manifests: objects,
    cluster: { list: async () => ({ items: [] }) },
    namespace: 'shop',
    awaiting
  })
}

test.each([
  ['', 'Nothing in standard input is'],
  [WEB, 'though line 1 of standard input defines one']
])('standard input is called by that name', async (piped, words) => {
  expect(await refusalOf(targetsOf(piped), 'input/no-match')).toContain(words)
})

test('a Job with generateName is skipped with the way to follow it, also when it is alone', async () => {
  const way = /generateName.*kubectl create -o name in workloads/
  expect(`${(await targetsOf(`${JOB}---\n${WEB}`, true)).skipped[0].reason}`).toMatch(way)
  expect(await refusalOf(targetsOf(JOB), 'input/no-match')).toMatch(way)
})
