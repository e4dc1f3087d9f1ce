import { latest, messageOf } from '../kube/events.js'
import type { Container, Event, Probe } from '../kube/objects.js'
import { sameValue, valueAt } from '../kube/template.js'
import { type Prose, say, words } from '../prose.js'
import { type Confidence, type Quote, quoteApp, quoteEvent } from './fault.js'
import { amend, putBack, type Remedy } from './fixes.js'
import { listeningAddresses } from './listening.js'
import type { ContainerScene, Log } from './scene.js'

export type ProbeName = 'readiness' | 'liveness' | 'startup'

const HANDLERS = ['httpGet', 'tcpSocket', 'grpc', 'exec'] as const

/** Why a probe fails, whichever of the three it is. */
export interface ProbeTrouble {
  kind: 'wrong-port' | 'wrong-path' | 'wrong-scheme' | 'rejected' | 'timeout' | 'loopback-only' | 'failing'
  /** Completes "the readiness probe …". */
  clause: Prose
  confidence: Confidence
  remedy?: Remedy
  /** This revision's change to the probe accounts for the failure. */
  blamesChange: boolean
  evidence: Quote[]
}

interface ProbeScene extends ContainerScene {
  key: `${ProbeName}Probe`
  probe: Probe
  earlier?: Probe
  log?: Log
  output: string
}

type Reading = Omit<ProbeTrouble, 'evidence' | 'blamesChange'> & { blamesChange?: boolean; logLine?: string }

export function probeFailure(scene: ContainerScene, name: ProbeName): Event | undefined {
  return latest(scene.containerEvents, 'Unhealthy', new RegExp(`^${name} probe (failed|errored)`, 'i'))
}

export function probeTrouble(container: ContainerScene, name: ProbeName, log: Log | undefined): ProbeTrouble {
  const key = `${name}Probe` as const
  const event = probeFailure(container, name)
  // A mesh rewrites the pod's probes, so the template's is the one to judge.
  const stated = container.rollout.newPods.includes(container.pod)
    ? valueAt(container.rollout.template, container.field(key))
    : undefined
  const probe = (stated as Probe | undefined) ?? container.container[key] ?? {}
  const scene: ProbeScene = {
    ...container,
    key,
    probe,
    earlier: container.before?.[key],
    log,
    output: messageOf(event)
  }
  const { logLine, blamesChange, ...reading } = read(scene)
  const quoted = quoteEvent(event).map((quote) => ({
    ...quote,
    fromApp: Boolean(probe.exec) && reading.kind !== 'timeout'
  }))
  return {
    ...reading,
    blamesChange: Boolean(event) && probeChanged(scene) && (blamesChange ?? true),
    evidence: [...quoted, ...quoteApp(logLine ? [logLine] : log?.explaining)]
  }
}

function read(scene: ProbeScene): Reading {
  const { output, probe } = scene
  if (
    /timed out after|context deadline exceeded|Client\.Timeout|i\/o timeout/.test(output) &&
    !/failed to connect service/.test(output)
  )
    return tooSlow(scene)
  if (probe.exec) return otherwise(scene, say`command keeps failing`)
  if (/HTTP response to HTTPS client|not look like a TLS handshake|malformed HTTP response/.test(output))
    return wrongScheme(scene)
  if (/connection refused|failed to connect service|strconv\.Atoi|port .* not found/.test(output)) return refused(scene)
  const status = Number(/statuscode: (\d+)/.exec(output)?.[1])
  if (status === 404) return wrongPath(scene)
  // TLS servers answer plain HTTP with a 400, or hang up.
  const lostTls = scene.earlier?.httpGet?.scheme === 'HTTPS' && probe.httpGet?.scheme !== 'HTTPS'
  const saysTls = scene.log?.lines.some((line) => /HTTP request (to an HTTPS server|was sent to HTTPS port)/.test(line))
  if ((lostTls || saysTls) && (status === 400 || /EOF|connection reset/.test(output))) return wrongScheme(scene)
  if ([400, 401, 403].includes(status)) return rejected(scene, status)
  return otherwise(scene, status ? say`gets HTTP ${status} from ${probe.httpGet?.path}` : say`keeps failing`)
}

function portOf(probe: Probe | undefined, container: Container | undefined): number | string | undefined {
  const port = (probe?.httpGet ?? probe?.tcpSocket ?? probe?.grpc)?.port
  return container?.ports?.find(({ name }) => name !== undefined && name === port)?.containerPort ?? port
}

function probeChanged({ good, injected, probe, earlier, container, before }: ProbeScene): boolean {
  if (!good || injected) return false
  const essence = (each: Probe | undefined, owner: Container | undefined): unknown =>
    [portOf(each, owner), each?.httpGet?.path, each?.httpGet?.scheme, each?.exec?.command].map((part) => part ?? '')
  return !earlier || !sameValue(essence(probe, container), essence(earlier, before))
}

function set(scene: ProbeScene, steps: string[], value: string | number, note?: Prose): Remedy | undefined {
  const setting = say`${[scene.key, ...steps].join('.')} to ${String(value)}`
  return amend(
    scene,
    [{ path: scene.field(scene.key, ...steps), value }],
    say`Set ${setting}${note}.`,
    say`Sets ${setting}.`
  )
}

/** Never by removing a probe that this revision added. */
function earlierProbe(scene: ProbeScene): Remedy | undefined {
  return scene.earlier && putBack(scene, [scene.field(scene.key)], say`the ${scene.key}`)
}

function refused(scene: ProbeScene): Reading {
  const { probe, container, before, earlier } = scene
  const asked = portOf(probe, container)
  const addresses = listeningAddresses(scene.log?.lines ?? [])
  const onAsked = addresses.filter(({ port }) => port === asked)
  const portChanged = asked !== portOf(earlier, before)
  if (onAsked.length && onAsked.every(({ loopback }) => loopback)) {
    return {
      kind: 'loopback-only',
      clause: say`is refused, because the app listens on port ${asked} of the loopback address only`,
      confidence: 'high',
      remedy: {
        advice: say`Make the app listen on ${'0.0.0.0'}. Probes and Services reach a pod at its own address, never at ${'127.0.0.1'}.`
      },
      blamesChange: false,
      logLine: onAsked[0]?.line
    }
  }
  const declared = (container.ports ?? []).map(({ containerPort }) => containerPort)
  const worked = [earlier, before?.readinessProbe]
    .map((each) => portOf(each, before))
    .find((port) => typeof port === 'number')
  // A side port (metrics, a debugger) often opens before the main one, and says nothing about it.
  const logged = addresses.filter(({ auxiliary, loopback }) => !auxiliary && !loopback)
  const heard = logged.find(({ port }) => port === worked || declared.includes(port)) ?? logged.at(-1)
  const undeclared = typeof asked === 'string' || !declared.includes(asked ?? 0)
  const right = onAsked.length
    ? undefined
    : (heard?.port ??
      (worked !== asked ? worked : undefined) ??
      (undeclared && worked !== asked ? declared[0] : undefined))
  if (right === undefined) {
    return { ...otherwise(scene, say`is refused: nothing listens on port ${asked}`), blamesChange: portChanged }
  }
  const handler = HANDLERS.find((name) => probe[name]) ?? 'httpGet'
  const agreeing = [heard?.port === right, worked === right, declared.includes(right)].filter(Boolean).length
  const remedy = set(
    scene,
    [handler, 'port'],
    right,
    !declared.includes(right) && declared.length
      ? say`, and check ${'containerPort'} and the Service's ${'targetPort'}`
      : undefined
  )
  return {
    kind: 'wrong-port',
    clause: say`asks port ${asked}, but the app's port is ${right}`,
    confidence: agreeing > 1 ? 'high' : 'medium',
    remedy: withSiblings(scene, remedy, asked, right),
    blamesChange: portChanged,
    logLine: heard?.line
  }
}

/** The container's other probes often share the mistake, and would undo a fix of one. */
function withSiblings(
  scene: ProbeScene,
  remedy: Remedy | undefined,
  wrong: unknown,
  right: string | number,
  step: 'port' | 'path' | 'scheme' = 'port'
): Remedy | undefined {
  const edits = (['readinessProbe', 'livenessProbe', 'startupProbe'] as const).flatMap((key) => {
    const probe = scene.container[key]
    const handler = HANDLERS.find((name) => probe?.[name])
    const samePort = portOf(probe, scene.container) === portOf(scene.probe, scene.container)
    const shares = samePort && (step === 'port' || probe?.httpGet?.[step] === wrong)
    return handler && shares ? [{ path: scene.field(key, handler, step), value: right }] : []
  })
  if (edits.length < 2 || !remedy?.advice) return remedy
  return amend(
    scene,
    edits,
    say`${remedy.advice} The container's other probes need the same.`,
    say`Sets the probes' ${words(step)} to ${String(right)}.`
  )
}

function wrongPath(scene: ProbeScene): Reading {
  const asked = scene.probe.httpGet?.path
  const worked = [scene.earlier, scene.before?.readinessProbe, scene.before?.livenessProbe]
    .map((probe) => probe?.httpGet?.path)
    .filter(Boolean)
  const right = worked[0] === asked ? undefined : worked[0]
  const remedy = right
    ? set(scene, ['httpGet', 'path'], right, say`, which the last good revision answered`)
    : undefined
  return {
    kind: 'wrong-path',
    clause: say`asks for ${asked}, and the app answers 404`,
    confidence: right ? 'high' : 'medium',
    remedy: (right && withSiblings(scene, remedy, asked, right, 'path')) || {
      advice: worked.length
        ? say`The last good revision answered ${asked}. Bring that route back, or point the probe at its new path.`
        : say`Point the probe at a path that the app serves.`,
      fields: [scene.field(scene.key, 'httpGet', 'path')]
    }
  }
}

function wrongScheme(scene: ProbeScene): Reading {
  const [asked, right] = scene.probe.httpGet?.scheme === 'HTTPS' ? ['HTTPS', 'HTTP'] : ['HTTP', 'HTTPS']
  return {
    kind: 'wrong-scheme',
    clause: say`speaks ${words(asked)}, but the app answers in ${words(right)}`,
    confidence: 'high',
    remedy: withSiblings(scene, set(scene, ['httpGet', 'scheme'], right), asked, right, 'scheme')
  }
}

function rejected(scene: ProbeScene, status: number): Reading {
  const advice =
    status === 400
      ? say`The app may be checking the ${'Host'} header, which is the pod's address. Allow that, or set ${'Host'} in the probe's ${'httpHeaders'}.`
      : say`Let the health path through without authentication.`
  return {
    kind: 'rejected',
    clause: say`is turned away from ${scene.probe.httpGet?.path} with HTTP ${status}`,
    confidence: 'high',
    remedy: earlierProbe(scene) ?? { advice, fields: [scene.field(scene.key)] }
  }
}

function tooSlow(scene: ProbeScene): Reading {
  const allowed = scene.probe.timeoutSeconds ?? 1
  const earlier = scene.earlier?.timeoutSeconds ?? 0
  const longer = Math.max(10, allowed * 2)
  const remedy =
    earlier > allowed
      ? set(scene, ['timeoutSeconds'], earlier, say`, as in the last good revision`)
      : ((probeChanged(scene) ? earlierProbe(scene) : undefined) ??
        set(
          scene,
          ['timeoutSeconds'],
          longer,
          say`, a guess, or make the check faster. A hung pod is then noticed later`
        ))
  return { kind: 'timeout', clause: say`gets no answer within its ${allowed} s time-out`, confidence: 'high', remedy }
}

function otherwise(scene: ProbeScene, clause: Prose): Reading {
  return {
    kind: 'failing',
    clause,
    confidence: 'medium',
    remedy: probeChanged(scene) ? earlierProbe(scene) : undefined
  }
}
