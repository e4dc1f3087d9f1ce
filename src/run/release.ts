import { certaintyOf } from '../causes/fault.js'
import { changeOf } from '../causes/release/change.js'
import { checkRelease } from '../causes/release/check.js'
import type { ChangeData } from '../deploy/release/change.js'
import { hasFailed } from '../deploy/run.js'
import { type FoundProblem, isSerious, withCronJobs, withDeletions, withProblems } from '../engine/command/release.js'
import { duration, say } from '../prose.js'
import { SECOND } from '../time.js'
import type { CommandSource, Dependencies } from './dependencies.js'
import type { Followed } from './follow.js'

const INTERVAL = 3 * SECOND

/** Adds the checks of the rest of the release. What it broke gets `grace` from the command's end, and nothing else waits. */
export async function withRelease(
  followed: Followed,
  command: CommandSource | undefined,
  { clock, signal, listener }: Dependencies
): Promise<Followed> {
  const { verdict, observation, state } = followed
  const { policy } = state
  const end = observation.command?.end
  if (!command?.release || !end || hasFailed(observation.command) || verdict.error || signal.aborted) return followed
  const onlyWarns = policy.onUnreachable === 'warn'
  const mayWait = verdict.status === 'succeeded' && policy.wait && !onlyWarns
  const until = end.at + Math.min(policy.grace, policy.timeout ?? policy.grace)
  const mayPass = (problems: readonly FoundProblem[]): boolean => {
    const broken = problems.filter(({ broke }) => broke)
    return (
      mayWait && clock.now() < until && broken.length > 0 && broken.every((each) => certaintyOf(each) !== 'certain')
    )
  }
  let changes = await command.release(false)
  // If the cluster can't be read again, what was found stands.
  const again = async (): Promise<FoundProblem[]> => {
    changes = (await command.release?.(true).catch(() => undefined)) ?? changes
    return problemsIn(changes)
  }
  let problems = problemsIn(changes)
  if (problems.some(isSerious)) problems = await again()
  if (mayPass(problems))
    listener.line(
      say`${problems.find(({ broke }) => broke)?.title}. Waiting ${duration(until - clock.now())} (${'grace'}), in case it is put right.`
    )
  while (mayPass(problems) && !signal.aborted) {
    await clock.sleep(Math.min(INTERVAL, until - clock.now()), signal)
    problems = await again()
  }
  const touched = changes.flatMap((each) => each.touched)
  const deleted = touched.filter(({ action }) => action === 'deleted')
  const cronJobs = touched
    .filter(({ kind, action }) => kind === 'CronJob' && action !== 'deleted')
    .map(({ name }) => name)
  const judged = withDeletions(withProblems(verdict, problems, onlyWarns), deleted)
  return { ...followed, verdict: withCronJobs(judged, cronJobs), release: changes }
}

function problemsIn(changes: readonly ChangeData[]): FoundProblem[] {
  return changes.flatMap((data) => checkRelease(changeOf(data)).map((each) => ({ ...each, namespace: data.namespace })))
}
