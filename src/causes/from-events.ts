import type { Workload } from '../kinds/workload.js'
import { containerOf, latest, messageOf } from '../kube/events.js'
import type { ContainerStatus, Event, Pod, Template } from '../kube/objects.js'
import { say } from '../prose.js'
import { explainRefusal } from './create/rules.js'
import type { Evidence, PodEvidence } from './evidence.js'
import { type Fault, isSuspected, quoteEvent } from './fault.js'

/** Why a template failed, from the events that one of its pods left. It has no fix, since there is nothing left to patch. */
export function explainFromEvents<Subject extends Workload>(
  evidence: Evidence<Subject>,
  template: Template,
  events: readonly Event[],
  diagnosePod: (evidence: PodEvidence<Subject>) => Fault[]
): Fault | undefined {
  const workload = { ...evidence.workload, template, oldPods: [] }
  const pod = podAsItWas(workload, events)
  const fault = explain({ ...evidence, workload, logOf: () => undefined, pod, podEvents: events }, diagnosePod)
  return fault && { ...fault, commands: [], pods: [], certainty: isSuspected(fault) ? fault.certainty : 'possible' }
}

function explain<Subject extends Workload>(
  evidence: PodEvidence<Subject>,
  diagnosePod: (evidence: PodEvidence<Subject>) => Fault[]
): Fault | undefined {
  const events = evidence.podEvents
  const refusal = latest(events, 'FailedCreate')
  if (refusal) return { ...explainRefusal(evidence, messageOf(refusal)), quotes: quoteEvent(refusal) }
  const kill = latest(events, 'Killing', /failed (liveness|startup) probe/)
  const crash = kill ?? latest(events, 'BackOff', /restarting failed/)
  const [fault] = diagnosePod(evidence)
  if (!crash || (fault && !fault.cause.startsWith('readiness/'))) return fault
  return {
    cause: kill
      ? /startup/.test(messageOf(kill))
        ? 'crash/startup-probe'
        : 'crash/liveness-probe'
      : 'crash/app-error',
    confidence: 'medium',
    title: say`container ${containerOf(crash)} ${kill ? say`was killed for failing its probe` : say`kept crashing`}`,
    container: containerOf(crash),
    quotes: [...quoteEvent(crash), ...quoteEvent(kill && latest(events, 'Unhealthy'))],
    advice: say`Its log was deleted with the pod. Look in your log store, or deploy again without the automatic rollback.`
  }
}

function podAsItWas({ template, name, namespace }: Workload, events: readonly Event[]): Pod {
  const unschedulable = !latest(events, 'Scheduled') && !events.some(containerOf) && latest(events, 'FailedScheduling')
  const statuses = (names: { name: string }[] = []): ContainerStatus[] =>
    names.map((each) =>
      statusAsItWas(
        each.name,
        events.filter((event) => containerOf(event) === each.name)
      )
    )
  return {
    kind: 'Pod',
    metadata: { name, namespace, uid: '' },
    spec: { ...template.spec, nodeName: unschedulable ? undefined : 'gone' },
    status: {
      conditions: unschedulable ? [{ type: 'PodScheduled', status: 'False', message: messageOf(unschedulable) }] : [],
      initContainerStatuses: statuses(template.spec.initContainers).filter(({ state }) => state?.waiting),
      containerStatuses: statuses(template.spec.containers)
    }
  }
}

function statusAsItWas(name: string, events: readonly Event[]): ContainerStatus {
  const status = { name, image: '', imageID: '', ready: false, restartCount: 0 }
  const started = latest(events, 'Started')
  if (started)
    return { ...status, ready: !latest(events, 'Unhealthy'), state: { running: { startedAt: started.lastTimestamp } } }
  const message = messageOf(latest(events, 'Failed', /^Error: /)).replace(/^Error: /, '')
  const reason = latest(events, 'Failed', /^Failed to pull image/)
    ? 'ErrImagePull'
    : /^\w+$/.test(message)
      ? message
      : /failed to (create|start) container/.test(message)
        ? 'RunContainerError'
        : message && 'CreateContainerConfigError'
  return { ...status, state: { waiting: { reason: reason || 'ContainerCreating', message } } }
}
