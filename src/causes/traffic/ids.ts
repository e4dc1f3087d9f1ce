import type { Causes } from '../cause.js'

export const TRAFFIC = {
  'traffic/selector': {
    certainty: 'likely',
    sign: 'A Service that this workload served now selects no pod at all',
    fix: "The last good revision's label, or the Service's selector"
  },
  'traffic/target-port': {
    certainty: 'likely',
    sign: "A Service's named port is gone, or both the declared port and the probe moved off its number",
    fix: "The Service's `targetPort`"
  }
} as const satisfies Causes
