import { ApiError } from '../cluster/api.js'
import { resourceOf } from '../cluster/live.js'
import { managerOf } from '../kube/manager.js'
import { keyOf } from '../kube/objects.js'
import { sameTemplate } from '../kube/template.js'
import { type Prose, say, words } from '../prose.js'
import type { Policy } from '../settings/settings.js'
import type { Course } from './course.js'
import { expectsSomething } from './expectation.js'
import { follow, type Means } from './follow.js'
import { labelOf } from './narrator.js'
import { revisionPredatesRun, type Times } from './novelty.js'
import type { Outcome, RollbackOutcome } from './outcome.js'

/** Takes the failed workloads back to their last good revision, and follows that. The only write in the product. */
export async function rollBack(
  outcomes: readonly Outcome[],
  policy: Policy,
  means: Means,
  times: Times
): Promise<Outcome[]> {
  // One workload, named by itself, with an old revision that still serves, is a re-run of the deploy that broke it.
  const isUntouched = (outcome: Outcome): boolean =>
    expectsSomething(policy)
      ? outcome.bystander
      : revisionPredatesRun(outcome, times) && (outcomes.length > 1 || !outcome.course?.good?.proven)
  const attempted: Outcome[] = []
  for (const outcome of outcomes) {
    const due = outcome.verdict.status === 'failed' && !means.signal.aborted
    attempted.push(due ? { ...outcome, rollback: await attempt(outcome, means, isUntouched(outcome)) } : outcome)
  }
  const written = attempted.filter(({ rollback }) => rollback?.written).map(({ target }) => target)
  if (!written.length) return attempted
  const back: Policy = {
    ...policy,
    expectImage: undefined,
    expectAnnotation: undefined,
    onSuperseded: 'fail',
    wait: true
  }
  const followed = new Map(
    (await follow(written, back, means)).outcomes.map((outcome) => [keyOf(outcome.target), outcome])
  )
  return attempted.map((outcome) =>
    outcome.rollback?.written
      ? { ...outcome, rollback: { ...outcome.rollback, outcome: followed.get(keyOf(outcome.target)) } }
      : outcome
  )
}

async function attempt(
  { course, verdict, target }: Outcome,
  means: Means,
  untouched: boolean
): Promise<RollbackOutcome> {
  const refuse = (reason: Prose): RollbackOutcome => ({ written: false, reason })
  if (!course || verdict.faults[0]?.cause === 'rollout/deleted')
    return refuse(say`the failed revision is no longer there`)
  const { rollout, good } = course
  const manager = managerOf(rollout.workload)
  if (rollout.job) return refuse(say`a Job has no earlier revision`)
  if (manager) return refuse(say`${words(manager.tool)} manages this workload, and would not know of it`)
  if (!good)
    return refuse(
      rollout.older.length
        ? say`no earlier revision is known to have worked`
        : say`this is the first deploy, so there is nothing to go back to`
    )
  if (rollout.paused) return refuse(say`it is paused`)
  if (untouched) return refuse(say`this deploy did not change it, so going back would undo an earlier one`)
  const failure = await write(course, good.revision.template, means)
  if (failure) return refuse(failure)
  means.listener.line(say`${labelOf(target)}: rolling back to revision ${good.revision.number}`)
  return { written: true, revision: good.revision.number }
}

/** Says why not, if the template was not written. */
async function write(
  { rollout }: Course,
  template: Course['rollout']['template'],
  { cluster, sight }: Means
): Promise<Prose | undefined> {
  const { kind, namespace, name, workload } = rollout
  try {
    // The tests make the server refuse the write if a newer deploy has come, however late.
    await cluster.patch(rollout, [
      { op: 'test', path: '/metadata/uid', value: workload.metadata.uid },
      { op: 'test', path: '/spec/template', value: rollout.template },
      { op: 'replace', path: '/spec/template', value: template }
    ])
    return undefined
  } catch (error) {
    if (error instanceof ApiError && error.failure === 'forbidden') {
      return say`these credentials need the ${'patch'} permission on ${resourceOf(kind).plural} in namespace ${namespace}: ${error.message}`
    }
    // A write whose reply was lost may have been made.
    const current = await sight
      .insist(() => cluster.list(kind, namespace, { name }), [namespace])
      .then(
        ([found]) => found?.spec.template,
        () => undefined
      )
    if (current && sameTemplate(current, template) && error instanceof ApiError && error.failure === 'unavailable')
      return undefined
    if (current && !sameTemplate(current, rollout.template)) return say`a newer deploy has replaced the failed one`
    if (!current)
      return say`not for certain. The reply to the write was lost, so it may have been made; check with ${'kubectl rollout history'}`
    return say`the write failed: ${error instanceof Error ? error.message : String(error)}`
  }
}
