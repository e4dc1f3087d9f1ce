import { rulesOf } from '../../kinds/kinds.js'
import { firstSeen } from '../../kube/events.js'
import { conditionOf } from '../../kube/objects.js'
import { probeBudget, readinessDelay, runningSince } from '../../kube/pods.js'
import { looksLikeTrouble } from '../../logs/trouble.js'
import { type Prose, say, words } from '../../prose.js'
import { SECOND } from '../../time.js'
import { whyWaiting } from '../app/waiting.js'
import type { ContainerEvidence, PodEvidence } from '../evidence.js'
import { type Fault, holdUntil, quoteApp, quoteText } from '../fault.js'
import { restoreFields } from '../fixes.js'
import { unresolvedProbePort } from './port-name.js'
import { probeFailure, probeProblem } from './probes.js'

/** Until then, a silent app that isn't ready is taken to be starting. */
const ORDINARY_START = 45 * SECOND

export function probeSubject(evidence: ContainerEvidence, name: string): Prose {
  const alone = evidence.role === 'container' && evidence.pod.spec.containers.length === 1
  return say`the ${words(name)} probe${!alone && say` of ${evidence.subject}`}`
}

export function readinessFault(evidence: ContainerEvidence): Fault | undefined {
  const { status, container, role, isPast, good } = evidence
  const started = runningSince(status)
  if (started === undefined) return undefined
  if (role === 'init container') return initBlocked(evidence, started)
  const unresolved = unresolvedProbePort(evidence)
  if (unresolved) return unresolved
  if (status.started === false) return misdirectedStartup(evidence)
  if (status.ready || !container.readinessProbe) return undefined
  const event = probeFailure(evidence, 'readiness')
  if (!event && !isPast(started + readinessDelay(container.readinessProbe) + ORDINARY_START)) return undefined

  const log = evidence.logOf(evidence.pod, container.name, 'running')
  const { kind, clause, confidence, fix, changeExplains, quotes } = probeProblem(evidence, 'readiness', log)
  const usualStart = 2 * (good?.timeToReady ?? 0)
  const logShowsError = log?.explaining.some(looksLikeTrouble)
  const ambiguous =
    !changeExplains &&
    (kind === 'failing' ? !logShowsError : confidence === 'low' || (confidence === 'medium' && kind === 'wrong-port'))
  const mayBeStarting = ambiguous && !isPast(started + Math.max(ORDINARY_START, usualStart))
  return {
    cause: `readiness/${kind}`,
    title: say`${probeSubject(evidence, 'readiness')} ${clause}`,
    confidence: ambiguous ? 'low' : confidence,
    quotes,
    advice: logShowsError
      ? say`The app runs but isn't ready. Its log shows what it is waiting for; fix that first.`
      : say`The app runs but isn't ready. If it is only slow to start, give it a ${'startupProbe'} with the time that it needs.`,
    fields: [evidence.field('readinessProbe')],
    ...fix,
    ...(!changeExplains &&
      (kind === 'failing' || confidence === 'low') &&
      whyWaiting(evidence, log, say`is not ready`, { quotes, fix })),
    certainty: changeExplains ? 'likely' : mayBeStarting ? 'starting' : 'possible',
    since: event && firstSeen(event),
    holds: holdUntil(started + Math.max(probeBudget(container.readinessProbe), usualStart))
  }
}

/** Inside a startup probe's budget, failures are expected, so only one that is plainly misdirected is a suspect. */
function misdirectedStartup(evidence: ContainerEvidence): Fault | undefined {
  const { kind, clause, confidence, fix, changeExplains, quotes } = probeProblem(evidence, 'startup', undefined)
  if (!changeExplains || confidence !== 'high' || (kind !== 'wrong-port' && kind !== 'wrong-scheme')) return undefined
  return {
    cause: 'crash/startup-probe',
    title: say`${probeSubject(evidence, 'startup')} ${clause}`,
    quotes,
    ...fix,
    certainty: 'possible'
  }
}

function initBlocked(evidence: ContainerEvidence, started: number): Fault {
  const log = evidence.logOf(evidence.pod, evidence.container.name, 'running')
  const waiting = log?.explaining.some((line) => looksLikeTrouble(line) || /\b(waiting|retry)/i.test(line))
  const command = [evidence.field('command'), evidence.field('args')]
  const fix = evidence.before && restoreFields(evidence, command, say`its command`)
  return {
    cause: 'readiness/init-blocked',
    title: say`${evidence.subject} has not finished, so the app has not started`,
    confidence: waiting ? 'high' : 'low',
    quotes: quoteApp(log?.explaining),
    advice: say`Check what it is waiting for. If it only needs more time, raise ${rulesOf(evidence.workload).hasProgressDeadline ? 'progressDeadlineSeconds' : 'timeout'}.`,
    fields: [evidence.field()],
    ...fix,
    ...whyWaiting(evidence, log, say`has not finished`, { fix }),
    certainty: waiting || evidence.isPast(started + ORDINARY_START) ? 'possible' : 'starting'
  }
}

export function gateFault(evidence: PodEvidence): Fault | undefined {
  const { pod } = evidence
  const ready = conditionOf(pod, 'Ready')
  const gate = pod.spec.readinessGates?.find(({ conditionType }) => conditionOf(pod, conditionType)?.status !== 'True')
  if (ready?.reason !== 'ReadinessGatesNotReady' || !gate) return undefined
  const own = conditionOf(pod, gate.conditionType)
  return {
    cause: 'readiness/gate',
    title: say`the containers are ready, but readiness gate ${gate.conditionType} has not passed`,
    quotes: [...quoteText(ready.message), ...quoteText([own?.reason, own?.message].filter(Boolean).join(': '))],
    advice: own
      ? say`The gate's controller has not accepted the pod. For a load balancer, check its health check's port and path.`
      : say`Nothing has set this gate. Check that its controller is installed and running, and that the name is right.`,
    fields: [['spec', 'readinessGates']]
  }
}
