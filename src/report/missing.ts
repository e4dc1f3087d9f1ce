import type { RunVerdict } from '../engine/outcome.js'

/** Without these a pass says less. Other reads only explain a failure. */
const CHECKED_ON_A_PASS =
  /^(services|endpointslices|configmaps|secrets|cronjobs|horizontalpodautoscalers|poddisruptionbudgets|networkpolicies|rolebindings)\b/
const ROUTE_KINDS = new Map([
  ['ingresses', 'Ingress'],
  ['httproutes', 'HTTPRoute']
])

/** Whether a read that failed could have changed the report. `subject` is a plural, with or without its group. */
export function couldHaveMattered(subject: string, verdict: RunVerdict): boolean {
  const route = ROUTE_KINDS.get(subject.split('.')[0] ?? '')
  if (route) return routesMatter(route, verdict)
  return verdict.status !== 'succeeded' || CHECKED_ON_A_PASS.test(subject)
}

/** Routes are read early, but explain no failed rollout. A deploy breaks one only by writing it or a Service. */
function routesMatter(kind: string, { status, cause, broken, command }: RunVerdict): boolean {
  const written = (command?.objects ?? []).map((each) => each.kind)
  const isRolledOut = status === 'succeeded' || Boolean(broken?.length || cause?.startsWith('traffic/'))
  return written.includes(kind) || (isRolledOut && (!written.length || written.includes('Service')))
}
