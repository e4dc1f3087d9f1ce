import { firstSeen, latest, messageOf } from '../../kube/events.js'
import type { Event, Pod } from '../../kube/objects.js'
import { isLive } from '../../kube/pods.js'
import type { FieldPath } from '../../kube/template.js'
import { say } from '../../prose.js'
import { rename } from '../config/rules.js'
import type { PodScene } from '../evidence.js'
import { type Fault, quoteEvent, quoteText } from '../fault.js'
import { inspect, kubectl, restoreFields, withoutSurge } from '../fixes.js'

export function claimsOf({ spec, metadata }: Pod): { name: string; path: FieldPath }[] {
  return (spec.volumes ?? []).flatMap(({ name, persistentVolumeClaim, ephemeral }) => {
    const claim = persistentVolumeClaim?.claimName ?? (ephemeral && `${metadata.name}-${name}`)
    return claim ? [{ name: claim, path: ['spec', 'volumes', name, 'persistentVolumeClaim', 'claimName'] }] : []
  })
}

/** For a pod that has no node yet. `message` is the scheduler's. */
export function claimFault(scene: PodScene, message: string): Fault | undefined {
  const [, missing, state] = /persistentvolumeclaim "([^"]+)" (not found|is being deleted)/.exec(message) ?? []
  if (missing) return missingClaim(scene, missing, message, state === 'not found')
  const known = scene.lookups.PersistentVolumeClaim
  const pending = claimsOf(scene.pod)
    .map((used) => {
      const claim = known?.find(({ metadata }) => metadata.name === used.name)
      const events = claim
        ? scene.events.about(claim.metadata.uid)
        : scene.events.aboutNamed('PersistentVolumeClaim', used.name)
      const failure = events.findLast(({ reason }) =>
        /^(ProvisioningFailed|FailedBinding|VolumeMismatch|ClaimLost)$/.test(reason ?? '')
      )
      return { ...used, claim, failure, word: events.at(-1) }
    })
    .filter(({ claim }) => claim?.status?.phase !== 'Bound')
  const unbound = pending.find(({ failure }) => failure) ?? pending[0]
  const blamed =
    /unbound immediate|available persistent volumes to bind|non-existent persistentvolume|binding volumes/.test(message)
  // A claim that waits for its first consumer fails to provision while the scheduler says nothing.
  if (!unbound || !(blamed || (unbound.failure && !message))) return undefined
  const { name, path, claim, failure, word } = unbound
  const storageClass = claim?.spec?.storageClassName
  const unknownClass = /storageclass\S* "[^"]+" not found/.test(messageOf(failure))
  // Time-outs are how some drivers say that they are still at work.
  const failed = failure
    ? !/DeadlineExceeded|deadline exceeded|Aborted/.test(messageOf(failure))
    : /to bind|non-existent/.test(message)
  return {
    cause: 'volume/unbound-claim',
    title: unknownClass
      ? say`claim ${name} asks for storage class ${storageClass ?? say`that it names`}, which doesn't exist`
      : say`claim ${name} has no volume${storageClass && say` from storage class ${storageClass}`}`,
    confidence: failed ? 'high' : 'low',
    evidence: [...quoteEvent(failure ?? word), ...quoteText(message.split('preemption:')[0])],
    advice:
      unknownClass || (claim && !storageClass)
        ? say`Create the claim again with a storage class that exists; a claim's class can't be changed.`
        : say`Check the storage class's provisioner, or create a volume that matches the claim.`,
    commands: [inspect(say`Lists the storage classes.`, ['kubectl', 'get', 'storageclasses'])],
    fields: [path],
    patience: failed ? 'grace' : 'deadline',
    since: failure && firstSeen(failure)
  }
}

function missingClaim(scene: PodScene, name: string, message: string, absent: boolean): Fault {
  const paths = claimsOf(scene.pod)
    .filter((claim) => claim.name === name)
    .map(({ path }) => path)
  const existing = scene.lookups.PersistentVolumeClaim?.map(({ metadata }) => metadata.name)
  return {
    cause: 'volume/missing-claim',
    title: absent ? say`claim ${name} doesn't exist` : say`claim ${name} is being deleted`,
    evidence: quoteText(message.split('preemption:')[0]),
    advice: say`Create PersistentVolumeClaim ${name} in namespace ${scene.rollout.namespace}, or correct the name.`,
    commands: [inspect(say`Lists the claims that exist.`, kubectl(scene.rollout, 'get', 'persistentvolumeclaims'))],
    fields: paths,
    ...rename(scene, paths, name, existing, say`create claim ${name}`)
  }
}

export function heldVolume(scene: PodScene): Fault {
  const claims = claimsOf(scene.pod).map(({ name }) => name)
  const shared = scene.rollout.oldPods
    .filter(isLive)
    .flatMap(claimsOf)
    .find(({ name }) => claims.includes(name))
  const remedy = shared && withoutSurge(scene, say`use a volume that many pods can share`)
  return {
    cause: 'volume/held-by-old-pod',
    title: shared
      ? say`the old pod holds claim ${shared.name}, and won't stop until the new one is ready`
      : say`another pod or node still holds the pod's volume`,
    advice: say`The volume serves one pod or node at a time. Run one replica, or give each its own claim with a StatefulSet.`,
    patience: remedy ? 'grace' : 'deadline',
    needsRoom: true,
    ...remedy
  }
}

function volumeOf(event: Event): string | undefined {
  return /for volume "([^"]+)"/.exec(messageOf(event))?.[1]
}

/** For a pod that has a node, but no container yet. */
export function mountFault(scene: PodScene): Fault | undefined {
  const attached = scene.podEvents.filter(({ reason }) => reason === 'SuccessfulAttachVolume').map(volumeOf)
  const podEvents = scene.podEvents.filter(
    (event) => event.reason !== 'FailedAttachVolume' || !attached.includes(volumeOf(event))
  )
  const held = latest(podEvents, 'FailedAttachVolume', /Multi-Attach/)
  if (held) return { ...heldVolume(scene), evidence: quoteEvent(held), since: firstSeen(held) }
  const event =
    latest(podEvents, 'FailedMount', /^MountVolume/) ??
    latest(podEvents, 'FailedAttachVolume', /^AttachVolume/) ??
    latest(podEvents, 'FailedMount')
  if (!event) return undefined
  const volume = volumeOf(event)
  const path = ['spec', 'volumes', volume ?? '']
  const existedBefore = scene.good?.template.spec.volumes?.some(({ name }) => name === volume)
  return {
    cause: 'volume/mount-failed',
    title: say`the node can't mount ${volume ? say`volume ${volume}` : say`the pod's volumes`}`,
    evidence: quoteEvent(event),
    advice: say`Correct the volume, or mend what the message names on the node or in the storage driver.`,
    fields: [path],
    looksLikeStart: /failed to sync (secret|configmap) cache/.test(messageOf(event)),
    ...(existedBefore && restoreFields(scene, [path], say`volume ${volume}`))
  }
}
