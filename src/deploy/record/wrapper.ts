import type { Readable } from 'node:stream'
import type { Program } from '../call.js'

export interface WrapperSettings {
  folder: string
  socket: string
  mkfifo: string
}

/** The wrapper says these in turn, a line of JSON each. The step answers all but `Running`. */
export interface Started {
  program: Program
  path: string
  args: string[]
  cwd: string
  env: Record<string, string>
}
/** The files to which it copied the descriptors that the step asked for. */
export type Copied = Record<number, string>
export interface Running {
  pid?: number
}
export interface Ended {
  exitCode?: number
  stdout: string
  stderr: string
}

/** The answer to `Copied`, which lets the program start. */
export interface Permission {
  /** How much of the start of each stream to record. */
  bytes: [stdout: number, stderr: number]
  /** A plugin's own calls are recorded too. */
  keepsWrappers: boolean
}

type Transfer = (
  ...args: [number, Buffer, number, number, null, (error: NodeJS.ErrnoException | null, count: number) => void]
) => void

/**
 * Runs in a process of its own, in place of the real program. Loading the bundle would cost each call 0.3 s, so this
 * function is written to a file as text, and may use nothing from outside itself. Whenever the step does not answer,
 * the program runs unrecorded.
 */
export async function wrapper(
  load: NodeJS.Require,
  { folder, socket: address, mkfifo }: WrapperSettings
): Promise<void> {
  const fs: typeof import('node:fs') = load('node:fs')
  const net: typeof import('node:net') = load('node:net')
  const { spawn, spawnSync }: typeof import('node:child_process') = load('node:child_process')
  const [program = '', NODE_OPTIONS, NODE_EXTRA_CA_CERTS, ...args] = process.argv.slice(2)
  const env = {
    ...process.env,
    ...(NODE_OPTIONS && { NODE_OPTIONS }),
    ...(NODE_EXTRA_CA_CERTS && { NODE_EXTRA_CA_CERTS })
  }
  const sleep = (milliseconds: number): Promise<void> => new Promise((done) => setTimeout(done, milliseconds))
  const attempt = <Result>(work: () => Result): Result | undefined => {
    try {
      return work()
    } catch {
      return undefined
    }
  }

  const folders = (process.env.PATH ?? '').split(':').filter((each) => each !== folder)
  const isProgram = (file: string): boolean =>
    Boolean(attempt(() => fs.accessSync(file, fs.constants.X_OK) ?? fs.statSync(file).isFile()))
  // A script may have linked or copied what `which` gave it.
  const isWrapper = (file: string): boolean =>
    fs.statSync(file).size < 4096 && fs.readFileSync(file, 'utf8').includes(`${folder}/wrapper.cjs`)
  const found = folders
    .map((each) => `${each || '.'}/${program}`)
    .find((file) => isProgram(file) && !attempt(() => isWrapper(file)))
  if (!found) {
    fs.writeSync(2, `${program}: command not found\n`)
    process.exit(127)
  }
  const cwd = attempt(() => process.cwd()) ?? '/'
  const path = found.startsWith('/') ? found : `${cwd}/${found}`

  const socket = net.connect(address).on('error', () => {})
  const answers = (load('node:readline') as typeof import('node:readline'))
    .createInterface(socket)
    .on('error', () => {})
  const closed = new Promise<undefined>((done) => socket.once('close', () => done(undefined)))
  const ask = <Answer>(message: object): Promise<Answer | undefined> => {
    socket.write(`${JSON.stringify(message)}\n`)
    return Promise.race([closed, new Promise<Answer>((done) => answers.once('line', (line) => done(JSON.parse(line))))])
  }

  const stdio: (number | 'ignore')[] = [0, 1, 2]
  const give = (number: number, descriptor: number): void => {
    while (stdio.length < number) stdio.push('ignore')
    stdio[number] = descriptor
  }
  // Node would close those of a process substitution.
  for (const [, number] of args.join(' ').matchAll(/\/(?:dev|proc\/self)\/fd\/(\d{1,3})\b/g))
    if (attempt(() => fs.fstatSync(Number(number)))) give(Number(number), Number(number))

  const copied: Copied = {}
  const buffer = Buffer.allocUnsafe(2 ** 16)
  /** Another process may have made the descriptor non-blocking. */
  const whenReady = async (work: Transfer, descriptor: number, bytes: Buffer): Promise<number> => {
    for (; ; await sleep(2)) {
      const [error, count] = await new Promise<[NodeJS.ErrnoException | null, number]>((done) =>
        work(descriptor, bytes, 0, bytes.length, null, (...result) => done(result))
      )
      if (!error) return count
      if (error.code !== 'EAGAIN') throw error
    }
  }
  for (const number of (await ask<number[]>({ program, path, args, cwd, env })) ?? []) {
    const file = `${folder}/${process.pid}.${number}`
    const copy = attempt(() => fs.openSync(file, 'w', 0o600))
    if (copy === undefined) continue
    const read = (): Promise<number> => whenReady(fs.read, number, buffer).catch(() => 0)
    for (let count = await read(); count; count = await read()) fs.writeFileSync(copy, buffer.subarray(0, count))
    give(number, fs.openSync(file, 'r'))
    copied[number] = file
  }
  const permission = await ask<Permission>(copied)
  for (const file of Object.values(copied)) fs.rmSync(file, { force: true })

  // Node's own pipes are sockets, which can't be opened as /dev/stderr. Streams that go to one place keep their order.
  const [out, error] = [fs.fstatSync(1), fs.fstatSync(2)]
  const targets = out.dev === error.dev && out.ino === error.ino ? [1] : [1, 2]
  const fifoOf = (target: number): string => `${folder}/${process.pid}.fifo${target}`
  const hasPipes =
    permission && spawnSync(mkfifo, ['-m', '600', ...targets.map(fifoOf)], { stdio: 'ignore' }).status === 0
  const pipes = (hasPipes ? targets : []).map((target) => {
    const fd = fs.openSync(fifoOf(target), fs.constants.O_RDONLY | fs.constants.O_NONBLOCK)
    const end = fs.openSync(fifoOf(target), 'w')
    fs.rmSync(fifoOf(target))
    for (const number of targets.length > 1 ? [target] : [1, 2]) give(number, end)
    return { target, end, source: new net.Socket({ fd, writable: false }) }
  })

  const PATH = permission?.keepsWrappers ? process.env.PATH : folders.join(':')
  // Before the program starts, or a signal could end the wrapper alone. A listener runs only after `spawn` has returned.
  const signals = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2'] as const
  for (const signal of signals) process.on(signal, () => child.kill(signal))
  const child = spawn(path, args, { argv0: program, env: { ...env, PATH }, stdio })
  socket.write(`${JSON.stringify({ pid: child.pid })}\n`)
  const exited = new Promise<[number | null, NodeJS.Signals | null]>((done) => {
    child.once('exit', (code, signal) => done([code, signal]))
    child.once('error', ({ message }) => done([fs.writeSync(2, `${program}: ${message}\n`) && 126, null]))
  })

  let [writing, activity] = [0, 0]
  const passOn = async (source: Readable, target: number, kept: Buffer[], room: number): Promise<void> => {
    for await (const chunk of source as AsyncIterable<Buffer>) {
      if (room > 0) kept.push(chunk)
      room -= chunk.length
      writing++
      // A failed write closes the pipe, so the program gets its SIGPIPE.
      try {
        for (let from = 0; from < chunk.length; ) from += await whenReady(fs.write, target, chunk.subarray(from))
      } finally {
        writing--
        activity++
      }
    }
  }
  const kept: Buffer[][] = [[], []]
  const passing = pipes.map(({ target, end, source }, index) => {
    fs.closeSync(end)
    const { bytes = [0, 0] } = permission ?? {}
    const room = pipes.length > 1 ? (bytes[index] ?? 0) : Math.max(...bytes)
    return passOn(source, target, kept[index] ?? [], room).catch(() => {})
  })
  const [code, signal] = await exited
  for (const each of signals) process.removeAllListeners(each)
  // A helper that the program leaves running holds the pipes open, so silence ends the wait too.
  const drained = Promise.all(passing).then(() => true)
  for (let seen = -1; writing || seen !== activity; ) {
    seen = activity
    if (await Promise.race([drained, sleep(200).then(() => new Promise((done) => setImmediate(done)))])) break
  }

  const [stdout = '', stderr = ''] = kept.map((chunks) => Buffer.concat(chunks).toString())
  await ask({ exitCode: code ?? undefined, stdout, stderr: pipes.length > 1 ? stderr : stdout })
  // Node ignores SIGPIPE until a listener has come and gone.
  if (signal === 'SIGPIPE') process.on(signal, () => {}).removeAllListeners(signal)
  if (signal) process.kill(process.pid, signal)
  process.exit(code ?? 1)
}
