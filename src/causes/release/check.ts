import { withObjectPatches } from '../../fix/patches.js'
import { uniqueBy } from '../../lists.js'
import { say } from '../../prose.js'
import { causeOf } from '../catalogue.js'
import { checkAutoscalers } from './autoscaler.js'
import { type CheckContext, isWritten, type Problem, type ReleaseChange, type ReleaseCheck } from './change.js'
import { checkConfig } from './config.js'
import { checkCronJobs } from './cron-job.js'
import { checkDeleted } from './deleted.js'
import { checkDisruptionBudgets } from './disruption-budget.js'
import { checkChart } from './helm.js'
import { checkHttpRoutes } from './http-route.js'
import { checkIngresses } from './ingress.js'
import { checkNetworkPolicies } from './network-policy.js'
import { checkRoleBindings } from './role-binding.js'
import { checkSecrets } from './secret.js'
import { checkServices } from './service.js'

/** What users meet first comes first. */
const CHECKS: readonly ReleaseCheck[] = [
  checkServices,
  checkIngresses,
  checkHttpRoutes,
  checkConfig,
  checkDeleted,
  checkCronJobs,
  checkAutoscalers,
  checkDisruptionBudgets,
  checkNetworkPolicies,
  checkRoleBindings,
  checkSecrets
]

/**
 * Holds the objects after a deploy against those before it. A problem with `broke` fails the deploy, and any other is a
 * warning. What a check asked for and `after` lacks is in `after.asked`: read that, and call this again.
 */
export function checkRelease(change: ReleaseChange, more: readonly ReleaseCheck[] = []): Problem[] {
  const context = contextOf(change)
  const problems = [...more, ...CHECKS].flatMap((check) => {
    const found = uniqueBy(check(context), ({ title }) => String(title))
    const earlier = found.length ? check({ ...context, after: change.before }) : []
    const known = new Set(earlier.map(({ title }) => String(title)))
    return found.flatMap((problem) => (known.has(String(problem.title)) ? older(problem, context) : problem))
  })
  return [...checkChart(context), ...problems].map((problem) => withObjectPatches(problem))
}

/** It would repeat on every deploy, and is none of this one's business unless the object is. */
function older(problem: Problem, { actionOn }: CheckContext): Problem[] {
  const { subject, cause, advice } = problem
  if (causeOf(cause).repeats) return [problem]
  if (!subject || !actionOn(subject.kind, subject.metadata.name)) return []
  return [
    { ...problem, cause: 'advice/older-fault', broke: false, advice: say`It was so before this deploy. ${advice}` }
  ]
}

function contextOf(change: ReleaseChange): CheckContext {
  const { touched } = change
  const actions = new Map(touched.map(({ kind, name, action }) => [`${kind}/${name}`, action]))
  const written = new Set(touched.flatMap(({ kind, action }) => (action === 'unchanged' ? [] : kind)))
  return {
    ...change,
    deleted: change.startedAt ? say`deleted` : say`would delete`,
    actionOn: (kind, name) => actions.get(`${kind}/${name}`),
    writes: (...kinds) => kinds.some((kind) => written.has(kind)),
    startsOperators: touched.some(({ kind, custom, action }) => custom && kind !== 'HTTPRoute' && isWritten(action))
  }
}
