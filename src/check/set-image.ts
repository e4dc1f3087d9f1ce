// A manifest often has a placeholder for its image, which the next call replaces.
import { explainRejection } from '../causes/check/refusal.js'
import { readKubectlArgs } from '../deploy/kubectl-args.js'
import { valueAt } from '../kube/template.js'
import { say } from '../prose.js'
import { kindOf } from '../targets/names.js'
import type { PlannedCall } from './calls.js'
import { templatePathOf } from './dry-run.js'
import { isFields } from './fields.js'
import type { RenderedCall } from './objects.js'
import { notCheckable } from './words.js'

/** Changes the objects of the `earlier` calls, as `kubectl set image` would change them in the cluster. */
export function setImages(planned: PlannedCall, earlier: readonly RenderedCall[], fallback: string): RenderedCall {
  const namespace = planned.namespace ?? fallback
  const done: RenderedCall = { ...planned, namespace, objects: [], calls: [], isRough: false, notChecked: [] }
  if (earlier.some(({ failure }) => failure)) return done
  const { operands } = readKubectlArgs(planned.call.args)
  const images = operands.filter((word) => word.includes('=')).map((word) => word.split(/=(.*)/s))
  const targets = targetsOf(operands.filter((word) => !word.includes('=')))
  if (!targets.length || !images.length || images.some(([, image]) => !image))
    throw notCheckable(say`${'kubectl set image'} needs a workload, and ${'CONTAINER=IMAGE'}`)
  for (const { kind, name } of targets) {
    const object = earlier
      .flatMap(({ objects }) => objects)
      .findLast((each) => each.kind === kind && each.name === name && each.namespace === namespace)
    const path = object && templatePathOf(object)
    if (!path)
      throw notCheckable(
        say`${'kubectl set image'} changes ${name} in ${namespace}, and no call before it has a manifest of that workload`,
        say`Put the call that applies the manifest first.`
      )
    const containers = ['initContainers', 'containers']
      .flatMap((list) => valueAt(object.value, [...path, 'spec', list]))
      .filter(isFields)
    for (const [container, image] of images) {
      const named = containers.filter((each) => container === '*' || each.name === container)
      for (const each of named) each.image = image
      if (named.length) continue
      const fault = explainRejection(`error: unable to find container named "${container}"`, false)
      const title = say`${'kubectl set image'} names the container ${container}, which ${name} does not have`
      const advice = say`Use a name from its pod template: ${containers.map((each) => each.name).join(', ')}.`
      return { ...done, failure: { ...fault, title, advice, quotes: [] } }
    }
  }
  return done
}

/** From `deploy/a deploy/b`, or `deploy a b`. */
function targetsOf(words: readonly string[]): { kind: string | undefined; name: string }[] {
  const [first = '', ...names] = words
  const pairs = first.includes('/') ? words.map((word) => word.split('/')) : names.map((name) => [first, name])
  return pairs.map(([word = '', name = '']) => ({
    kind: /^(?:cronjobs?|cj)\b/i.test(word) ? 'CronJob' : kindOf(word.toLowerCase()),
    name
  }))
}
