import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { writeFiles } from '../deploy/stage.js'

export const LAB = process.env.LAB_HOME ?? join(tmpdir(), 'rollout-lab')
const list = (items) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items })

const kubectl = (flags) => ({
  files: (items) => ({ 'all.json': list(items) }),
  command: `kubectl apply ${flags} -n $NS -f all.json`
})

const helm = (folder) => ({
  files: (items) => ({
    'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
    'chart/templates/all.yaml': items.map((item) => JSON.stringify(item)).join('\n---\n')
  }),
  folder: join(LAB, folder, 'bin'),
  command: 'helm upgrade --install shop ./chart -n $NS'
})

export const terraform = (resources) => ({
  files: (items, namespace) => ({
    'main.tf.json': JSON.stringify({
      terraform: { required_providers: { kubernetes: { source: 'registry.terraform.io/hashicorp/kubernetes' } } },
      resource: resources(items, namespace)
    })
  }),
  folder: join(LAB, 'deploy-tools', 'bin'),
  command: `export KUBE_CONFIG_PATH=$KUBECONFIG; tofu init -plugin-dir=${join(LAB, 'tf-provider', 'plugins')} && tofu apply -auto-approve`
})

/** The ways to deploy: the files that each makes of a list of objects, and its command. */
export const TOOLS = {
  'client-side apply': kubectl(''),
  'server-side apply': kubectl('--server-side'),
  'Helm 3': helm('helm3'),
  'Helm 4': helm('helm'),
  Terraform: terraform((items, namespace) => ({
    kubernetes_manifest: Object.fromEntries(
      items.map((item) => [item.kind, { manifest: { ...item, metadata: { ...item.metadata, namespace } } }])
    )
  }))
}

/** Writes the tool's files, and gives the environment for its command. */
export function prepare(space, { files, folder }, items) {
  writeFiles(space.folder, files(items, space.namespace))
  return { PATH: [folder ?? [], process.env.PATH].flat().join(':'), HOME: space.folder, NS: space.namespace }
}

export function inFolder(space, env, script) {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`)
  return space.must('env', ['-C', space.folder, ...variables, 'bash', '--norc', '-ec', script])
}
