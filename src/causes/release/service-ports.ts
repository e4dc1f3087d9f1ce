// A Service that was edited away from a port on which its pods still answer.
import {
  declaredPort,
  isHeadless,
  type Service,
  type ServicePort,
  servingContainers,
  targetOf
} from '../../kube/services.js'
import { stepOf } from '../../kube/template.js'
import { say } from '../../prose.js'
import { probePortOf } from '../readiness/probe-evidence.js'
import { editService } from '../traffic/evidence.js'
import { isToldToListen, probedPorts, samePort } from '../traffic/target-port.js'
import { type CheckContext, isWritten, type Problem } from './change.js'
import { describeMaker, makersBehind, type PodMaker, wasWorking } from './pod-makers.js'

interface EditedService {
  service: Service
  earlier: readonly ServicePort[]
  /** What is behind it now, and what worked behind it before. */
  makers: PodMaker[]
  served: PodMaker[]
}

export function checkEditedPorts({ before, after, actionOn }: CheckContext, service: Service): Problem[] {
  const { name } = service.metadata
  const earlier = isWritten(actionOn('Service', name)) && !isHeadless(service) && before.find('Service', name)
  if (!earlier) return []
  const edited = {
    service,
    earlier: earlier.spec?.ports ?? [],
    makers: makersBehind(after, service).filter(({ isActive }) => isActive),
    served: makersBehind(before, earlier).filter(wasWorking)
  }
  return (service.spec?.ports ?? []).flatMap(
    (port, index) => movedPort(edited, port, index) ?? changedProtocol(edited, port, index) ?? []
  )
}

export function hasPort({ template: { spec } }: PodMaker, port: ServicePort): boolean {
  const target = targetOf(port)
  return (
    Boolean(declaredPort(spec, port)) ||
    (typeof target === 'number' && (probedPorts(spec).includes(target) || isToldToListen(spec, target)))
  )
}

/** The workloads that worked behind that port and still declare it, each with the port's number in its pods. */
function stillAt({ makers, served }: EditedService, was: ServicePort): { maker: PodMaker; number: number }[] {
  const numberIn = ({ template }: PodMaker): number | undefined => declaredPort(template.spec, was)?.port.containerPort
  return makers.flatMap((maker) => {
    const number = numberIn(maker)
    const isSame = (old: PodMaker): boolean =>
      old.kind === maker.kind && old.name === maker.name && numberIn(old) === number
    return number && served.some(isSame) ? { maker, number } : []
  })
}

/** The Service left a port that the pods still declare and probe, for one that nothing in their spec knows. */
function movedPort(edited: EditedService, port: ServicePort, index: number): Problem | undefined {
  const { service, earlier, makers } = edited
  const { name } = service.metadata
  const was = samePort(earlier, port)
  if (!was || targetOf(was) === targetOf(port) || makers.some((maker) => hasPort(maker, port))) return undefined
  const left = stillAt(edited, was).find(({ maker, number }) => probedPorts(maker.template.spec).includes(number))
  if (!left) return undefined
  const path = ['ports', stepOf(port, index), 'targetPort']
  return {
    cause: 'traffic/target-port',
    subject: service,
    broke: true,
    workloads: makers.map((each) => each.name),
    title: say`Service ${name} now sends traffic to port ${String(targetOf(port))}, and ${describeMaker(left.maker)} listens on port ${left.number}`,
    advice: say`Set ${`targetPort: ${targetOf(was)}`} in Service ${name}, as it was. If the app listens on the new port too, declare it in the container's ${'ports'}.`,
    ...editService(service, path, targetOf(was), say`Points the Service at that port. No pod restarts.`)
  }
}

/**
 * A DNS or StatsD server often declares only TCP, so its Service may just have been corrected. That can't be where the
 * probe speaks HTTP, or where the port is named: Kubernetes looks a name up under the Service's protocol.
 */
function changedProtocol(edited: EditedService, port: ServicePort, index: number): Problem | undefined {
  const { service, earlier, makers } = edited
  const { name } = service.metadata
  const was = earlier.find((each) => each.port === port.port && !samePort(service.spec?.ports ?? [], each))
  if (!was || samePort(earlier, port) || targetOf(was) !== targetOf(port)) return undefined
  const [left] = makers.some(({ template }) => declaredPort(template.spec, port)) ? [] : stillAt(edited, was)
  if (!left) return undefined
  const broke = typeof targetOf(port) === 'string' || isProbedByHttp(left.maker, left.number)
  const { protocol = 'TCP' } = was
  return {
    cause: broke ? 'traffic/target-port' : 'advice/broken-route',
    subject: service,
    broke,
    workloads: makers.map((each) => each.name),
    title: say`Service ${name} now takes only ${port.protocol ?? 'TCP'} on port ${port.port}, and ${describeMaker(left.maker)} declares port ${left.number} for ${protocol}`,
    advice: say`Set ${`protocol: ${protocol}`} in Service ${name}, as it was. If the app takes the new protocol, declare that in the container's ${'ports'}.`,
    ...editService(
      service,
      ['ports', stepOf(port, index), 'protocol'],
      protocol,
      say`Gives the port its protocol again. No pod restarts.`
    )
  }
}

function isProbedByHttp({ template }: PodMaker, number: number): boolean {
  return servingContainers(template.spec).some((container) =>
    [container.readinessProbe, container.startupProbe, container.livenessProbe].some(
      (probe) => !probe?.tcpSocket && probePortOf(probe, container) === number
    )
  )
}
