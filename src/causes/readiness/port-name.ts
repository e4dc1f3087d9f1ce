// The API server accepts a probe whose port is a name that its container lacks, and the pod never becomes ready.
import type { Fix } from '../../fix/command.js'
import type { Container } from '../../kube/objects.js'
import { podContainers } from '../../kube/pods.js'
import { targetOf } from '../../kube/services.js'
import { type FieldPath, valueAt } from '../../kube/template.js'
import { say, words } from '../../prose.js'
import type { ContainerEvidence, SpecEvidence } from '../evidence.js'
import { type Fault, quoteEvent } from '../fault.js'
import { patch, type Wanted } from '../fixes.js'
import { isMisspelling } from '../misspelling.js'
import { selectsTemplate } from '../traffic/evidence.js'
import { type ProbeName, probePortOf } from './probe-evidence.js'
import { probeFailure } from './probes.js'

const PROBES: readonly ProbeName[] = ['startup', 'readiness', 'liveness']

/** A container, with its path in the pod template. */
interface Subject {
  container: Container
  at: FieldPath
}

/** Told from the template alone. The kubelet ignores a liveness probe that it can't run. */
export function undeclaredProbePort(evidence: SpecEvidence): Fault | undefined {
  return podContainers(evidence.workload.template.spec)
    .filter(({ role }) => role !== 'init container')
    .map(({ container, list }) => ({ container, at: ['spec', list, container.name] }))
    .map((subject) => faultOf(evidence, subject, 'startup') ?? faultOf(evidence, subject, 'readiness'))
    .find(Boolean)
}

/** For a container that runs, once the kubelet has said so too. No wait can help. */
export function unresolvedProbePort(evidence: ContainerEvidence): Fault | undefined {
  const { container, status, isOld, pod } = evidence
  // A pod that runs to its end needs no probe to pass.
  if (/^(?:Never|OnFailure)$/.test(pod.spec.restartPolicy ?? '')) return undefined
  const probe = status.started === false ? 'startup' : 'readiness'
  const event = status.ready || isOld ? undefined : probeFailure(evidence, probe)
  const fault = event && faultOf(evidence, { container, at: evidence.field() }, probe)
  return fault && { ...fault, confidence: 'high', certainty: 'certain', quotes: quoteEvent(event) }
}

function portField(container: Container, probe: ProbeName): FieldPath {
  return [`${probe}Probe`, container[`${probe}Probe`]?.httpGet ? 'httpGet' : 'tcpSocket', 'port']
}

function faultOf(evidence: SpecEvidence, subject: Subject, probe: ProbeName): Fault | undefined {
  const { container, at } = subject
  const port = valueAt(container, portField(container, probe))
  if (typeof port !== 'string' || /^\d+$/.test(port) || container.ports?.some(({ name }) => name === port))
    return undefined
  return {
    cause: 'readiness/wrong-port',
    title: say`the ${words(probe)} probe checks the port named ${port}, which container ${container.name} does not declare`,
    container: container.name,
    ...(cure(evidence, subject, probe, port) ?? {
      advice: say`Give one of its ${'ports'} that name, or use a number.`,
      fields: [[...at, ...portField(container, probe)]]
    })
  }
}

/** The number that the name was meant to stand for. */
function meantPort(
  evidence: SpecEvidence,
  { container, at }: Subject,
  probe: ProbeName,
  asked: string,
  targets: readonly (number | string)[]
): number | undefined {
  const ports = container.ports ?? []
  const isIn = (list: Container['ports'], number: number): boolean =>
    Boolean(list?.some(({ containerPort }) => containerPort === number))
  const was = valueAt(evidence.good?.template, at) as Container | undefined
  const earlier = was?.ports?.find(({ name }) => name === asked)?.containerPort
  if (earlier) return isIn(ports, earlier) ? earlier : undefined
  const near = ports.find(({ name }) => name && isMisspelling(asked, name))
  if (near) return near.containerPort
  // Unless this deploy took it out of `ports`, the app still listens where the probe worked. A Service may mean another.
  const probed = probePortOf(was?.[`${probe}Probe`], was)
  if (typeof probed === 'number' && (isIn(ports, probed) || !isIn(was?.ports, probed)))
    return targets.includes(asked) && ports.length > 1 ? undefined : probed
  // The only declared port may be for metrics, while a Service leads to one that is not declared.
  const hasOthers = targets.some((target) => typeof target === 'number' && !isIn(ports, target))
  return ports.length === 1 && !hasOthers ? ports[0]?.containerPort : undefined
}

function cure(evidence: SpecEvidence, subject: Subject, probe: ProbeName, asked: string): Fix | undefined {
  const { container, at } = subject
  const ports = container.ports ?? []
  const targets = (evidence.lookUp('Service') ?? [])
    .filter((service) => selectsTemplate(service, evidence.workload.template))
    .flatMap(({ spec }) => (spec?.ports ?? []).map(targetOf))
  const number = meantPort(evidence, subject, probe, asked, targets)
  const port = ports.find(({ containerPort }) => containerPort === number)
  // With only its probes changed, the pod would become ready, replace the old ones, and get no traffic.
  const isTargeted = targets.includes(asked)
  if (port && (!port.name || (isTargeted && !targets.includes(port.name)))) {
    const wanted: Wanted = port.name
      ? { path: [...at, 'ports', port.name], change: { type: 'rename', key: asked } }
      : { path: [...at, 'ports', String(ports.indexOf(port)), 'name'], value: asked }
    const advice = say`Give port ${port.containerPort} the name ${asked}${isTargeted && say`, since a Service uses that name too`}.`
    return patch(evidence, [wanted], advice, say`Names the port.`)
  }
  if (!number || isTargeted) return undefined
  const fields = PROBES.map((each) => portField(container, each)).filter((path) => valueAt(container, path) === asked)
  const wanted = fields.map((path) => ({ path: [...at, ...path], value: port?.name ?? number }))
  const which = port?.name ? say`the port named ${port.name}` : say`port ${number} again`
  const advice = say`Use ${which}${fields.length > 1 && say`, in its other probes too`}.`
  return patch(evidence, wanted, advice, say`Sets the probe's port.`)
}
