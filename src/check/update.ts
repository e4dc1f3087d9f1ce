// What a live object would be once a manifest is applied to it. A dry run sends that whole, which needs no `patch`.
import { flagValue, isFlagOn } from '../deploy/flags.js'
import { groupOf, isCustomGroup } from '../kube/custom.js'
import type { PlannedObject } from './render.js'
import type { Fields, LiveFields } from './server.js'
import { DEPLOY_TOOLS, isFields } from './stored.js'

/** The server or a controller sets fields in these that an update must repeat. */
const FILLED_IN = /^(?:Job|Service|PersistentVolume(?:Claim)?|Namespace|ServiceAccount|CustomResourceDefinition)$/

export function asUpdate({ apiVersion, kind, value, from }: PlannedObject, live: LiveFields): Fields {
  const { managedFields = [], ...metadata } = live.metadata
  const writes = managedFields.filter(({ manager = '', subresource }) => DEPLOY_TOOLS.test(manager) && !subresource)
  const asksForIt = from.release
    ? flagValue(from.flags, 'server-side') !== 'false'
    : isFlagOn(from.flags, 'server-side')
  // A server-side apply keeps the defaults of what it replaces too, as `rollingUpdate` under a new `Recreate`.
  const isServerSide = asksForIt && writes.some(({ operation }) => operation === 'Apply')
  const keepsLive = isServerSide || FILLED_IN.test(kind) || isCustomGroup(groupOf(apiVersion))
  const kept = keepsLive ? writes.reduce((rest: Fields, each) => withoutDropped(rest, each.fieldsV1, value), live) : {}
  return merged({ ...kept, metadata }, value) as Fields
}

/** `written` has the fields that the last deploy set, as `managedFields` lists them. */
function withoutDropped(live: Fields, written: unknown, stated: Fields): Fields {
  if (!isFields(written)) return live
  return Object.fromEntries(
    Object.entries(live).flatMap(([key, field]) => {
      const [own, now] = [written[`f:${key}`], stated[key]]
      if (own && (now === undefined || now === null)) return []
      return [[key, isFields(field) && isFields(now) ? withoutDropped(field, own, now) : field]]
    })
  )
}

/** The manifest on top of the live object. A list is replaced whole. */
function merged(live: unknown, stated: unknown): unknown {
  if (!isFields(live) || !isFields(stated)) return stated ?? live
  return { ...live, ...Object.fromEntries(Object.entries(stated).map(([key, each]) => [key, merged(live[key], each)])) }
}
