import type { Causes } from '../cause.js'

export const ACCESS = {
  'access/no-kubeconfig': {
    sign: 'No kubeconfig was given or found',
    fix: 'Set `kubeconfig`, or log in to the cluster in an earlier step'
  },
  'access/unreachable': {
    sign: 'The API server did not answer',
    fix: "Check the address, and the runner's route to it"
  },
  'access/unauthorized': {
    sign: 'The credentials were refused, or their plugin failed',
    fix: 'Renew them, or install the plugin'
  },
  'access/forbidden': { sign: 'A read that the verdict needs is not allowed', fix: 'The Role that the report prints' }
} as const satisfies Causes
