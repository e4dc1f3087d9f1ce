import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { dirname, join } from 'node:path'
import { pipeline } from 'node:stream'
import { deployWithArgoCd } from '../scenarios/repository.js'
import { LAB } from './deploy-tools.js'

/**
 * Deploys the files with the Application `shop`, and lets the space's account follow it. Gives the environment in
 * which the real `argocd` reaches the lab's API server.
 */
export async function openApplication(space, files, { manual = false } = {}) {
  await deployWithArgoCd(space, files)
  await space.grant('view')
  await space.kubectl('create', 'role', 'apps', '--verb=list,watch', '--resource=applications.argoproj.io')
  await space.kubectl('create', 'rolebinding', 'apps', '--role=apps', `--serviceaccount=${space.namespace}:default`)
  if (manual) await space.kubectl('patch', 'application/shop', '--type=merge', '-p', '{"spec":{"syncPolicy":null}}')

  const socket = join(dirname(space.env.KUBECONFIG), 'argocd', 'server.sock')
  const relay = createServer((client) => pipeline(client, connect(socket), client, () => {}))
  await once(relay.listen(0, '127.0.0.1'), 'listening')
  space.onFinished(() => void relay.close())
  return {
    PATH: `${join(LAB, 'argocd', 'bin')}:${process.env.PATH}`,
    HOME: space.folder,
    KUBECONFIG: space.kubeconfig,
    ARGOCD_SERVER: `127.0.0.1:${relay.address().port}`,
    ARGOCD_OPTS: '--plaintext'
  }
}
