import { type Call, PROGRAMS } from '../deploy/call.js'
import { type Flag, flagValue, isFlagOn, readGoFlags } from '../deploy/flags.js'
import { readHelmArgs } from '../deploy/helm-args.js'
import { readKubectlArgs } from '../deploy/kubectl-args.js'
import { type Prose, say } from '../prose.js'
import { notCheckable } from './words.js'

/** A call that would deploy. It is never run: its files are rendered, or its images put into those before it. */
export interface PlannedCall {
  call: Call
  /** The call that prints its manifests into a pipe. */
  printer?: Call
  verb: string
  flags: readonly Flag[]
  /** Helm's. */
  release?: string
  namespace?: string
  context?: string
  /** It would send server-side applies. For Helm, that is known only with a cluster. */
  isServerSide?: boolean
}

/** Flags that are passed on to the render, or that change only how the tool waits, logs and keeps its history. */
const KNOWN_FLAGS = {
  helm: `api-versions atomic cleanup-on-fail create-namespace debug description disable-openapi-validation force-conflicts
    hide-notes history-max install kube-context kube-version labels namespace no-hooks output render-subchart-notes
    reset-values rollback-on-failure server-side set set-file set-json set-literal set-string skip-crds
    skip-schema-validation take-ownership timeout values version wait wait-for-jobs`,
  kubectl: `context field-manager filename force-conflicts kustomize load-restrictor namespace output overwrite record
    recursive request-timeout save-config server-side timeout v validate wait`,
  kustomize: 'load-restrictor',
  'set image': 'context field-manager namespace output record request-timeout v'
}

const REFUSED_FLAGS: readonly [RegExp, Prose][] = [
  [
    /^(?:kube(?!-context|-version)|server$|cluster$|user|token|password|as\b|client-|cert|ca-|tls-|insecure)/,
    say`chooses a server or a login. Only the step's own ${'kubeconfig'} and ${'context'} are used`
  ],
  [/^(?:post-renderer|enable-)/, say`would run another program`],
  [/^(?:repo|dependency-update)$/, say`would download a chart`],
  [/reuse-values$/, say`takes values from the last release, which a pull request's templates must not see`]
]

const ONLY_LOOKS = /^(?:kubectl (?:get|describe|wait|rollout status|version)|helm (?:status|list|history|version))$/
const DEPLOYS = /^(?:kubectl (?:apply|create|replace|set image)|helm (?:install|upgrade))$/
const PRINTS = /^(?:kubectl kustomize|helm template|kustomize build)$/

/** Leaves out the calls that only wait or look, and refuses what can't be told from files alone. */
export function planCalls(pipelines: readonly string[][][], cwd: string): PlannedCall[] {
  let id = 0
  const planned = pipelines.flatMap((pipeline): PlannedCall[] => {
    const calls = pipeline.map((words) => readCall(words, id++, cwd))
    const [last, printer, ...more] = calls.toReversed()
    if (!last || (!printer && ONLY_LOOKS.test(nameOf(last)))) return []
    const readsPipe = last.call.program === 'kubectl' && flagValue(last.flags, 'filename') === '-'
    if (printer && (more.length || !readsPipe || !PRINTS.test(nameOf(printer))))
      throw notCheckable(say`a pipe may only lead from ${'helm template'} or kustomize to ${'kubectl apply -f -'}`)
    if (!DEPLOYS.test(nameOf(last))) throw notCheckable(say`what ${nameOf(last)} does can't be told from files`)
    for (const each of calls) refuseFlags(each)
    if (last.call.program === 'helm' && !last.release)
      throw notCheckable(say`${nameOf(last)} needs the name of a release, and a chart`)
    return [{ ...last, printer: printer?.call }]
  })
  if (!planned.length) throw notCheckable(say`none of its calls deploys anything`)
  return planned
}

function nameOf({ call, verb }: PlannedCall): string {
  return `${call.program} ${verb}`.trim()
}

function readCall([first = '', ...args]: readonly string[], id: number, cwd: string): PlannedCall {
  const program = PROGRAMS.find((each) => each === first)
  // What follows `=` may be a secret.
  if (!program) throw notCheckable(say`${first.replace(/=.*/s, '=')} is not ${'kubectl'} or ${'helm'}`)
  const call: Call = { id, program, path: program, args, cwd, env: {}, startedAt: 0 }
  if (args.includes('--')) throw notCheckable(say`what follows ${'--'} is for another program`)
  if (program === 'kustomize') {
    const { words, flags } = readGoFlags(args, { withValue: KNOWN_FLAGS.kustomize, letters: {} })
    return { call, verb: words[0] ?? '', flags }
  }
  const read = program === 'helm' ? readHelmArgs(args, helmVariables()) : readKubectlArgs(args)
  const { verb, flags, cluster } = read
  const release = 'release' in read ? read.release : undefined
  const isServerSide = program === 'kubectl' && isFlagOn(flags, 'server-side')
  return { call, verb, flags, release, namespace: cluster.namespace, context: cluster.context, isServerSide }
}

function helmVariables(): Call['env'] {
  const { HELM_NAMESPACE = '', HELM_KUBECONTEXT = '' } = process.env
  return { HELM_NAMESPACE, HELM_KUBECONTEXT }
}

function refuseFlags({ call, verb, flags }: PlannedCall): void {
  const known = KNOWN_FLAGS[verb === 'set image' ? verb : call.program].split(/\s+/)
  const name = flags.find((flag) => !known.includes(flag.name))?.name
  if (name === undefined) return
  const reason = REFUSED_FLAGS.find(([pattern]) => pattern.test(name))?.[1]
  throw notCheckable(
    say`${`${name.length > 1 ? '--' : '-'}${name}`} ${reason ?? say`may change the deploy in a way that is not checked`}`,
    say`Leave the flag out of ${'check'}. Or render the manifests in an earlier step, and check ${'kubectl apply -f'} on those.`
  )
}
