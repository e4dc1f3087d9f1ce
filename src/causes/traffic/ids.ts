import type { Causes } from '../cause.js'

export const TRAFFIC = {
  'traffic/selector': {
    certainty: 'likely',
    sign: 'A Service that this workload served now selects no pod at all, or has lost its selector',
    fix: "The last good revision's label, or the Service's selector"
  },
  'traffic/target-port': {
    certainty: 'likely',
    sign: "A Service's named port is gone, or both the declared port and the probe moved off its number, or its `targetPort` or `protocol` moved off them",
    fix: "The Service's `targetPort` or `protocol`"
  },
  'traffic/route': {
    certainty: 'likely',
    sign: 'An Ingress or HTTPRoute that worked now names a Service, port, class or TLS Secret that is not there',
    fix: 'The name or the port that exists'
  }
} as const satisfies Causes
