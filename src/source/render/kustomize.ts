import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { say } from '../../prose.js'
import type { Renderer, RenderInput } from '../renderer.js'
import { fieldAt, leavesOf } from '../search/values.js'
import { readYaml, splitDocuments } from '../search/yaml.js'
import type { Copies, Tool } from './copy.js'
import { Files, isFolder, refuseAddress, Unrenderable } from './files.js'

export interface Build {
  tool: Tool
  /** `kustomize` for kubectl, and `build` for kustomize. */
  verb: string
  folder: string
  /** The value of `--load-restrictor`, the only flag that is passed on. Plugins and Helm thus stay off. */
  loadRestrictor?: string
}

const FILE_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization']
/** What these list may hold settings of its own that name further files. */
const CONFIGURES = /^(?:generators|transformers|validators)$/i
/** The last steps of a path at which a kustomization, or the settings of a built-in plugin, name a file. Go ignores their case. */
const NAMES_A_FILE =
  /^(?:(?:resources|bases|components|crds|configurations|generators|transformers|validators|patchesStrategicMerge|patches|paths)\/\d+|(?:\w+\/\d+\/)?(?:(?:envs|files)\/\d+|env|targetFilePath)|(?:(?:patches|patchesJson6902|replacements)\/\d+\/|openapi\/)?path)$/i

/** kustomize takes these for a Git address, with or without a scheme. */
const MAY_BE_REMOTE = /[:@?]|_git\/|^[^./][^/]*\.[^/]*\//

export function hasKustomization(folder: string): boolean {
  return FILE_NAMES.some((name) => existsSync(join(folder, name)))
}

export async function kustomizeRenderer(build: Build, copies: Copies): Promise<Renderer> {
  const { tool, verb, folder, loadRestrictor } = build
  const tree = new Tree(new Files(copies.signal, copies.approve))
  await tree.addFolder(folder, false)
  const run = copies.open(tool)
  const flags = loadRestrictor ? [`--load-restrictor=${loadRestrictor}`] : []
  return {
    tool: 'kustomize',
    inputs: tree.inputs,
    render: (changed) =>
      run({
        files: new Map<string, Buffer | string>([
          ...tree.files.contents,
          ...Array.from(changed, ([{ name }, text]) => [name, text] as const)
        ]),
        args: (copyOf) => [verb, copyOf(folder), ...flags]
      })
  }
}

/** A kustomization with all that it names. It refuses one that names anything which is not on the disk. */
class Tree {
  readonly inputs: RenderInput[] = []

  constructor(readonly files: Files) {}

  async addFolder(folder: string, configures: boolean): Promise<void> {
    const file = FILE_NAMES.map((name) => join(folder, name)).find((path) => existsSync(path))
    if (!file)
      throw new Unrenderable(
        say`${folder} is not a folder with a kustomization`,
        existsSync(folder)
          ? { toolError: `error: unable to find one of 'kustomization.yaml' in directory '${folder}'` }
          : {}
      )
    if (await this.addFile(file, 'manifest')) await this.addNamed(await this.files.add(file), folder, configures)
  }

  /** Whether it is new. */
  private async addFile(name: string, type: RenderInput['type']): Promise<boolean> {
    if (this.files.contents.has(name)) return false
    const text = await this.files.add(name)
    if (text !== undefined) this.inputs.push({ type, name, text })
    return true
  }

  private async addNamed(text: string | undefined, folder: string, configures: boolean): Promise<void> {
    const documents = text === undefined ? [undefined] : splitDocuments(text).map((each) => readYaml(each.text))
    for (const settings of documents) {
      // kustomize may read more of it than this parser, and find an address there.
      if (settings === undefined) throw new Unrenderable(say`a file in ${folder} is not valid YAML in UTF-8`)
      if (fieldAt(settings, ['helmCharts'])) throw new Unrenderable(say`a kustomization has ${'helmCharts'}`)
      // The patches come first, since they override the resources.
      const paths = leavesOf(settings).filter((path) => NAMES_A_FILE.test(path.join('/')))
      const isResource = ([key]: readonly string[]): number => Number(/^(?:resources|bases)$/i.test(key ?? ''))
      for (const path of paths.sort((one, other) => isResource(one) - isResource(other))) {
        const entry = String(fieldAt(settings, path))
        await this.addEntry(entry, path, folder, CONFIGURES.test(path[0] ?? '') || (configures && !!isResource(path)))
      }
    }
  }

  private async addEntry(entry: string, at: readonly string[], folder: string, configures: boolean): Promise<void> {
    if (/\n|^\s*\{/.test(entry)) return configures ? this.addNamed(entry, folder, false) : undefined
    const written = at.includes('files') ? entry.replace(/^[^=]*=/, '') : entry
    refuseAddress(written)
    const path = resolve(folder, written)
    if (await isFolder(path)) return this.addFolder(path, configures)
    if (!existsSync(path)) throw missing(written, at)
    const type = at.some((key) => /^envs?$/.test(key)) ? 'variables' : 'manifest'
    if ((await this.addFile(path, type)) && configures) await this.addNamed(await this.files.add(path), folder, false)
  }
}

function missing(file: string, at: readonly string[]): Unrenderable {
  if (MAY_BE_REMOTE.test(file)) return new Unrenderable(say`${file} is not on the disk, and may be a remote base`)
  // A generator's file often holds secrets, and is written by a step of the deploy.
  const isData = at.some((key) => /^(?:envs?|files)$/.test(key))
  const toolError = isData ? undefined : `error: accumulating resources: ${file}: no such file or directory`
  return new Unrenderable(say`${file} is not on the disk`, { toolError })
}
