import { isUtf8 } from 'node:buffer'
import { readFile, stat } from 'node:fs/promises'
import { relative, resolve } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { glob } from 'tinyglobby'
import { type Prose, say } from '../../prose.js'
import type { Renderer, RenderInput } from '../renderer.js'
import { maskActions } from '../search/yaml.js'

const MOST_FILES = 5000
const MOST_MEBIBYTES = 64

/** Says why a call can't be rendered again without a risk, or within the limits. */
export class Unrenderable extends Error {
  /** With `toolError`, the deploy's tool would fail too, in about those words. */
  constructor(
    readonly reason: Prose,
    readonly more: { toolError?: string; advice?: Prose } = {}
  ) {
    super(reason.toString())
  }
}

export function refuseAddress(path: string): void {
  if (/^[a-z][\w+.-]+:\/\//i.test(path)) throw new Unrenderable(say`${path} would have to be downloaded`)
}

/** The files that one render needs, by their absolute paths. */
export class Files {
  readonly contents = new Map<string, Buffer>()
  private bytes = 0

  /** `approve` rejects with an Unrenderable for a file that must not be read. */
  constructor(
    private readonly signal: AbortSignal,
    private readonly approve?: (path: string) => Promise<void>
  ) {}

  /** Returns its text, unless it is not UTF-8. A byte order mark stays. */
  async add(path: string): Promise<string | undefined> {
    const content = await this.keep(path)
    return isUtf8(content) ? content.toString() : undefined
  }

  /** kubectl takes any bytes, and UTF-16 too. Only UTF-8 is the text that Git has, which a diff needs. */
  async addManifest(path: string): Promise<string> {
    return (await this.add(path)) ?? legacyHookDecode(await this.keep(path))
  }

  async list(folder: string, pattern: string, leftOut: readonly string[] = []): Promise<string[]> {
    const { signal } = this
    const ignore = ['**/.git/**', ...leftOut]
    const paths = await glob(pattern, { cwd: folder, dot: true, absolute: true, ignore, signal })
    signal.throwIfAborted()
    return paths.map((path) => resolve(path)).sort()
  }

  private async keep(path: string): Promise<Buffer> {
    this.signal.throwIfAborted()
    const content = this.contents.get(path) ?? (await this.read(path))
    this.contents.set(path, content)
    return content
  }

  private async read(path: string): Promise<Buffer> {
    const info = await stat(path).catch(() => undefined)
    // A pipe, as from `<(…)`, would never end.
    if (!info?.isFile())
      throw new Unrenderable(say`${relative('.', path)} ${info ? say`is not a file` : say`does not exist`}`)
    await this.approve?.(path)
    this.bytes += info.size
    if (this.contents.size >= MOST_FILES || this.bytes > MOST_MEBIBYTES * 2 ** 20)
      throw new Unrenderable(say`it has more than ${MOST_FILES} files or ${MOST_MEBIBYTES} MiB`)
    return readFile(path)
  }
}

export async function isFolder(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false
}

/** A manifest that kubectl reads as it is. With `isTemplate`, a `{{ … }}` in it was filled in by an earlier step. */
export function plainRenderer(input: RenderInput, signal: AbortSignal, isTemplate = false): Renderer {
  return {
    tool: 'kubectl',
    inputs: [input],
    render: async (changed) => {
      // Lets the deadline's timer run.
      await setImmediate(undefined, { signal })
      const yaml = changed.get(input) ?? input.text
      return { yaml: isTemplate ? maskActions(yaml) : yaml }
    }
  }
}
