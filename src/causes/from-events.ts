import type { Revision } from '../kinds/rollout.js'
import { containerOf, latest, messageOf } from '../kube/events.js'
import type { ContainerStatus, Event, Pod } from '../kube/objects.js'
import { say } from '../prose.js'
import { explainRefusal } from './create/rules.js'
import { podFaults } from './diagnose.js'
import type { Scene } from './evidence.js'
import { type Fault, quoteEvent } from './fault.js'

/** Why a revision failed, from the events that one of its pods left. It has no fix, since there is nothing left to patch. */
export function explainFromEvents(scene: Scene, revision: Revision, events: Event[]): Fault | undefined {
  const fault = explain(
    { ...scene, rollout: { ...scene.rollout, template: revision.template, oldPods: [] } },
    revision,
    events
  )
  return fault && { ...fault, commands: [], pods: [], looksLikeStart: false }
}

function explain(scene: Scene, revision: Revision, events: Event[]): Fault | undefined {
  const refusal = latest(events, 'FailedCreate')
  if (refusal) return { ...explainRefusal(scene, messageOf(refusal)), evidence: quoteEvent(refusal) }
  const kill = latest(events, 'Killing', /failed (liveness|startup) probe/)
  const crash = kill ?? latest(events, 'BackOff', /restarting failed/)
  const [fault] = podFaults({ ...scene, pod: podAsItWas(scene, revision, events), podEvents: events })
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
    evidence: [...quoteEvent(crash), ...quoteEvent(kill && latest(events, 'Unhealthy'))],
    advice: say`Its log went with the pod. Look in your log store, or deploy again without the automatic rollback.`
  }
}

function podAsItWas({ rollout }: Scene, { template, name }: Revision, events: readonly Event[]): Pod {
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
    metadata: { name, namespace: rollout.namespace, uid: '' },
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
