// Constructed: logs that are huge, or not yet whole when they are first read.
import { describe, expect, test } from 'vitest'
import { EPOCH } from './model/kubelet.js'
import { play } from './model/play.js'
import { startKubernetes, stateOf } from './support/kubernetes.js'
import { runCli, scratch } from './support/process.js'
import { recorded, withLog } from './support/recordings.js'

const ERROR = 'FATAL: the ledger is locked'

describe.concurrent('a large log', () => {
  const words = (bytes) => 'lorem ipsum '.repeat(bytes / 12)

  test.for([
    ['of many wide lines', `${`${words(3000)}\n`.repeat(1500)}${ERROR}\n`],
    ['with a line of 5 MB before the error', `starting\n${words(5e6)}\n${ERROR}\n`],
    ['that is one line of 5 MB', `${words(5e6)}${ERROR}\n`]
  ])('%s keeps its end, in a small report that says what was cut', async ([, log], { expect, onTestFinished }) => {
    const kubernetes = await startKubernetes(stateOf(withLog(recorded('diagnosed-once'), log)))
    onTestFinished(kubernetes.stop)
    const { stdout } = await runCli(['web', '--kubeconfig', kubernetes.kubeconfig, '--grace=0', '-o', 'json'], {
      env: { HOME: scratch() }
    })
    const [{ findings, logs }] = JSON.parse(stdout).workloads
    expect(findings[0].evidence[0].text).toContain(ERROR)
    expect(logs[0].lines.at(-1)).toContain(ERROR)
    expect(logs[0].lines.join('\n')).toMatch(/\d+ (bytes are|characters) left out/)
    expect(stdout.length).toBeLessThan(100_000)
  })
})

describe('a log that lacks its last lines just after the exit', () => {
  test('is read again before a verdict', async () => {
    let reads = 0
    const log = () => (reads++ ? `starting\n${ERROR}\n` : 'starting\n')
    const { report } = await play({ app: 'crashing', first: true, inputs: { grace: '0' }, log })
    expect(report.headline).toContain('the ledger is locked')
  })

  test('is read again a moment later', async () => {
    const log = ({ now, pods: [{ exits }] }) =>
      EPOCH + now * 1000 - Date.parse(exits.at(-1)?.finishedAt) >= 2000 ? `starting\n${ERROR}\n` : 'starting\n'
    const { report } = await play({ app: 'crashing', first: true, inputs: { timeout: '14s' }, log })
    expect(report.headline).toContain('the ledger is locked')
  })
})
