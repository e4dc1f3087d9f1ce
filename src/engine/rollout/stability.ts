import type { Rollout } from '../../kinds/workload.js'
import { containerOf, type Events, lastSeen, latest } from '../../kube/events.js'
import type { Container, ContainerStatus, Pod, Probe } from '../../kube/objects.js'
import {
  containersOf,
  containersWithStatus,
  isLive,
  lacksReadinessProbe,
  lastExit,
  probeBudget,
  readinessDelay,
  runLength,
  runningSince,
  STREAK_ENDS_AFTER
} from '../../kube/pods.js'
import { sameValue } from '../../kube/template.js'
import { greatest } from '../../lists.js'
import type { Policy } from '../../settings/settings.js'
import { MINUTE, SECOND } from '../../time.js'

const STABLE_WITHOUT_A_PROBE = 30 * SECOND
const LONGEST_PROOF_OF_RECOVERY = 2 * MINUTE
const LONGEST_WAIT_FOR_A_FIRST_PROBE = 30 * SECOND
const REPORTING_DELAY = 3 * SECOND

export function stablePeriod({ template }: Rollout, { stableFor }: Policy): number {
  return stableFor ?? (lacksReadinessProbe(template.spec) ? STABLE_WITHOUT_A_PROBE : 0)
}

/** When every new container will have run for long enough. */
export function stableAt(rollout: Rollout, events: Events, policy: Policy): number {
  const period = stablePeriod(rollout, policy)
  const untried = untriedLiveness(rollout)
  return greatest(
    rollout.newPods.filter(isLive).flatMap((pod) =>
      containersWithStatus(pod).map(({ status }) => {
        const container = untried.find(({ name }) => name === status.name)
        const doubts =
          policy.stableFor === undefined
            ? [proofOfRecovery(status), container ? livenessTrial(pod, container, status, events) : 0]
            : []
        const needed = Math.max(period, ...doubts)
        return needed && (runningSince(status) ?? 0) + needed
      })
    )
  )
}

/** Being ready again proves little of a container that was ready before it crashed: it must outlive that run. */
function proofOfRecovery(status: ContainerStatus): number {
  const exit = lastExit(status)
  if (!status.restartCount || !exit || runLength(exit) >= STREAK_ENDS_AFTER) return 0
  return Math.min(1.5 * runLength(exit) + 5 * SECOND, LONGEST_PROOF_OF_RECOVERY)
}

/** Containers whose liveness probe makes a check that neither readiness nor the revision before has shown to pass. */
export function untriedLiveness({ template, older: [previous] }: Rollout): Container[] {
  const checkOf = (probe: Probe | undefined): unknown => [probe?.httpGet, probe?.tcpSocket, probe?.grpc, probe?.exec]
  return containersOf(template.spec).filter(({ name, livenessProbe, readinessProbe, startupProbe }) => {
    const before = previous && containersOf(previous.template.spec).find((each) => each.name === name)?.livenessProbe
    return (
      previous &&
      livenessProbe &&
      ![readinessProbe, startupProbe, before].some((probe) => sameValue(checkOf(probe), checkOf(livenessProbe)))
    )
  })
}

/** A pod is ready before a wrong liveness probe kills it. So wait for its first result, and for the kill if it fails. */
function livenessTrial(pod: Pod, { name, livenessProbe }: Container, status: ContainerStatus, events: Events): number {
  const started = runningSince(status) ?? 0
  const failure = latest(
    events.about(pod.metadata.uid).filter((event) => containerOf(event) === name),
    'Unhealthy',
    /^Liveness/
  )
  const firstResult = readinessDelay(livenessProbe) + REPORTING_DELAY
  if (!failure || lastSeen(failure) < started) return firstResult <= LONGEST_WAIT_FOR_A_FIRST_PROBE ? firstResult : 0
  const stopping = (pod.spec.terminationGracePeriodSeconds ?? 30) * SECOND
  const killing = latest(events.about(pod.metadata.uid), 'Killing', /liveness/)
  return probeBudget(livenessProbe) + firstResult + (killing && lastSeen(killing) >= started ? stopping : 0)
}
