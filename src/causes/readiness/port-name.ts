// The API server accepts a probe whose port is a name that its container lacks, and the pod never becomes ready.
import type { Fix } from '../../fix/command.js'
import type { Container } from '../../kube/objects.js'
import { type FieldPath, valueAt } from '../../kube/template.js'
import { nearMisses } from '../../lists.js'
import { say, words } from '../../prose.js'
import type { ContainerEvidence, SpecEvidence } from '../evidence.js'
import { type Fault, quoteEvent } from '../fault.js'
import { patch, type Wanted } from '../fixes.js'
import { selectsTemplate } from '../traffic/evidence.js'
import type { ProbeName } from './probe-evidence.js'
import { probeFailure } from './probes.js'

const PROBES: readonly ProbeName[] = ['startup', 'readiness', 'liveness']

/** A container, with its path in the pod template. */
interface Subject {
  container: Container
  at: FieldPath
}

/** Told from the template alone. The kubelet ignores a liveness probe that it can't run. */
export function undeclaredProbePort(evidence: SpecEvidence): Fault | undefined {
  return evidence.workload.template.spec.containers
    .map((container) => ({ container, at: ['spec', 'containers', container.name] }))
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
    ...(cure(evidence, subject, port) ?? {
      advice: say`Give one of its ${'ports'} that name, or use a number.`,
      fields: [[...at, ...portField(container, probe)]]
    })
  }
}

function cure(evidence: SpecEvidence, { container, at }: Subject, asked: string): Fix | undefined {
  const ports = container.ports ?? []
  const names = ports.flatMap(({ name }) => name ?? [])
  const earlier = (valueAt(evidence.good?.template, at) as Container | undefined)?.ports?.find(
    ({ name }) => name === asked
  )
  const same = ports.find(({ containerPort }) => containerPort === earlier?.containerPort)
  const meant = earlier ? same?.name : ports.length === 1 ? names[0] : nearMisses(asked, names)[0]
  const targets = (evidence.lookUp('Service') ?? [])
    .filter((service) => selectsTemplate(service, evidence.workload.template))
    .flatMap(({ spec }) => (spec?.ports ?? []).map(({ targetPort }) => targetPort))
  // With only its probes changed, the pod would become ready, replace the old ones, and get no traffic.
  const isTargeted = targets.includes(asked)
  const port = same ?? ports.find(({ name }) => meant && name === meant)
  if (port && (!meant || (isTargeted && !targets.includes(meant)))) {
    const wanted: Wanted = meant
      ? { path: [...at, 'ports', meant], change: { type: 'rename', key: asked } }
      : { path: [...at, 'ports', String(ports.indexOf(port)), 'name'], value: asked }
    const advice = say`Give port ${port.containerPort} the name ${asked}${isTargeted && say`, since a Service uses that name too`}.`
    return patch(evidence, [wanted], advice, say`Names the port.`)
  }
  if (!meant || isTargeted) return undefined
  const fields = PROBES.map((probe) => portField(container, probe)).filter((path) => valueAt(container, path) === asked)
  const wanted = fields.map((path) => ({ path: [...at, ...path], value: meant }))
  const advice = say`Use the port named ${meant}${fields.length > 1 && say`, in its other probes too`}.`
  return patch(evidence, wanted, advice, say`Sets the probe's port.`)
}
