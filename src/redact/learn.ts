import type { Rollout } from '../kinds/rollout.js'
import { parseImage } from '../kube/image.js'
import type { PodSpec, WorkloadRef } from '../kube/objects.js'
import { containersOf } from '../kube/pods.js'
import { groupBy, unique } from '../lists.js'
import type { Redactor } from './redactor.js'

/** All at once, since one workload's password can be another's name, which every report shows anyway. */
export function learnSpecs(redactor: Redactor, specs: readonly PodSpec[], targets: readonly WorkloadRef[]): void {
  const publicNames = unique([
    ...targets.flatMap(({ name, namespace }) => [name, namespace]),
    ...specs.flatMap(containersOf).flatMap(({ name, image = '' }) => [name, ...parseImage(image).repository.split('/')])
  ])
  for (const spec of specs) redactor.learn(spec, publicNames)
}

/** Every revision's template, and one of its pods for what was injected. */
export function specsOf({ template, older, newPods, oldPods }: Rollout): PodSpec[] {
  const byRevision = groupBy(
    [...newPods, ...oldPods],
    ({ metadata }) => metadata.labels?.['controller-revision-hash'] ?? metadata.ownerReferences?.[0]?.uid
  )
  return [
    template.spec,
    ...older.map((revision) => revision.template.spec),
    ...[...byRevision.values()].map(([pod]) => pod.spec)
  ]
}
