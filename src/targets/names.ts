import { InputError } from '../errors.js'
import { resourceOf, WORKLOAD_KINDS, type WorkloadKind } from '../kube/resources.js'
import { say } from '../prose.js'
import { invalid } from '../settings/values.js'
import type { Skipped } from './target.js'

export interface Name {
  kind?: WorkloadKind
  name: string
  /** For a Rollout: it came along in kubectl's output. */
  printed?: boolean
}

export interface Names {
  wanted: Name[]
  skipped: Skipped[]
}

export const CANNOT_FOLLOW = say`only Deployments, StatefulSets, DaemonSets, Jobs and Argo Rollouts can be followed`

const FORM = say`names such as ${'web'}, ${'deploy/web'} or ${'sts/db'}`
const KUBECTL_VERB =
  /^(created|configured|unchanged|serverside-applied|replaced|patched|restarted|scaled|annotated|labeled|updated|pruned|deleted)$/
const RUNS_PODS =
  /^(cronjob|pod|replicaset|replicationcontroller|rollout|deploymentconfig|helmrelease|service\.serving|deployment|statefulset|daemonset|job)\b/
/** As `kubectl -o name` prints the kinds that aren't followed: core ones, other built-in ones, and those of a domain. */
const PRINTED_KINDS = [
  /^(service|configmap|secret|serviceaccount|persistentvolume(claim)?|namespace|endpoints|limitrange|resourcequota)$/,
  /^(pod|podtemplate|replicationcontroller|node|(replicaset|controllerrevision)\.apps|cronjob\.batch)$/,
  /^[a-z\d]+\.(autoscaling|policy|extensions|(?!v1\.)[a-z\d-]+\.[a-z\d.-]+)$/
]

function kindOf(word: string): WorkloadKind | undefined {
  return WORKLOAD_KINDS.find((kind) => {
    const { aliases = [], plural, group, version = 'v1' } = resourceOf(kind)
    const base = word.replace(new RegExp(`(\\.${version})?\\.${group}$`), '')
    return [kind.toLowerCase(), plural, ...aliases].includes(base)
  })
}

/** The `workloads` input: names as kubectl takes them, or what kubectl printed. */
export function parseNames(text: string): Names {
  const tokens = text
    .toLowerCase()
    .replace(/^\s*(warning:|#|[wi]\d{4} |\S+ "[^"]*" deleted).*$/gm, '')
    .replace(/\((server )?dry run\)|\(no change\)|\b(image|env|resource requirements) (?=updated)/g, '')
    .replace(/^ *([a-z.]+) +(?=[a-z0-9][\w.-]* *$)/gm, (line, word: string) => (kindOf(word) ? `${word}/` : line))
    .split(/[\s,"'[\]]+/)
    .filter((token) => token && token !== '-')
  // `kubectl apply -o name` lists Services and the like without a verb.
  const printed =
    tokens.length > 1 &&
    tokens.some((token) => /\.(apps|batch|argoproj\.io)\//.test(token) && kindOf(token.split('/')[0] ?? ''))
  const names: Names = { wanted: [], skipped: [] }
  while (tokens.length) {
    const token = tokens.shift() ?? ''
    const verb = token.includes('/') && KUBECTL_VERB.test(tokens[0] ?? '') ? tokens.shift() : undefined
    if (verb !== 'pruned' && verb !== 'deleted') addName(names, token, Boolean(verb), printed)
  }
  if (text.trim() && !names.wanted.length && !names.skipped.length) {
    throw new InputError(
      'input/no-match',
      say`${'workloads'} names no Deployment, StatefulSet, DaemonSet or Job. It must hold ${FORM}.`
    )
  }
  return names
}

function addName(names: Names, token: string, hasVerb: boolean, printed: boolean): void {
  const [, word, name = ''] = /^(?:([^/]+)\/)?([^/]+)$/.exec(token) ?? []
  const kind = word === undefined ? undefined : kindOf(word)
  if (word !== undefined && !kind) {
    const fromKubectl = hasVerb || (printed && PRINTED_KINDS.some((pattern) => pattern.test(word)))
    if (fromKubectl && RUNS_PODS.test(word)) names.skipped.push({ kind: word, name, reason: CANNOT_FOLLOW })
    if (fromKubectl) return
    throw new InputError(
      'input/invalid',
      say`${'workloads'} names ${token}, but ${CANNOT_FOLLOW}, by ${FORM}. A namespace goes in ${'namespace'}.`
    )
  }
  if (!/^[a-z0-9][a-z0-9.-]*$/.test(name)) throw invalid('workloads', token, FORM)
  names.wanted.push({ kind, name, ...(kind === 'Rollout' && (hasVerb || printed) && { printed: true }) })
}
