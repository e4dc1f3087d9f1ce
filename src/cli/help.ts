import { FLAGS } from './flags.js'

const INDENT = ' '.repeat(8)
const WIDTH = 72

export function helpText(): string {
  const flags = FLAGS.filter(([name]) => name !== 'workloads').map(([name, { short, form, description, ...input }]) => {
    const fallback = input.default ?? input.derived
    const text = `${description.replaceAll('`', '')}.${fallback ? ` Default: ${fallback}.` : ''}`
    const lines = text.match(new RegExp(`\\S.{0,${WIDTH - 1}}(?=\\s|$)`, 'g')) ?? []
    return `  ${short ? `-${short}, ` : ''}--${name}${form ? ` ${form}` : ''}\n${lines.map((line) => INDENT + line).join('\n')}`
  })
  return `Follows a Kubernetes rollout and, when it fails, names the cause and the fix.

Usage: rollout-doctor [WORKLOAD...] [flags] [-- COMMAND...]
       kubectl rollout-doctor [WORKLOAD...] [flags] [-- COMMAND...]

  rollout-doctor -n shop -- kubectl apply -k overlays/prod
  rollout-doctor deploy/web -n shop --timeout 2m
  rollout-doctor -f k8s/ --output json
  rollout-doctor --helm-release shop --wait=false

A WORKLOAD is web, deploy/web, sts/db, ds/agent or job/migrate. With no target,
what the COMMAND changes is followed. With neither, every Deployment,
StatefulSet, DaemonSet and Argo Rollout in the namespace is.

${flags.join('\n')}

Progress and the command's output go to stderr, and the report to stdout.
Exit code: 0 succeeded, 2 error, 130 cancelled, 1 any other status.
`
}
