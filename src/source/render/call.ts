import { resolve } from 'node:path'
import type { Call } from '../../deploy/call.js'
import { flagValue, readGoFlags } from '../../deploy/flags.js'
import { readHelmArgs } from '../../deploy/helm-args.js'
import { readKubectlArgs } from '../../deploy/kubectl-args.js'
import { type Prose, say } from '../../prose.js'
import { PIPE, type Renderer, type RenderInput } from '../renderer.js'
import { type RenderedObject, readObjects } from '../search/objects.js'
import { splitDocuments } from '../search/yaml.js'
import { Copies } from './copy.js'
import { Files, isFolder, plainRenderer, refuseAddress, Unrenderable } from './files.js'
import { helmRenderer } from './helm.js'
import { kustomizeRenderer } from './kustomize.js'

export type Rendered =
  | { objects: RenderedObject[] }
  /** Completes "It was not rendered: …". */
  | { refusal: Prose }
  /** The tool's own, which may quote a secret. */
  | { error: string }

const KUSTOMIZE_SYNTAX = { withValue: 'load-restrictor output reorder helm-command', letters: { o: 'output' } }

/**
 * The objects that a call of kubectl, Helm or kustomize would deploy or print. It runs only `helm template` or
 * kustomize, on a copy, with no cluster, download, post-renderer or plugin. The objects may hold secrets.
 */
export async function renderCall(call: Call, signal: AbortSignal): Promise<Rendered> {
  const copies = new Copies(signal)
  try {
    const objects: RenderedObject[][] = []
    for (const part of await renderersOf(call, copies)) {
      if (part instanceof Unrenderable) return { refusal: part.reason }
      const result = await part.render(new Map())
      if ('error' in result) return result
      objects.push(
        readObjects(splitDocuments(result.yaml)).map((each) => ({
          ...each,
          namespace: each.namespace ?? part.namespace
        }))
      )
    }
    return { objects: objects.flat() }
  } finally {
    await copies.remove()
  }
}

/** One for each manifest that kubectl is given, so that one which can't be rendered does not cost the others. */
export async function renderersOf(call: Call, copies: Copies): Promise<(Renderer | Unrenderable)[]> {
  const noManifests = [new Unrenderable(say`the call takes no manifests`)]
  const kustomization = (verb: string, folder: string, loadRestrictor?: string): Promise<Renderer[]> =>
    kustomizeRenderer({ tool: call, verb, folder: resolve(call.cwd, folder), loadRestrictor }, copies).then(
      (renderer) => [renderer]
    )

  if (call.program === 'helm')
    return readHelmArgs(call.args).chart
      ? orRefusal(helmRenderer(call, copies).then((renderer) => [renderer]))
      : noManifests
  if (call.program === 'kustomize') {
    const { words, flags } = readGoFlags(call.args, KUSTOMIZE_SYNTAX)
    const [verb, folder = '.'] = words
    return verb === 'build' ? orRefusal(kustomization(verb, folder, flagValue(flags, 'load-restrictor'))) : noManifests
  }
  const { kustomization: folder, files: paths, recursive, cluster, flags } = readKubectlArgs(call.args)
  const files = new Files(copies.signal, copies.approve)
  const parts = folder
    ? [kustomization('kustomize', folder, flagValue(flags, 'load-restrictor'))]
    : paths.map(async (path) =>
        (await manifestsAt(path, recursive, call, files)).map((input) => plainRenderer(input, copies.signal))
      )
  if (!parts.length) return noManifests
  return (await Promise.all(parts.map(orRefusal)))
    .flat()
    .map((part) => (part instanceof Unrenderable ? part : { ...part, namespace: cluster.namespace }))
}

export function orRefusal(opening: Promise<Renderer[]>): Promise<(Renderer | Unrenderable)[]> {
  return opening.catch((error: unknown) => (error instanceof Unrenderable ? [error] : Promise.reject(error)))
}

async function manifestsAt(typed: string, recursive: boolean, call: Call, files: Files): Promise<RenderInput[]> {
  if (typed === '-' || typed === '/dev/stdin') {
    if (call.end?.stdin === undefined) throw new Unrenderable(say`its standard input is not known`)
    return [{ type: 'manifest', name: PIPE, text: call.end.stdin }]
  }
  refuseAddress(typed)
  const path = resolve(call.cwd, typed)
  const names = (await isFolder(path)) ? await files.list(path, `${recursive ? '**/' : ''}*.{json,yaml,yml}`) : [path]
  const inputs: RenderInput[] = []
  for (const name of names) inputs.push({ type: 'manifest', name, text: await files.addManifest(name) })
  return inputs
}
