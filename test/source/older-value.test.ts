// The last release is what the real Helm renders of the earlier files.
import { execFileSync } from 'node:child_process'
import { describe, expect, test } from 'vitest'
import { readChartFacts } from '../../src/source/chart.js'
import { lacks, Repository, TOOLS } from './repository.js'

const configMap = (name, data) => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\ndata: {${data}}\n`
const chart = (settings, extra) => ({
  'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
  'chart/values.yaml': `${settings}: {mode: test, debug: false}\n${extra}: {enabled: false}\n`,
  'chart/templates/a.yaml': configMap('settings', `all: {{ toJson .Values.${settings} | quote }}`),
  'chart/templates/b.yaml': `{{ if .Values.${extra}.enabled }}\n${configMap('extra', '')}{{ end }}`
})
const NOW = chart('settings', 'extras')
const LIVE = { setings: { mode: 'live' } }

async function unused({ was, earlierChart = NOW, values = '', flags = [], readLast = undefined }) {
  const repository = new Repository({ ...earlierChart, 'values.yaml': JSON.stringify(was) }, { git: false })
  const { folder: cwd } = repository
  const args = ['shop', 'chart', '-f', 'values.yaml']
  const manifest = execFileSync(TOOLS.helm, ['template', ...args], { cwd, encoding: 'utf8' })
  repository.write({ ...NOW, 'values.yaml': values })
  const call = { program: 'helm', path: TOOLS.helm, args: ['upgrade', ...args, ...flags], cwd, env: {} }
  const read = readLast ?? (async () => ({ values: was, manifest }))
  return (await readChartFacts(call, read, new AbortController().signal)).unusedValues
}

describe.skipIf(lacks('helm'))('a misspelt value', () => {
  test.for([
    ['in a file', { was: LIVE, values: 'setings:\r\n  mode: "live"\r\n' }],
    ['that Helm reads as a switch', { was: { setings: { debug: true } }, values: 'setings: {debug: yes}' }],
    ['with a key that Helm reads as a switch', { was: { setings: { false: 1 } }, values: 'setings: {n: 1}' }],
    ['that holds a pair', { was: { setings: { mode: 'a=b' } }, values: 'setings: {mode: a=b}' }],
    ['in a flag', { was: { setings: { 'a.b': 3 } }, flags: ['--set', 'setings.a\\.b=3'] }],
    ['that a flag overrides', { was: LIVE, values: 'setings: {mode: a}', flags: ['--set=setings.mode=live'] }],
    ['that would add an object', { was: { extrs: { enabled: true } }, values: 'extrs: {enabled: true}' }]
  ])('%s is older if the last release had it', async ([, files]) => {
    const found = await unused(files)
    expect(new Set(found.map(({ isOlder }) => isOlder))).toEqual(new Set([true]))
  })

  const values = 'setings: {mode: live}'
  test.for([
    ['the last release had no values', { was: null, values }],
    ['it was spelt right', { was: { settings: { mode: 'live' } }, values }],
    ['its value changes', { was: LIVE, values: 'setings: {mode: quiet}' }],
    ['it gains a key', { was: LIVE, values: 'setings: {mode: live, debug: true}' }],
    ['the chart renamed a key that set a field', { was: LIVE, values, earlierChart: chart('setings', 'extras') }],
    [
      'the chart renamed a key that made an object',
      { was: { extra: { enabled: true } }, values: 'extra: {enabled: true}', earlierChart: chart('settings', 'extra') }
    ],
    ['the last release may not be read', { was: LIVE, values, readLast: () => Promise.reject(new Error('403')) }]
  ])('is new if %s', async ([, files]) => {
    expect((await unused(files)).map(({ isOlder }) => Boolean(isOlder))).toEqual([false])
  })

  test('is the only reason to read the last release', async () => {
    let reads = 0
    expect(await unused({ was: LIVE, values: 'settings: {mode: live}', readLast: async () => void reads++ })).toEqual(
      []
    )
    expect(reads).toBe(0)
  })
})
