import { membersOf } from '../kube/pods.js'
import { amountOf, podRequest } from '../kube/quantity.js'
import { join, say, words } from '../prose.js'
import type { Fault } from './fault.js'
import { amend, type Edit, inspect, kubectl, putBack, retryCreation, withoutSurge } from './fixes.js'
import { containerFields, type Scene } from './scene.js'

export function quotaFull(scene: Scene, message: string, name: string): Fault {
  const { rollout, good, lookups } = scene
  const requested = (/requested: (\S+?),? used/.exec(message)?.[1] ?? '').split(',').map((pair) => pair.split('='))
  const status = lookups.ResourceQuota?.find(({ metadata }) => metadata.name === name)?.status
  const room = (resource: string): number => amountOf(status?.hard?.[resource]) - amountOf(status?.used?.[resource])
  const fitsNow =
    (lookups.ResourceQuota && !status) ||
    (status && requested.every(([resource = '', amount]) => amountOf(amount) <= room(resource)))
  const grew =
    good && requested.some(([resource = '']) => chargeOf(scene, 'new', resource) > chargeOf(scene, 'good', resource))
  const show = inspect(
    say`Shows what the quota allows and what is used.`,
    kubectl(rollout, 'describe', 'resourcequota', name)
  )
  const remedy = grew
    ? putBack(scene, containerFields(scene, 'resources'), say`the ${'resources'}`)
    : withoutSurge(scene, say`raise quota ${name}`, ...retryCreation(rollout))
  return {
    cause: 'create/quota',
    title: say`quota ${name} has no room for ${remedy && !grew ? say`a new pod beside the old ones` : say`the new pods`} (${join(requested.map(([resource = '']) => resource))})`,
    advice: say`Raise the quota, or lower the replicas or their resources.`,
    outside: Boolean(remedy) && !grew,
    ...remedy,
    commands: [...(remedy?.commands ?? []), show],
    // The controller's next try can be minutes away.
    patience: fitsNow ? 'deadline' : undefined,
    needsRoom: true
  }
}

function chargeOf({ rollout, good }: Scene, side: 'new' | 'good', resource: string): number {
  const { spec } = side === 'good' && good ? good.template : rollout.template
  if (!resource.startsWith('limits.')) return podRequest(spec, resource.replace(/^requests\./, ''))
  return spec.containers.reduce(
    (sum, { resources }) => sum + amountOf(resources?.limits?.[resource.slice('limits.'.length)]),
    0
  )
}

export function quotaNeedsValues(scene: Scene, message: string, name: string): Fault {
  const needed = [...message.matchAll(/(?:must specify |; )([\w./-]+) for:/g)].map(([, resource]) => resource ?? '')
  const fields = containerFields(scene, 'resources')
  return {
    cause: 'create/quota',
    title: say`quota ${name} accepts only pods whose containers all set ${needed.length ? join(needed) : say`their resources`}`,
    advice: say`Set those ${'resources'} on every container, init containers too.`,
    fields,
    ...putBack(scene, fields, say`the ${'resources'}`)
  }
}

export function limitRange(scene: Scene, message: string): Fault {
  const bounds = [...message.matchAll(/(maximum|minimum) (\S+) usage per (Container|Pod) is (\S+?)(?:,|\. )/g)]
  const edits = bounds.flatMap(([, side, resource = '', scope, bound = '']) =>
    scope === 'Container' ? withinBound(scene, side === 'maximum', resource, bound) : []
  )
  const [, side = '', resource = '', scope = '', bound] = bounds[0] ?? []
  const fields = containerFields(scene, 'resources')
  const exact = edits.length > 0 && !/per Pod|ratio/.test(message)
  const clamped = say`${join(edits.map(({ path, value }) => say`${path.slice(-2).join('.')} to ${String(value)}`))}`
  return {
    cause: 'create/limit-range',
    title: bound
      ? say`the namespace's LimitRange sets a ${words(side)} of ${bound} for ${resource} per ${words(scope.toLowerCase())}, which the pod breaks`
      : say`the pod's limit is further above its request than the namespace's LimitRange allows`,
    advice: say`Bring the ${'resources'} within the range, or ask for it to be widened.`,
    fields,
    ...(exact
      ? amend(
          scene,
          edits,
          say`Set ${clamped}, the nearest that is allowed. If the app needs more, ask for the range to be widened.`,
          say`Sets ${clamped}.`
        )
      : putBack(scene, fields, say`the ${'resources'}`))
  }
}

function withinBound({ rollout }: Scene, isMaximum: boolean, resource: string, bound: string): Edit[] {
  return membersOf(rollout.template.spec).flatMap(({ list, container }) =>
    (['limits', 'requests'] as const).flatMap((side) => {
      const stated = container.resources?.[side]?.[resource]
      const outside = stated && (isMaximum ? amountOf(stated) > amountOf(bound) : amountOf(stated) < amountOf(bound))
      return outside ? [{ path: ['spec', list, container.name, 'resources', side, resource], value: bound }] : []
    })
  )
}
