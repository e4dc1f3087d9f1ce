// Takes a scenario up to its pull request: v1 runs, and what it would deploy is only in files.
import { writeFiles } from '../deploy/stage.js'
import { object, workload } from '../scenarios/build.js'
import { commit } from '../scenarios/repository.js'
import { deploy } from './space.js'

const DEPLOYS = /^(?:kubectl (?:-n \$NS )?apply|helm (?:upgrade|install)) /
const DELETES = /^kubectl delete .*--wait=false (.*)/
const RBAC = 'rbac.authorization.k8s.io'

/** Resolves to the `script` that `check` must refuse, and the `plain` calls that it must take. Either may be absent. */
export async function beforeTheMerge(scenario, space) {
  const { command, committed, helm } = scenario
  if (committed) {
    await deploy({ earlierStep: 'true' }, space)
    await commit(space, { 'web.yaml': workload(), ...committed })
    return { script: command, plain: `kubectl apply ${committed['kustomization.yaml'] ? '-k' : '-f'} k8s` }
  }
  if (command) {
    await deploy(scenario, space)
    return callsOf(command, space)
  }
  // With an earlier step, v2 is written to files and not applied.
  await deploy({ ...scenario, earlierStep: 'true', beforeStep: undefined }, space)
  if (helm) return callsOf(scenario.earlierStep, space)
  const items = await appliedLater(scenario, space)
  writeFiles(space.folder, { 'later.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items }, undefined, 2) })
  return { plain: `kubectl apply -f web.json${items.length ? ' -f later.json' : ''}` }
}

async function callsOf(command, space) {
  const calls = command.split(/ *(?:;|\|\|) */)
  const first = calls.findIndex((call) => DEPLOYS.test(call))
  const deploys = calls
    .filter((call, index) => DEPLOYS.test(call) || (first >= 0 && index > first && call.includes(' set image ')))
    .map((call) => call.replace(' 2>/dev/null', ''))
  const gone = calls.flatMap((call) => DELETES.exec(call)?.[1].split(' ') ?? [])
  const plain = [...deploys, ...(gone.length ? [await droppedFromAChart(gone, space)] : [])].join('\n')
  return plain === command ? { plain } : { script: command, plain }
}

/** Only Helm deletes in a plain call. So the objects get the marks of a release whose chart no longer has them. */
async function droppedFromAChart(objects, { kubectl, namespace, folder }) {
  await kubectl('label', ...objects, 'app.kubernetes.io/managed-by=Helm')
  await kubectl('annotate', ...objects, 'meta.helm.sh/release-name=old', `meta.helm.sh/release-namespace=${namespace}`)
  writeFiles(folder, { 'empty/Chart.yaml': 'apiVersion: v2\nname: empty\nversion: 1.0.0\n' })
  return 'helm upgrade --install old ./empty -n $NS'
}

/** The manifests that follow v2, before the step or beside it, up to the first look at what the deploy did. */
async function appliedLater({ beforeStep, during }, space) {
  const items = []
  const looked = new Error('Nothing is deployed yet.')
  const nothing = async () => ''
  const noting = {
    ...space,
    kubectl: nothing,
    sleep: nothing,
    push: nothing,
    get: () => Promise.reject(looked),
    apply: async (...more) => items.push(...more)
  }
  try {
    for (const act of [beforeStep, during]) await act?.(noting)
  } catch (error) {
    if (error !== looked) throw error
  }
  return items
}

export function mayListNodes({ tag, namespace, applyToCluster }) {
  const name = `${tag}-nodes`
  const subjects = [{ kind: 'ServiceAccount', name: 'default', namespace }]
  const roleRef = { apiGroup: RBAC, kind: 'ClusterRole', name }
  return applyToCluster(
    object('ClusterRole', name, { rules: [{ apiGroups: [''], resources: ['nodes'], verbs: ['list'] }] }, `${RBAC}/v1`),
    object('ClusterRoleBinding', name, { roleRef, subjects }, `${RBAC}/v1`)
  )
}
