// What a release stored must open in every later one. Each folder of samples was written by that release's bundle,
// and is never recorded again.
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { derivedKey } from '../src/publish/comment/key.js'
import { parseRecording } from '../src/recording/parse.js'
import { renderJson } from '../src/report/json.js'
import { readSettings } from '../src/settings/settings.js'
import { diagnose } from './support/replay.js'
import { expectValid } from './support/schema.js'

const sample = (name) => readFileSync(`test/samples/stored/${name}`, 'utf8')
const paths = (value, at = '') =>
  typeof value === 'object'
    ? Object.entries(value).flatMap(([key, each]) => paths(each, `${at}/${/^\d+$/.test(key) ? '*' : key}`))
    : [at]

const locationsOf = (report) =>
  [report, ...report.workloads].flatMap(({ findings }) => findings.flatMap(({ location }) => location ?? []))

test.for(['bb32c66/crash', 'bd53da5/probe', 'bd53da5/command', 'bd53da5/refused-command'])(
  'the recording %s replays to its verdict, in a report with every field that it had',
  async (name) => {
    const stored = expectValid(JSON.parse(sample(`${name}.report.json`)))
    const { report } = await diagnose(parseRecording(sample(`${name}.recording.json`), name))
    expect(report).toMatchObject({ schemaVersion: 1, status: stored.status, cause: stored.cause })
    expect(paths(report)).toEqual(expect.arrayContaining([...new Set(paths(stored))]))
    expect(locationsOf(report)).toEqual(locationsOf(stored))
  }
)

test('a recording with a release replays to its findings, whose places it does not hold', async () => {
  const stored = expectValid(JSON.parse(sample('68a5f35/release.report.json')))
  const { report } = await diagnose(parseRecording(sample('68a5f35/release.recording.json'), 'release'))
  const causesOf = ({ findings }) => findings.map(({ cause }) => cause)
  expect(report).toMatchObject({ status: stored.status, cause: stored.cause })
  expect(causesOf(report)).toEqual(causesOf(stored))
  expect(report.deploy.objects).toEqual(stored.deploy.objects)
})

test('the report of a check fits the schema', () => {
  expect(expectValid(JSON.parse(sample('68a5f35/check.report.json'))).check.deleted).toEqual(['Ingress/web'])
})

test.for([
  [
    'https://api.example.com:6443',
    '["deploy","verify","leg","api.example.com:6443/",["jobs","shop"],["api","web"],["k8s/"],"",""]'
  ],
  ['https://127.0.0.1:40123', '["deploy","verify","leg","kind-ci",["jobs","shop"],["api","web"],["k8s/"],"",""]']
])("a comment's derived key for %s", ([server, key]) => {
  const settings = readSettings({ workloads: 'web deploy/api', manifests: 'k8s/', 'matrix-leg': 'leg' })
  const workloads = ['shop', 'jobs', 'shop'].map((namespace) => ({ namespace }))
  expect(derivedKey({ workflow: 'deploy', job: 'verify' }, settings, { context: 'kind-ci', server }, workloads)).toBe(
    key
  )
})

test('custom resources are part of the key where they are named, and not where kubectl printed them', () => {
  const keyOf = (workloads) =>
    derivedKey({ workflow: 'deploy', job: 'verify' }, readSettings({ workloads }), undefined, [])
  expect(new Set(['web', 'web certificate/a', 'web certificate/b', 'web issuer/a'].map(keyOf)).size).toBe(4)
  expect(keyOf('deployment.apps/web configured\ncertificate.cert-manager.io/a created')).toBe(keyOf('web'))
})

test.for([0, 1, 3])('a report on %s workloads is written as one indented JSON text', async (count) => {
  const { model } = await diagnose(parseRecording(sample('bd53da5/probe.recording.json'), 'probe'))
  const report = { ...model, workloads: Array(count).fill(model.workloads[0]) }
  expect(renderJson(report)).toBe(`${JSON.stringify(report, null, 2)}\n`)
})
