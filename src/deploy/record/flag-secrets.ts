import { readdir, readFile, stat } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import type { Call } from '../call.js'
import { flagValues } from '../flags.js'
import type { KubectlArgs } from '../kubectl-args.js'
import { secretsInPatch } from '../release/manifests.js'
import { descriptorOf } from './call-manifests.js'
import type { Copied } from './wrapper.js'

/** The API server refuses a larger Secret. */
const LARGEST_SECRET = 2 ** 20

/** `create secret` and `patch secret` take their values from flags, and from the files that those name. */
function writesSecret({ verb, operands: [type = ''], effect }: KubectlArgs): boolean {
  const isRun = effect === 'write' || effect === 'dry-run'
  return isRun && (verb === 'create' || verb === 'patch') && /^secrets?(?:\/|$)/i.test(type)
}

const afterKey = (pair: string): string => pair.slice(pair.indexOf('=') + 1)

function filesOf({ flags }: KubectlArgs): Record<'whole' | 'env' | 'patch', string[]> {
  const listed = (name: string): string[] => flagValues(flags, name).flatMap((value) => value.split(','))
  return {
    whole: [...listed('from-file').map(afterKey), ...flagValues(flags, 'key')],
    env: listed('from-env-file'),
    patch: flagValues(flags, 'patch-file')
  }
}

export function secretFilesOf(args: KubectlArgs): string[] {
  return writesSecret(args) ? Object.values(filesOf(args)).flat() : []
}

/** The values that a call puts into a Secret without a manifest. Never rejects. */
export async function readFlagSecrets({ cwd, env }: Call, args: KubectlArgs, copies: Copied): Promise<string[]> {
  if (!writesSecret(args)) return []
  const read = async (names: readonly string[]): Promise<string[]> => {
    const paths = names.flatMap((name) => {
      const descriptor = descriptorOf(name)
      return descriptor === undefined ? resolve(cwd, name) : (copies[descriptor] ?? [])
    })
    return (await Promise.all(paths.map(textsAt))).flat()
  }
  const files = filesOf(args)
  const variables = (await read(files.env))
    .flatMap((text) => text.split('\n').map((line) => line.trim()))
    .filter((line) => line && !line.startsWith('#'))
  return [
    ...flagValues(args.flags, 'from-literal').map(afterKey),
    ...flagValues(args.flags, 'docker-password'),
    ...(await read(files.whole)),
    ...variables.flatMap((line) => (line.includes('=') ? afterKey(line) : (env[line] ?? []))),
    ...[...flagValues(args.flags, 'patch'), ...(await read(files.patch))].flatMap(secretsInPatch)
  ]
}

/** Of a file, or of each file in a folder. Reading a named pipe would take its content from kubectl. */
async function textsAt(path: string): Promise<string[]> {
  const files = await readdir(path).then(
    (names) => names.map((name) => join(path, name)),
    () => [path]
  )
  const read = async (file: string): Promise<string[]> => {
    const entry = await stat(file)
    return entry.isFile() && entry.size <= LARGEST_SECRET ? [await readFile(file, 'utf8')] : []
  }
  return (await Promise.all(files.map((file) => read(file).catch(() => [])))).flat()
}
