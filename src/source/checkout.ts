import { createHash } from 'node:crypto'
import { realpath } from 'node:fs/promises'
import { basename, dirname, isAbsolute, posix, relative, resolve, sep } from 'node:path'
import { askGit } from '../git.js'
import type { KnownFile } from './renderer.js'

const MOST_OUTPUT = 16 * 2 ** 20
const TREE_ENTRY = /^100\d+ blob (\w+)\t([^\0]+)/

/** What Git says of the files at and around the working directory. It only reads. */
export class Checkout {
  private readonly answers = new Map<string, Promise<string | undefined>>()

  constructor(
    private readonly cwd: string,
    private readonly signal: AbortSignal
  ) {}

  /**
   * The text is compared with the commit's by its hash. `git diff` would run filters, and take a file that git-crypt has
   * decrypted for unchanged.
   */
  async lookUp(path: string, text: string): Promise<KnownFile | undefined> {
    const real = isAbsolute(path) && (await realpath(path).catch(() => undefined))
    if (!real) return undefined
    const file = relative(await realpath(this.cwd), real).replaceAll(sep, '/')
    const prefix = await this.git(this.cwd, 'rev-parse', '--show-prefix')
    const fromRoot = posix.join(prefix ?? '', file)
    if (fromRoot.startsWith('../') || isAbsolute(file)) return undefined
    const entry = await this.git(dirname(real), 'ls-tree', '-z', '--full-name', 'HEAD', '--', basename(real))
    if (entry === undefined) return { file }
    const [, id = '', name] = TREE_ENTRY.exec(entry) ?? []
    // On Windows, Git writes line ends that the commit does not have.
    const isSame = [text, text.replaceAll('\r\n', '\n')].some((each) => blobId(each, id.length) === id)
    return isSame ? { file, inRepository: prefix === undefined ? name : fromRoot } : undefined
  }

  async head(): Promise<{ root: string; commit: string } | undefined> {
    const [root, commit] = (await this.git(this.cwd, 'rev-parse', '--show-toplevel', 'HEAD'))?.split('\n') ?? []
    return root && commit ? { root, commit } : undefined
  }

  /** The absolute paths of the tracked files that may hold a Kubernetes object. */
  async manifests(folder: string): Promise<string[]> {
    const found = await this.git(folder, 'grep', '-lzI', '-E', '-e', '^ *"?kind"?: ', '--', ':/', ':(top,exclude)*.md')
    return (found ?? '').split('\0').flatMap((file) => (file ? resolve(folder, file) : []))
  }

  private git(cwd: string, ...args: string[]): Promise<string | undefined> {
    const key = JSON.stringify([cwd, args])
    const limits = { timeout: 0, maxBuffer: MOST_OUTPUT, cancelSignal: this.signal }
    const answer = this.answers.get(key) ?? askGit(cwd, args, limits)
    this.answers.set(key, answer)
    return answer
  }
}

function blobId(text: string, length: number): string {
  return createHash(length === 64 ? 'sha256' : 'sha1')
    .update(`blob ${Buffer.byteLength(text)}\0${text}`)
    .digest('hex')
}
