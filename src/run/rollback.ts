import { ApiError } from '../cluster/api.js'
import type { Call } from '../deploy/call.js'
import type { HelmRollback } from '../deploy/helm-rollback.js'
import type { Outcome, RunVerdict } from '../engine/outcome.js'
import {
  notRolledBack,
  planRollback,
  rollbackPolicy,
  withHelmRevision,
  withKeptAccount,
  withRollback
} from '../engine/rollback.js'
import { keptAccountRefusal } from '../fix/way-back.js'
import type { Rollout } from '../kinds/workload.js'
import type { Template } from '../kube/objects.js'
import { resourceOf } from '../kube/resources.js'
import { sameTemplate } from '../kube/template.js'
import { type Prose, say } from '../prose.js'
import { labelOf, type Target } from '../targets/target.js'
import type { Dependencies } from './dependencies.js'
import { type Followed, follow } from './follow.js'
import { type HelmWaysBack, helmRollbacksOf } from './helm-rollbacks.js'

/** Completes the way back of each Helm release and, with `rollback`, takes the failed workloads back. */
export async function withWaysBack(
  followed: Followed,
  calls: readonly Call[],
  dependencies: Dependencies
): Promise<RunVerdict> {
  const { verdict, state } = followed
  if (verdict.error) return verdict
  const byHelm = await helmRollbacksOf(
    verdict.outcomes,
    state.policy,
    dependencies.signal.aborted ? [] : calls,
    dependencies.redactor
  )
  const outcomes = verdict.outcomes.map((outcome) => {
    const kept = byHelm.refusals.get(outcome.target)
    if (kept) return withKeptAccount(outcome, kept)
    const helm = byHelm.rollbacks.get(outcome.target)
    return helm ? withHelmRevision(outcome, helm.revision) : outcome
  })
  const numbered = { ...verdict, outcomes }
  return state.policy.rollback ? rollBack({ ...followed, verdict: numbered }, byHelm, dependencies) : numbered
}

/** Takes the failed workloads back to their last good revision, and follows that. The only write in the product. */
async function rollBack(
  { verdict, state, observation }: Followed,
  { rollbacks, refusals }: HelmWaysBack,
  dependencies: Dependencies
): Promise<RunVerdict> {
  const written = new Map<Target, number>()
  // The workloads of one release go back together.
  const runs = new Map<HelmRollback, Prose | undefined>()
  const runOnce = async (helm: HelmRollback): Promise<Prose | undefined> => {
    if (!runs.has(helm)) runs.set(helm, await helm.run())
    return runs.get(helm)
  }
  const attempt = async (outcome: Outcome): Promise<Outcome> => {
    const [helm, kept] = [rollbacks.get(outcome.target), refusals.get(outcome.target)]
    const plan = planRollback(state, outcome.target, observation, Boolean(helm ?? kept))
    if ('refused' in plan) return notRolledBack(outcome, plan.refused)
    if (kept) return notRolledBack(outcome, keptAccountRefusal(kept))
    const failure = await (helm ? runOnce(helm) : write(plan.rollout, plan.to.template, dependencies))
    if (failure) return notRolledBack(outcome, failure)
    dependencies.listener.line(say`${labelOf(outcome.target)}: rolling back to revision ${plan.to.number}`)
    written.set(outcome.target, plan.to.number)
    return outcome
  }
  const attempted: Outcome[] = []
  for (const outcome of verdict.outcomes)
    attempted.push(outcome.status === 'failed' && !dependencies.signal.aborted ? await attempt(outcome) : outcome)
  if (!written.size) return { ...verdict, outcomes: attempted }
  const back = await follow({ followed: [...written.keys()], skipped: [] }, rollbackPolicy(state.policy), dependencies)
  const outcomesBack = new Map(back.verdict.outcomes.map((outcome) => [outcome.target, outcome]))
  const outcomes = attempted.map((outcome) => {
    const { target } = outcome
    const revision = written.get(target)
    return revision === undefined
      ? outcome
      : withRollback(outcome, revision, outcomesBack.get(target), rollbacks.get(target)?.revision)
  })
  return { ...verdict, outcomes }
}

/** Says why not, if the template was not written. */
async function write(
  rollout: Rollout,
  template: Template,
  { cluster, retrier }: Dependencies
): Promise<Prose | undefined> {
  const { kind, namespace, name, object, written = rollout.template } = rollout
  try {
    // The tests make the server refuse the write if a newer deploy has come, however late.
    await cluster.patch(rollout, [
      { op: 'test', path: '/metadata/uid', value: object.metadata.uid },
      { op: 'test', path: '/spec/template', value: written },
      { op: 'replace', path: '/spec/template', value: template }
    ])
    return undefined
  } catch (error) {
    if (error instanceof ApiError && error.failure === 'forbidden') {
      return say`these credentials need the ${'patch'} permission on ${resourceOf(kind).plural} in namespace ${namespace}: ${error.message}`
    }
    // A write whose reply was lost may have been made.
    const current = await retrier
      .retry(() => cluster.list(kind, namespace, { name }), [namespace])
      .then(
        ({ items: [found] }) => found?.spec.template,
        () => undefined
      )
    if (current && sameTemplate(current, template) && error instanceof ApiError && error.failure === 'unavailable')
      return undefined
    if (current && !sameTemplate(current, written)) return say`a newer deploy has replaced the failed one`
    if (!current)
      return say`not for certain. The reply to the write was lost, so it may have been made; check with ${'kubectl rollout history'}`
    return say`the write failed: ${error instanceof Error ? error.message : String(error)}`
  }
}
