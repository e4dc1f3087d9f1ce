import { type CheckContext, changeOf, type Problem } from '../causes/release/change.js'
import { checkRelease } from '../causes/release/check.js'
import { POD_MAKER_KINDS } from '../causes/release/pod-makers.js'
import type { AnswerReader } from '../cluster/answers.js'
import type { KubeObject } from '../kube/object-kinds.js'
import type { Answers, ObjectQuery } from '../kube/snapshot.js'
import { groupBy } from '../lists.js'
import { say } from '../prose.js'

export interface PlannedChange extends Pick<CheckContext, 'namespace' | 'touched' | 'chart' | 'emptyKeys'> {
  /** Those of the release, as they would be stored. */
  objects: readonly KubeObject[]
  /** The render lacks them, but its chart asks the cluster, and so may keep them in a real deploy. */
  mayBeDeleted?: PlannedChange['touched']
}

type Checks = readonly ((context: CheckContext) => Problem[])[]

/** An answer can lead to another question. */
const MOST_ROUNDS = 8
/** Where the cluster's can't be read, the release's own may stand for all: no rule faults one for its absence. */
const WHOLE_BY_THEMSELVES: readonly string[] = [...POD_MAKER_KINDS, 'Job', 'Ingress']

/** What is found only if the doubtful objects go is a warning. What is found only if they stay is left out. */
export async function problemsOf(
  { mayBeDeleted = [], ...change }: PlannedChange,
  checks: Checks,
  reader: AnswerReader | undefined
): Promise<Problem[]> {
  const ifGone = await runChecks({ ...change, touched: [...change.touched, ...mayBeDeleted] }, checks, reader)
  if (!mayBeDeleted.length || !ifGone.length) return ifGone
  const ifKept = new Map((await runChecks(change, checks, reader)).map((each) => [String(each.title), each]))
  return ifGone.map((problem) => {
    const same = ifKept.get(String(problem.title))
    if (same) return { ...problem, broke: problem.broke && same.broke }
    const doubt = say`This is not certain, since the chart may keep an object that it does not render without the cluster.`
    return { ...problem, broke: false, advice: say`${problem.advice && say`${problem.advice} `}${doubt}` }
  })
}

/** Runs the checks on the live objects with the release's in their place, reading what they ask for. */
async function runChecks(
  { objects, ...change }: PlannedChange,
  checks: Checks,
  reader: AnswerReader | undefined
): Promise<Problem[]> {
  const kindOf = (object: KubeObject): string => (object.kind === 'CustomResource' && object.ownKind) || object.kind
  const byKind = groupBy(objects, kindOf)
  const byName = groupBy(objects, (object) => `${kindOf(object)}/${object.metadata.name}`)
  const deleted = new Set(
    change.touched.flatMap(({ kind, name, action }) => (action === 'deleted' ? `${kind}/${name}` : []))
  )

  const withRelease = (query: ObjectQuery, live: Answers[string] | undefined): Answers[string] | undefined => {
    const kind = query.type?.kind ?? query.kind
    if (query.selector || query.about) return live
    if (query.name) return byName.get(`${kind}/${query.name}`) ?? (deleted.has(`${kind}/${query.name}`) ? [] : live)
    const others = (live ?? (WHOLE_BY_THEMSELVES.includes(kind) ? [] : undefined))?.filter(
      ({ metadata: { name } }) => !byName.has(`${kind}/${name}`) && !deleted.has(`${kind}/${name}`)
    )
    return others && [...others, ...(byKind.get(kind) ?? [])]
  }

  const before: Record<string, Answers[string]> = {}
  const after: Record<string, Answers[string]> = {}
  const tried = new Set<string>()
  for (let round = 0; ; round++) {
    const state = changeOf({ ...change, before, after })
    const problems = checkRelease(state, checks)
    const wanted = [...new Map([...state.before.asked, ...state.after.asked])].filter(([key]) => !tried.has(key))
    if (!wanted.length || round === MOST_ROUNDS) return problems
    Object.assign(before, await reader?.read(wanted.map(([, query]) => query)))
    for (const [key, query] of wanted) {
      tried.add(key)
      const answer = withRelease(query, before[key])
      if (answer) after[key] = answer
    }
  }
}
