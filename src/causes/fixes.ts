import { type Command, type Fix, inspect, patchCommand } from '../fix/command.js'
import { type Change, changeTo, editOf, templateEdit } from '../fix/edit.js'
import { commandsOf } from '../kinds/kinds.js'
import type { Workload } from '../kinds/workload.js'
import type { Pod } from '../kube/objects.js'
import { isLive } from '../kube/pods.js'
import { type FieldPath, sameValue, stepOf, valueAt } from '../kube/template.js'
import { type Prose, say } from '../prose.js'
import type { Evidence, SpecEvidence } from './evidence.js'

/** What a field of the pod template should hold. An undefined value removes it. */
export type Wanted = { path: FieldPath } & ({ value: unknown } | { change: Change })

export function changed({ workload, good }: SpecEvidence, path: FieldPath): boolean {
  return Boolean(good) && !sameValue(valueAt(good?.template, path), valueAt(workload.template, path))
}

/** The deprecated `serviceAccount` follows it. */
export const ACCOUNT_FIELD: FieldPath = ['spec', 'serviceAccountName']

/** Puts back those of the fields that this revision changed. The server would keep a service account that is only removed. */
export function restore(evidence: SpecEvidence, paths: readonly FieldPath[]): Wanted[] {
  return paths
    .filter((path) => changed(evidence, path))
    .map((path) => ({
      path,
      value: valueAt(evidence.good?.template, path) ?? (sameValue(path, ACCOUNT_FIELD) ? 'default' : undefined)
    }))
}

/** The advice with its edits of the pod template, or nothing if there is nothing to edit. */
export function patch(
  { workload }: SpecEvidence,
  wanted: readonly Wanted[],
  advice: Prose,
  explanation: Prose
): Fix | undefined {
  if (!wanted.length) return undefined
  const fields = wanted.map(({ path }) => path)
  const isInjected = (path: FieldPath): boolean =>
    /^(init)?containers$/i.test(path[1] ?? '') && !valueAt(workload.template, path.slice(0, 3))
  if (fields.some(isInjected)) return { advice, fields, edits: [], commands: [] }
  const edits = wanted.map((each) =>
    templateEdit(workload, each.path, 'change' in each ? each.change : changeTo(each.value))
  )
  return { advice, fields, edits, commands: [patchCommand(explanation)] }
}

/** The commonest remedy: the fields that changed go back to what last worked. `what` names them. */
export function restoreFields(evidence: SpecEvidence, paths: readonly FieldPath[], what: Prose): Fix | undefined {
  const advice = say`Restore ${what} from the last good revision.`
  return patch(evidence, restore(evidence, paths), advice, say`Restores ${what}, and keeps the rest of this deploy.`)
}

/** Adds an item to a list that may not exist yet, or replaces the item of that name. */
export function append(list: FieldPath, item: { name: string }): Wanted {
  return { path: [...list, stepOf(item, 0)], value: item }
}

/** Marks a fix whose values come from the app's log. */
export function withLogText({ commands = [], edits = [] }: Fix, fromLog: boolean | undefined): Fix {
  return {
    commands: commands.map((command) => ({ ...command, fromLog })),
    edits: edits.map((edit) => ({ ...edit, fromLog }))
  }
}

/** For a new pod that can't run beside the old one which it is to replace. */
export function withoutSurge(evidence: Evidence, alternative: Prose, retries = false): Fix | undefined {
  const { workload } = evidence
  const placed = (pods: readonly Pod[]): number => pods.filter((pod) => isLive(pod) && pod.spec.nodeName).length
  // If even the replicas don't all fit, stopping one first only makes it worse.
  const onlySurgeLacksRoom =
    placed(workload.oldPods) > 0 && placed(workload.oldPods) + placed(workload.newPods) >= workload.desired
  const settings = onlySurgeLacksRoom && commandsOf(workload).surgeSettings
  if (!settings) return undefined
  const cost =
    workload.desired > 1
      ? say`The cost: ${workload.desired - 1} of ${workload.desired} pods serve during each rollout.`
      : say`The cost: with one replica, downtime until the new pod is ready.`
  return {
    advice: say`Set ${'maxSurge: 0'} and ${'maxUnavailable: 1'}, so that an old pod stops first. ${cost} Or ${alternative}.`,
    edits: [
      editOf(workload.object, [...settings, 'maxSurge'], changeTo(0)),
      editOf(workload.object, [...settings, 'maxUnavailable'], changeTo(1))
    ],
    commands: [{ ...patchCommand(say`Stops an old pod before each new one starts. ${cost}`), retries }]
  }
}

export function listRevisions(workload: Workload): Command[] {
  const step = commandsOf(workload).listRevisions
  return step ? [inspect(say`Lists the revisions.`, step)] : []
}
