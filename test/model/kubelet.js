// Constructed: what a kubelet reports of a pod, second by second. The wording is that of the recordings.
export const EPOCH = Date.parse('2026-01-01T00:00:00Z')
export const stamp = (second) => new Date(EPOCH + second * 1000).toISOString()

/** Times are seconds from a container's start. `crashes` is how many of a pod's runs end after `livesFor`. */
export const APPS = {
  old: { readyAfter: 2 },
  good: { readyAfter: 2 },
  slow: { readyAfter: 70 },
  unprobed: {},
  flaky: { readyAfter: 2, crashes: 2, livesFor: 1 },
  missing: { broken: true, noImage: true },
  unready: { broken: true, readyAfter: Number.POSITIVE_INFINITY },
  crashing: { broken: true, readyAfter: 2, crashes: Number.POSITIVE_INFINITY, livesFor: 1 },
  dying: { broken: true, crashes: Number.POSITIVE_INFINITY, livesFor: 12 }
}

export const imageOf = (app) => `registry.test/app:${app}`

export function templateOf(app, labels = {}) {
  const readinessProbe = { httpGet: { path: '/healthz', port: 8080 }, periodSeconds: 2 }
  const container = { name: 'app', image: imageOf(app), ports: [{ containerPort: 8080 }] }
  return {
    metadata: { labels: { app: 'web', ...labels } },
    spec: {
      containers: [APPS[app].readyAfter ? { ...container, readinessProbe } : container],
      terminationGracePeriodSeconds: 3
    }
  }
}

export function newPod(set, number, now) {
  return {
    name: `${set.name}-p${String(number).padStart(4, '0')}`,
    set,
    app: set.app,
    createdAt: now,
    startsAt: now + 2,
    exits: [],
    ready: false,
    readyChangedAt: now,
    events: new Map()
  }
}

/** One second in the life of a pod. */
export function runPod(pod, now) {
  const { noImage, readyAfter = 0, crashes = 0, livesFor } = APPS[pod.app]
  const tell = (type, reason, message) => {
    const { count = 0, first = now } = pod.events.get(reason) ?? {}
    pod.events.set(reason, { type, reason, message, count: count + 1, first, last: now })
  }
  if (pod.deletedAt !== undefined) return
  if (now === pod.startsAt && noImage) {
    pod.pullError = `rpc error: code = NotFound desc = failed to pull and unpack image "${imageOf(pod.app)}": not found`
    tell('Warning', 'Failed', `Failed to pull image "${imageOf(pod.app)}": ${pod.pullError}`)
  } else if (now === pod.startsAt) {
    pod.startedAt = now
    tell('Normal', 'Pulled', `Container image "${imageOf(pod.app)}" already present on machine`)
    tell('Normal', 'Started', 'Started container app')
  } else if (pod.exits.length < crashes && now - pod.startedAt >= livesFor) {
    pod.exits = [
      ...pod.exits,
      { exitCode: 1, reason: 'Error', startedAt: stamp(pod.startedAt), finishedAt: stamp(now) }
    ]
    pod.startedAt = undefined
    pod.startsAt = now + (pod.exits.length > 1 ? Math.min(300, 10 * 2 ** (pod.exits.length - 2)) : 1)
    if (pod.exits.length > 1) tell('Warning', 'BackOff', `Back-off restarting failed container app in pod ${pod.name}`)
  }
  const ready = now - pod.startedAt >= readyAfter
  if (!ready && (now - pod.startedAt) % 2 === 1)
    tell('Warning', 'Unhealthy', 'Readiness probe failed: dial tcp 10.0.0.4:8080: connect: connection refused')
  if (ready !== pod.ready) Object.assign(pod, { ready, readyChangedAt: now })
}

export function statusOf({ createdAt, startedAt, exits, ready, readyChangedAt, pullError }) {
  const running = startedAt !== undefined
  const reason = pullError ? 'ErrImagePull' : exits.length ? 'CrashLoopBackOff' : 'ContainerCreating'
  return {
    phase: running || exits.length ? 'Running' : 'Pending',
    conditions: [
      { type: 'PodScheduled', status: 'True', lastTransitionTime: stamp(createdAt) },
      { type: 'Ready', status: ready ? 'True' : 'False', lastTransitionTime: stamp(readyChangedAt) }
    ],
    containerStatuses: [
      {
        name: 'app',
        ready,
        started: running,
        restartCount: Math.max(0, exits.length - (running ? 0 : 1)),
        state: running ? { running: { startedAt: stamp(startedAt) } } : { waiting: { reason, message: pullError } },
        lastState: { terminated: exits.at(-1) }
      }
    ]
  }
}
