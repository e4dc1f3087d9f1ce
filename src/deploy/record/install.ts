import { once } from 'node:events'
import { accessSync, constants, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { createServer, type Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { delimiter, join, resolve } from 'node:path'
import { quote } from 'shlex'
import { orUndefined } from '../../errors.js'
import { unique } from '../../lists.js'
import { PROGRAMS, type Program } from '../call.js'
import { wrapper } from './wrapper.js'

export interface Wrappers {
  /** The command's, with the wrappers first on its PATH. */
  env: NodeJS.ProcessEnv
  /** From here on, a wrapper only runs its program. */
  stopRecording(): void
  remove(): void
}

/** In bytes, on macOS. Linux allows 107. */
const LONGEST_SOCKET_PATH = 103

export function findProgram(name: string, folders: string): string | undefined {
  return folders
    .split(delimiter)
    .map((folder) => resolve(folder, name))
    .find(isExecutable)
}

/** False on a `noexec` mount too. */
function isExecutable(file: string): boolean {
  const check = (): boolean => {
    accessSync(file, constants.X_OK)
    return statSync(file).isFile()
  }
  return orUndefined(check) ?? false
}

export function findMkfifo(env: NodeJS.ProcessEnv): string | undefined {
  return process.platform === 'win32' ? undefined : findProgram('mkfifo', `/usr/bin:/bin:${env.PATH ?? ''}`)
}

/** Only its owner can enter it. */
export function privateFolder(parent: string): string {
  return mkdtempSync(join(resolve(parent), 'rollout-doctor-'))
}

/** Undefined where wrappers can't work. A program that is not installed gets none, since a script may test for it. */
export async function installWrappers(
  env: NodeJS.ProcessEnv,
  onCall: (socket: Socket) => void
): Promise<Wrappers | undefined> {
  const mkfifo = findMkfifo(env)
  if (!mkfifo) return undefined
  for (const parent of unique([env.RUNNER_TEMP || tmpdir(), tmpdir()])) {
    const wrappers = await installIn(parent, mkfifo, env, onCall).catch(() => undefined)
    if (wrappers) return wrappers
  }
  return undefined
}

async function installIn(
  parent: string,
  mkfifo: string,
  env: NodeJS.ProcessEnv,
  onCall: (socket: Socket) => void
): Promise<Wrappers> {
  const folder = privateFolder(parent)
  const server = createServer(onCall)
  const remove = (): void => {
    server.close()
    rmSync(folder, { recursive: true, force: true })
  }
  try {
    const [script, socket] = [join(folder, 'wrapper.cjs'), join(folder, 'calls')]
    writeFileSync(script, `(${wrapper})(require, ${JSON.stringify({ folder, socket, mkfifo })})`, { mode: 0o700 })
    if (!isExecutable(script) || folder.includes(delimiter) || Buffer.byteLength(socket) > LONGEST_SOCKET_PATH)
      throw new Error('the folder is of no use')
    const real = PROGRAMS.map((program) => [program, findProgram(program, env.PATH ?? '')] as const)
    for (const [program, path] of real)
      if (path) writeFileSync(join(folder, program), launcher(program, path, script), { mode: 0o700 })
    await once(server.listen({ path: socket, backlog: 4096 }), 'listening')
    const PATH = real.some(([, path]) => path) ? `${folder}${delimiter}${env.PATH}` : env.PATH
    return { env: { ...env, PATH }, stopRecording: () => void server.close(), remove }
  } catch (error) {
    remove()
    throw error
  }
}

/** Node would change arguments that are not UTF-8, and the job's own settings for Node could slow or break the wrapper. */
function launcher(program: Program, path: string, script: string): string {
  return `#!/bin/sh
case $* in *[!\\ -~]*)
  printf %s "$*" | iconv -f UTF-8 -t UTF-8 >/dev/null 2>&1
  [ $? != 1 ] || exec ${quote(path)} "$@"
esac
set -- "$NODE_OPTIONS" "$NODE_EXTRA_CA_CERTS" "$@"
unset NODE_OPTIONS NODE_EXTRA_CA_CERTS
exec ${quote(process.execPath)} ${quote(script)} ${program} "$@"
`
}
