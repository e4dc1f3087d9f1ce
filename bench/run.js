// npm run bench -- [--only lab|logs|scale] [--kubeconfig FILE]
// Writes the tables of docs/performance.md, and exits 1 if a target is missed.
import { readFileSync, writeFileSync } from 'node:fs'
import { cpus } from 'node:os'
import { parseArgs } from 'node:util'
import { withCluster } from '../test/cluster/with-cluster.js'
import { atScale } from './at-scale.js'
import { besideKubectl } from './beside-kubectl.js'
import { readingLogs } from './logs.js'

const PAGE = 'docs/performance.md'
const { values } = parseArgs({ options: { only: { type: 'string' }, kubeconfig: { type: 'string' } } })

const PARTS = {
  lab: () =>
    withCluster(values.kubeconfig, (cluster) => {
      Object.assign(process.env, cluster)
      return besideKubectl()
    }),
  logs: readingLogs,
  scale: atScale
}

for (const [name, measure] of Object.entries(PARTS).filter(([each]) => (values.only ?? each) === each)) {
  const rows = await measure()
  const lines = rows.map(
    ({ measure, target, result, met }) => `| ${measure} | ${target} | ${result}${met ? '' : ' (**missed**)'} |`
  )
  const machine = `Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0].model.trim()}.`
  const table = ['| Measure | Target | Result |', '| --- | --- | --- |', ...lines, '', machine].join('\n')
  console.log(table)
  writeFileSync(
    PAGE,
    readFileSync(PAGE, 'utf8').replace(
      new RegExp(`(?<=<!-- measured: ${name} -->\n)[^]*?(?=<!-- end -->)`),
      () => `${table}\n`
    )
  )
  if (rows.some(({ met }) => !met)) process.exitCode = 1
}
