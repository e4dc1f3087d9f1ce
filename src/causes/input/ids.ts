import type { Causes } from '../cause.js'

export const INPUT = {
  'input/invalid': {
    sign: 'An input, kubeconfig or manifest is not in the form expected',
    fix: 'The form that the report gives'
  },
  'input/no-match': {
    sign: 'A name, selector, release or path matches nothing',
    fix: 'The near misses that the report lists'
  }
} as const satisfies Causes
