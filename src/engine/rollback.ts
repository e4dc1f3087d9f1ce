import { withoutCommands } from '../causes/fault.js'
import { inOrder } from '../fix/command.js'
import {
  helmRollbackCommand,
  type KeptAccount,
  keepsAccount,
  keptAccountNote,
  keptAccountRefusal
} from '../fix/way-back.js'
import type { Revision, Rollout } from '../kinds/workload.js'
import { type Manager, managerOf } from '../kube/manager.js'
import { keyOf } from '../kube/objects.js'
import { count, type Prose, say, words } from '../prose.js'
import type { Policy } from '../settings/settings.js'
import { expectsSomething } from '../targets/expected.js'
import { labelOf, type Target } from '../targets/target.js'
import type { Observation } from './observation.js'
import type { Outcome } from './outcome.js'
import { revisionPredatesRun } from './rollout/age.js'
import { appImages } from './rollout/serving.js'
import { type State, workloadAt, workloadsOf } from './state.js'

export type RollbackPlan = { rollout: Rollout; to: Revision } | { refused: Prose }

/** Whether a workload that failed may be taken back, and to which revision. `byHelm`: its whole release can go back. */
export function planRollback(state: State, target: Target, observation: Observation, byHelm = false): RollbackPlan {
  if (target.kind === 'CustomResource') return { refused: say`a custom resource has no earlier revision` }
  const { revision, verdict, membership, undone } = workloadAt(state, keyOf(target)) ?? {}
  if (undone) return { refused: say`the deploy command has already taken it back` }
  if (!revision || !verdict || verdict.faults[0]?.cause === 'rollout/deleted')
    return { refused: say`the failed revision is no longer there` }
  const { workload: rollout, first, good } = revision
  if (rollout.goal !== 'rollout' || first.workload.goal !== 'rollout')
    return { refused: say`a ${words(rollout.kind)} has no earlier revision` }
  const manager = managerOf(rollout.object)
  const account = rollout.template.spec.serviceAccountName ?? ''
  if (manager && good && keepsAccount({ kind: rollout.kind, good: good.revision.template, current: rollout.template }))
    return { refused: keptAccountRefusal({ account, workload: labelOf(target) }) }
  if (manager && !byHelm) return { refused: whyNotByHand(manager) }
  const { noUndo } = verdict.faults[0] ?? {}
  if (noUndo && !byHelm) return { refused: noUndo }
  if (!good && rollout.older.length) return { refused: say`no earlier revision is known to have worked` }
  if (!good) return { refused: say`this is the first deploy, so there is nothing to roll back to` }
  if (rollout.noRollback) return { refused: rollout.noRollback }
  if (verdict.faults[0]?.cause === 'rollout/scaled-to-zero')
    return { refused: say`it was scaled to 0, and showed no fault` }
  if (rollout.paused) return { refused: say`it is paused` }
  // One workload, named by itself, with an old revision that still serves, is a re-run of the deploy that broke it.
  const untouched = expectsSomething(state.policy)
    ? membership?.is === 'unchanged'
    : revisionPredatesRun(first.workload, verdict, observation) &&
      (workloadsOf(state).filter(({ target }) => !target.owner).length > 1 || !good.proven)
  if (untouched && !target.changed)
    return { refused: say`this deploy did not change it, so a rollback would undo an earlier one` }
  return { rollout, to: good.revision }
}

function whyNotByHand({ tool }: Manager): Prose {
  if (tool === 'Helm') return say`Helm manages this workload, and no Helm call of this step shows which revision worked`
  return tool === 'server-side apply'
    ? say`a server-side apply manages this workload, and the next one would fail with a conflict`
    : say`${words(tool)} manages this workload, and would not know of it`
}

/** With the number known, the command takes the place of the note on how to find it. */
export function withHelmRevision(outcome: Outcome, revision: number): Outcome {
  const { helmRelease, wayBack, notes, faults } = outcome
  const [lead, ...others] = faults
  if (!helmRelease || !lead) return outcome
  const commands = inOrder([...(lead.commands ?? []), helmRollbackCommand(helmRelease, revision)])
  return {
    ...outcome,
    faults: [{ ...lead, commands }, ...others],
    notes: notes.filter((note) => note !== wayBack?.note)
  }
}

/** The way around the account takes the place of the note on how to find a revision. */
export function withKeptAccount(outcome: Outcome, kept: KeptAccount): Outcome {
  const { wayBack, notes } = outcome
  if (!wayBack) return outcome
  const note = keptAccountNote(kept)
  return { ...outcome, wayBack: { ...wayBack, note }, notes: [note, ...notes.filter((each) => each !== wayBack.note)] }
}

/** What the rollout back is followed with. */
export function rollbackPolicy(policy: Policy): Policy {
  return {
    ...policy,
    expectImage: undefined,
    expectAnnotation: undefined,
    onSuperseded: 'fail',
    wait: true,
    earlierStepFailed: false
  }
}

export function notRolledBack(outcome: Outcome, reason: Prose): Outcome {
  return { ...outcome, rollback: { written: false, text: say`${reason}.`, faults: [] } }
}

/** `back` is the outcome of the rollout back. `helmRevision` is set if Helm did it. */
export function withRollback(
  outcome: Outcome,
  revision: number,
  back: Outcome | undefined,
  helmRevision?: number
): Outcome {
  const faults = back?.faults.slice(0, 1) ?? []
  const result =
    back?.status === 'succeeded' && back.template
      ? say`It is serving again, with ${count(back.readyPods, 'pod')} ready on ${appImages(back.template)}. The manifest still needs the fix.`
      : back?.status === 'failed'
        ? say`That failed too: ${faults[0]?.title}.`
        : say`That had not finished when the step ended (${words(back?.status ?? 'error')}).`
  return {
    ...outcome,
    // A patch is made against the failed template, which the rollback has replaced.
    faults: outcome.faults.map(withoutCommands),
    rollback: {
      written: true,
      revision,
      status: back?.status,
      text: say`to revision ${helmRevision ? say`${helmRevision} of the Helm release` : revision}. ${result}`,
      faults: faults.map((fault) => ({
        ...fault,
        commands: fault.commands?.filter(({ purpose }) => purpose !== 'rollback')
      }))
    }
  }
}
