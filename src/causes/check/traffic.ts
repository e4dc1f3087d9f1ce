import { changeTo, editOf } from '../../fix/edit.js'
import { declaredPort, isHeadless, isPinned, type Service, selectorOf, targetOf } from '../../kube/services.js'
import { sameValue, stepOf } from '../../kube/template.js'
import { say } from '../../prose.js'
import { type CheckContext, isWritten, type Problem } from '../release/change.js'
import {
  describeMaker,
  findMaker,
  makersBehind,
  type PodMaker,
  podMakers,
  selectsOtherPods,
  wasWorking
} from '../release/pod-makers.js'
import { describeMismatch, unmatchedKeys } from '../traffic/selector.js'
import {
  hasContainer,
  isOnlyRemoved,
  isToldToListen,
  probedBy,
  probedPorts,
  restoreContainer,
  samePort,
  successor
} from '../traffic/target-port.js'
import { labelDistance, MOST_TYPING_ERRORS } from '../traffic/unmatched.js'

/** Whether each Service would still lead to its pods, and to a port of theirs. */
export function checkServicePods(context: CheckContext): Problem[] {
  const { after, touched } = context
  const services =
    after.list('Service') ?? touched.flatMap(({ kind, name }) => (kind === 'Service' && after.find(kind, name)) || [])
  return services
    .filter((service) => Object.keys(selectorOf(service)).length && !isPinned(service))
    .flatMap((service) => {
      const makers = makersBehind(after, service)
      return makers.length ? lostPorts(context, service, makers) : selectsNothing(context, service, services)
    })
}

function selectsNothing(context: CheckContext, service: Service, services: readonly Service[]): Problem[] {
  const { before, after, actionOn, startsOperators } = context
  const { name } = service.metadata
  const earlier = before.find('Service', name)
  const served = earlier ? makersBehind(before, earlier) : []
  const selector = selectorOf(service)
  const isTypo = ({ template }: PodMaker): boolean =>
    labelDistance(selector, template.metadata?.labels) <= MOST_TYPING_ERRORS
  // A Service whose workload is deleted has a check of its own.
  const maker = served.length
    ? served.map((each) => findMaker(after, each)).find((each) => each?.isActive)
    : isWritten(actionOn('Service', name))
      ? podMakers(after).find(isTypo)
      : undefined
  const others = maker && selectsOtherPods(context, { matchLabels: selector })
  if (!maker || others) return []
  const labels = maker.template.metadata?.labels ?? {}
  const keys = unmatchedKeys(selector, labels)
  const lostLabels = earlier && served.length > 0 && sameValue(selectorOf(earlier), selector)
  // `kubectl apply` leaves the old Service behind when one is renamed.
  const isReplaced = services.some(
    (other) => actionOn('Service', other.metadata.name) === 'created' && makersBehind(after, other).includes(maker)
  )
  const broke = served.some(wasWorking) && others === false && !isHeadless(service) && !isReplaced && !startsOperators
  return [
    {
      cause: broke ? 'traffic/selector' : 'advice/no-service-match',
      subject: service,
      broke,
      title: say`Service ${name} would select no pod of ${describeMaker(maker)}: ${describeMismatch(selector, labels)}`,
      advice: lostLabels
        ? say`Restore the pods' labels. If the change is meant, change the selector of Service ${name} too.`
        : say`Give Service ${name} the labels of the pods as its selector.`,
      edits: keys.map((key) =>
        lostLabels
          ? editOf(
              maker.object,
              [...maker.templatePath, 'metadata', 'labels', key],
              isReplaced ? undefined : changeTo(selector[key])
            )
          : editOf(service, ['spec', 'selector', key], changeTo(labels[key]))
      )
    }
  ]
}

/** An app may listen on a port that it doesn't declare, so a number counts as lost only if the probes left it too. */
function lostPorts({ before, actionOn }: CheckContext, service: Service, makers: readonly PodMaker[]): Problem[] {
  const { name } = service.metadata
  const maker = makers.find(({ isActive }) => isActive)
  if (!maker || isHeadless(service) || !(actionOn('Service', name) || actionOn(maker.kind, maker.name))) return []
  const [earlier, old] = [before.find('Service', name), findMaker(before, maker)]
  const { spec } = maker.template
  return (service.spec?.ports ?? []).flatMap((port, index): Problem[] => {
    const target = targetOf(port)
    const hasIt = ({ template }: PodMaker): boolean =>
      Boolean(declaredPort(template.spec, port)) || probedPorts(template.spec).includes(target)
    if (makers.some(hasIt)) return []
    const oldPort = earlier && samePort(earlier.spec?.ports ?? [], port)
    const was = old && oldPort && declaredPort(old.template.spec, oldPort)
    const moved = was && successor(was, old.template.spec, spec)
    const isRemoved = was && !moved && isOnlyRemoved(was.container, old.template.spec, spec)
    const isLost =
      typeof target === 'string'
        ? Boolean(was) || !earlier
        : was?.port.containerPort === target && (moved || isRemoved) && !isToldToListen(spec, target)
    if (!isLost) return []
    const probes = probedPorts(spec)
    // A Service whose sidecar has gone may still serve on its other ports.
    const probesLeft =
      was &&
      probedBy(was.container).includes(target) &&
      (moved ? probes.includes(moved.containerPort) : service.spec?.ports?.length === 1 && probes.some(Boolean))
    const broke = Boolean(was && wasWorking(old) && (typeof target === 'string' || probesLeft))
    const right = moved && (moved.name ?? moved.containerPort)
    return [
      {
        cause: broke ? 'traffic/target-port' : 'advice/broken-route',
        subject: service,
        broke,
        title: say`Service ${name} would send traffic to port ${String(target)}, which the pods of ${describeMaker(maker)} do not declare`,
        advice: right
          ? say`Set ${`targetPort: ${right}`} in Service ${name}.`
          : was && !hasContainer(spec, was.container)
            ? restoreContainer(was.container, service, port)
            : say`Declare that port in the container, or correct ${'targetPort'}.`,
        edits: [
          editOf(service, ['spec', 'ports', stepOf(port, index), 'targetPort'], right ? changeTo(right) : undefined)
        ]
      }
    ]
  })
}
