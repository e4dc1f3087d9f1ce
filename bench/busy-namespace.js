// A stand-in API server with one large namespace, in which every workload is failing and objects keep changing.
import { multiplied, startKubernetes, stateOf } from '../test/support/kubernetes.js'
import { recorded } from '../test/support/recordings.js'

export const POLL_MS = 2000
const PODS_EACH = 10
/** Changes come all the time, as in a cluster, and not in one burst that a single poll could take in. */
const CHANGE_EVERY_MS = 100
/** A prime, so that the changes spread over the workloads and reach every object in turn. */
const STRIDE = 7919

/** Recordings drop managedFields, which a real server sends, and which is about as large as the object. */
const fieldsOf = (value) =>
  typeof value === 'object' && value
    ? Object.fromEntries(Object.entries(value).map(([key, each]) => [`f:${key}`, fieldsOf(each)]))
    : {}

export function namespaceOf(workloads, eventsEach) {
  const one = stateOf(recorded('readiness-wrong-path'))
  const countOf = (kind) => one.objects.filter((object) => object.kind === kind).length
  for (const object of one.objects)
    object.metadata.managedFields ??= [{ manager: 'kubelet', fieldsV1: fieldsOf(object) }]
  return multiplied(one, workloads, {
    pods: PODS_EACH / countOf('Pod'),
    events: Math.ceil(eventsEach / countOf('Event'))
  })
}

/** A warning happens once more. Any other object gets a new version, which says the same. */
function changed(object, now) {
  const again = object.type === 'Warning' && {
    count: object.count + 1,
    lastTimestamp: new Date(now).toISOString().replace(/\.\d+/, '')
  }
  return { ...object, metadata: { ...object.metadata }, ...again }
}

/** `churn()` is the share of all objects that changes in 2 s. */
export async function serve(namespace, churn, options) {
  const { objects } = namespace
  const kubernetes = await startKubernetes({ ...namespace, objects: [...objects] }, options)
  let [due, made, last] = [0, 0, performance.now()]
  const timer = setInterval(() => {
    const now = performance.now()
    due += (churn() * objects.length * (now - last)) / POLL_MS
    last = now
    const indexes = Array.from({ length: due - made }, () => (made++ * STRIDE) % objects.length)
    kubernetes.modify(indexes, (object) => changed(object, kubernetes.now()))
  }, CHANGE_EVERY_MS)
  const stop = () => {
    clearInterval(timer)
    kubernetes.stop()
  }
  return { ...kubernetes, stop }
}
