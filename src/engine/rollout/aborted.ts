import { rolloutPodFaults } from '../../causes/diagnose-rollout.js'
import type { Evidence } from '../../causes/evidence.js'
import { type Fault, familyOf, isSuspected } from '../../causes/fault.js'
import { explainFromEvents } from '../../causes/from-events.js'
import { abortedFault } from '../../causes/rollout/argo.js'
import { failureEvents } from '../../kinds/last-good.js'
import type { Rollout } from '../../kinds/workload.js'
import { isLive } from '../../kube/pods.js'
import { SECOND } from '../../time.js'
import type { RevisionState } from '../state.js'

/** A fault that cleared longer than this before the abort did not lead to it. */
const SHORTLY_BEFORE = 30 * SECOND

/** The abort, and then the new pods' own faults. An abort removes those pods, so what was seen earlier counts. */
export function abortFaults(state: RevisionState<Rollout>, evidence: Evidence<Rollout>): Fault[] {
  const own = faultsOfPods(state, evidence)
  return [abortedFault(evidence, own[0]), ...own]
}

function faultsOfPods(state: RevisionState<Rollout>, evidence: Evidence<Rollout>): readonly Fault[] {
  const { workload, events } = evidence
  const isOwn = (fault: Fault): boolean => isSuspected(fault) && familyOf(fault) !== 'rollout'
  const current = state.analysis.faults.filter(isOwn)
  if (current.length || workload.newPods.some(isLive) || !workload.target) return current
  const recent = (state.lastSuspectedAt ?? 0) >= (workload.halted?.since ?? 0) - SHORTLY_BEFORE
  const earlier = recent ? state.lastSuspected.filter(isOwn) : []
  if (earlier.length) return earlier
  const failures = failureEvents(workload, workload.target, events)
  const fault = failures.length ? explainFromEvents(evidence, workload.template, failures, rolloutPodFaults) : undefined
  return fault ? [fault] : []
}
