import { parseImage } from '../kube/image.js'
import type { PodSpec } from '../kube/objects.js'
import { containersOf } from '../kube/pods.js'
import { groupBy } from '../lists.js'
import type { Rollout } from '../workloads/rollout.js'
import type { Redactor } from './redactor.js'

/** Names that every report shows anyway. */
export function publicNames(spec: PodSpec, ...others: string[]): string[] {
  return [
    ...others,
    ...containersOf(spec).flatMap(({ name, image = '' }) => [name, ...parseImage(image).repository.split('/')])
  ]
}

/** Teaches the redactor the credentials in every revision's template, and in what was injected into its pods. */
export function learnFrom(redactor: Redactor, rollout: Rollout): void {
  const byShape = groupBy(
    [...rollout.newPods, ...rollout.oldPods],
    ({ metadata }) => metadata.labels?.['controller-revision-hash'] ?? metadata.ownerReferences?.[0]?.uid
  )
  const specs = [rollout, ...rollout.older].map(({ template }) => template.spec)
  for (const spec of [...specs, ...[...byShape.values()].map(([pod]) => pod.spec)]) {
    redactor.learn(spec, publicNames(spec, rollout.name, rollout.namespace))
  }
}
