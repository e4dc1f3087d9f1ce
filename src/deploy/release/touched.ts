import { isCustomGroup } from '../../kube/custom.js'
import type { KubeObject } from '../../kube/object-kinds.js'
import { OPERATOR_TYPES } from '../../kube/operators.js'
import { RESOURCES } from '../../kube/resources.js'
import type { Answers } from '../../kube/snapshot.js'
import { sameValue, valueAt } from '../../kube/template.js'
import type { Touched } from './change.js'
import type { ReleaseObject } from './release.js'

const CHECKED_CUSTOM_KINDS = [OPERATOR_TYPES.HTTPRoute, { kind: 'Rollout', group: RESOURCES.Rollout.group }]
/** Their controllers make no Service, Secret or pod. */
const ONLY_CONFIGURES = /(?:monitor|rule|route|policy|virtualservice|middleware|config)\./i

/** The objects of one namespace, as the checks of a release take them. */
export function touchedOf(
  objects: readonly Pick<ReleaseObject, 'kind' | 'group' | 'name' | 'action' | 'hook' | 'manifest' | 'changedKeys'>[]
): Touched[] {
  return objects.flatMap(({ kind, group, name, action, hook, manifest, changedKeys }): Touched[] => {
    if (hook || action === 'refused') return []
    const checked = CHECKED_CUSTOM_KINDS.find(
      (each) => each.group === group && each.kind.toLowerCase() === kind.toLowerCase()
    )
    // A custom kind can have the name of a built-in one.
    const full = `${kind}.${group}`
    if (!checked && isCustomGroup(group)) return [{ kind: full, name, action, custom: !ONLY_CONFIGURES.test(full) }]
    const replicas = valueAt(manifest, ['spec', 'replicas'])
    return [
      {
        kind: checked?.kind ?? kind,
        name,
        action,
        replicas: typeof replicas === 'number' ? replicas : undefined,
        changedKeys
      }
    ]
  })
}

/** For a tool that leaves no call: what differs, of the kinds that were listed both times. */
export function touchedBetween(before: Answers, after: Answers): Touched[] {
  return Object.keys(before).flatMap((key) => {
    const [earlier, later] = [before[key], after[key]]
    if (!earlier || !later || key.includes('/')) return []
    const left = new Map(earlier.map((object) => [object.metadata.name, object]))
    const written = later.flatMap((object) => {
      const was = left.get(object.metadata.name)
      left.delete(object.metadata.name)
      return was && !differs(was, object) ? [] : touched(object, was ? 'changed' : 'created')
    })
    return [...written, ...[...left.values()].map((object) => touched(object, 'deleted'))]
  })
}

function touched(object: KubeObject, action: Touched['action']): Touched {
  return {
    kind: (object.kind === 'CustomResource' && object.ownKind) || object.kind,
    name: object.metadata.name,
    action
  }
}

function differs(one: KubeObject, other: KubeObject): boolean {
  return 'spec' in one && 'spec' in other
    ? !sameValue(one.spec, other.spec)
    : one.metadata.resourceVersion !== other.metadata.resourceVersion
}
