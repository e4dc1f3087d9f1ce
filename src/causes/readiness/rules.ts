import { firstSeen } from '../../kube/events.js'
import { conditionOf } from '../../kube/objects.js'
import { probeBudget, readinessDelay, runningSince } from '../../kube/pods.js'
import { looksLikeTrouble } from '../../logs/log-lines.js'
import { type Prose, say, words } from '../../prose.js'
import { SECOND } from '../../time.js'
import type { ContainerScene, PodScene } from '../evidence.js'
import { type Fault, quoteApp, quoteText } from '../fault.js'
import { restoreFields } from '../fixes.js'
import { probeFailure, probeProblem } from './probes.js'

/** Until then, a silent app that isn't ready is taken to be starting. */
const ORDINARY_START = 45 * SECOND

export function probeSubject(scene: ContainerScene, name: string): Prose {
  const alone = scene.role === 'container' && scene.pod.spec.containers.length === 1
  return say`the ${words(name)} probe${!alone && say` of ${scene.subject}`}`
}

export function readinessFault(scene: ContainerScene): Fault | undefined {
  const { status, container, role, now, good } = scene
  const started = runningSince(status)
  if (started === undefined) return undefined
  if (role === 'init container') return initBlocked(scene, started)
  if (status.started === false) return misdirectedStartup(scene)
  if (status.ready || !container.readinessProbe) return undefined
  const event = probeFailure(scene, 'readiness')
  if (!event && now < started + readinessDelay(container.readinessProbe) + ORDINARY_START) return undefined

  const log = scene.memory.logOf(container.name, false)
  const { kind, clause, confidence, remedy, blamesChange, evidence } = probeProblem(scene, 'readiness', log)
  const usualStart = 2 * (good?.timeToReady ?? 0)
  const troubled = log?.explaining.some(looksLikeTrouble)
  const ambiguous =
    !blamesChange &&
    (kind === 'failing' ? !troubled : confidence === 'low' || (confidence === 'medium' && kind === 'wrong-port'))
  return {
    cause: `readiness/${kind}`,
    title: say`${probeSubject(scene, 'readiness')} ${clause}`,
    confidence: ambiguous ? 'low' : confidence,
    evidence,
    advice: troubled
      ? say`The app runs but isn't ready. Its log shows what it is stuck on; mend that first.`
      : say`The app runs but isn't ready. If it is only slow to start, give it a ${'startupProbe'} with the time that it needs.`,
    fields: [scene.field('readinessProbe')],
    ...remedy,
    patience: blamesChange ? 'grace' : 'deadline',
    since: event && firstSeen(event),
    notBefore: started + Math.max(probeBudget(container.readinessProbe), usualStart),
    looksLikeStart: ambiguous && now < started + Math.max(ORDINARY_START, usualStart)
  }
}

/** Inside a startup probe's budget, failures are expected, so only one that is plainly misdirected is a suspect. */
function misdirectedStartup(scene: ContainerScene): Fault | undefined {
  const { kind, clause, confidence, remedy, blamesChange, evidence } = probeProblem(scene, 'startup', undefined)
  if (!blamesChange || confidence !== 'high' || (kind !== 'wrong-port' && kind !== 'wrong-scheme')) return undefined
  return {
    cause: 'crash/startup-probe',
    title: say`${probeSubject(scene, 'startup')} ${clause}`,
    evidence,
    ...remedy,
    patience: 'deadline'
  }
}

function initBlocked(scene: ContainerScene, started: number): Fault {
  const log = scene.memory.logOf(scene.container.name, false)
  const waiting = log?.explaining.some((line) => looksLikeTrouble(line) || /\b(waiting|retry)/i.test(line))
  return {
    cause: 'readiness/init-blocked',
    title: say`${scene.subject} has not finished, so the app has not started`,
    confidence: waiting ? 'high' : 'low',
    evidence: quoteApp(log?.explaining),
    advice: say`Check what it is waiting for. If its work is just long, raise ${'progressDeadlineSeconds'}.`,
    fields: [scene.field()],
    ...(scene.before && restoreFields(scene, [scene.field('command'), scene.field('args')], say`its command`)),
    looksLikeStart: !waiting && scene.now < started + ORDINARY_START
  }
}

export function gateFault(scene: PodScene): Fault | undefined {
  const { pod } = scene
  const ready = conditionOf(pod, 'Ready')
  const gate = pod.spec.readinessGates?.find(({ conditionType }) => conditionOf(pod, conditionType)?.status !== 'True')
  if (ready?.reason !== 'ReadinessGatesNotReady' || !gate) return undefined
  const own = conditionOf(pod, gate.conditionType)
  return {
    cause: 'readiness/gate',
    title: say`the containers are ready, but readiness gate ${gate.conditionType} is not`,
    evidence: [...quoteText(ready.message), ...quoteText([own?.reason, own?.message].filter(Boolean).join(': '))],
    advice: own
      ? say`The gate's controller has not accepted the pod. For a load balancer, check its health check's port and path.`
      : say`Nothing has set this gate. Check that its controller is installed and running, and that the name is right.`,
    fields: [['spec', 'readinessGates']]
  }
}
