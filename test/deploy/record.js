// Records what the real tools print, into test/samples/deploy. Needs TEST_KUBECONFIG of the lab, and kubectl,
// kustomize and Helm 4 on the PATH.
//   HELM3_FOLDER=<folder that holds Helm 3> node test/deploy/record.js [pattern of case names]
import { writeFileSync } from 'node:fs'
import { cases } from './cases.js'
import { staged } from './stage.js'

const AT_ONCE = 4
const queue = cases.filter(({ name }) => new RegExp(process.argv[2] ?? '').test(name))

async function record({ name, command, cause }, { namespace, folder, run }) {
  const { exitCode, stdout } = await run(command, { reject: false, stripFinalNewline: false })
  if (Boolean(exitCode) !== Boolean(cause)) throw new Error(`Unexpected exit code ${exitCode}:\n${stdout}`)
  const output = stdout.replaceAll(namespace, 'shop').replaceAll(folder, '/home/runner/shop')
  writeFileSync(new URL(`../samples/deploy/${name}.txt`, import.meta.url), `exit code ${exitCode}\n${output}`)
}

async function work() {
  for (let next = queue.shift(); next; next = queue.shift()) {
    const { name } = next
    await staged(next, record.bind(null, next)).catch((error) => {
      console.error(`${name}: ${error.message}`)
      process.exitCode = 1
    })
  }
}

await Promise.all(Array.from({ length: AT_ONCE }, work))
