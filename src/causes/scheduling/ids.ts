import type { Causes } from '../cause.js'

const SURGE = 'Where an old pod is in the way, `maxSurge: 0`'

export const SCHEDULING = {
  'scheduling/insufficient-resources': {
    certainty: 'likely',
    sign: 'No node has room for the requests',
    fix: "The last good revision's resources, or more nodes"
  },
  'scheduling/no-surge-headroom': {
    certainty: 'likely',
    sign: "Too little CPU or memory, with requests no larger than the serving revision's",
    fix: '`maxSurge: 0`, or more nodes'
  },
  'scheduling/node-selector': {
    certainty: 'likely',
    sign: 'No node matches the selector or node affinity; also a DaemonSet whose new selector leaves it no node',
    fix: "The last good revision's selector"
  },
  'scheduling/taint': {
    certainty: 'likely',
    sign: 'The nodes that could take the pod have a taint that it does not tolerate',
    fix: "The last good revision's tolerations"
  },
  'scheduling/anti-affinity': {
    certainty: 'likely',
    sign: 'Pod anti-affinity excludes every node',
    fix: `The last good revision's rules. ${SURGE}`
  },
  'scheduling/topology-spread': {
    certainty: 'likely',
    sign: 'A spread constraint excludes every node',
    fix: `The last good revision's constraints. ${SURGE}`
  },
  'scheduling/host-port': {
    certainty: 'likely',
    sign: 'The `hostPort` is taken on every node',
    fix: `The last good revision's ports. ${SURGE}`
  },
  'scheduling/gated': {
    certainty: 'possible',
    sign: 'The pod has scheduling gates',
    fix: 'Look at the controller that owns the gate'
  },
  'scheduling/unschedulable': {
    certainty: 'likely',
    waits: '`grace`; the deadline where no scheduler has answered',
    sign: 'Any other refusal: cordoned nodes, pod affinity, volume zones, an unknown `schedulerName`',
    fix: "The last good revision's setting, if it changed"
  }
} as const satisfies Causes
