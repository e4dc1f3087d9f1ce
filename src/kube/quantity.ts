import type { Container, PodSpec } from './objects.js'

const SCALES: Record<string, number> = {
  n: 1e-9,
  u: 1e-6,
  m: 1e-3,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  P: 1e15,
  E: 1e18,
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
  Ti: 2 ** 40,
  Pi: 2 ** 50,
  Ei: 2 ** 60
}
export const MEBIBYTE = 2 ** 20

/** Cores, bytes or pieces, and 0 when not set. */
export function amountOf(quantity: string | undefined): number {
  const [, digits, suffix] = /^([\d.]+(?:[eE][+-]?\d+)?)([a-zA-Z]{0,2})$/.exec(quantity ?? '') ?? []
  return Number(digits ?? 0) * (SCALES[suffix ?? ''] ?? 1)
}

export function formatAmount(resource: string, amount: number): string {
  if (resource.endsWith('cpu')) return Number.isInteger(amount) ? String(amount) : `${Math.round(amount * 1000)}m`
  if (!/memory|storage|hugepages/.test(resource)) return String(amount)
  const mebibytes = Math.ceil(amount / MEBIBYTE)
  return mebibytes % 1024 ? `${mebibytes}Mi` : `${mebibytes / 1024}Gi`
}

/** A limit without a request is the request too. */
export function requestOf(container: Container, resource: string): number {
  return amountOf(container.resources?.requests?.[resource] ?? container.resources?.limits?.[resource])
}

/** What the scheduler must find room for, and a quota counts. */
export function podRequest(spec: PodSpec, resource: string): number {
  const { requests, limits } = spec.resources ?? {}
  const ofContainers = peakOf(spec, (container) => requestOf(container, resource))
  const own = requests?.[resource] ? amountOf(requests[resource]) : ofContainers || amountOf(limits?.[resource])
  return own + amountOf(spec.overhead?.[resource])
}

/** What a quota counts. A pod without a limit has none for its overhead either. */
export function podLimit(spec: PodSpec, resource: string): number {
  const own =
    amountOf(spec.resources?.limits?.[resource]) ||
    peakOf(spec, ({ resources }) => amountOf(resources?.limits?.[resource]))
  return own && own + amountOf(spec.overhead?.[resource])
}

/** Init containers run one at a time, beside the sidecars listed before them. The app runs beside all sidecars. */
function peakOf({ containers, initContainers = [] }: PodSpec, amountFor: (container: Container) => number): number {
  let sidecars = 0
  let peak = 0
  for (const container of initContainers) {
    peak = Math.max(peak, sidecars + amountFor(container))
    if (container.restartPolicy === 'Always') sidecars += amountFor(container)
  }
  return Math.max(
    peak,
    containers.reduce((sum, container) => sum + amountFor(container), sidecars)
  )
}
