import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { Files, isFolder } from '../../source/render/files.js'
import { listChart } from '../../source/render/helm-ignore.js'
import { SECOND } from '../../time.js'
import type { Call } from '../call.js'
import { flagValues } from '../flags.js'
import type { HelmArgs } from '../helm-args.js'
import type { KubectlArgs } from '../kubectl-args.js'
import { hashOf } from '../release/manifests.js'
import { descriptorOf } from './call-manifests.js'
import type { Copied } from './wrapper.js'

/** The call waits for it. */
const LONGEST_READ = 5 * SECOND

/**
 * A hash of the chart, the values and the other files that a write reads besides manifests, as they are before it
 * starts. Absent if one is a pipe or past a limit. Never rejects.
 */
export async function hashCallFiles(
  { cwd }: Call,
  args: HelmArgs | KubectlArgs,
  copies: Copied
): Promise<string | undefined> {
  const files = new Files(AbortSignal.timeout(LONGEST_READ))
  const hashAt = async (path: string): Promise<string> => {
    await files.add(path)
    return hashOf(files.contents.get(path) ?? '')
  }
  const hashes: string[] = []
  try {
    for (const name of namesIn(args)) {
      const descriptor = descriptorOf(name)
      const path = descriptor === undefined ? resolve(cwd, name) : copies[descriptor]
      if (!path) return undefined
      if (await isFolder(path)) {
        const inside = 'valueFiles' in args ? listChart(files, path, '**') : files.list(path, '*')
        for (const file of await inside) hashes.push(file.slice(path.length), await hashAt(file))
      }
      // An address, or a chart in a repository, is known by its name alone.
      else hashes.push(existsSync(path) ? await hashAt(path) : name)
    }
    return hashOf(JSON.stringify(hashes))
  } catch {
    return undefined
  }
}

function namesIn(args: HelmArgs | KubectlArgs): string[] {
  const single = (name: string): string[] => flagValues(args.flags, name)
  const listed = (name: string): string[] => single(name).flatMap((value) => value.split(','))
  const keyed = (name: string): string[] => listed(name).map((pair) => pair.slice(pair.indexOf('=') + 1))
  return 'valueFiles' in args
    ? [...(args.chart ? [args.chart] : []), ...args.valueFiles, ...keyed('set-file')]
    : [
        ...['patch-file', 'cert', 'key'].flatMap(single),
        ...listed('from-env-file'),
        ...keyed('from-file'),
        ...piped(args)
      ]
}

/** `kubectl set env -e -` reads its variables from standard input. */
function piped({ verb, flags, operands }: KubectlArgs): string[] {
  return verb === 'set env' ? [...flagValues(flags, 'env'), ...operands].filter((word) => word === '-') : []
}
