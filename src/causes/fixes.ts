import type { Rollout } from '../kinds/rollout.js'
import type { Template } from '../kube/objects.js'
import { isLive, isReady } from '../kube/pods.js'
import { type FieldPath, locate, sameValue, valueAt } from '../kube/template.js'
import { type Prose, say } from '../prose.js'
import type { Scene } from './evidence.js'
import type { Command, Fault, Invocation } from './fault.js'

export interface Edit {
  path: FieldPath
  /** undefined removes the field. */
  value: unknown
}

export type Fix = Pick<Fault, 'advice' | 'commands' | 'fields'>

export function kubectl({ namespace }: { namespace: string }, ...args: (string | object)[]): Invocation {
  return ['kubectl', '-n', namespace, ...args]
}

export function resourceName({ kind, name }: { kind: string; name: string }): string {
  return `${kind.toLowerCase()}/${name}`
}

export function fix(explanation: Prose, ...steps: Invocation[]): Command {
  return { purpose: 'fix', steps, explanation }
}

export function inspect(explanation: Prose, step: Invocation): Command {
  return { purpose: 'inspect', steps: [step], explanation }
}

export function changed({ rollout, good }: Scene, path: FieldPath): boolean {
  return Boolean(good) && !sameValue(valueAt(good?.template, path), valueAt(rollout.template, path))
}

/** Edits that put back those of the fields that this revision changed. */
export function restore(scene: Scene, paths: readonly FieldPath[]): Edit[] {
  return paths
    .filter((path) => changed(scene, path))
    .map((path) => ({ path, value: valueAt(scene.good?.template, path) }))
}

/** The advice with its patch, or nothing if there is nothing to edit. */
export function patch(scene: Scene, edits: readonly Edit[], advice: Prose, explanation: Prose): Fix | undefined {
  if (!edits.length) return undefined
  return { advice, commands: patchTemplate(scene.rollout, edits, explanation), fields: edits.map(({ path }) => path) }
}

/** The commonest remedy: the fields that changed go back to what last worked. `what` names them. */
export function restoreFields(scene: Scene, paths: readonly FieldPath[], what: Prose): Fix | undefined {
  const advice = say`Put ${what} back as in the last good revision.`
  return patch(scene, restore(scene, paths), advice, say`Restores ${what}, and keeps the rest of this deploy.`)
}

/** None for a Job, whose template can't change, or for a container that the template doesn't hold. */
function patchTemplate(rollout: Rollout, edits: readonly Edit[], explanation: Prose): Command[] {
  const inContainer = ({ path }: Edit): boolean => /^(init)?containers$/i.test(path[1] ?? '')
  const foreign = edits.some((edit) => inContainer(edit) && !valueAt(rollout.template, edit.path.slice(0, 3)))
  if (rollout.job || foreign) return []
  const patch = kubectl(
    rollout,
    'patch',
    resourceName(rollout),
    '--type=json',
    '-p',
    operationsFor(rollout.template, edits)
  )
  return [fix(explanation, patch, ...replaceBrokenPods(rollout))]
}

/** A StatefulSet waits for a broken pod for ever, even after its template is mended. */
export function replaceBrokenPods(rollout: Rollout): Invocation[] {
  const { workload } = rollout
  if (workload.kind !== 'StatefulSet') return []
  if (workload.spec.podManagementPolicy === 'Parallel' && workload.spec.updateStrategy?.type !== 'OnDelete') return []
  const broken = rollout.newPods.filter((pod) => isLive(pod) && !isReady(pod)).map((pod) => pod.metadata.name)
  return broken.length ? [kubectl(rollout, 'delete', 'pod', ...broken)] : []
}

/** JSON Patch. Each edit is also made to a copy, so that the next finds the parents that it added. */
function operationsFor(template: Template, edits: readonly Edit[]): object[] {
  const draft = structuredClone(template)
  return edits.flatMap(({ path, value }): object[] => {
    const keys: string[] = []
    let parent = draft as unknown as Record<string, unknown>
    for (const [depth, step] of path.entries()) {
      const key = locate(parent, step)
      if (key !== undefined && depth < path.length - 1) {
        keys.push(key)
        parent = parent[key] as Record<string, unknown>
        continue
      }
      const pointer = (last: string): string =>
        ['/spec/template', ...[...keys, last].map((each) => each.replaceAll('~', '~0').replaceAll('/', '~1'))].join('/')
      if (value === undefined) {
        if (key === undefined) return []
        if (Array.isArray(parent)) parent.splice(Number(key), 1)
        else delete parent[key]
        return [{ op: 'remove', path: pointer(key) }]
      }
      const nested = path.slice(depth + 1).reduceRight((inner: unknown, name) => ({ [name]: inner }), value)
      const appended = key === undefined && Array.isArray(parent)
      parent[key ?? (appended ? String(parent.length) : step)] = structuredClone(nested)
      return [
        { op: key === undefined ? 'add' : 'replace', path: pointer(key ?? (appended ? '-' : step)), value: nested }
      ]
    }
    return []
  })
}

/** Adds an item to a list that may not exist yet. */
export function append(scene: Scene, list: FieldPath, item: { name: string }): Edit {
  return valueAt(scene.rollout.template, list)
    ? { path: [...list, item.name], value: item }
    : { path: list, value: [item] }
}

/** For a new pod that can't run beside the old one which it is to replace. */
export function withoutSurge(scene: Scene, alternative: Prose, ...after: Invocation[]): Fix | undefined {
  const { rollout } = scene
  const placed = (pods: Rollout['oldPods']): number => pods.filter((pod) => isLive(pod) && pod.spec.nodeName).length
  // If even the replicas don't all fit, stopping one first only makes it worse.
  const onlySurgeLacksRoom =
    placed(rollout.oldPods) > 0 && placed(rollout.oldPods) + placed(rollout.newPods) >= rollout.desired
  if (!rollout.needsSurge || !onlySurgeLacksRoom) return undefined
  const strategy = { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } }
  const spec = rollout.kind === 'Deployment' ? { strategy } : { updateStrategy: strategy }
  const cost =
    rollout.desired > 1
      ? say`The cost: ${rollout.desired - 1} of ${rollout.desired} pods serve during each rollout.`
      : say`The cost: with one replica, downtime until the new pod is ready.`
  return {
    advice: say`Set ${'maxSurge: 0'} and ${'maxUnavailable: 1'}, so that an old pod stops first. ${cost} Or ${alternative}.`,
    commands: [
      fix(
        say`Stops an old pod before each new one starts. ${cost}`,
        kubectl(rollout, 'patch', resourceName(rollout), '-p', { spec }),
        ...after
      )
    ]
  }
}

/** A ReplicaSet that was refused many times waits minutes before it tries again; a new one doesn't. */
export function retryCreation(rollout: Rollout): Invocation[] {
  return rollout.kind === 'Deployment' ? [kubectl(rollout, 'rollout', 'restart', resourceName(rollout))] : []
}
