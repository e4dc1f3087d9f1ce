import { inspect } from '../../fix/command.js'
import { editOf } from '../../fix/edit.js'
import { lastSeen } from '../../kube/events.js'
import { kubectl } from '../../kube/kubectl.js'
import { isHeadless, type Service, selectorOf, slicesOf, targetOf } from '../../kube/services.js'
import { sameValue } from '../../kube/template.js'
import { join, say } from '../../prose.js'
import { editService } from '../traffic/evidence.js'
import { type CheckContext, isWritten, type Problem } from './change.js'
import {
  describeMaker,
  findMaker,
  makersBehind,
  POD_MAKER_KINDS,
  type PodMaker,
  selectsOtherPods,
  wasWorking
} from './pod-makers.js'
import { checkEditedPorts, hasPort } from './service-ports.js'

const MOST_NAMED = 3
/** Their slices outlive a selector, with the addresses that the pods had then. */
const OWN_CONTROLLERS = /^endpointslice(?:mirroring)?-controller\.k8s\.io$/

export function checkServices(context: CheckContext): Problem[] {
  const { after, writes } = context
  if (!writes('Service', ...POD_MAKER_KINDS)) return []
  return (after.list('Service') ?? [])
    .filter(({ metadata }) => !metadata.deletionTimestamp)
    .flatMap((service) => [
      ...droppedSelector(context, service),
      ...checkEditedPorts(context, service),
      ...(widenedSelector(context, service) ?? []),
      ...(noAddress(context, service) ?? [])
    ])
}

/** Kubernetes then leaves its endpoints as they are, so it works only until those pods are replaced. */
function droppedSelector(context: CheckContext, service: Service): Problem[] {
  const { before, after, actionOn, writes, startedAt, startsOperators } = context
  const { name } = service.metadata
  const selects = (each: Service): boolean => Object.keys(selectorOf(each)).length > 0
  if (selects(service) || service.spec?.type === 'ExternalName' || !isWritten(actionOn('Service', name))) return []
  const earlier = before.find('Service', name)
  if (!earlier || !selects(earlier) || (actionOn('Endpoints', name) ?? 'deleted') !== 'deleted') return []
  const slices = after.list('EndpointSlice')
  const hasOtherEndpoints = slices
    ? slicesOf(service, slices).some(
        ({ metadata }) => !OWN_CONTROLLERS.test(metadata.labels?.['endpointslice.kubernetes.io/managed-by'] ?? '')
      )
    : writes('EndpointSlice')
  if (hasOtherEndpoints) return []
  const selector = selectorOf(earlier)
  const served = makersBehind(before, earlier)
  const maker = served.find(wasWorking) ?? served[0]
  if (!maker && !selectsOtherPods(context, { matchLabels: selector })) return []
  const broke = wasWorking(maker) && Boolean(slices) && !isHeadless(service) && !startsOperators
  return [
    {
      cause: broke ? 'traffic/selector' : 'advice/no-service-match',
      subject: service,
      broke,
      workloads: served.map((each) => each.name),
      title: say`Service ${name} ${startedAt ? say`has lost` : say`would lose`} its selector, so no new pod${maker && say` of ${describeMaker(maker)}`} gets its traffic`,
      advice: say`Its endpoints keep the addresses of the old pods, even once those are gone. Put the selector back. If it is to lead elsewhere, deploy an EndpointSlice with it.`,
      ...editService(service, ['selector'], selector, say`Gives the Service its selector again. No pod restarts.`)
    }
  ]
}

/** A canary joins a Service on purpose too, so a workload that does so by its own labels must also lack the port. */
function widenedSelector({ before, after, actionOn }: CheckContext, service: Service): Problem[] | undefined {
  const { name } = service.metadata
  const makers = makersBehind(after, service).filter(({ isActive }) => isActive)
  const earlier = makers.length > 1 && !isHeadless(service) ? before.find('Service', name) : undefined
  if (earlier === undefined) return undefined
  const ports = service.spec?.ports ?? []
  const had = new Set(earlier ? makersBehind(before, earlier) : [])
  const isOld = (maker: PodMaker): boolean => had.has(findMaker(before, maker) as PodMaker)
  const serves = (maker: PodMaker): boolean => ports.some((port) => hasPort(maker, port))
  const isWidened = earlier && !sameValue(selectorOf(earlier), selectorOf(service)) && makers.some(isOld)
  // Kubernetes leaves a pod out of a port whose name it lacks.
  const getsTraffic = (maker: PodMaker): boolean =>
    serves(maker) || ports.some((port) => typeof targetOf(port) === 'number')
  const taken = makers.filter(
    (maker) =>
      !isOld(maker) &&
      getsTraffic(maker) &&
      (isWritten(actionOn('Service', name)) || isWritten(actionOn(maker.kind, maker.name))) &&
      (isWidened || (!serves(maker) && makers.some(serves)))
  )
  if (!taken.length) return undefined
  const more = taken.length > MOST_NAMED && say` and ${taken.length - MOST_NAMED} more`
  return [
    {
      cause: 'advice/selector-widened',
      subject: service,
      confidence: 'medium',
      title: say`Service ${name} now also selects the pods of ${join(taken.slice(0, MOST_NAMED).map(describeMaker))}${more}, which ${taken.some(serves) ? say`get a share of its traffic` : say`do not declare its port, so some requests may fail`}`,
      advice: say`If that is not meant, select by a label that only the right pods have.`,
      edits: [editOf(service, ['spec', 'selector'])]
    }
  ]
}

/** A cloud takes minutes to give one, so nothing waits for it. */
function noAddress({ after, actionOn, startedAt, namespace }: CheckContext, service: Service): Problem[] | undefined {
  const { metadata, spec, status } = service
  const { name, uid } = metadata
  if (!startedAt || spec?.type !== 'LoadBalancer' || status?.loadBalancer?.ingress?.length) return undefined
  if (!isWritten(actionOn('Service', name)) || spec.externalIPs?.length) return undefined
  const events = (after.list('Event', { about: uid }) ?? []).toSorted((one, other) => lastSeen(one) - lastSeen(other))
  // A controller that tries again says so just before it fails again.
  const last = events.findLast(({ reason }) => reason !== 'EnsuringLoadBalancer')
  const look = inspect(say`Shows its address and events.`, kubectl({ namespace }, 'describe', 'service', name))
  return [
    last?.type === 'Warning'
      ? {
          cause: 'advice/load-balancer',
          subject: service,
          title: say`The load balancer of Service ${name} has no address: ${last.message}`,
          commands: [look]
        }
      : {
          cause: 'advice/not-there-yet',
          subject: service,
          title: say`The load balancer of Service ${name} has no address yet`,
          advice: say`That can take minutes, so the step did not wait. If none comes, check that the cluster has a load balancer controller.`,
          commands: [look]
        }
  ]
}
