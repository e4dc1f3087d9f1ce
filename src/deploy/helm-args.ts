import type { Call, ClusterChoice, Effect } from './call.js'
import { type Flag, type FlagSyntax, flagValue, flagValues, isFlagOn, readGoFlags } from './flags.js'

export interface HelmArgs {
  /** Such as `upgrade`. `delete` and its other aliases are `uninstall`. */
  verb: string
  /** The words after the verb. */
  operands: string[]
  effect: Effect
  cluster: ClusterChoice
  /** Absent where Helm makes the name up. */
  release?: string
  chart?: string
  /** In their order. `-` is standard input. */
  valueFiles: string[]
  /** It waits for the release's workloads to become ready. */
  waits: boolean
  /** The flags that choose the cluster and the user, as they were typed. */
  connection: string[]
  flags: Flag[]
}

const SYNTAX: FlagSyntax = {
  withValue: `api-versions burst-limit ca-file cascade cert-file color colour content-cache description filter history-max
    key-file keyring kube-apiserver kube-as-group kube-as-user kube-ca-file kube-context kube-tls-server-name kube-token
    kube-version kubeconfig labels max name-template namespace output output-dir password post-renderer
    post-renderer-args qps registry-config repo repository-cache repository-config revision set set-file set-json
    set-literal set-string show-only timeout username values version`,
  letters: {
    a: 'api-versions',
    f: 'values',
    g: 'generate-name',
    i: 'install',
    l: 'labels',
    n: 'namespace',
    o: 'output',
    s: 'show-only'
  }
}

/** `--server-side` is a switch in an install, and takes a value in these. */
const UPDATES = /^(?:upgrade|rollback)$/
const UPDATE_SYNTAX: FlagSyntax = { ...SYNTAX, withValue: `${SYNTAX.withValue} server-side` }

/** The first match wins. Any other verb is a plugin's. */
const EFFECTS: [RegExp, Effect][] = [
  [/^(?:install|upgrade|rollback|uninstall)$/, 'write'],
  [/^test$/, 'wait'],
  [/^template$/, 'render'],
  [/^(?:|completion|create|dep|dependency|dependencies|env|fetch|get|help|hist|history|inspect|lint|list|ls)$/, 'read'],
  [/^(?:package|plugin|pull|push|registry|repo|search|show|status|verify|version)$/, 'read']
]

export function readHelmArgs(args: readonly string[], env: Call['env'] = {}): HelmArgs {
  const read = readGoFlags(args, SYNTAX)
  const { words, flags } = UPDATES.test(read.words[0] ?? '') ? readGoFlags(args, UPDATE_SYNTAX) : read
  const [typed = '', ...operands] = words
  const verb = /^(?:del|delete|un)$/.test(typed) ? 'uninstall' : typed
  const isOn = (name: string): boolean => isFlagOn(flags, name)
  const takesChart = /^(?:install|upgrade|template)$/.test(verb)
  const effect =
    isOn('help') || isOn('h') ? 'read' : (EFFECTS.find(([pattern]) => pattern.test(verb))?.[1] ?? 'unknown')
  return {
    verb,
    operands,
    effect: effect === 'write' && isOn('dry-run') ? 'dry-run' : effect,
    cluster: {
      kubeconfig: flagValue(flags, 'kubeconfig'),
      context: flagValue(flags, 'kube-context') ?? (env.HELM_KUBECONTEXT || undefined),
      server: flagValue(flags, 'kube-apiserver') ?? (env.HELM_KUBEAPISERVER || undefined),
      namespace: flagValue(flags, 'namespace') ?? (env.HELM_NAMESPACE || undefined)
    },
    release: takesChart && operands.length < 2 ? undefined : operands[0],
    chart: takesChart ? operands.at(-1) : undefined,
    valueFiles: flagValues(flags, 'values').flatMap((value) => value.split(',')),
    waits: ['wait', 'atomic', 'rollback-on-failure'].some(isOn),
    connection: flags.flatMap(({ name, words }) => (/^(?:kube(?!-version)|namespace$)/.test(name) ? words : [])),
    flags
  }
}
