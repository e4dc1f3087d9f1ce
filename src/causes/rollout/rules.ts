import { latest } from '../../kube/events.js'
import { type Pod, timeOf } from '../../kube/objects.js'
import { containersWithStatus, isLive, isTerminating, podState } from '../../kube/pods.js'
import { count, join, say } from '../../prose.js'
import { SECOND } from '../../time.js'
import type { PodScene, Scene } from '../evidence.js'
import { type Fault, patienceOf, quoteEvent, quoteText } from '../fault.js'
import { fix, inspect, kubectl, resourceName } from '../fixes.js'

const ORDINARY_STOP = 5 * SECOND
const WELL_KNOWN_SIDECAR =
  /istio-proxy|linkerd-proxy|cloud-?sql-?proxy|alloydb-auth-proxy|envoy|vault-agent|daprd|fluent-?bit|otel-?collector/

export function pausedFault({ rollout }: Scene): Fault | undefined {
  // Pods that were created before the pause can still finish the rollout.
  const finishing =
    !rollout.job && rollout.newPods.filter(isLive).length >= rollout.desired && !rollout.oldPods.some(isLive)
  if (!rollout.paused || !rollout.observed || finishing) return undefined
  const resume = rollout.job
    ? kubectl(rollout, 'patch', resourceName(rollout), '-p', { spec: { suspend: false } })
    : kubectl(rollout, 'rollout', 'resume', resourceName(rollout))
  return {
    cause: 'rollout/paused',
    title: rollout.job ? say`it is suspended, so no pod runs` : say`it is paused, so the new template is not applied`,
    advice: say`Resume it, unless someone stopped it on purpose, and keep ${rollout.job ? 'suspend: true' : 'paused: true'} out of the manifest.`,
    commands: [fix(say`Lets it go ahead.`, resume)]
  }
}

export function terminatingFault({ rollout, now }: Scene): Fault | undefined {
  if (!rollout.waitsForOldPods || rollout.newPods.filter(isLive).length >= rollout.desired) return undefined
  const pod = [...rollout.oldPods, ...rollout.newPods].find(
    (each) => isTerminating(each) && now - stopRequestedAt(each) > ORDINARY_STOP
  )
  if (!pod) return undefined
  const { name, finalizers = [], deletionTimestamp, deletionGracePeriodSeconds } = pod.metadata
  const allowed = deletionGracePeriodSeconds || (pod.spec.terminationGracePeriodSeconds ?? 30)
  const overdue = now > timeOf(deletionTimestamp) + ORDINARY_STOP
  const advice = !overdue
    ? say`The app has not stopped on SIGTERM, so the kubelet waits out ${`terminationGracePeriodSeconds: ${allowed}`}. Make it exit on SIGTERM, or shorten that.`
    : finalizers.length
      ? say`Its ${'terminationGracePeriodSeconds'} are over, but finalizer ${join(finalizers)} holds it. Check the controller that owns the finalizer.`
      : say`Its ${'terminationGracePeriodSeconds'} are over, so node ${pod.spec.nodeName} may be down or unable to unmount a volume.`
  return {
    cause: 'rollout/old-pods-terminating',
    title: say`old pod ${name} is still stopping, and the new one can't start until it has gone`,
    advice,
    commands: [inspect(say`Shows what the pod is doing.`, kubectl(rollout, 'describe', 'pod', name))],
    outside: true
  }
}

export function stopRequestedAt({ metadata }: Pod): number {
  return timeOf(metadata.deletionTimestamp) - (metadata.deletionGracePeriodSeconds ?? 0) * SECOND
}

/** `diagnose` says what is wrong with an old pod, since one that is only slow will be replaced in the end. */
export function stalePodFault({ rollout }: Scene, diagnose: (pod: Pod) => Fault[]): Fault | undefined {
  const { pods = [], why } = rollout.stalePods ?? {}
  const [pod] = pods
  if (!pod) return undefined
  const names = pods.map(({ metadata }) => metadata.name)
  const remove = kubectl(rollout, 'delete', 'pod', ...names)
  if (why === 'on-delete') {
    const rolling = kubectl(rollout, 'patch', resourceName(rollout), '-p', {
      spec: { updateStrategy: { type: 'RollingUpdate' } }
    })
    return {
      cause: 'rollout/stale-pod',
      title: say`its strategy is ${'OnDelete'}, so the old revision stays on ${count(pods.length, 'pod')} until someone deletes them`,
      evidence: quoteText(names.join('\n')),
      advice: say`Delete the old pods one at a time, or set ${'updateStrategy.type: RollingUpdate'}. Each pod is down while it is replaced.`,
      commands: [
        pods.length > 1
          ? fix(say`Lets the controller replace the pods one at a time, now and in future.`, rolling)
          : fix(say`Replaces the pod.`, remove)
      ]
    }
  }
  const [own] = diagnose(pod)
  const broken = own && patienceOf(own) !== 'deadline'
  return {
    cause: 'rollout/stale-pod',
    title: say`pod ${pod.metadata.name} of an earlier revision is not ready, and a StatefulSet won't replace it until it is`,
    confidence: broken ? 'high' : 'medium',
    evidence: [...quoteText(`${pod.metadata.name}: ${podState(pod)}`), ...(own?.evidence ?? [])],
    advice: say`The manifest needs no change. Delete the pod, and it comes back with the new template; its claims are kept.`,
    commands: [fix(say`Replaces the broken pod.`, remove)],
    ...(why === 'partition' && {
      advice: say`${'partition'} keeps that pod on the earlier revision. Lower it to take the pod in, and then delete the pod.`,
      commands: []
    }),
    outside: true,
    patience: broken ? 'grace' : 'deadline',
    needsRepeat: own?.needsRepeat,
    looksLikeStart: !own || own.looksLikeStart
  }
}

export function sidecarFault({ rollout, pod }: PodScene): Fault | undefined {
  const members = containersWithStatus(pod).filter(({ role }) => role === 'container')
  const running = members.filter(({ status }) => status.state?.running).map(({ container }) => container)
  const done = members.find(
    ({ status: { state } }) =>
      state?.terminated && (state.terminated.exitCode === 0 || pod.spec.restartPolicy === 'Never')
  )
  if (!rollout.job || !done || !running.length) return undefined
  const stated = rollout.template.spec.containers.map(({ name }) => name)
  const sure = running.every(
    ({ name, image }) =>
      !stated.includes(name) || WELL_KNOWN_SIDECAR.test(`${name} ${image}`) || /sidecar|proxy$/.test(name)
  )
  return {
    cause: 'rollout/sidecar-holds-job',
    title: say`container ${done.container.name} has ended, but ${join(running.map(({ name }) => name))} keeps the pod running`,
    confidence: sure ? 'high' : 'low',
    advice: say`Move the sidecar to ${'initContainers'} with ${'restartPolicy: Always'}, so that it stops with the Job. For an injected one, turn on the mesh's native sidecars, or its injection off for this Job.`,
    fields: running.map(({ name }) => ['spec', 'containers', name]),
    patience: sure ? 'grace' : 'deadline',
    since: timeOf(done.status.state?.terminated?.finishedAt)
  }
}

/** The last resort for a rollout that stalled. */
export function unknownFault({ rollout, events }: Scene): Fault {
  const pod = rollout.newPods.find((each) => isLive(each) && podState(each) !== 'Ready')
  const warning = [rollout.workload.metadata.uid, rollout.creator?.uid, pod?.metadata.uid]
    .flatMap((uid) => events.about(uid))
    .findLast(({ type }) => type === 'Warning')
  const pulling =
    pod && podState(pod) === 'ContainerCreating' ? latest(events.about(pod.metadata.uid), 'Pulling') : undefined
  return {
    cause: 'rollout/unknown',
    confidence: 'low',
    title: !rollout.observed
      ? say`its controller has not taken up the new spec`
      : rollout.job
        ? say`it did not finish in time`
        : say`it stopped making progress, and nothing that the cluster shows says why`,
    evidence: [...quoteText(pod && `${pod.metadata.name}: ${podState(pod)}`), ...quoteEvent(warning ?? pulling)],
    commands: [
      inspect(
        say`Shows its conditions and events.`,
        kubectl(rollout, 'describe', pod ? `pod/${pod.metadata.name}` : resourceName(rollout))
      )
    ]
  }
}
