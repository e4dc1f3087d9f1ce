// The objects of a rendered text, as its call would send them.
import { relative } from 'node:path'
import type { RefusedFault } from '../causes/check/refusal.js'
import type { Call } from '../deploy/call.js'
import { isFlagOn } from '../deploy/flags.js'
import { MOST_MANIFESTS, parseManifests } from '../deploy/release/manifests.js'
import { groupOf } from '../kube/custom.js'
import type { Metadata } from '../kube/objects.js'
import { type KnownKind, RESOURCES, resourceOf } from '../kube/resources.js'
import { valueAt } from '../kube/template.js'
import { type Prose, say } from '../prose.js'
import type { Redactor } from '../redact/redactor.js'
import type { Renderer } from '../source/renderer.js'
import { readObjects } from '../source/search/objects.js'
import { splitDocuments } from '../source/search/yaml.js'
import { isDeployHook } from '../targets/helm.js'
import type { PlannedCall } from './calls.js'
import type { Fields } from './fields.js'
import type { ApiServer } from './server.js'
import { notCheckable } from './words.js'
import { onlyGoRefuses, whyUnread } from './yaml-errors.js'

/** An object as a call would send it. It may hold secrets. */
export interface PlannedObject {
  apiVersion: string
  kind: string
  /** Empty where the server makes one up. */
  name: string
  /** Its own or its call's. A kind that has none gets its call's. */
  namespace: string
  /** The events of a Helm hook. */
  hook?: string
  value: Fields
  from: RenderedCall
}

export interface RenderedCall extends PlannedCall {
  namespace: string
  objects: PlannedObject[]
  /** The calls as they would have ended, for the search for places. */
  calls: Call[]
  /** A template asks for what only a real deploy knows, so that one may render something else. */
  isRough: boolean
  /** A flag, or a file that is not empty, gives Helm a value. */
  hasValues?: boolean
  failure?: RefusedFault
  notChecked: Prose[]
  /** What the Helm release has now, and whether Helm would upgrade it. Both need a cluster. */
  installed?: readonly InstalledObject[]
  isUpgrade?: boolean
}

export interface InstalledObject {
  kind: string
  metadata: Metadata
}

export interface ObjectContext {
  redactor: Redactor
  /** Says which kinds have a namespace. */
  server?: Pick<ApiServer, 'find'>
}

const MOST_MEBIBYTES = 16
/** In characters. The YAML parser takes a second for each megabyte. */
const LONGEST_DOCUMENT = 2 * 2 ** 20

/** Returns why the tool would refuse the text, in kubectl's words. */
export function addObjects(
  yaml: string,
  { inputs, tool }: Renderer,
  into: RenderedCall,
  options: ObjectContext
): string | undefined {
  const { redactor, server } = options
  if (yaml.length > MOST_MEBIBYTES * 2 ** 20) throw notCheckable(say`its manifests are over ${MOST_MEBIBYTES} MiB`)
  const file = inputs.length === 1 ? relative(into.call.cwd, inputs[0]?.name ?? '') : 'the manifests'
  // kubectl decides once for a file whether it is JSON. What Helm and kustomize print, Go has read already.
  const isNewToGo = tool === 'kubectl' && !yaml.trimStart().startsWith('{')
  for (const document of splitDocuments(yaml)) {
    if (document.text.length > LONGEST_DOCUMENT) throw notCheckable(say`a manifest is over 2 MiB`)
    const found = readObjects([document])
    const fault = (!found.length && whyUnread(document.text, file)) || (isNewToGo && onlyGoRefuses(document, file))
    if (fault) return fault
    for (const { kind, name, namespace: stated = into.namespace, value } of found) {
      if (kind === 'Secret') redactor.hideSecretData(parseManifests(JSON.stringify(value)).secrets, [name, stated])
      const apiVersion = valueAt(value, ['apiVersion'])
      if (typeof apiVersion !== 'string')
        return `error: error validating "${file}": error validating data: apiVersion not set`
      const namespaced = isNamespaced(apiVersion, kind, server)
      const namespace = namespaced === false ? into.namespace : stated
      const isEnforced = !into.release && into.flags.some((flag) => flag.name === 'namespace')
      if (namespaced && isEnforced && namespace !== into.namespace)
        return `error: the namespace from the provided object "${namespace}" does not match the namespace "${into.namespace}"`
      const events = into.release && valueAt(value, ['metadata', 'annotations', 'helm.sh/hook'])
      const hook = events ? String(events) : undefined
      if (hook && (!isDeployHook(hook) || isFlagOn(into.flags, 'no-hooks'))) continue
      into.objects.push({ apiVersion, kind, name, namespace, hook, value: value as Fields, from: into })
    }
    if (into.objects.length > MOST_MANIFESTS) throw notCheckable(say`it has more than ${MOST_MANIFESTS} objects`)
  }
  return undefined
}

/** Undefined if that is not known. kubectl and the API server drop the namespace of a kind that has none. */
function isNamespaced(apiVersion: string, kind: string, server: ObjectContext['server']): boolean | undefined {
  const known = Object.hasOwn(RESOURCES, kind) ? resourceOf(kind as KnownKind) : undefined
  return (
    server?.find(apiVersion, kind)?.namespaced ??
    (known?.group === groupOf(apiVersion) ? !known.clusterScoped : undefined)
  )
}
