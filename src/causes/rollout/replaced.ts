import type { Workload } from '../../kinds/workload.js'
import { shortImage } from '../../kube/image.js'
import { kubectl } from '../../kube/kubectl.js'
import { imagesOf } from '../../kube/pods.js'
import type { WorkloadRef } from '../../kube/resources.js'
import { join, say } from '../../prose.js'
import type { Fault } from '../fault.js'
import { inspect, listRevisions } from '../fixes.js'

/** `undone`: the newer template is that of the last good revision. */
export function superseded(newer: Workload, undone: boolean): Fault {
  const images = join(imagesOf(newer.template.spec).map(shortImage))
  return {
    cause: 'rollout/superseded',
    title: undone
      ? say`it was rolled back to ${images} before it finished`
      : say`another deploy (${images}) replaced it before it finished`,
    advice: say`Where deploys overlap, give the job a ${'concurrency'} group, or set ${'on-superseded'} to ${'pass'} or ${'follow'}.`,
    commands: listRevisions(newer)
  }
}

export function deleted(target: WorkloadRef, replaced: boolean): Fault {
  return {
    cause: 'rollout/deleted',
    title: replaced ? say`it was deleted and created again during the wait` : say`it was deleted during the wait`,
    advice: say`Find what deleted it, such as a prune, a clean-up job or a failed ${'helm install --atomic'}, and deploy again.`,
    commands: [
      inspect(say`Shows what happened around it.`, kubectl(target, 'get', 'events', '--sort-by=.lastTimestamp'))
    ]
  }
}
