import type { Source } from '../../target.js'
import { type Declaration, fieldsByPath } from '../objects.js'
import { at, type Value } from '../tree.js'
import type { Kustomization } from './kustomization.js'

/** An object as its file has it, and what the kustomizations above it say about it. */
interface Origin {
  written: Declaration
  /** The written name, then the name after each kustomization. */
  names: string[]
  namespace: string | undefined
  /** From the innermost to the outermost. */
  layers: Kustomization[]
}

interface Place {
  file: string
  line: number
}

export interface Location {
  /** The file that defines the object, or the kustomization where that is not known. */
  file: string
  /** Turns the lines of the rendered output into those of the user's files. */
  relocate(source: Source): Source
}

const originsByRoot = new WeakMap<Kustomization, Origin[]>()

export function locate(rendered: Declaration, root: Kustomization): Location {
  const namesakes = originsOf(root).filter(
    ({ written, names }) => written.kind === rendered.kind && names.at(-1) === nameOf(rendered)
  )
  const namespace = at(rendered.value, 'metadata', 'namespace')?.text
  const [origin, another] = namesakes.length > 1 ? namesakes.filter((each) => each.namespace === namespace) : namesakes
  // It is remote, generated, or renamed by a patch.
  if (!origin || another)
    return { file: root.file, relocate: () => ({ file: root.file, line: root.settings.line, lines: {} }) }
  return { file: origin.written.document.file, relocate: ({ lines }) => sourceOf(rendered, origin, Object.keys(lines)) }
}

function originsOf(kustomization: Kustomization): Origin[] {
  const origins = originsByRoot.get(kustomization) ?? through(kustomization, [])
  originsByRoot.set(kustomization, origins)
  return origins
}

/** A component acts on all that its parent has gathered before it. */
function through(layer: Kustomization, gathered: Origin[]): Origin[] {
  const own = layer.resources.map(
    (written): Origin => ({
      written,
      names: [nameOf(written)],
      namespace: at(written.value, 'metadata', 'namespace')?.text,
      layers: []
    })
  )
  let origins = [...gathered, ...own, ...layer.bases.flatMap(originsOf)]
  for (const component of layer.components) origins = through(component, origins)
  const setting = (key: string): string => at(layer.settings, key)?.text ?? ''
  return origins.map(({ written, names, namespace, layers }) => ({
    written,
    names: [...names, setting('namePrefix') + names.at(-1) + setting('nameSuffix')],
    namespace: setting('namespace') || namespace,
    layers: [...layers, layer]
  }))
}

/** A field gets a line only where that line holds the rendered value. The others get the line of the object. */
function sourceOf(rendered: Declaration, { written, names, layers }: Origin, paths: readonly string[]): Source {
  const start: Place = { file: written.document.file, line: written.value.line }
  const [values, writtenValues] = [fieldsByPath(rendered.value), fieldsByPath(written.value)]
  const patches = layers
    .flatMap((layer) => layer.patches)
    .filter((patch) => patch.kind === written.kind && names.includes(nameOf(patch)))
    .map((patch) => ({ file: patch.document.file, fields: fieldsByPath(patch.value) }))

  function placeOf(path: string, value: Value): Place | undefined {
    const image = path.endsWith('/image') && imageEntry(value.text ?? '', layers)
    if (image) return image
    for (const { file, fields } of patches.toReversed()) {
      const field = fields.get(path)
      if (field && holds(value, field)) return { file, line: field.line }
    }
    const field = writtenValues.get(path)
    return field && holds(value, field) && holds(field, value) ? { file: start.file, line: field.line } : undefined
  }

  const source: Source = { ...start, lines: {} }
  for (const path of paths) {
    const { file, line } = placeOf(path, values.get(path) as Value) ?? start
    source.lines[path] = line
    if (file !== start.file) source.files = Object.assign(source.files ?? {}, { [path]: file })
  }
  return source
}

/** The outermost entry under `images` that yields this image. */
function imageEntry(image: string, layers: readonly Kustomization[]): Place | undefined {
  const [, repository, tag, digest] = /^(.*?)(?::([^:/@]+))?(?:@(.*))?$/s.exec(image) ?? []
  for (const { file, settings } of layers.toReversed()) {
    for (const entry of at(settings, 'images')?.items ?? []) {
      const [name, newName, newTag, newDigest] = ['name', 'newName', 'newTag', 'digest'].map((key) => at(entry, key))
      const yields =
        (newName ?? name)?.text === repository &&
        (newTag?.text ?? tag) === tag &&
        (newDigest?.text ?? digest) === digest
      const setter = newDigest ?? newTag ?? newName
      if (yields && setter) return { file, line: setter.line }
    }
  }
  return undefined
}

/** Whether `whole` has every value of `part`, at the same path. */
function holds(whole: Value, part: Value): boolean {
  const fields = fieldsByPath(whole)
  const hasField = ([path, { text }]: [string, Value]): boolean => fields.has(path) && fields.get(path)?.text === text
  return whole.text === part.text && [...fieldsByPath(part)].every(hasField)
}

function nameOf({ value }: Declaration): string {
  return at(value, 'metadata', 'name')?.text ?? ''
}
