import { hasMutableTag, shortImage } from '../../kube/image.js'
import { imagesOf, lacksReadinessProbe } from '../../kube/pods.js'
import { selects } from '../../kube/selector.js'
import { duration, join, say } from '../../prose.js'
import type { Scene } from '../evidence.js'
import type { Fault } from '../fault.js'
import { inspect, kubectl, resourceName } from '../fixes.js'

/** Warnings. Each title is a whole sentence, and none fails the step. */
export function advise(scene: Scene): Fault[] {
  return [zeroReplicas(scene), serviceMismatch(scene), mutableTag(scene), noReadinessProbe(scene)].filter(
    (fault) => fault !== undefined
  )
}

/** `sure` is false where the run's start is unknown, and an earlier step of it may have waited for the rollout. */
export function nothingRolledOut({ rollout }: Scene, age: number, sure: boolean): Fault {
  const mutable = imagesOf(rollout.template.spec).find(hasMutableTag)
  const what = sure
    ? say`This deploy changed nothing in the pod template: revision ${rollout.target?.number} is ${duration(age)} old.`
    : say`Revision ${rollout.target?.number} was in place before this step, ${duration(age)} ago. Unless an earlier step rolled it out, this deploy changed nothing in the pod template.`
  return {
    cause: 'advice/nothing-rolled-out',
    confidence: sure ? 'high' : 'medium',
    title: say`${what} Only a change there starts a rollout; pushing ${mutable ? shortImage(mutable) : say`the same tag`} again, or editing a ConfigMap, does not.`,
    commands: [inspect(say`Lists the revisions.`, kubectl(rollout, 'rollout', 'history', resourceName(rollout)))]
  }
}

function zeroReplicas({ rollout }: Scene): Fault | undefined {
  if (rollout.desired > 0 || (rollout.oldPods.length > 0 && rollout.kind === 'StatefulSet' && rollout.remark))
    return undefined
  return {
    cause: 'advice/zero-replicas',
    title:
      rollout.kind === 'DaemonSet'
        ? say`It matches no node, so no pod runs and nothing was tested. Check its ${'nodeSelector'} and tolerations.`
        : say`It has 0 replicas, so no pod runs and nothing was tested.`
  }
}

function mutableTag({ rollout }: Scene): Fault | undefined {
  const images = imagesOf(rollout.template.spec).filter(hasMutableTag)
  if (!images.length) return undefined
  return {
    cause: 'advice/mutable-tag',
    title: say`The tag of ${join(images.map(shortImage))} can be pushed again, so pods may differ and a rollback may not bring the old code back. Tag images with the commit.`
  }
}

function noReadinessProbe({ rollout }: Scene): Fault | undefined {
  if (rollout.job || !rollout.desired || !lacksReadinessProbe(rollout.template.spec)) return undefined
  return {
    cause: 'advice/no-readiness-probe',
    title: say`No container has a ${'readinessProbe'}, so Kubernetes counts a pod as ready as soon as it starts, working or not.`
  }
}

function serviceMismatch({ rollout, good, lookups }: Scene): Fault | undefined {
  const lost = (lookups.Service ?? []).filter(({ spec }) => {
    const selector = { matchLabels: spec?.selector }
    return (
      good &&
      spec?.selector &&
      selects(selector, good.template.metadata?.labels) &&
      !selects(selector, rollout.template.metadata?.labels)
    )
  })
  if (!lost.length) return undefined
  return {
    cause: 'advice/no-service-match',
    title: say`Service ${join(lost.map(({ metadata }) => metadata.name))} selected the old pods and selects none of the new, so they get no traffic from it. Put the label back, or change its selector.`
  }
}
