import { commandsOf } from '../kinds/kinds.js'
import type { Workload } from '../kinds/workload.js'
import type { Invocation } from '../kube/kubectl.js'
import type { Pod, Template } from '../kube/objects.js'
import { isLive } from '../kube/pods.js'
import { type FieldPath, locate, sameValue, valueAt } from '../kube/template.js'
import { type Prose, say } from '../prose.js'
import type { ContainerEvidence, Evidence } from './evidence.js'
import type { Command, Fault } from './fault.js'

export interface Edit {
  path: FieldPath
  /** undefined removes the field. */
  value: unknown
}

export type Fix = Pick<Fault, 'advice' | 'commands' | 'fields'>

export function fixCommand(explanation: Prose, ...steps: Invocation[]): Command {
  return { purpose: 'fix', steps, explanation }
}

export function inspect(explanation: Prose, step: Invocation): Command {
  return { purpose: 'inspect', steps: [step], explanation }
}

export function changed({ workload, good }: Evidence, path: FieldPath): boolean {
  return Boolean(good) && !sameValue(valueAt(good?.template, path), valueAt(workload.template, path))
}

/** Edits that put back those of the fields that this revision changed. */
export function restore(evidence: Evidence, paths: readonly FieldPath[]): Edit[] {
  return paths
    .filter((path) => changed(evidence, path))
    .map((path) => ({ path, value: valueAt(evidence.good?.template, path) }))
}

/** The advice with its patch, or nothing if there is nothing to edit. */
export function patch(evidence: Evidence, edits: readonly Edit[], advice: Prose, explanation: Prose): Fix | undefined {
  if (!edits.length) return undefined
  return {
    advice,
    commands: patchTemplate(evidence.workload, edits, explanation),
    fields: edits.map(({ path }) => path)
  }
}

/** The commonest remedy: the fields that changed go back to what last worked. `what` names them. */
export function restoreFields(evidence: Evidence, paths: readonly FieldPath[], what: Prose): Fix | undefined {
  const advice = say`Restore ${what} from the last good revision.`
  return patch(evidence, restore(evidence, paths), advice, say`Restores ${what}, and keeps the rest of this deploy.`)
}

/** None where the kind's template can't change, or for a container that the template doesn't hold. */
function patchTemplate(workload: Workload, edits: readonly Edit[], explanation: Prose): Command[] {
  const inContainer = ({ path }: Edit): boolean => /^(init)?containers$/i.test(path[1] ?? '')
  const injected = edits.some((edit) => inContainer(edit) && !valueAt(workload.template, edit.path.slice(0, 3)))
  const operations = injected ? [] : operationsFor(workload.written ?? workload.template, edits)
  const steps = operations.length ? commandsOf(workload).patchTemplate?.(operations) : undefined
  return steps ? [fixCommand(explanation, ...steps)] : []
}

/** For operations that move or copy a value, and so don't show it. `pointer` is empty for a field that is not there. */
export function patchInPlace(
  { workload, injected }: ContainerEvidence,
  explanation: Prose,
  operations: (pointer: (path: FieldPath) => string) => object[]
): Command[] {
  const template = workload.written ?? workload.template
  const pointer = (path: FieldPath): string => {
    const keys = path.map((step, depth) => locate(valueAt(template, path.slice(0, depth)), step))
    return keys.includes(undefined) ? '' : ['/spec/template', ...keys].join('/')
  }
  const steps = injected ? undefined : commandsOf(workload).patchTemplate?.(operations(pointer))
  return steps ? [fixCommand(explanation, ...steps)] : []
}

/** JSON Patch. Each edit is also made to a copy of its path, so that the next finds the parents that it added. */
function operationsFor(template: Template, edits: readonly Edit[]): object[] {
  const draft = { ...template }
  return edits.flatMap(({ path, value }): object[] => {
    const keys: string[] = []
    let parent = draft as unknown as Record<string, unknown>
    for (const [depth, step] of path.entries()) {
      const key = locate(parent, step)
      if (key !== undefined && depth < path.length - 1) {
        keys.push(key)
        const child = parent[key] as object
        parent[key] = Array.isArray(child) ? [...child] : { ...child }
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
      parent[key ?? (appended ? String(parent.length) : step)] = nested
      return [
        { op: key === undefined ? 'add' : 'replace', path: pointer(key ?? (appended ? '-' : step)), value: nested }
      ]
    }
    return []
  })
}

/** Adds an item to a list that may not exist yet. */
export function append(evidence: Evidence, list: FieldPath, item: { name: string }): Edit {
  return valueAt(evidence.workload.template, list)
    ? { path: [...list, item.name], value: item }
    : { path: list, value: [item] }
}

/** For a new pod that can't run beside the old one which it is to replace. */
export function withoutSurge(evidence: Evidence, alternative: Prose, ...after: Invocation[]): Fix | undefined {
  const { workload } = evidence
  const placed = (pods: readonly Pod[]): number => pods.filter((pod) => isLive(pod) && pod.spec.nodeName).length
  // If even the replicas don't all fit, stopping one first only makes it worse.
  const onlySurgeLacksRoom =
    placed(workload.oldPods) > 0 && placed(workload.oldPods) + placed(workload.newPods) >= workload.desired
  const step = onlySurgeLacksRoom && commandsOf(workload).withoutSurge
  if (!step) return undefined
  const cost =
    workload.desired > 1
      ? say`The cost: ${workload.desired - 1} of ${workload.desired} pods serve during each rollout.`
      : say`The cost: with one replica, downtime until the new pod is ready.`
  return {
    advice: say`Set ${'maxSurge: 0'} and ${'maxUnavailable: 1'}, so that an old pod stops first. ${cost} Or ${alternative}.`,
    commands: [fixCommand(say`Stops an old pod before each new one starts. ${cost}`, step, ...after)]
  }
}

export function retryCreation(workload: Workload): Invocation[] {
  const step = commandsOf(workload).retryCreation
  return step ? [step] : []
}

export function listRevisions(workload: Workload): Command[] {
  const step = commandsOf(workload).listRevisions
  return step ? [inspect(say`Lists the revisions.`, step)] : []
}
