import { resolve } from 'node:path'
import { explainRejection } from '../causes/check/refusal.js'
import { flagValues } from '../deploy/flags.js'
import { readHelmArgs } from '../deploy/helm-args.js'
import { redactOutput } from '../deploy/record/shown-output.js'
import { InputError } from '../errors.js'
import { type Prose, say } from '../prose.js'
import { renderersOf } from '../source/render/call.js'
import type { Copies } from '../source/render/copy.js'
import { Unrenderable } from '../source/render/files.js'
import type { RenderInput } from '../source/renderer.js'
import { readYaml, splitDocuments } from '../source/search/yaml.js'
import type { PlannedCall } from './calls.js'
import { isFields, keysIn } from './fields.js'
import { addObjects, type ObjectContext, type RenderedCall } from './objects.js'
import { asksTheCluster } from './templates.js'
import { notCheckable } from './words.js'

export interface RenderContext extends ObjectContext {
  copies: Copies
  /** For a call that names none. */
  namespace: string
  /** Helm's flags that say what the cluster serves. */
  capabilities: readonly string[]
}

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

/** A file that is not valid counts, since that is then the fault. */
function givesValues({ type, text }: RenderInput): boolean {
  const isEmpty = (values: unknown): boolean => values === null || (isFields(values) && !keysIn(values).length)
  return type === 'flag' || (type === 'values' && splitDocuments(text).some((each) => !isEmpty(readYaml(each.text))))
}

function notRenderable(reason: Prose, advice?: Prose): InputError {
  return notCheckable(
    reason,
    advice ??
      say`Check the spelling of the path. If it is right, fetch or write the files in an earlier step: ${'check'} downloads nothing.`
  )
}
