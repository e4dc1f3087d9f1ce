import { readFile, realpath, stat } from 'node:fs/promises'
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { glob } from 'tinyglobby'
import { readCommandLine } from '../causes/deploy/command-line.js'
import type { FailedObject } from '../causes/deploy/object.js'
import { unique } from '../lists.js'
import { documentsOf } from '../targets/manifests/documents.js'
import { MIB } from '../targets/manifests/limits.js'
import { maskTokens, TOKEN } from '../targets/manifests/templates.js'
import { at, parseTree, type Value, YamlFault } from '../targets/manifests/tree.js'

export interface Location {
  file: string
  line: number
}

interface File {
  /** Relative to the working directory. */
  file: string
  text: string
  /** A template or a part of a kustomization, whose lists may gain or lose items on the way to the cluster. */
  rendered?: boolean
}

const MOST_FILES = 300

/** The line that an error of the deploy command is about. Nothing, unless only one line can be meant. */
export async function locateField(
  object: FailedObject | undefined,
  command: string,
  cwd: string
): Promise<Location | undefined> {
  try {
    if (!object) return undefined
    const files = await filesOf(object, command, await realpath(cwd))
    if (object.kind) return inManifests(object, files)
    return files.length === 1 && files[0] ? inFile(object, files[0]) : undefined
  } catch {
    // A file that can't be read or parsed may be the one that is meant.
    return undefined
  }
}

async function filesOf({ file: named, kind }: FailedObject, command: string, root: string): Promise<File[]> {
  const { helm, files, kustomizations, changesFolder } = readCommandLine(command)
  if (changesFolder) return []
  let opened = 0
  const read = async (path: string): Promise<File> => {
    const real = await realpath(resolve(root, path))
    const file = relative(root, real)
    const info = await stat(real)
    const isOutside = file.split(sep)[0] === '..' || isAbsolute(file)
    if (isOutside || !info.isFile() || info.size > MIB || ++opened > MOST_FILES) throw new Error('not to be read')
    return { file: file.replaceAll(sep, '/'), text: await readFile(real, 'utf8') }
  }
  const isFolder = async (path: string): Promise<boolean> => (await stat(resolve(root, path))).isDirectory()
  const within = async (folder: string, pattern: string): Promise<File[]> => {
    if (relative(root, resolve(root, folder)).startsWith('..')) throw new Error('not to be read')
    const paths = await glob(pattern, {
      cwd: resolve(root, folder),
      absolute: true,
      followSymbolicLinks: false,
      deep: 6
    })
    return Promise.all(paths.map(read))
  }
  const kustomized = async (path: string): Promise<File[]> => {
    if (!(await isFolder(path))) return [{ ...(await read(path)), rendered: true }]
    const [kustomization] = await within(path, '{kustomization.yaml,kustomization.yml,Kustomization}')
    const tree = parseTree(kustomization?.text ?? '', 1)
    const entries = ['resources', 'bases', 'components', 'patches', 'patchesStrategicMerge', 'patchesJson6902'].flatMap(
      (key) => at(tree, key)?.items ?? []
    )
    // A patch that is inline or has a target may be what set the field.
    if (entries.some((entry) => at(entry, 'patch') || at(entry, 'target'))) throw new Error('not to be traced')
    const paths = entries.map((entry) =>
      join(dirname(kustomization?.file ?? ''), (at(entry, 'path') ?? entry).text ?? '')
    )
    return (await Promise.all(paths.map(kustomized))).flat()
  }

  if (named && helm?.chart && /\/templates\//.test(named)) {
    const [chartName, ...rest] = named.split('/')
    const chart = parseTree((await read(join(helm.chart, 'Chart.yaml'))).text, 1)
    return at(chart, 'name')?.text === chartName ? [await read(join(helm.chart, ...rest))] : []
  }
  if (named && named !== 'STDIN' && !(await isFolder(named))) return [await read(named)]
  if (!kind) return []
  const found = await Promise.all([
    ...(helm?.chart ? [within(helm.chart, '{templates,charts/*/templates}/**/*.{yaml,yml}')] : []),
    ...kustomizations.map(kustomized),
    ...unique(files)
      .filter((path) => path !== '-')
      .map(async (path) => ((await isFolder(path)) ? within(path, '**/*.{yaml,yml,json}') : [await read(path)]))
  ])
  return found.flat()
}

function inFile({ line, lineInDocument }: FailedObject, { file, text }: File): Location | undefined {
  if (line) return line <= text.split('\n').length ? { file, line } : undefined
  if (!lineInDocument || maskTokens(text).hasTokens) return undefined
  let before = 0
  for (const document of text.split(/(?<=[^\n]\n+)---.*\r?\n/)) {
    try {
      parseTree(document.replace(/^---/, ''), 1)
    } catch (error) {
      // Go's parser sometimes names the start of the block, so a second parser must agree.
      const agrees = error instanceof YamlFault && [0, 1].includes(lineInDocument - error.line)
      return agrees ? { file, line: before + lineInDocument } : undefined
    }
    before += document.split('\n').length
  }
  return undefined
}

function inManifests({ kind, name, field = ['kind'] }: FailedObject, files: readonly File[]): Location | undefined {
  const objects = files
    .flatMap(({ file, text, rendered }) =>
      [...documentsOf(file, text)]
        .flatMap(({ root }) => at(root, 'items')?.items ?? [root])
        .map((root) => ({ file, root, rendered, exact: !rendered && !maskTokens(text).hasTokens }))
    )
    .filter(({ root }) => isKind(at(root, 'kind')?.text, kind) && mayBeNamed(at(root, 'metadata', 'name')?.text, name))
  // Of two templates, the one that does not state the field may get it from the values.
  if (objects.length > 1 && objects.some(({ exact, rendered }) => !exact && !rendered)) return undefined
  const lines = objects.flatMap(({ file, root, exact }) => {
    const stated = valuesAt(root, field, true)
    const possible = exact ? stated : valuesAt(root, field, false)
    return possible.map((value) => (stated.includes(value) ? { file, line: value.line } : undefined))
  })
  return lines.length === 1 ? lines[0] : undefined
}

function isKind(stated = '', printed: string): boolean {
  const kind = stated.toLowerCase()
  return [kind, `${kind}s`, `${kind}es`, kind.replace(/y$/, 'ies')].includes(printed.toLowerCase())
}

function mayBeNamed(stated = TOKEN, name: string | undefined): boolean {
  if (!name || !stated.includes(TOKEN)) return !name || stated === name
  const parts = stated.split(TOKEN)
  return name.startsWith(parts[0] ?? '') && name.endsWith(parts.at(-1) ?? '')
}

function valuesAt(value: Value | undefined, path: readonly string[], byIndex: boolean): Value[] {
  const [step, ...rest] = path
  if (!value || step === undefined) return value ? [value] : []
  if (!value.items) return valuesAt(at(value, step), rest, byIndex)
  if (/^\d+$/.test(step)) {
    return value.items.flatMap((item, index) =>
      byIndex && index !== Number(step) ? [] : valuesAt(item, rest, byIndex)
    )
  }
  const named = value.items.find((item) => at(item, 'name')?.text === step)
  return named ? valuesAt(named, rest, byIndex) : value.items.flatMap((item) => valuesAt(item, path, byIndex))
}
