import { relative, resolve } from 'node:path'
import { explainRejection, type RefusedFault } from '../causes/check/refusal.js'
import type { Call } from '../deploy/call.js'
import { flagValues, isFlagOn } from '../deploy/flags.js'
import { readHelmArgs } from '../deploy/helm-args.js'
import { redactOutput } from '../deploy/record/shown-output.js'
import { MOST_MANIFESTS, parseManifests } from '../deploy/release/manifests.js'
import { InputError } from '../errors.js'
import { groupOf } from '../kube/custom.js'
import { type KnownKind, RESOURCES, resourceOf } from '../kube/resources.js'
import { valueAt } from '../kube/template.js'
import { type Prose, say } from '../prose.js'
import type { Redactor } from '../redact/redactor.js'
import { renderersOf } from '../source/render/call.js'
import type { Copies } from '../source/render/copy.js'
import { Unrenderable } from '../source/render/files.js'
import type { Renderer, RenderInput } from '../source/renderer.js'
import { readObjects } from '../source/search/objects.js'
import { lineAt, parseYaml, readYaml, splitDocuments } from '../source/search/yaml.js'
import { isDeployHook } from '../targets/helm.js'
import type { PlannedCall } from './calls.js'
import { type Fields, keysIn } from './fields.js'
import type { ApiServer } from './server.js'
import { asksTheCluster } from './templates.js'
import { notCheckable } from './words.js'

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
}

export interface RenderContext {
  copies: Copies
  redactor: Redactor
  /** For a call that names none. */
  namespace: string
  /** Helm's flags that say what the cluster serves. */
  capabilities: readonly string[]
  /** Says which kinds have a namespace. */
  server?: Pick<ApiServer, 'find'>
}

const MOST_MEBIBYTES = 16
/** In characters. The YAML parser takes a second for each megabyte. */
const LONGEST_DOCUMENT = 2 * 2 ** 20

export async function renderPlanned(planned: PlannedCall, options: RenderContext): Promise<RenderedCall> {
  const { printer, release } = planned
  const namespace = planned.namespace ?? options.namespace
  const extra = [`--namespace=${namespace}`, ...options.capabilities]
  const call = release ? { ...planned.call, args: [...extra, ...planned.call.args] } : planned.call
  const rendered: RenderedCall = { ...planned, call, namespace, objects: [], calls: [], isRough: false, notChecked: [] }
  // Helm reads these where they are.
  const setFiles = flagValues(readHelmArgs((printer ?? call).args).flags, 'set-file').flatMap((each) => each.split(','))
  for (const each of setFiles)
    await options.copies.approve(resolve(call.cwd, each.replace(/^[^=]*=/, ''))).catch((error: unknown) => {
      throw notRenderable(error instanceof Unrenderable ? error.reason : say`a file of ${'--set-file'} can't be read`)
    })
  const texts: string[] = []
  for (const renderer of await renderersOf(printer ?? call, options.copies)) {
    if (renderer instanceof Unrenderable) {
      if (!renderer.more.toolError) throw notRenderable(renderer.reason, renderer.more.advice)
      // The tool was not run, so there is nothing to quote.
      return { ...rendered, objects: [], failure: { ...explainRejection(renderer.more.toolError, false), quotes: [] } }
    }
    rendered.isRough ||= await asksTheCluster(renderer)
    rendered.hasValues ||= renderer.inputs.some(givesValues)
    const result = await renderer.render(new Map())
    if ('error' in result && /^E[A-Z]+$/.test(result.error))
      throw new InputError('input/invalid', say`${(printer ?? call).program} could not be started (${result.error}).`, {
        advice: say`${'check'} renders the release with it. Install it in an earlier step.`
      })
    if ('error' in result && /unknown flag: --skip-schema-validation/.test(result.error))
      throw notCheckable(
        say`this Helm can't skip a chart's schema, which may name an address to download`,
        say`Install Helm 3.16 or later for this step.`
      )
    if ('error' in result && /missing in charts\/ directory/.test(result.error))
      throw notRenderable(say`the chart's dependencies would have to be downloaded`)
    const error = 'error' in result ? result.error : addObjects(result.yaml, renderer, rendered, options)
    if ('yaml' in result) texts.push(result.yaml)
    if (error === undefined) continue
    const failure = explainRejection(redactOutput(error, options.redactor), renderer.tool === 'helm')
    const end = { at: 0, exitCode: 1, stdout: '', stderr: error }
    // Only Helm and kustomize were run. For a plain manifest, the text stands for kubectl's.
    if (!('error' in result)) failure.quotes = []
    return { ...rendered, objects: [], failure, calls: [{ ...(printer ?? call), end }] }
  }
  const [text, end] = [texts.join('\n---\n'), { at: 0, exitCode: 0, stdout: '', stderr: '' }]
  rendered.calls = printer
    ? [
        { ...printer, end: { ...end, stdout: text } },
        { ...call, end: { ...end, stdin: text } }
      ]
    : [call]
  if (rendered.isRough)
    rendered.notChecked.push(
      say`What the chart makes of ${'lookup'} and of the release's history: it was rendered as a first install.`
    )
  return rendered
}

function givesValues({ type, text }: RenderInput): boolean {
  return (
    type === 'flag' || (type === 'values' && splitDocuments(text).some((each) => keysIn(readYaml(each.text)).length))
  )
}

function notRenderable(reason: Prose, advice?: Prose): InputError {
  return notCheckable(
    reason,
    advice ??
      say`It reads only files that are on the disk, and downloads nothing. Fetch or write them in an earlier step.`
  )
}

/** Returns why the tool would refuse the text, in kubectl's words. */
function addObjects(
  yaml: string,
  { inputs }: Renderer,
  into: RenderedCall,
  options: RenderContext
): string | undefined {
  const { redactor, server } = options
  if (yaml.length > MOST_MEBIBYTES * 2 ** 20) throw notCheckable(say`its manifests are over ${MOST_MEBIBYTES} MiB`)
  const file = inputs.length === 1 ? relative(into.call.cwd, inputs[0]?.name ?? '') : 'the manifests'
  for (const document of splitDocuments(yaml)) {
    if (document.text.length > LONGEST_DOCUMENT) throw notCheckable(say`a manifest is over 2 MiB`)
    const found = readObjects([document])
    if (!found.length) {
      const { errors, contents } = parseYaml(document.text)
      const [error] = errors
      const at = `error: error parsing ${file}: yaml:`
      // The parser's message quotes the text, which may be a Secret's.
      if (error)
        return `${at} line ${lineAt(document.text, error.pos[0])}: ${error.code.toLowerCase().replaceAll('_', ' ').replace(/char$/, 'character')}`
      if (readYaml(document.text) === undefined) return `${at} an alias has no anchor, or expands to too much`
      if (contents && 'items' in contents && !/^\s*"?kind"?: *"?\w*List\b/m.test(document.text))
        return `error: error validating "${file}": error validating data: kind not set`
    }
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
function isNamespaced(apiVersion: string, kind: string, server: RenderContext['server']): boolean | undefined {
  const known = Object.hasOwn(RESOURCES, kind) ? resourceOf(kind as KnownKind) : undefined
  return (
    server?.find(apiVersion, kind)?.namespaced ??
    (known?.group === groupOf(apiVersion) ? !known.clusterScoped : undefined)
  )
}
