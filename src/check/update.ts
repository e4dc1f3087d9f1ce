// How a call changes an object that is there already, as a request that a dry run can send.
import { flagValue } from '../deploy/flags.js'
import { orUndefined } from '../errors.js'
import { type FieldPath, sameValue, valueAt } from '../kube/template.js'
import { type Fields, isFields, isStatedIn, merged } from './fields.js'
import type { PlannedObject } from './objects.js'
import type { LiveFields, Update } from './server.js'

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration'

type Write = NonNullable<LiveFields['metadata']['managedFields']>[number]

/** Undefined if the call would send nothing, so that no policy would be asked. */
export function updateOf(object: PlannedObject, live: LiveFields): Update | undefined {
  const { apiVersion, kind, from } = object
  const stated = withHelmMarks(object)
  const { managedFields: _, ...metadata } = live.metadata
  if (from.verb === 'replace')
    return { body: merged({ metadata: { resourceVersion: metadata.resourceVersion } }, stated) }

  const apply = serverSideApply(object, live)
  if (apply) return apply

  const last = lastApplied(object, live)
  if (last && isSameManifest(last, stated) && isStatedIn(stated, { ...live, apiVersion, kind })) return undefined
  const kept = writtenBefore(object, live).reduce((rest: Fields, each) => withoutDropped(rest, each, stated), {
    ...live,
    metadata
  })
  const body = merged(kept, stated)
  // Of all fields outside a list, a patch replaces only this one whole.
  const strategy = kind === 'Deployment' && valueAt(stated, ['spec', 'strategy'])
  return { body: strategy ? { ...body, spec: { ...(body.spec as Fields), strategy } } : body }
}

/** Undefined where the call sends none, or where a dry run of it would not tell. */
export function serverSideApply(object: PlannedObject, live: LiveFields | null): Update | undefined {
  const { kind, name, hook, from } = object
  // The answer has the whole object, and a Secret's values are not asked for. Helm deletes a hook first.
  if (!from.isServerSide || !name || kind === 'Secret' || (hook && live)) return undefined
  const own = ownWrites(object, live)
  const applied = own.find(({ operation }) => operation === 'Apply')
  // Before its first apply, Helm takes over the fields of its own earlier writes.
  if (from.release && own.length && !applied) return undefined
  const manager = applied?.manager ?? (from.release ? 'helm' : (flagValue(from.flags, 'field-manager') ?? 'kubectl'))
  return { body: withHelmMarks(object), manager }
}

/** Whether a live field stays where the manifest lacks it: no earlier deploy like this one has set it. */
export function staysWithout(object: PlannedObject, live: LiveFields | null | undefined, path: FieldPath): boolean {
  const isSet = (fields: unknown): boolean => valueAt(fields, path) !== undefined
  return object.from.verb !== 'replace' && ![object.value, ...writtenBefore(object, live)].some(isSet)
}

function writtenBefore(object: PlannedObject, live: LiveFields | null | undefined): unknown[] {
  const last = lastApplied(object, live)
  return last ? [last] : ownWrites(object, live).map(({ fieldsV1 }) => asTree(fieldsV1))
}

/** The entries of `managedFields` that earlier deploys like this one made. */
export function ownWrites({ from }: PlannedObject, live: LiveFields | null | undefined): Write[] {
  const named = flagValue(from.flags, 'field-manager')
  const managers = from.release ? ['helm'] : named ? [named] : ['kubectl', 'kubectl-client-side-apply']
  return (live?.metadata.managedFields ?? []).filter(
    ({ manager = '', subresource }) =>
      !subresource && managers.some((each) => each.toLowerCase() === manager.toLowerCase())
  )
}

/** The manifest of the last client-side `kubectl apply`. It may hold secrets. */
export function lastApplied({ from }: PlannedObject, live: LiveFields | null | undefined): Fields | undefined {
  const text = from.release || from.isServerSide ? undefined : live?.metadata.annotations?.[LAST_APPLIED]
  const manifest: unknown = text && orUndefined(() => JSON.parse(text))
  return isFields(manifest) ? manifest : undefined
}

/** kubectl adds the namespace, and an empty map of annotations. */
function isSameManifest(last: Fields, stated: Fields): boolean {
  const metadata = { namespace: valueAt(last, ['metadata', 'namespace']), annotations: {} }
  return sameValue(last, merged({ metadata }, stated))
}

function withHelmMarks({ value, from: { release, namespace } }: PlannedObject): Fields {
  if (!release) return value
  const labels = { 'app.kubernetes.io/managed-by': 'Helm' }
  const annotations = { 'meta.helm.sh/release-name': release, 'meta.helm.sh/release-namespace': namespace }
  return merged(value, { metadata: { labels, annotations } })
}

/** From the form of `managedFields`. A list, or a map that is only replaced whole, has no fields there. */
function asTree(fields: unknown): unknown {
  const entries = Object.entries(isFields(fields) ? fields : {}).filter(([key]) => key.startsWith('f:'))
  return !entries.length || Object.fromEntries(entries.map(([key, each]) => [key.slice('f:'.length), asTree(each)]))
}

/** Without the fields that the last deploy had `written`, and that the manifest no longer has. */
function withoutDropped(live: Fields, written: unknown, stated: Fields): Fields {
  if (!isFields(written)) return live
  return Object.fromEntries(
    Object.entries(live).flatMap(([key, field]) => {
      const [own, now] = [written[key], stated[key]]
      if (own === undefined) return [[key, field]]
      // Others write labels and annotations too, and those stay.
      const isShared = now !== undefined || /^(?:labels|annotations)$/.test(key)
      return isShared && isFields(own) && isFields(field)
        ? [[key, withoutDropped(field, own, isFields(now) ? now : {})]]
        : []
    })
  )
}
