// What a deploy learns from its pods, told from the specs alone.
import type { ReleaseCheck } from '../release/change.js'
import { checkEarlyHook } from './hooks.js'
import { checkNodes, type NodeFacts } from './nodes.js'
import { checkQuotas } from './quota.js'
import { checkSelectors, checkTemplates, type NewPods, newMakers } from './templates.js'
import { checkServicePods } from './traffic.js'

export function checksBeforeDeploy(pods: readonly NewPods[], nodes: readonly NodeFacts[] = []): ReleaseCheck[] {
  return [
    checkSelectors,
    (context) => newMakers(context, pods).flatMap((maker) => checkTemplates(context, maker)),
    (context) => newMakers(context, pods).flatMap((maker) => checkEarlyHook(context, maker)),
    (context) => checkQuotas(context, newMakers(context, pods)),
    checkServicePods,
    (context) => newMakers(context, pods).flatMap((maker) => checkNodes(context, maker, nodes))
  ]
}
