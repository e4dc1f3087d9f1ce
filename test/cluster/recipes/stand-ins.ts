// What the recipes use from others. Each does only what the recipe relies on.
import { cpSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { stringify } from 'yaml'
import { ACTION } from '../../../scripts/recipes.js'
import { ROOT, scratch } from '../../support/process.js'

const GIT_ADDRESS = 'git+https://github.com/OWNER/rollout-doctor.git#v1'

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 })
  }
}

const program = (script: string) => `#!/bin/bash\nset -eu\n${script}\n`
const action = (run: string) => ({
  'action.yml': stringify({ name: 'Stand-in', runs: { using: 'composite', steps: [{ shell: 'bash', run }] } })
})

/** Gives a folder of programs for the PATH, and the folder of each repository that a workflow may name in `uses`. */
export function writeStandIns(kubeconfig: string, deployCommand: string) {
  const folder = scratch()
  const product = join(folder, 'product')
  for (const file of ['action.yml', 'package.json', 'dist'])
    cpSync(join(ROOT, file), join(product, file), { recursive: true })

  // As in a cloud, the kubeconfig holds no credential: its plugin has one only after the log-in step.
  const config = JSON.parse(kubeconfig)
  const credential = { apiVersion: 'client.authentication.k8s.io/v1beta1', kind: 'ExecCredential' }
  const logIn = action(`echo CLOUD_TOKEN=${config.users[0].user.token} >>"$GITHUB_ENV"`)
  config.users[0].user = { exec: { apiVersion: credential.apiVersion, command: 'cloud-token' } }
  const cloudConfig = join(folder, 'cloud-kubeconfig')
  const writeKubeconfig = program(`install -D -m 600 ${cloudConfig} ~/.kube/config`)
  writeFiles(folder, {
    'cloud-kubeconfig': JSON.stringify(config),
    'bin/cloud-token': program(`printf '${JSON.stringify({ ...credential, status: { token: '%s' } })}' "$CLOUD_TOKEN"`),
    'bin/aws': writeKubeconfig,
    'bin/az': writeKubeconfig,
    'bin/kubelogin': program('test -f ~/.kube/config'),
    'bin/npm': program(`PATH=\${PATH#*:} exec npm "\${@/'${GIT_ADDRESS}'/${product}}"`)
  })

  const deployJob = { 'runs-on': 'ubuntu-latest', steps: [{ run: deployCommand }] }
  const others = {
    'aws-actions/configure-aws-credentials@v5': logIn,
    'google-github-actions/auth@v3': logIn,
    'google-github-actions/get-gke-credentials@v3': action(`echo KUBECONFIG=${cloudConfig} >>"$GITHUB_ENV"`),
    'azure/login@v2': logIn,
    'azure/use-kubelogin@v1': action('command -v kubelogin'),
    'OWNER/pipelines@v1': {
      '.github/workflows/deploy.yml': stringify({ on: 'workflow_call', jobs: { apply: deployJob } })
    }
  }
  const repositories = { [ACTION]: product }
  for (const [name, files] of Object.entries(others)) {
    repositories[name] = join(folder, name)
    writeFiles(repositories[name], files)
  }
  return { programs: join(folder, 'bin'), repositories }
}
