import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join, sep } from 'node:path'
import type { Call } from '../../deploy/call.js'
import { runProgram } from '../../run-program.js'
import type { Renderer } from '../renderer.js'
import { isFolder } from './files.js'

export type Tool = Pick<Call, 'path' | 'cwd' | 'env'>

/** The files of a copy by the paths of their originals, and the tool's arguments, given where each copy lies. */
export interface ToolRun {
  files: ReadonlyMap<string, Buffer | string>
  args(copyOf: (path: string) => string): string[]
}

const MOST_OUTPUT = 64 * 2 ** 20
/** The action's inputs hold tokens, and the others lead to a cluster. */
const WITHHELD = /^(?:INPUT_|KUBERNETES_|HELM_KUBE)/i

/** Temporary folders in which the tools run, so that nothing is written to the checkout. */
export class Copies {
  private readonly folders: Promise<string>[] = []

  constructor(
    readonly signal: AbortSignal,
    readonly approve: (path: string) => Promise<void> = async () => {}
  ) {}

  /** The function runs the tool on one copy, and writes only the files that differ from its last run. One run at a time. */
  open(tool: Tool): (run: ToolRun) => ReturnType<Renderer['render']> {
    const written = new Map<string, Buffer | string>()
    let opening: Promise<string> | undefined
    return async ({ files, args }) => {
      this.signal.throwIfAborted()
      opening ??= this.newFolder()
      const folder = await opening
      // The whole path is kept, so that `../base` leads to the copy of that base.
      const copyOf = (path: string): string => join(folder, 'files', path.replace(/^(\w):/, '$1'))
      for (const [path, content] of files) {
        if (written.get(path) === content) continue
        await mkdir(dirname(copyOf(path)), { recursive: true })
        await writeFile(copyOf(path), content)
        written.set(path, content)
      }
      const run = await runProgram(tool.path, args(copyOf), {
        // A version manager's shim chooses the program by the working folder.
        cwd: (await isFolder(tool.cwd)) ? tool.cwd : folder,
        env: environmentIn(folder, tool),
        timeout: 0,
        maxBuffer: MOST_OUTPUT,
        cancelSignal: this.signal
      })
      if (!run.failed) return { yaml: run.stdout }
      // The reader knows the originals, by their paths from the working folder.
      const error = run.stderr.replaceAll(copyOf(tool.cwd) + sep, '').replaceAll(join(folder, 'files'), '')
      return { error: error || (run.code ?? '') }
    }
  }

  async remove(): Promise<void> {
    await Promise.allSettled(this.folders.map(async (folder) => rm(await folder, { recursive: true, force: true })))
  }

  private newFolder(): Promise<string> {
    const folder = mkdtemp(join(process.env.RUNNER_TEMP || tmpdir(), 'rollout-doctor-render-'))
    this.folders.push(folder)
    return folder
  }
}

/** No cluster, no plugin and no Git transport. */
function environmentIn(folder: string, { env }: Tool): Record<string, string | undefined> {
  const nowhere = join(folder, 'none')
  return {
    ...Object.fromEntries(Object.entries({ ...process.env, ...env }).filter(([name]) => !WITHHELD.test(name))),
    KUBECONFIG: nowhere,
    KUBERC: 'off',
    HELM_PLUGINS: nowhere,
    KUSTOMIZE_PLUGIN_HOME: nowhere,
    GIT_ALLOW_PROTOCOL: 'none'
  }
}
