import { lastSeen, latest, messageOf, timesSeen } from '../../kube/events.js'
import type { Event, Probe } from '../../kube/objects.js'
import { valueAt } from '../../kube/template.js'
import { say, words } from '../../prose.js'
import { SECOND } from '../../time.js'
import type { ContainerScene, Log } from '../evidence.js'
import { quoteApp, quoteEvent } from '../fault.js'
import {
  earlierProbe,
  otherwise,
  type ProbeName,
  type ProbeProblem,
  type ProbeResult,
  type ProbeScene,
  probeChanged,
  setProbe,
  withSiblings
} from './probe-evidence.js'
import { refused } from './probe-refused.js'

const EVENTS_BEFORE_DROPPING = 24

export function probeFailure(scene: ContainerScene, name: ProbeName): Event | undefined {
  return latest(scene.containerEvents, 'Unhealthy', new RegExp(`^${name} probe (failed|errored)`, 'i'))
}

export function probeProblem(container: ContainerScene, name: ProbeName, log: Log | undefined): ProbeProblem {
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
  const seen = read(scene)
  const hidden =
    seen.kind === 'failing' && /refused/.test(scene.output) && isOutdated(scene, event)
      ? unseenPathChange(scene)
      : undefined
  const { logLine, blamesChange, cannotPass, ...reading } = hidden ?? seen
  const quoted = quoteEvent(event).map((quote) => ({
    ...quote,
    fromApp: Boolean(probe.exec)
  }))
  return {
    ...reading,
    blamesChange: cannotPass || (Boolean(event) && probeChanged(scene) && (blamesChange ?? true)),
    evidence: [...quoted, ...quoteApp(logLine ? [logLine] : log?.explaining)]
  }
}

function read(scene: ProbeScene): ProbeResult {
  const { output, probe } = scene
  if (probe.exec && /executable file not found/.test(output)) return missingProgram(scene)
  // What a command prints is about whatever it called, not about the probe.
  if (probe.exec)
    return /command .*timed out/.test(output) ? tooSlow(scene) : otherwise(scene, say`command keeps failing`)
  if (
    /timed out after|context deadline exceeded|Client\.Timeout|i\/o timeout/.test(output) &&
    !/failed to connect service/.test(output)
  )
    return tooSlow(scene)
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

function missingProgram(scene: ProbeScene): ProbeResult {
  const program = scene.probe.exec?.command?.[0]
  return {
    kind: 'failing',
    clause: say`runs ${program}, which is not in the image`,
    confidence: 'high',
    remedy: earlierProbe(scene) ?? {
      advice: say`Add ${program} to the image, or use an ${'httpGet'} or ${'tcpSocket'} probe, which needs no program.`
    },
    cannotPass: true
  }
}

/** The kubelet drops a pod's events after about 25, so a slow start's refusals can hide what came after. */
function isOutdated({ podEvents, probe, now, status }: ProbeScene, event: Event | undefined): boolean {
  const spent = podEvents.reduce((sum, each) => sum + timesSeen(each), 0) >= EVENTS_BEFORE_DROPPING
  return Boolean(
    event && spent && !status.restartCount && now - lastSeen(event) > (3 * (probe.periodSeconds ?? 10) + 5) * SECOND
  )
}

function unseenPathChange(scene: ProbeScene): ProbeResult | undefined {
  const [asked, worked] = [scene.probe, scene.earlier].map((probe) => probe?.httpGet?.path)
  if (!worked || worked === asked) return undefined
  const clause = say`has failed since its path changed to ${asked}; the kubelet has stopped saying why`
  return { ...wrongPath(scene), clause, confidence: 'low', blamesChange: false }
}

function wrongPath(scene: ProbeScene): ProbeResult {
  const asked = scene.probe.httpGet?.path
  const worked = [scene.earlier, scene.before?.readinessProbe, scene.before?.livenessProbe]
    .map((probe) => probe?.httpGet?.path)
    .filter(Boolean)
  const right = worked[0] === asked ? undefined : worked[0]
  const remedy = right
    ? setProbe(scene, ['httpGet', 'path'], right, say`, which the last good revision answered`)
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

function wrongScheme(scene: ProbeScene): ProbeResult {
  const [asked, right] = scene.probe.httpGet?.scheme === 'HTTPS' ? ['HTTPS', 'HTTP'] : ['HTTP', 'HTTPS']
  return {
    kind: 'wrong-scheme',
    clause: say`speaks ${words(asked)}, but the app answers in ${words(right)}`,
    confidence: 'high',
    remedy: withSiblings(scene, setProbe(scene, ['httpGet', 'scheme'], right), asked, right, 'scheme')
  }
}

function rejected(scene: ProbeScene, status: number): ProbeResult {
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

function tooSlow(scene: ProbeScene): ProbeResult {
  const allowed = scene.probe.timeoutSeconds ?? 1
  const earlier = scene.earlier?.timeoutSeconds ?? 0
  const longer = Math.max(10, allowed * 2)
  const remedy =
    earlier > allowed
      ? setProbe(scene, ['timeoutSeconds'], earlier, say`, as in the last good revision`)
      : ((probeChanged(scene) ? earlierProbe(scene) : undefined) ??
        setProbe(
          scene,
          ['timeoutSeconds'],
          longer,
          say`, a guess, or make the check faster. A hung pod is then noticed later`
        ))
  return { kind: 'timeout', clause: say`gets no answer within its ${allowed} s time-out`, confidence: 'high', remedy }
}
