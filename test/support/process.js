import { spawn } from 'node:child_process'
import { mkdtempSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))
export const BUNDLE = join(ROOT, 'dist', 'index.js')

export const scratch = () => mkdtempSync(join(process.env.TEST_SCRATCH ?? tmpdir(), 'test-'))

/** Resolves when the program ends, whatever its exit code. `onOutput` gets all that it has printed so far, and the child. */
export function run(program, args, { input = '', onOutput, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, options)
    const printed = { stdout: '', stderr: '' }
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        printed[name] += text
        onOutput?.(printed.stdout + printed.stderr, child)
      })
    }
    child.on('error', reject).on('close', (code) => resolve({ code, ...printed, endedAt: performance.now() }))
    child.stdin.on('error', () => {}).end(input)
  })
}

export const runCli = (args, options) => run(process.execPath, [BUNDLE, ...args], options)

export const asFlags = (inputs = {}) => Object.entries(inputs).map(([name, value]) => `--${name}=${value}`)
