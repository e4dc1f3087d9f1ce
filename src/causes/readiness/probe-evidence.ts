import type { Container, Probe } from '../../kube/objects.js'
import { sameValue } from '../../kube/template.js'
import { type Prose, say, words } from '../../prose.js'
import type { ContainerScene, Log } from '../evidence.js'
import type { Confidence, Quote } from '../fault.js'
import { type Fix, patch, restoreFields } from '../fixes.js'

export type ProbeName = 'readiness' | 'liveness' | 'startup'

export const HANDLERS = ['httpGet', 'tcpSocket', 'grpc', 'exec'] as const

/** Why a probe fails, whichever of the three it is. */
export interface ProbeProblem {
  kind: 'wrong-port' | 'wrong-path' | 'wrong-scheme' | 'rejected' | 'timeout' | 'loopback-only' | 'failing'
  /** Completes "the readiness probe …". */
  clause: Prose
  confidence: Confidence
  remedy?: Fix
  /** The probe itself is at fault, mostly by this revision's change, so waiting is unlikely to help. */
  blamesChange: boolean
  evidence: Quote[]
}

export interface ProbeScene extends ContainerScene {
  key: `${ProbeName}Probe`
  probe: Probe
  earlier?: Probe
  log?: Log
  output: string
}

export type ProbeResult = Omit<ProbeProblem, 'evidence' | 'blamesChange'> & {
  blamesChange?: boolean
  cannotPass?: boolean
  logLine?: string
}

export function portOf(probe: Probe | undefined, container: Container | undefined): number | string | undefined {
  const port = (probe?.httpGet ?? probe?.tcpSocket ?? probe?.grpc)?.port
  return container?.ports?.find(({ name }) => name !== undefined && name === port)?.containerPort ?? port
}

export function probeChanged({ good, injected, probe, earlier, container, before }: ProbeScene): boolean {
  if (!good || injected) return false
  const essence = (each: Probe | undefined, owner: Container | undefined): unknown =>
    [portOf(each, owner), each?.httpGet?.path, each?.httpGet?.scheme, each?.exec?.command].map((part) => part ?? '')
  return !earlier || !sameValue(essence(probe, container), essence(earlier, before))
}

export function setProbe(scene: ProbeScene, steps: string[], value: string | number, note?: Prose): Fix | undefined {
  const setting = say`${[scene.key, ...steps].join('.')} to ${String(value)}`
  return patch(
    scene,
    [{ path: scene.field(scene.key, ...steps), value }],
    say`Set ${setting}${note}.`,
    say`Sets ${setting}.`
  )
}

/** Never by removing a probe that this revision added. */
export function earlierProbe(scene: ProbeScene): Fix | undefined {
  return scene.earlier && restoreFields(scene, [scene.field(scene.key)], say`the ${scene.key}`)
}

/** The container's other probes often share the mistake, and would undo a fix of one. */
export function withSiblings(
  scene: ProbeScene,
  remedy: Fix | undefined,
  wrong: unknown,
  right: string | number,
  step: 'port' | 'path' | 'scheme' = 'port'
): Fix | undefined {
  const edits = (['readinessProbe', 'livenessProbe', 'startupProbe'] as const).flatMap((key) => {
    const probe = scene.container[key]
    const handler = HANDLERS.find((name) => probe?.[name])
    const samePort = portOf(probe, scene.container) === portOf(scene.probe, scene.container)
    const shares = samePort && (step === 'port' || probe?.httpGet?.[step] === wrong)
    return handler && shares ? [{ path: scene.field(key, handler, step), value: right }] : []
  })
  if (edits.length < 2 || !remedy?.advice) return remedy
  return patch(
    scene,
    edits,
    say`${remedy.advice} The container's other probes need the same.`,
    say`Sets the probes' ${words(step)} to ${String(right)}.`
  )
}

export function otherwise(scene: ProbeScene, clause: Prose): ProbeResult {
  return {
    kind: 'failing',
    clause,
    confidence: 'medium',
    remedy: probeChanged(scene) ? earlierProbe(scene) : undefined
  }
}
