// Each script runs twice, with and without wrappers, and must not be able to tell.
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { CallLog } from '../../src/deploy/record/call-log.js'
import { installWrappers } from '../../src/deploy/record/install.js'
import { serveCall } from '../../src/deploy/record/serve-call.js'
import { startCommand } from '../../src/deploy/record/start.js'
import { Redactor } from '../../src/redact/redactor.js'
import { scratch } from '../support/process.js'
import { withStandIns } from './stand-ins.js'

const PATH = withStandIns()
const run = (script, env, cwd = scratch()) => startCommand({ command: { script }, env, cwd, onOutput() {} })

async function recorded(script, { env, watch, cwd, before } = {}) {
  const destination = { server: 'https://cluster', namespace: 'shop' }
  const redactor = new Redactor()
  const log = new CallLog({ redactor, watch: watch ?? (async () => destination), readSecrets() {}, existed() {} })
  const RUNNER_TEMP = scratch()
  const wrappers = await installWrappers({ PATH, RUNNER_TEMP, ...env }, (socket) =>
    serveCall(socket, (call) => log.accept(call))
  )
  before?.(wrappers)
  const result = await run(script, wrappers.env, cwd)
  await log.finish(new AbortController().signal)
  const left = readdirSync(RUNNER_TEMP, { recursive: true })
  const { mode } = statSync(wrappers.env.PATH.split(':')[0])
  wrappers.remove()
  return { result, redactor, left, mode, gone: readdirSync(RUNNER_TEMP), ...log.release }
}

describe.skipIf(process.platform === 'win32').concurrent('a wrapper', () => {
  test.for([
    ['arguments', `DO='printf "[%s]" "$@"' kubectl get '' 'a b' $'x\\ny' é '*'; echo`],
    ['arguments that are not UTF-8', `DO='printf %s "$*" | od -An -tx1' kubectl create $'\\xe9\\xff'`],
    ['exit codes', 'for n in 0 1 2 127 255; do CODE=$n kubectl get || echo $?; done'],
    ['the two streams', 'OUT=a ERR=b kubectl apply >out 2>err; head out err'],
    [
      'their order in one file',
      `DO='for n in $(seq 200); do echo $n; echo e$n >&2; done' helm upgrade a b >both 2>&1; cksum both`
    ],
    ['bytes', `seq 300000 | gzip -n >blob; DO=cat kubectl get <blob | cksum; DO=cat kubectl apply -f - <blob | cksum`],
    ['input that it does not read', `printf 'a\\nb\\n' | while read -r line; do kubectl apply -f x; echo $line; done`],
    [
      'files under /dev',
      `echo in | DO='cat /dev/stdin "$5" >/dev/stdout; echo e >/dev/stderr' kubectl apply -f /dev/stdin -f <(echo sub) 2>&1`
    ],
    ['a descriptor of its own', `DO='cat /dev/fd/3' helm template a b -f /dev/fd/3 3<<<values`],
    ['a reader that has gone', `DO='exec yes' kubectl logs web | head -1 || echo \${PIPESTATUS[0]}`],
    [
      'a signal',
      `DO='trap "echo term; exit 9" TERM; touch up; while :; do sleep 0.05; done' helm upgrade a b & until [ -e up ]; do sleep 0.05; done; kill $!; wait $! || echo $?`
    ],
    ['death by a signal', `{ DO='kill -HUP $$' kubectl get || echo $?; } 2>/dev/null`],
    ['a helper that stays', `DO='sleep 20 & echo $! >pid' OUT=done kubectl get >out 2>&1; kill $(cat pid); cat out`],
    ["Node's variables", `NODE_OPTIONS='--require /none' DO='echo $NODE_OPTIONS; env | grep -c ^NODE_' kubectl get`],
    ['a link to it', 'mkdir bin; ln -s $(command -v kubectl) bin; PATH=$PWD/bin:$PATH OUT=ran kubectl get'],
    ['the PATH', `DO='echo $PATH' kubectl get`],
    ['a program put before it', 'mkdir bin; echo "echo mine" >bin/helm; chmod +x bin/helm; PATH=bin:$PATH helm version']
  ])('does not show in %s', async ([, script], { expect }) => {
    const bare = await run(script, { PATH })
    expect(bare.output).not.toBe('')
    expect((await recorded(script)).result).toEqual(bare)
  })

  test('records calls through scripts, folders, pipes and redirections', async () => {
    const cwd = scratch()
    const secret = JSON.stringify({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'db', namespace: 'cart' },
      stringData: { login: 'cedarlantern' }
    })
    writeFileSync(join(cwd, 'secret.json'), secret)
    const script = `mkdir sub; cd sub; DO='cat ../secret.json' kustomize build . | OUT='secret/db created' sh -c 'kubectl apply -f -' >/dev/null
      ERR=refused CODE=3 kubectl scale deploy/web --replicas 2 2>/dev/null || true`
    const { calls, objects, redactor } = await recorded(script, { cwd })
    const apply = calls.find(({ verb }) => verb === 'apply').call
    expect(apply).toMatchObject({ cwd: expect.stringMatching(/sub$/), end: { exitCode: 0, stdin: secret } })
    expect(calls.find(({ verb }) => verb === 'build').call.end.stdout).toBe(secret)
    expect(calls.at(-1).call.end).toMatchObject({ exitCode: 3, stderr: 'refused\n' })
    expect(objects).toMatchObject([
      { kind: 'Secret', namespace: 'cart', name: 'db', action: 'created' },
      { kind: 'Deployment', namespace: 'shop', name: 'web', action: 'refused' }
    ])
    expect(JSON.stringify(objects)).not.toContain('cedarlantern')
    expect(redactor.text('cannot parse cedarlantern')).not.toContain('cedarlantern')
  })

  test('holds a write until its namespaces have been listed', async () => {
    const cwd = scratch()
    const seen = []
    const watch = async (_, choice, namespaces) => {
      await new Promise((done) => setTimeout(done, 300))
      seen.push({ context: choice.context, namespaces, hasRun: existsSync(join(cwd, 'ran')) })
      return { server: '', namespace: 'shop' }
    }
    const manifest = '{apiVersion: v1, kind: Service, metadata: {name: a, namespace: cart}}'
    await recorded(`kubectl get pods; echo '${manifest}' | DO='touch ran' kubectl --context eu apply -f -`, {
      cwd,
      watch
    })
    expect(seen).toEqual([{ context: 'eu', namespaces: ['cart'], hasRun: false }])
  })

  test('records calls that run side by side', async () => {
    const { objects } = await recorded('for n in $(seq 12); do OUT="job.batch/j$n created" kubectl apply & done; wait')
    expect(new Set(objects.map(({ name }) => name)).size).toBe(12)
  })

  test("records a plugin's own calls, and ends where a program looks for the next of its name", async () => {
    const { calls } = await recorded(`DO='[ "$1" != secrets ] || { shift; helm "$@"; }' helm secrets template a b`)
    expect(calls.map(({ verb }) => verb)).toEqual(['secrets', 'template'])
    const { result } = await recorded(`DO='[ $(command -v kubectl) = $0 ] && echo real || kubectl "$@"' kubectl neat`)
    expect(result.output).toBe('real\n')
  })

  test('passes on a signal that comes as soon as its program has started', async () => {
    const signalAtOnce = `const processes = require('node:child_process'), { spawn } = processes
      processes.spawn = (...args) => {
        const child = spawn(...args)
        while (!require('node:fs').existsSync('up'));
        process.kill(process.pid, 'SIGTERM')
        return child
      };`
    const before = ({ env }) => {
      const file = join(env.PATH.split(':')[0], 'wrapper.cjs')
      writeFileSync(file, signalAtOnce + readFileSync(file, 'utf8'))
    }
    const script = `DO='trap "echo term; exit 9" TERM; touch up; while :; do sleep 0.05; done' helm upgrade a b || echo $?`
    expect((await recorded(script, { before })).result.output).toBe('term\n9\n')
  })

  test('takes its program with it when it is killed', async () => {
    const script = `DO='echo $$ >pid; exec sleep 60' helm upgrade a b & until [ -s pid ]; do sleep 0.05; done; sleep 0.5; kill -9 $!
      for n in $(seq 100); do grep -qs '^State:.[RS]' /proc/$(cat pid)/status || exit 0; sleep 0.1; done; exit 1`
    expect((await recorded(script)).result.exitCode).toBe(0)
  })

  test('runs its program when the step does not answer', async () => {
    const { result, calls } = await recorded('echo in | DO=cat CODE=4 kubectl apply -f -', {
      before: (wrappers) => wrappers.stopRecording()
    })
    expect([result.output, result.exitCode, calls]).toEqual(['in\n', 4, []])
  })

  test('leaves nothing on disk, and nothing readable by others', async () => {
    const { left, mode, gone } = await recorded('echo secret | kubectl apply -f -')
    expect(left.filter((name) => /\/\d/.test(name))).toEqual([])
    expect([mode & 0o077, gone]).toEqual([0, []])
  })

  test('stands in only for a program that is installed', async () => {
    const folder = scratch()
    writeFileSync(join(folder, 'kubectl'), '', { mode: 0o755 })
    const wrappers = await installWrappers({ PATH: folder }, () => {})
    expect(readdirSync(wrappers.env.PATH.split(':')[0]).sort()).toEqual(['calls', 'kubectl', 'wrapper.cjs'])
    wrappers.remove()
  })
})
