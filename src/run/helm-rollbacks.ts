import type { Call } from '../deploy/call.js'
import { findHelmRollback, type HelmRollback } from '../deploy/helm-rollback.js'
import type { Outcome } from '../engine/outcome.js'
import type { TemplateChange } from '../fix/helm-revision.js'
import { type KeptAccount, keepsAccount } from '../fix/way-back.js'
import { groupBy } from '../lists.js'
import type { Redactor } from '../redact/redactor.js'
import type { Policy } from '../settings/settings.js'
import { expectsSomething } from '../targets/expected.js'
import { labelOf, type Target } from '../targets/target.js'

export interface HelmWaysBack {
  /** For each workload that failed and whose release the deploy command upgraded. Those of one release share one. */
  rollbacks: Map<Target, HelmRollback>
  /** For each workload of a release that must not be rolled back. */
  refusals: Map<Target, KeptAccount>
}

export async function helmRollbacksOf(
  outcomes: readonly Outcome[],
  policy: Policy,
  calls: readonly Call[],
  redactor: Redactor
): Promise<HelmWaysBack> {
  const found: HelmWaysBack = { rollbacks: new Map(), refusals: new Map() }
  const ofHelm = outcomes.filter(({ helmRelease }) => helmRelease)
  for (const members of groupBy(ofHelm, ({ helmRelease }) => JSON.stringify(helmRelease)).values()) {
    const { helmRelease } = members[0]
    const failed = members.filter(({ wayBack }) => wayBack)
    const [kept] = members.flatMap((each) => keptAccountOf(each, policy))
    if (kept) for (const { target } of members) found.refusals.set(target, kept)
    if (kept || !helmRelease || !failed.length) continue
    // A workload that this deploy changed goes back too, and must not land on a template that was broken.
    const affected = members.filter((each) => each.wayBack || (each.target.changed && each.lastGood?.proven))
    const rollback = await findHelmRollback(calls, helmRelease, affected.flatMap(templateChangeOf), redactor)
    if (rollback) for (const { target } of failed) found.rollbacks.set(target, rollback)
  }
  return found
}

/** Also of a healthy workload that this deploy changed, since it goes back with its release. */
function keptAccountOf(outcome: Outcome, policy: Policy): KeptAccount[] {
  const { target, wayBack, unchanged, lastGood } = outcome
  // With an expectation, the age of a revision is not judged.
  const isRecent = expectsSomething(policy) ? lastGood?.proven : !unchanged?.sure
  const goesBack = wayBack || (target.changed ?? isRecent)
  return (goesBack ? templateChangeOf(outcome) : [])
    .filter(keepsAccount)
    .map(({ current }) => ({ account: current.spec.serviceAccountName ?? '', workload: labelOf(target) }))
}

function templateChangeOf({ target: { kind, name }, lastGood, template }: Outcome): TemplateChange[] {
  return lastGood && template ? [{ kind, name, good: lastGood.template, current: template }] : []
}
