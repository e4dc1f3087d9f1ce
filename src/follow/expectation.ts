import type { Rollout } from '../kinds/rollout.js'
import { parseImage } from '../kube/image.js'
import type { Template } from '../kube/objects.js'
import { imagesOf } from '../kube/pods.js'
import { join, type Prose, say } from '../prose.js'
import type { Policy } from '../settings/settings.js'

/** `carries` it; `awaits` it; or is a `bystander`, which this commit need not touch. */
export type Part = 'carries' | 'awaits' | 'bystander'

export function expectsSomething({ expectImage, expectAnnotation }: Policy): boolean {
  return Boolean(expectImage || expectAnnotation)
}

export function describeExpected({ expectImage, expectAnnotation }: Policy): Prose {
  const image = expectImage ? [say`an image with ${expectImage}`] : []
  const annotation = expectAnnotation ? [say`annotation ${`${expectAnnotation.key}=${expectAnnotation.value}`}`] : []
  return join([...image, ...annotation], ' and ')
}

export function expectedImages(template: Template, { expectImage }: Policy): string[] {
  return expectImage ? imagesOf(template.spec).filter((image) => image.includes(expectImage)) : []
}

/**
 * At least one workload must carry what is expected. From then on so must each that runs an image from the same
 * repository, or has an annotation with the same key.
 */
export class Expectation {
  private readonly repositories = new Set<string>()
  private annotationSeen = false

  constructor(private readonly policy: Policy) {}

  observe(rollouts: Iterable<Rollout>): void {
    for (const rollout of rollouts) {
      for (const image of expectedImages(rollout.template, this.policy))
        this.repositories.add(parseImage(image).repository)
      this.annotationSeen ||= this.annotationValues(rollout).includes(this.policy.expectAnnotation?.value ?? '')
    }
  }

  get arrived(): boolean {
    const { expectImage, expectAnnotation } = this.policy
    return (!expectImage || this.repositories.size > 0) && (!expectAnnotation || this.annotationSeen)
  }

  partOf(rollout: Rollout): Part {
    if (!expectsSomething(this.policy)) return 'carries'
    if (!this.arrived) return 'awaits'
    const values = this.annotationValues(rollout)
    const duties = [
      {
        due: imagesOf(rollout.template.spec).some((image) => this.repositories.has(parseImage(image).repository)),
        met: expectedImages(rollout.template, this.policy).length > 0
      },
      { due: values.length > 0, met: values.includes(this.policy.expectAnnotation?.value ?? '') }
    ].filter(({ due }) => due)
    if (!duties.length) return 'bystander'
    return duties.every(({ met }) => met) ? 'carries' : 'awaits'
  }

  private annotationValues({ workload, template }: Rollout): string[] {
    const key = this.policy.expectAnnotation?.key
    return key ? [workload.metadata, template.metadata].flatMap((metadata) => metadata?.annotations?.[key] || []) : []
  }
}
