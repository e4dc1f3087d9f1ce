// Constructed namespaces for the checks of a release. test/scenarios/release.ts has those of a real cluster.
import { checkRelease } from '../../src/causes/release/check.js'
import { selects } from '../../src/kube/selector.js'
import { answerKey, Snapshot } from '../../src/kube/snapshot.js'
import { editor, workload } from '../scenarios/build.js'

export const STARTED_AT = Date.parse('2026-01-01T12:00:00Z')

export const named = (kind, name, rest = {}, metadata = {}) => ({
  kind,
  metadata: { name, namespace: 'shop', uid: `${kind}/${name}`, generation: 1, ...metadata },
  ...rest
})

export function deployment(name = 'web', change = () => {}) {
  const built = workload('Deployment', name)
  change(editor(built))
  const { replicas } = built.spec
  const counts = { replicas, updatedReplicas: replicas, availableReplicas: replicas, readyReplicas: replicas }
  return named('Deployment', name, { spec: built.spec, status: { observedGeneration: 1, ...counts } })
}

export function cronJob(change = () => {}, rest = {}) {
  const job = workload('Job', 'invoices')
  change(editor(job))
  return named('CronJob', 'invoices', { spec: { jobTemplate: { spec: job.spec }, ...rest } })
}

function snapshotOf(objects, queries, unread) {
  const answer = ({ kind, type, name, selector, about }) =>
    objects.filter(
      (each) =>
        each.kind === kind &&
        (!type || each.ownKind === type.kind) &&
        (!name || each.metadata.name === name) &&
        (!about || each.involvedObject.uid === about) &&
        selects(selector ?? {}, each.metadata.labels)
    )
  const answered = [...queries.values()].filter(({ kind }) => !unread.includes(kind))
  return new Snapshot(Object.fromEntries(answered.map((query) => [answerKey(query), answer(query)])))
}

/** `was` and `now` are the release, and `beside` the rest of the namespace. `unread` kinds may not be listed. With `knowsSecrets`, Secrets were read before too. */
export function check({ was = [], now = [], beside = [], unread = [], touched: more = [], knowsSecrets, ...rest }) {
  const keyOf = ({ metadata }) => metadata.uid
  const actionOn = (object) => {
    const [earlier, later] = [was, now].map((side) => side.find((each) => keyOf(each) === keyOf(object)))
    if (!earlier || !later) return earlier ? 'deleted' : 'created'
    return JSON.stringify(earlier) === JSON.stringify(later) ? 'unchanged' : 'changed'
  }
  const touched = [
    ...more,
    ...[...was, ...now].map((each) => ({
      kind: each.ownKind ?? each.kind,
      name: each.metadata.name,
      action: actionOn(each)
    }))
  ]
  const queries = new Map()
  for (;;) {
    const before = snapshotOf([...was, ...beside], queries, knowsSecrets ? unread : [...unread, 'Secret'])
    const after = snapshotOf([...now, ...beside], queries, unread)
    const problems = checkRelease({ namespace: 'shop', before, after, touched, startedAt: STARTED_AT, ...rest })
    const known = queries.size
    for (const [key, query] of [...before.asked, ...after.asked]) queries.set(key, query)
    if (queries.size === known) return problems
  }
}
