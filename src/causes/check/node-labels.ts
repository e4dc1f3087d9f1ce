// A label that no node has is also how a pod asks an autoscaler for a new pool. So only a misspelt one is a fault.
import type { V1NodeSelectorTerm } from '@kubernetes/client-node'
import type { Fix } from '../../fix/command.js'
import type { Labels, PodSpec } from '../../kube/objects.js'
import { valueAt } from '../../kube/template.js'
import { unique } from '../../lists.js'
import { say } from '../../prose.js'
import type { SpecEvidence } from '../evidence.js'
import { patch, type Wanted } from '../fixes.js'
import { isMisspelling } from '../misspelling.js'

const TERMS = [
  'spec',
  'affinity',
  'nodeAffinity',
  'requiredDuringSchedulingIgnoredDuringExecution',
  'nodeSelectorTerms'
]

export function termsOf(spec: PodSpec | undefined): V1NodeSelectorTerm[] {
  return (valueAt({ spec }, TERMS) ?? []) as V1NodeSelectorTerm[]
}

interface Correction {
  typed: string
  meant: string
  wanted: Wanted
}

/** The cure, if the pod asks for a label or a value that is one slip from a node's. */
export function misspeltLabel(evidence: SpecEvidence, nodes: readonly Labels[]): Fix | undefined {
  const { template } = evidence.workload
  const keys = unique(nodes.flatMap((labels) => Object.keys(labels)))
  const valuesOf = (key: string): string[] => unique(nodes.flatMap((labels) => labels[key] ?? []))
  const correct = (typed: string, known: readonly string[], wanted: (meant: string) => Wanted): Correction[] => {
    const meant = known.includes(typed) ? undefined : known.find((each) => isMisspelling(typed, each))
    return meant ? [{ typed, meant, wanted: wanted(meant) }] : []
  }
  const inSelector = Object.entries(template.spec.nodeSelector ?? {}).flatMap(([key, value]) => {
    const path = ['spec', 'nodeSelector', key]
    return [
      ...correct(key, keys, (meant) => ({ path, change: { type: 'rename', key: meant } })),
      ...correct(String(value), valuesOf(key), (meant) => ({ path, value: meant }))
    ]
  })
  const inAffinity = termsOf(template.spec).flatMap(({ matchExpressions = [] }, term) =>
    matchExpressions.flatMap(({ key, operator, values = [] }, expression) => {
      if (operator === 'NotIn' || operator === 'DoesNotExist') return []
      const at =
        (...steps: string[]) =>
        (value: string): Wanted => ({
          path: [...TERMS, `${term}`, 'matchExpressions', `${expression}`, ...steps],
          value
        })
      return [
        ...correct(key, keys, at('key')),
        ...values.flatMap((value, index) => correct(String(value), valuesOf(key), at('values', `${index}`)))
      ]
    })
  )
  const [first] = [...inSelector, ...inAffinity]
  if (!first) return undefined
  const advice = say`Change ${first.typed} to ${first.meant}, as the nodes have it.`
  return patch(evidence, [first.wanted], advice, say`Corrects the label.`)
}
