// npm run test:cluster -- [--short] [--only PATTERN] [--record] [--kubeconfig FILE]
import { spawnSync } from 'node:child_process'
import { parseArgs } from 'node:util'
import { withCluster } from './with-cluster.js'

const { values } = parseArgs({
  options: {
    short: { type: 'boolean' },
    record: { type: 'boolean' },
    only: { type: 'string' },
    kubeconfig: { type: 'string' }
  }
})

process.exitCode = await withCluster(values.kubeconfig, (cluster) => {
  const env = {
    ...process.env,
    ...cluster,
    ...(values.short && { TEST_SHORT: '1' }),
    ...(values.record && { TEST_RECORD: '1' })
  }
  const args = [
    'node_modules/vitest/vitest.mjs',
    'run',
    '--config',
    'test/cluster/vitest.config.ts',
    ...(values.only ? ['-t', values.only] : [])
  ]
  return spawnSync(process.execPath, args, { env, stdio: 'inherit' }).status ?? 1
})
