import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { execa } from 'execa'
import { testKubeconfig } from '../cluster/with-cluster.js'
import { denyingWebhook } from './webhook.js'

export function writeFiles(folder, files = {}) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), text)
  }
}

/** Sets a case up in a namespace of its own on the cluster of TEST_KUBECONFIG, and hands it to `use`. */
export async function staged({ helm, old, files, install, command, before, clusterObjects }, use) {
  const KUBECONFIG = testKubeconfig()
  const namespace = `deploy-${randomBytes(4).toString('hex')}`
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'deploy-')))
  const PATH = helm === 3 ? `${process.env.HELM3_FOLDER}${delimiter}${process.env.PATH}` : process.env.PATH
  const webhook = clusterObjects?.includes('$WEBHOOK') ? await denyingWebhook(namespace) : undefined
  const CLOSED_PORT = await closedPort()
  const env = {
    PATH,
    KUBECONFIG,
    NS: namespace,
    CLOSED_PORT,
    ATOMIC: helm === 3 ? '--atomic' : '--rollback-on-failure',
    ...webhook?.env
  }
  const input = clusterObjects?.replace(/\$([A-Z_]+)/g, (_, name) => env[name])
  const run = (script, options) =>
    execa('bash', ['-eo', 'pipefail', '-c', `exec 2>&1; ${script}`], { cwd: folder, env, ...options })
  await run('kubectl create namespace $NS')
  try {
    writeFiles(folder, old)
    if (old) await run(install ?? command)
    if (webhook) await run(webhook.start, { input: webhook.objects })
    if (input) await run('kubectl create -f -', { input })
    writeFiles(folder, files)
    if (before) await run(before)
    return await use({ namespace, folder, run })
  } finally {
    if (input) await run('kubectl delete --ignore-not-found -f -', { input })
    await run('kubectl delete namespace $NS --wait=false --ignore-not-found')
    rmSync(folder, { recursive: true })
  }
}

async function closedPort() {
  const server = createServer()
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return String(port)
}
