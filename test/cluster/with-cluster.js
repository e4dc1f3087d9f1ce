import { execFileSync } from 'node:child_process'
import { delimiter, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'

const LAB = fileURLToPath(new URL('lab', import.meta.url))

/** Never the current context: either the kubeconfig that was given, or a lab that is started here and stopped after. */
export async function withCluster(kubeconfig, work) {
  if (kubeconfig) return work({ TEST_KUBECONFIG: resolve(kubeconfig) })
  const lab = (command) => execFileSync(LAB, [command], { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] })
  // Ctrl-C ends the children; this process lives on to stop the lab.
  process.on('SIGINT', () => {})
  try {
    const [, config, programs] = /KUBECONFIG=(\S+) PATH=\$PATH:(\S+)/.exec(lab('up'))
    return await work({ TEST_KUBECONFIG: config, PATH: `${programs}${delimiter}${process.env.PATH}` })
  } finally {
    lab('down')
  }
}
