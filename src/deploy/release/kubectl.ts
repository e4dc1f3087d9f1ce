import { builtInKind, isClusterWide, SERVED_AS } from '../../causes/deploy/built-in-kinds.js'
import { errorsOf, linesOf, messagesOf, OBJECT_LINE } from '../../causes/deploy/messages.js'
import { refusedObjects } from '../../causes/deploy/subject.js'
import { groupOf } from '../../kube/custom.js'
import { resourceOf } from '../../kube/resources.js'
import { groupBy, unique } from '../../lists.js'
import { kindOf as workloadKind } from '../../targets/names.js'
import type { CallEnd } from '../call.js'
import { flagValue } from '../flags.js'
import type { KubectlArgs } from '../kubectl-args.js'
import type { ParsedManifest } from './manifests.js'
import type { ObjectAction, ObjectIdentity, ReleaseObject } from './release.js'

/** An object of one call, before its cluster is known. Without a namespace, it goes to the call's. */
export type StatedObject = ObjectIdentity &
  Partial<Pick<ReleaseObject, 'namespace' | 'manifest' | 'hook' | 'changedKeys'>>
export type HandledObject = StatedObject & { action: ObjectAction }

const ACTIONS: [RegExp, ObjectAction][] = [
  [/^(?:unchanged|not (?:labeled|annotated)|skipped rollback.*|.*\(no change\))$/, 'unchanged'],
  [/^(?:(?:force )?deleted(?: from \S+ namespace)?|pruned)$/, 'deleted'],
  [/^created$/, 'created'],
  [/^(?:configured|serverside-applied|replaced|patched|restarted|scaled|(?:un)?labeled|annotated|edited)$/, 'changed'],
  [/^(?:paused|resumed|rolled back|(?:fully )?promoted|aborted|retried|restarts in .*|[a-z ]+ updated)$/, 'changed'],
  [/^(?:exposed|autoscaled)$/, 'created']
]

export function statedIn({ manifest, isHeader }: ParsedManifest): StatedObject {
  const { apiVersion, kind, metadata } = manifest
  const name = metadata.name ?? metadata.generateName ?? ''
  return {
    kind,
    group: groupOf(apiVersion),
    name,
    namespace: metadata.namespace || undefined,
    manifest: isHeader ? undefined : manifest
  }
}

/** Those that a call's manifests go to. `undefined` stands for the call's own. */
export function namespacesOf(manifests: readonly ParsedManifest[]): (string | undefined)[] {
  const inside = manifests.filter(({ manifest }) => !isClusterWide(manifest.kind))
  return manifests.length ? unique(inside.map(({ manifest }) => manifest.metadata.namespace || undefined)) : [undefined]
}

/** The lines in which kubectl says what it did to an object. `plain` is the action of a line that has only the name. */
function printedObjects(output: string, plain?: ObjectAction): HandledObject[] {
  return linesOf(output).flatMap((line): HandledObject[] => {
    const [, word, group, bare, quoted, rest] = OBJECT_LINE.exec(line.replace(/^rollout '(\S+)'/, 'rollout "$1"')) ?? []
    const name = bare ?? quoted
    const action = rest ? ACTIONS.find(([pattern]) => pattern.test(rest))?.[1] : plain
    const namespace = /from (\S+) namespace/.exec(rest ?? '')?.[1]
    return word && name && action ? [{ ...typeOf(group ? `${word}.${group}` : word), name, namespace, action }] : []
  })
}

/** For output that belongs to no recorded call. It says what happened, but not where. */
export function objectsInOutput(output: string): { kind: string; name: string; action: ObjectAction }[] {
  const refused = errorsOf(messagesOf(output)).flatMap(({ text }) => refusedObjects(text))
  return [...printedObjects(output), ...refused.map((each) => ({ ...each, action: 'refused' as const }))]
}

/** What a call of kubectl is about, as far as that shows before it runs. */
export function statedObjects(args: KubectlArgs, manifests: readonly ParsedManifest[]): StatedObject[] {
  return manifests.length ? manifests.map(statedIn) : namedObjects(args)
}

/** What a call of kubectl did. The output says what happened, and the manifests say where. */
export function kubectlObjects(args: KubectlArgs, manifests: readonly ParsedManifest[], end: CallEnd): HandledObject[] {
  const stated = statedObjects(args, manifests)
  if (args.effect === 'wait') return stated.map((object) => ({ ...object, action: 'unchanged' }))
  const output = flagValue(args.flags, 'output')
  const usual = args.verb === 'delete' ? 'deleted' : args.verb === 'create' ? 'created' : 'changed'
  const waiting = groupBy(stated, ({ kind, name }) => `${kind.toLowerCase()}/${name}`)
  const generated = stated.filter(({ manifest }) => manifest && !manifest.metadata.name)
  const handled = printedObjects(end.stdout, output === 'name' && args.effect === 'write' ? usual : undefined).map(
    (printed) => {
      const kind = printed.kind.toLowerCase()
      const prefix = generated.find(
        (each) => each.kind.toLowerCase() === kind && printed.name.startsWith(each.name)
      )?.name
      const same = waiting.get(`${kind}/${printed.name}`)?.shift() ?? waiting.get(`${kind}/${prefix}`)?.shift()
      return { ...printed, ...same, name: printed.name, namespace: printed.namespace ?? same?.namespace }
    }
  )
  const rest = [...waiting.values()].flat()
  const all = (action: ObjectAction): HandledObject[] => [...handled, ...rest.map((object) => ({ ...object, action }))]
  if (args.effect !== 'write') return handled
  if (end.exitCode !== 0) return all('refused')
  if (output && output !== 'name') return all(usual)
  // `kubectl set` prints nothing if it changes nothing. Otherwise `--selector` or `--ignore-not-found` left them out.
  return args.verb.startsWith('set ') ? all('unchanged') : handled
}

/** From `deploy/web`, or `deploy web worker`. */
function namedObjects({ verb, operands }: KubectlArgs): StatedObject[] {
  const words = operands.filter((word) => !word.includes('=') && !word.endsWith('-'))
  if (verb.startsWith('argo ')) return words.slice(-1).map((name) => ({ ...typeOf('rollout'), name }))
  if (verb === 'create')
    return words
      .slice(1)
      .slice(-1)
      .map((name) => ({ ...typeOf(words[0] ?? ''), name }))
  if (/^(?:expose|autoscale|run|(?:un)?cordon|drain|certificate .*)$/.test(verb)) return []
  const [first = '', ...names] = words
  const pairs = first.includes('/') ? words.map((word) => word.split('/')) : names.map((name) => [first, name])
  return pairs.flatMap(([word = '', name]) => (name ? word.split(',').map((each) => ({ ...typeOf(each), name })) : []))
}

const SHORT_NAMES: Record<string, string> = {
  cj: 'cronjob',
  cm: 'configmap',
  hpa: 'horizontalpodautoscaler',
  ing: 'ingress',
  ns: 'namespace',
  po: 'pod',
  pvc: 'persistentvolumeclaim',
  sa: 'serviceaccount',
  svc: 'service'
}

/** From a type as it is typed or printed, such as `deploy` or `certificate.cert-manager.io`. */
function typeOf(typed: string): Pick<ObjectIdentity, 'kind' | 'group'> {
  const workload = workloadKind(typed.toLowerCase())
  if (workload) return { kind: workload, group: resourceOf(workload).group ?? '' }
  const [word = '', ...domain] = typed.toLowerCase().split('.')
  const kind = builtInKind(SHORT_NAMES[word] ?? word)
  const group = groupOf(SERVED_AS.get(kind) ?? '')
  return !domain.length || domain.join('.') === group ? { kind, group } : { kind: word, group: domain.join('.') }
}
