import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:https'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { json } from 'node:stream/consumers'
import { execa } from 'execa'
import { generate } from 'selfsigned'

export function writeFiles(folder, files = {}) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), text)
  }
}

/** Sets a case up in a namespace of its own on the cluster of KUBECONFIG, and hands it to `use`. */
export async function staged({ helm, old, files, install, command, before, clusterObjects }, use) {
  const namespace = `deploy-${randomBytes(4).toString('hex')}`
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'deploy-')))
  const PATH = helm === 3 ? `${process.env.HELM3_FOLDER}${delimiter}${process.env.PATH}` : process.env.PATH
  const webhook = clusterObjects?.includes('$WEBHOOK') ? await denyingWebhook() : undefined
  const env = { PATH, NS: namespace, ATOMIC: helm === 3 ? '--atomic' : '--rollback-on-failure', ...webhook?.env }
  const input = clusterObjects?.replace(/\$([A-Z_]+)/g, (_, name) => env[name])
  const run = (script, options) =>
    execa('bash', ['-eo', 'pipefail', '-c', `exec 2>&1; ${script}`], { cwd: folder, env, ...options })
  await run('kubectl create namespace $NS')
  try {
    writeFiles(folder, old)
    if (old) await run(install ?? command)
    if (input) await run('kubectl create -f -', { input })
    writeFiles(folder, files)
    if (before) await run(before)
    return await use({ namespace, folder, run })
  } finally {
    if (input) await run('kubectl delete --ignore-not-found -f -', { input })
    await run('kubectl delete namespace $NS --wait=false')
    webhook?.server.close().closeAllConnections()
    rmSync(folder, { recursive: true })
  }
}

/** On the loopback address, so the API server must run on this machine, as the lab's does. */
async function denyingWebhook() {
  const extensions = [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }]
  const { cert, private: key } = await generate(undefined, { algorithm: 'sha256', extensions })
  const server = createServer({ cert, key }, async (incoming, outgoing) => {
    const { apiVersion, kind, request } = await json(incoming)
    const message = '\n\nsigned-images:\n  the image registry.test/app:v2 has no signature'
    outgoing.end(
      JSON.stringify({ apiVersion, kind, response: { uid: request.uid, allowed: false, status: { message } } })
    )
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return { server, env: { WEBHOOK_URL: `https://127.0.0.1:${server.address().port}`, WEBHOOK_CA: btoa(cert) } }
}
