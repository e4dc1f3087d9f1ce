import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { readFlags } from '../src/cli/flags.js'
import { VERSION } from '../src/version.js'
import { startKubernetes, stateOf } from './support/kubernetes.js'
import { ROOT, run, runCli, scratch } from './support/process.js'
import { recorded } from './support/recordings.js'
import { expectValid } from './support/schema.js'

describe('flags', () => {
  test.for([
    ['deploy/web sts/db -n shop', { workloads: 'deploy/web sts/db', namespace: 'shop' }],
    ['-n=shop -f a.yaml -f - -lapp=web', { namespace: 'shop', manifests: 'a.yaml\n-', selector: 'app=web' }],
    ['--rollback web', { rollback: 'true', workloads: 'web' }],
    ['--wait false --no-fail-fast', { wait: 'false', 'fail-fast': 'false' }],
    ['--wait=false --redact=-x --redact b', { wait: 'false', redact: '-x\nb' }]
  ])('%s', ([line, inputs]) => {
    expect(readFlags(line.split(' ')).inputs).toEqual(inputs)
  })

  test.for([
    ['--timout 2m', /--timout is not a flag. Did you mean --timeout/],
    ['--timeout', /--timeout needs a value/],
    ['-n --wait=false', /--namespace needs a value/],
    ['--expect-image=', /--expect-image needs a value/],
    ['-n a -n b', /--namespace is given twice/],
    ['-o yaml', /--output is yaml, but must be text, markdown or json/]
  ])('refuses %s', ([line, message]) => {
    expect(() => readFlags(line.split(' '))).toThrow(message)
  })
})

describe.concurrent('the bundled command line', () => {
  const env = { HOME: scratch() }

  test('--help and --version', async ({ expect }) => {
    expect(await runCli(['--help'], { env })).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/Usage:[\s\S]*--helm-release[\s\S]*--replay/)
    })
    expect(JSON.parse(readFileSync('package.json', 'utf8')).version).toBe(VERSION)
    expect((await runCli(['--version'], { env })).stdout).toBe(`${VERSION}\n`)
  })

  test('records a run without its secrets, and replays it to the same report', async ({ expect, onTestFinished }) => {
    const cluster = JSON.parse(
      JSON.stringify(stateOf(recorded('crash-with-a-buried-error'))).replaceAll(
        '"name":"app","image"',
        '"env":[{"name":"API_KEY","value":"sloe-gin-1994"}],$&'
      )
    )
    for (const key of Object.keys(cluster.logs)) cluster.logs[key] = 'FATAL: sloe-gin-1994 was refused by billing-7'
    const kubernetes = await startKubernetes(cluster)
    onTestFinished(kubernetes.stop)
    const file = join(scratch(), 'run.json')
    const live = await runCli(
      ['web', '--kubeconfig', kubernetes.kubeconfig, '--grace=0', '--redact=billing-7', '-o', 'json', '--record', file],
      { env }
    )
    const replayed = await runCli(['--replay', file, '-o', 'json'], { env })
    expect([live.code, replayed.code]).toEqual([1, 1])
    const [first, second] = [live, replayed].map(
      ({ stdout }) => expectValid(JSON.parse(stdout)).workloads[0].findings[0]
    )
    expect(first.evidence[0].text).toBe('FATAL: [redacted] was refused by [redacted]')
    expect(second).toEqual(first)
    expect(readFileSync(file, 'utf8')).not.toMatch(/sloe-gin-1994|billing-7|stand-in-token/)
    expect(live.stderr).toContain('Following Deployment')
    expect(live.stderr + live.stdout).not.toContain('\u001b')
  })

  test.for([
    ['a pass', ['--replay', 'test/recordings/three-replicas.json'], 0, /rolled out/],
    ['a time-out', ['--replay', 'test/recordings/timeout-with-a-suspect.json', '-o', 'markdown'], 1, /^### ⏱️/],
    ['no kubeconfig', ['web', '-o', 'json'], 2, /access\/no-kubeconfig/],
    ['a mistyped flag', ['-o', 'json', '--wiat'], 2, /"cause": "input.invalid"/],
    ['a file that is no recording', ['--replay', 'package.json'], 2, /package.json is no recording/],
    ['a missing recording', ['--replay', 'none.json'], 2, /none.json, but must be a file that can be read/]
  ])('exit code for %s', async ([, args, code, text], { expect }) => {
    const result = await runCli(args, { env })
    expect(result.code).toBe(code)
    expect(result.stdout || result.stderr).toMatch(text)
  })

  test('opens a recording saved on Windows, and refuses a later format', async ({ expect }) => {
    const text = readFileSync('test/recordings/paused.json', 'utf8')
    const [saved, later] = [`\uFEFF${text.replaceAll('\n', '\r\n')}`, text.replace('"version":1', '"version":2')].map(
      (variant) => {
        const file = join(scratch(), 'run.json')
        writeFileSync(file, variant)
        return runCli(['--replay', file], { env })
      }
    )
    expect((await saved).stdout).toContain('it is paused')
    expect((await later).stderr).toContain('needs a newer Rollout Doctor')
  })

  test.skipIf(process.platform === 'win32')('exits 130 when interrupted', async ({ expect, onTestFinished }) => {
    const kubernetes = await startKubernetes(stateOf(recorded('slow-start'), 1))
    onTestFinished(kubernetes.stop)
    const onOutput = (printed, child) => /Following/.test(printed) && !child.killed && child.kill('SIGINT')
    expect(await runCli(['--kubeconfig', kubernetes.kubeconfig], { env, onOutput })).toMatchObject({
      code: 130,
      stdout: expect.stringContaining('cancelled')
    })
  })

  test('the demo says that it is a recording, and prints the report', async ({ expect }) => {
    const { code, stdout, stderr } = await run(process.execPath, ['scripts/demo.js'], { cwd: ROOT, env })
    expect(code).toBe(0)
    expect(stderr).toMatch(/recording/)
    expect(stdout).toContain('the app needs DATABASE_URL, and this deploy renamed it to DATABSE_URL')
  })
})
