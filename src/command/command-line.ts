import { split } from 'shlex'
import { unique } from '../lists.js'

/** What a script's own text says. A variable stays as typed, so a caller must check each value before it uses it. */
export interface CommandLine {
  /** Set where the script runs exactly one `helm install` or `helm upgrade`. */
  helm?: { release?: string; chart?: string }
  /** Set where kubectl and Helm are given only one. */
  namespace?: string
  /** All that they are given. */
  namespaces: string[]
  /** Whatever it changes, kubectl or Helm says so in its output. */
  printsAll: boolean
  /** Given to kubectl's `-f`, or piped to it. */
  files: string[]
  kustomizations: string[]
  /** Its paths may not be relative to the working directory. */
  changesFolder: boolean
  /** What they are relative to, where it changes folder once, before any kubectl. */
  folder?: string
}

/** Helm's flags that take no value. Any other takes the next word. */
const HELM_SWITCH =
  /^(?:-[ig]|--(?:install|atomic|wait(?:-for-jobs)?|debug|devel|force(?:-\w+)?|dry-run|verify|replace|server-side|create-namespace|cleanup-on-fail|rollback-on-failure|dependency-update|take-ownership|generate-name|plain-http|pass-credentials|render-subchart-notes|enable-dns|(?:no|skip|hide|disable|reset|reuse|insecure|kube-insecure)-[\w-]+))$/

const KUBECTL = /(?:^|\/)(?:kubectl|oc)(?:\.exe)?$/

export function readCommandLine(script: string): CommandLine {
  const commands = script
    .replace(/\\\r?\n/g, ' ')
    .replace(/\$\([^()\n]*\)/g, '$$_')
    .split(/[\n;&|]+/)
    .map(wordsOf)
  const argumentsOf = (program: RegExp): string[][] =>
    commands.flatMap((words) => {
      const index = words.findIndex((word) => program.test(word))
      return index < 0 ? [] : [words.slice(index + 1)]
    })
  const kubectl = argumentsOf(KUBECTL)
  const builds = [...kubectl, ...argumentsOf(/(?:^|\/)kustomize(?:\.exe)?$/)]
    .map((args) => args.slice(0, 2))
    .filter(([verb]) => verb === 'build' || verb === 'kustomize')
  const helm = argumentsOf(/(?:^|\/)helm3?(?:\.exe)?$/)
  const installs = helm.flatMap(helmInstall)
  const namespaces = unique([...kubectl, ...helm].flatMap((args) => valuesOf(args, '-n', '--namespace')))
  const files = kubectl.flatMap((args) => valuesOf(args, '-f', '--filename')).flatMap((value) => value.split(','))
  const piped = files.includes('-') ? argumentsOf(/^(?:cat|envsubst|sed)$/).flat() : []
  return {
    helm: installs.length === 1 ? installs[0] : undefined,
    namespace: namespaces.length === 1 ? namespaces[0] : undefined,
    namespaces: namespaces.filter((name) => /^[a-z\d][a-z\d-]*$/.test(name)),
    printsAll: printsAll(script),
    files: [...files, ...piped.flatMap((word) => /^<?([\w./-]+\.(?:ya?ml|json))$/.exec(word)?.[1] ?? [])],
    kustomizations: [
      ...kubectl.flatMap((args) => valuesOf(args, '-k', '--kustomize')),
      ...builds.map(([, folder = '.']) => folder)
    ],
    changesFolder: commands.some(changesFolder),
    folder: folderOf(commands)
  }
}

function changesFolder(words: readonly string[]): boolean {
  return words.some((word) => /^\(?(?:cd|pushd|popd|Set-Location)$/.test(word))
}

function folderOf(commands: readonly string[][]): string | undefined {
  const index = commands.findIndex(changesFolder)
  const [program, folder = ''] = commands[index] ?? []
  const isFirst = !commands.slice(0, index).some((words) => words.some((word) => KUBECTL.test(word)))
  const isOnly = index === commands.findLastIndex(changesFolder)
  return program === 'cd' && isFirst && isOnly && /^[\w.][\w./-]*$/.test(folder) ? folder : undefined
}

/** Only kubectl, Helm and what can't write to a cluster, with no output sent elsewhere. */
function printsAll(script: string): boolean {
  const text = script.replace(/\\\r?\n/g, ' ').replace(/^\s*#.*/gm, '')
  if (/[>`]|\$\((?!git |date\b|cat )|\s(?:-o|--output)(?![ =]?name)/.test(text.replaceAll('2>&1', ''))) return false
  return text
    .split(/[\n;]|&&|\|\|/)
    .map((pipeline) => wordsOf(pipeline.split('|').at(-1) ?? ''))
    .every(
      ([program = 'true', ...args]) =>
        (/^(?:kubectl|kustomize|cd|echo|export|set|sleep|true|exit|sed|\w+=.*)$/.test(program) &&
          !(program.includes('=') && args.length)) ||
        (program === 'helm' && !args.includes('rollback'))
    )
}

function wordsOf(command: string): string[] {
  try {
    return command.trimStart().startsWith('#') ? [] : split(command)
  } catch {
    // A quoted string that holds a separator was split above.
    return command.trim().split(/\s+/)
  }
}

function valuesOf(args: readonly string[], ...flags: string[]): string[] {
  return args.flatMap((word, index) => {
    if (flags.includes(word)) return args.slice(index + 1, index + 2)
    return flags.some((flag) => word.startsWith(`${flag}=`)) ? [word.slice(word.indexOf('=') + 1)] : []
  })
}

function helmInstall(args: readonly string[]): NonNullable<CommandLine['helm']>[] {
  const takesValue = (word = ''): boolean => /^-[^=]+$/.test(word) && !HELM_SWITCH.test(word)
  const [verb, release, chart] = args.filter((word, index) => !word.startsWith('-') && !takesValue(args[index - 1]))
  return verb === 'install' || verb === 'upgrade' ? [{ release, chart }] : []
}
