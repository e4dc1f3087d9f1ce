import { execFileSync } from 'node:child_process'
import { delimiter, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'

const LAB = fileURLToPath(new URL('lab', import.meta.url))

/** The cluster that `withCluster` chose. Without one, kubectl would use the current context. */
export function testKubeconfig() {
  const { TEST_KUBECONFIG } = process.env
  if (!TEST_KUBECONFIG)
    throw new Error('Run these with npm run test:cluster, or set TEST_KUBECONFIG to a throwaway cluster.')
  return TEST_KUBECONFIG
}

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
