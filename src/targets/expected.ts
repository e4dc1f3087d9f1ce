import { parseImage } from '../kube/image.js'
import { createdAt, specWrittenAt, type Template } from '../kube/objects.js'
import { imagesOf } from '../kube/pods.js'
import type { WorkloadObject } from '../kube/resources.js'
import { earliest, unique } from '../lists.js'
import { join, type Prose, say } from '../prose.js'

/** What `expect-image` and `expect-annotation` ask for. */
export interface Expected {
  expectImage?: string
  expectAnnotation?: { key: string; value: string }
}

/**
 * What has been seen of it. At least one workload must have what is expected. From then on so must each that runs an
 * image from the same repository, or has an annotation with the same key.
 */
export interface Arrival {
  repositories: readonly string[]
  annotationSeen: boolean
  /** When the first workload that has it was written. */
  at?: number
}

export const NOTHING_ARRIVED: Arrival = { repositories: [], annotationSeen: false }

export function expectsSomething({ expectImage, expectAnnotation }: Expected): boolean {
  return Boolean(expectImage || expectAnnotation)
}

export function describeExpected({ expectImage, expectAnnotation }: Expected): Prose {
  const image = expectImage ? [say`an image with ${expectImage}`] : []
  const annotation = expectAnnotation ? [say`annotation ${`${expectAnnotation.key}=${expectAnnotation.value}`}`] : []
  return join([...image, ...annotation], ' and ')
}

export function expectedImages(template: Template, { expectImage }: Expected): string[] {
  return expectImage ? imagesOf(template.spec).filter((image) => image.includes(expectImage)) : []
}

export function noteArrival(arrival: Arrival, objects: readonly WorkloadObject[], expected: Expected): Arrival {
  if (!expectsSomething(expected)) return arrival
  const hasIt = (object: WorkloadObject): boolean =>
    expectedImages(object.spec.template, expected).length > 0 || hasAnnotation(object, expected)
  const images = objects.flatMap(({ spec }) => expectedImages(spec.template, expected))
  return {
    repositories: unique([...arrival.repositories, ...images.map((image) => parseImage(image).repository)]),
    at: arrival.at ?? earliest(objects.filter(hasIt).map((object) => specWrittenAt(object) ?? createdAt(object))),
    annotationSeen: arrival.annotationSeen || objects.some((object) => hasAnnotation(object, expected))
  }
}

export function hasArrived({ repositories, annotationSeen }: Arrival, expected: Expected): boolean {
  return (!expected.expectImage || repositories.length > 0) && (!expected.expectAnnotation || annotationSeen)
}

/** One answer for each of the two that this workload must have. */
export function expectationsMet(object: WorkloadObject, { repositories }: Arrival, expected: Expected): boolean[] {
  const { template } = object.spec
  const sameRepository = imagesOf(template.spec).some((image) => repositories.includes(parseImage(image).repository))
  return [
    ...(sameRepository ? [expectedImages(template, expected).length > 0] : []),
    ...(annotationValues(object, expected).length ? [hasAnnotation(object, expected)] : [])
  ]
}

function hasAnnotation(object: WorkloadObject, expected: Expected): boolean {
  return annotationValues(object, expected).includes(expected.expectAnnotation?.value ?? '')
}

function annotationValues({ metadata, spec }: WorkloadObject, { expectAnnotation }: Expected): string[] {
  const key = expectAnnotation?.key
  return key ? [metadata, spec.template.metadata].flatMap((each) => each?.annotations?.[key] || []) : []
}
