// What a dry run of one Service at a time does not show.
import type { Problem } from '../causes/release/change.js'
import { valueAt } from '../kube/template.js'
import { say } from '../prose.js'
import type { Tried } from './dry-run.js'
import { type Fields, isFields } from './fields.js'

const PORT_IN_USE = /nodePort: Invalid value: (\d+): provided port is already allocated/

function portsOf(service: unknown): Fields[] {
  const ports = valueAt(service, ['spec', 'ports'])
  return Array.isArray(ports) ? ports.filter(isFields) : []
}

function isService({ object }: Tried): boolean {
  return object.apiVersion === 'v1' && object.kind === 'Service'
}

function nodePortsOf(service: unknown): unknown[] {
  const hasAny = /^(?:NodePort|LoadBalancer)$/.test(String(valueAt(service, ['spec', 'type'])))
  return hasAny ? portsOf(service).map(({ nodePort }) => nodePort) : []
}

/** The Services that the deploy writes before this one. */
function servicesBefore(tried: Tried, all: readonly Tried[]): Tried[] {
  return isService(tried) ? all.slice(0, all.indexOf(tried)).filter(isService) : []
}

/** Whether it was refused for a node port that will be free by then. A port that states none keeps the one it has. */
export function isNodePortFreed(tried: Tried, all: readonly Tried[]): boolean {
  const wanted = Number(PORT_IN_USE.exec(tried.answer?.refusal ?? '')?.[1])
  if (!wanted) return false
  return servicesBefore(tried, all).some(
    ({ object, live }) =>
      nodePortsOf(live).includes(wanted) && nodePortsOf(object.value).every((port) => port && port !== wanted)
  )
}

/** The server's words, if an earlier Service of the deploy takes a node port of this one. */
export function nodePortError(tried: Tried, all: readonly Tried[]): string | undefined {
  const own = nodePortsOf(tried.object.value)
  const taken = own.some(Boolean) ? servicesBefore(tried, all).flatMap(({ object }) => nodePortsOf(object.value)) : []
  const index = own.findIndex((port) => port && taken.includes(port))
  if (index < 0) return undefined
  return `Service "${tried.object.name}" is invalid: spec.ports[${index}].nodePort: Invalid value: ${own[index]}: provided port is already allocated`
}

/** A patch tells ports apart by their number alone, so it can't add a second protocol to one. */
export function mergedPorts(tried: Tried): Problem[] {
  const { object, live } = tried
  const { from, name, value } = object
  if (!isService(tried) || !live || from.isServerSide || from.verb === 'replace') return []
  const keyOf = ({ port, protocol }: Fields): string => `${port}/${protocol ?? 'TCP'}`
  const [stated, had] = [portsOf(value), portsOf(live).map(keyOf)]
  const added = stated.find(
    (port) =>
      !had.includes(keyOf(port)) && stated.some((other) => other.port === port.port && had.includes(keyOf(other)))
  )
  if (!added) return []
  const onServer = from.release ? say`Helm 4 and ${'--server-side=true'}` : say`${'--server-side'}`
  return [
    {
      cause: 'advice/broken-route',
      title: say`Service ${name} would get port ${Number(added.port)} for a second protocol by a patch, which keeps only one of the two`,
      advice: say`Deploy with ${onServer}, or give the new protocol a Service of its own.`,
      edits: [{ object: { kind: 'Service', name, namespace: object.namespace }, path: ['spec', 'ports'] }]
    }
  ]
}
