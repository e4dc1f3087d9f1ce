import type { Causes } from '../cause.js'

export const NODE = {
  'node/sandbox-failed': {
    certainty: 'possible',
    sign: "The node cannot set up the pod's network or sandbox",
    fix: 'Fix the node or its network'
  },
  'node/evicted': {
    certainty: 'possible',
    waits: '`grace` after three evictions, else the deadline',
    sign: 'New pods are evicted',
    fix: "The last good revision's storage limits, where the pod broke its own"
  },
  'node/rejected': {
    certainty: 'possible',
    waits: '`grace` after three rejections, else the deadline',
    sign: 'The kubelet refuses new pods',
    fix: "The last good revision's `nodeName`, resources or sysctls"
  },
  'node/not-ready': {
    certainty: 'possible',
    sign: "The pod's node is not ready, or does not start the pod",
    fix: 'Fix or replace the node'
  }
} as const satisfies Causes
