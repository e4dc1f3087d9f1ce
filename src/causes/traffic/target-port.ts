import { editOf } from '../../fix/edit.js'
import type { Container, PodSpec } from '../../kube/objects.js'
import {
  type ContainerPort,
  declaredPort,
  isHeadless,
  type Service,
  type ServicePort,
  servingContainers,
  targetOf
} from '../../kube/services.js'
import { stepOf } from '../../kube/template.js'
import { unique } from '../../lists.js'
import { join, type Prose, say } from '../../prose.js'
import type { Fault } from '../fault.js'
import { probePortOf } from '../readiness/probe-evidence.js'
import { editService, otherEndpoints, type ServiceEvidence, selectsTemplate } from './evidence.js'

type Declared = { container: Container; port: ContainerPort }

/** A port of a Service that leads to no port that the new pods declare or probe. */
interface PortEvidence extends ServiceEvidence {
  port: ServicePort
  index: number
  target: number | string
  /** Where that port led before this deploy. */
  was?: Declared
  /** The same port in the new template, if it can be told. */
  moved?: ContainerPort
}

/** One finding for each port of the Service that leads nowhere. */
export function targetPorts(evidence: ServiceEvidence): Fault[] {
  const { workload, service, served, pods } = evidence
  const [pod] = pods
  if (!pod || isHeadless(service)) return []
  const ports = service.spec?.ports ?? []
  // The pod has the ports of injected containers, and the template has the probes before a mesh rewrote them.
  const leadsToPod = (port: ServicePort): boolean =>
    Boolean(declaredPort(pod.spec, port)) || probedPorts(workload.template.spec).includes(targetOf(port))
  return ports.flatMap((port, index) => {
    if (leadsToPod(port)) return []
    const earlier = served && samePort(served.service.spec?.ports ?? [], port)
    const was = served && earlier && declaredPort(served.template.spec, earlier)
    const moved = served && was && successor(was, served.template.spec, workload.template.spec)
    const here = { ...evidence, port, index, target: targetOf(port), was, moved }
    if (typeof here.target === 'string') return missingName(here) ?? []
    return (
      movedNumber(here) ?? containerGone(here) ?? (was || ports.some(leadsToPod) ? [] : (unknownNumber(here) ?? []))
    )
  })
}

/** By its number, else by its name. The only port of a Service needs none. */
export function samePort(
  earlier: readonly ServicePort[],
  { port, name, protocol }: ServicePort
): ServicePort | undefined {
  const alike = earlier.filter((each) => each.protocol === protocol)
  return alike.find((each) => each.port === port) ?? alike.find((each) => each.name === name)
}

export function probedBy(container: Container): (number | string | undefined)[] {
  return [container.readinessProbe, container.startupProbe, container.livenessProbe].map((probe) =>
    probePortOf(probe, container)
  )
}

export function probedPorts(spec: PodSpec): (number | string | undefined)[] {
  return servingContainers(spec).flatMap(probedBy)
}

function declaredPorts(spec: PodSpec): ContainerPort[] {
  return servingContainers(spec).flatMap(({ ports = [] }) => ports)
}

/**
 * By its number, else by its name, else the one new port that its probe moved to, else the only new port. One that may
 * have replaced another port does not count, since the Service would expose what listens there.
 */
export function successor(was: Declared, earlier: PodSpec, spec: PodSpec): ContainerPort | undefined {
  const protocolOf = ({ protocol = 'TCP' }: ContainerPort): string => protocol
  const alike = (each: PodSpec): ContainerPort[] =>
    declaredPorts(each).filter((port) => protocolOf(port) === protocolOf(was.port))
  const sameIn = (ports: ContainerPort[], port: ContainerPort): ContainerPort | undefined =>
    ports.find(({ containerPort }) => containerPort === port.containerPort) ??
    ports.find(({ name }) => name && name === port.name)
  const [old, ports] = [alike(earlier), alike(spec)]
  const added = ports.filter((port) => !sameIn(old, port))
  const lost = old.filter((port) => !sameIn(ports, port))
  const isOnlyOneLost = lost.length === 1
  const isOnlyProbedOne = lost.filter(({ containerPort }) => probedPorts(earlier).includes(containerPort)).length === 1
  const takesItsPlace = (each: Container): boolean =>
    each.name === was.container.name ||
    (isOnlyProbedOne && !hasContainer(spec, was.container) && !hasContainer(earlier, each))
  const containers = servingContainers(spec).filter((each) => isOnlyOneLost || takesItsPlace(each))
  const probes = probedBy(was.container).includes(was.port.containerPort) ? containers.flatMap(probedBy) : []
  const probed = added.filter(({ containerPort }) => probes.includes(containerPort))
  return sameIn(ports, was.port) ?? [probed, isOnlyOneLost ? added : []].find(({ length }) => length === 1)?.[0]
}

/** Then the Service has no typing error, and the port that is left is not the one that it meant. */
function wasRemovedEarlier({ workload, port }: PortEvidence): boolean {
  return workload.older.some(({ template: { spec } }) => {
    const was = declaredPort(spec, port)
    return was && !successor(was, spec, workload.template.spec)
  })
}

export function hasContainer(spec: PodSpec, { name }: Container): boolean {
  return servingContainers(spec).some((each) => each.name === name)
}

/** No new container can have taken its place. */
export function isOnlyRemoved(container: Container, earlier: PodSpec, spec: PodSpec): boolean {
  return !hasContainer(spec, container) && servingContainers(spec).every((each) => hasContainer(earlier, each))
}

/** The container may have been a proxy or an exporter, so no other port is offered in its place. */
export function restoreContainer({ name }: Container, service: Service, { port }: ServicePort): Prose {
  const remove = service.spec?.ports?.length === 1 ? say`delete` : say`remove port ${port} from`
  return say`Put container ${name} back, or ${remove} Service ${service.metadata.name} if nothing needs it. Another ${'targetPort'} would expose what listens there.`
}

/** Kubernetes leaves a pod out of a port whose name it lacks, so other pods may be what that port is for. */
function missingName(evidence: PortEvidence): Fault | undefined {
  const { workload, name, port, target, was, moved } = evidence
  const others = otherEndpoints(evidence, port)
  if (!workload.complete || (others !== 0 && !was)) return undefined
  const declared = declaredPorts(workload.template.spec)
  const namesake = declared.find((each) => each.name === target)
  if (namesake && !was) return otherProtocol(evidence, namesake)
  const [only] = declared.length === 1 && evidence.service.spec?.ports?.length === 1 ? declared : []
  const to = was ? moved : wasRemovedEarlier(evidence) ? undefined : only
  const lack = to?.name
    ? say`the pods${was?.port.name === target && say` now`} call theirs ${to.name}`
    : say`the pods have no port of that name`
  const title = say`Service ${name} sends traffic to the port named ${String(target)}, and ${lack}`
  const fix = to ? retarget(evidence, to.name ?? to.containerPort) : was && withoutSuccessor(evidence, was)
  if (was && others === 0) return { cause: 'traffic/target-port', title, ...fix, ...aboutTemplate(evidence) }
  if (others) return { cause: 'advice/broken-route', title: say`${title}. Its traffic goes to other pods.` }
  return { cause: 'advice/broken-route', title: say`${title}.`, ...fix, confidence: 'medium' }
}

/** Either side may be the wrong one, so only the place is given. */
function otherProtocol({ service, name, port, index }: PortEvidence, declared: ContainerPort): Fault {
  return {
    cause: 'advice/broken-route',
    confidence: 'medium',
    title: say`Service ${name} sends ${port.protocol ?? 'TCP'} to the port named ${declared.name}, which the pods declare for ${declared.protocol ?? 'TCP'}.`,
    advice: say`Give both the same ${'protocol'}.`,
    edits: [editOf(service, ['spec', 'ports', stepOf(port, index), 'protocol'])]
  }
}

/** An app may listen on a port that it doesn't declare, so the probe must have moved too. */
function movedNumber(evidence: PortEvidence): Fault | undefined {
  const { workload, name, target, was, moved } = evidence
  if (!workload.complete || !was || !moved) return undefined
  const { spec } = workload.template
  const to = moved.containerPort
  const certain =
    was.port.containerPort === target &&
    probedBy(was.container).includes(target) &&
    probedPorts(spec).includes(to) &&
    !isToldToListen(spec, target)
  const isShared = Boolean(otherEndpoints(evidence))
  const fix = isShared
    ? {
        advice: say`Pods of other workloads are behind it too. Give the port one name in all of them, and use that name as its ${'targetPort'}.`
      }
    : retarget(evidence, moved.name ?? to)
  const sends = say`Service ${name} sends traffic to port ${Number(target)}`
  return certain
    ? {
        cause: 'traffic/target-port',
        title: say`${sends}, and the app moved to port ${to}`,
        ...fix,
        ...aboutTemplate(evidence)
      }
    : {
        cause: 'advice/broken-route',
        title: say`${sends}, and the pods declare port ${to}. That works only if the app listens on both.`,
        ...fix,
        confidence: 'medium'
      }
}

/** A sidecar that had the port was removed. That is sure to matter only where the Service has no other port. */
function containerGone(evidence: PortEvidence): Fault | undefined {
  const { workload, service, served, name, target, was } = evidence
  const { spec } = workload.template
  if (!workload.complete || !served || was?.port.containerPort !== target) return undefined
  const onlyRemoved = isOnlyRemoved(was.container, served.template.spec, spec)
  const others = onlyRemoved && !isToldToListen(spec, target) && otherEndpoints(evidence)
  if (others !== 0 && others !== undefined) return undefined
  const title = say`Service ${name} sends traffic to port ${Number(target)}, and container ${was.container.name}, which had that port, is gone`
  const fix = withoutContainer(evidence, was)
  const isProbed = probedBy(was.container).includes(target) && probedPorts(spec).some(Boolean)
  return service.spec?.ports?.length === 1 && others === 0 && isProbed
    ? { cause: 'traffic/target-port', title, ...fix, ...aboutTemplate(evidence) }
    : { cause: 'advice/broken-route', title: say`${title}.`, ...fix, confidence: 'medium' }
}

/** For a Service none of whose ports is known to the pods. */
function unknownNumber(evidence: PortEvidence): Fault | undefined {
  const { workload, name, target, index } = evidence
  const { spec } = workload.template
  const declared = unique(declaredPorts(spec).map(({ containerPort }) => containerPort))
  const [only] = declared
  if (index > 0 || !only || isToldToListen(spec, target)) return undefined
  if (otherEndpoints(evidence) || !workload.complete) return undefined
  return {
    cause: 'advice/broken-route',
    confidence: 'medium',
    title: say`Service ${name} sends traffic to port ${Number(target)}, and the pods declare only ${join(declared.map((each) => say`${each}`))}. That works only if the app listens there too.`,
    ...(declared.length === 1 && !wasRemovedEarlier(evidence) && retarget(evidence, only))
  }
}

/** Its command or env has the number by itself or as an address to listen on, and not as another host's. */
export function isToldToListen(spec: PodSpec, port: number | string): boolean {
  const pattern = new RegExp(`(^|[\\s=,])((0\\.0\\.0\\.0|\\[::\\])?:)?${Number(port)}($|[\\s,;])`)
  return servingContainers(spec)
    .flatMap(({ command = [], args = [], env = [] }) => [...command, ...args, ...env.map(({ value = '' }) => value)])
    .some((text) => pattern.test(text))
}

function retarget({ service, name, port, index }: PortEvidence, value: number | string): Partial<Fault> {
  return {
    advice: say`Set ${`targetPort: ${value}`} in Service ${name}.`,
    ...editService(
      service,
      ['ports', stepOf(port, index), 'targetPort'],
      value,
      say`Points the Service at that port. No pod restarts.`
    )
  }
}

/** A number needs no declaration. But if its container has gone, nothing listens there. */
function withoutSuccessor(evidence: PortEvidence, was: Declared): Partial<Fault> {
  const { spec } = evidence.workload.template
  const number = was.port.containerPort
  const isProbed = probedPorts(spec).includes(number)
  return isProbed || hasContainer(spec, was.container)
    ? { ...retarget(evidence, number), confidence: isProbed ? 'high' : 'medium' }
    : withoutContainer(evidence, was)
}

/** A Service can't lose its only port. */
function withoutContainer({ service, port, index }: PortEvidence, was: Declared): Partial<Fault> {
  return {
    advice: restoreContainer(was.container, service, port),
    ...(service.spec?.ports?.length !== 1 &&
      editService(service, ['ports', stepOf(port, index)], undefined, say`Removes the port that leads nowhere.`))
  }
}

/** The fields that changed, and whether going back to them would help. */
function aboutTemplate(evidence: PortEvidence): Pick<Fault, 'fields' | 'noUndo'> {
  const { workload, service, services, name, port, good, was, unchanged } = evidence
  if (unchanged || !good || !declaredPort(good.template.spec, port))
    return { noUndo: say`it would not bring back the port that Service ${name} needs` }
  const needsNewPort = (each: ServicePort): boolean =>
    Boolean(declaredPort(workload.template.spec, each)) && !declaredPort(good.template.spec, each)
  const follower = [service, ...services].find(
    (other) => selectsTemplate(other, workload.template) && other.spec?.ports?.some(needsNewPort)
  )
  const noUndo: Prose | undefined = follower && say`Service ${follower.metadata.name} needs a port of the new pods`
  return { fields: was && [['spec', 'containers', was.container.name, 'ports']], noUndo }
}
