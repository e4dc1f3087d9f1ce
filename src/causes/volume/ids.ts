import type { Causes } from '../cause.js'

export const VOLUME = {
  'volume/missing-claim': {
    certainty: 'likely',
    sign: 'The claim does not exist, or is being deleted',
    fix: "The last good revision's claim or an existing name that this one misspells, or create it"
  },
  'volume/unbound-claim': {
    certainty: 'likely',
    waits: '`grace` once provisioning has failed, else the deadline',
    sign: 'The claim has no volume',
    fix: "What the claim's events say"
  },
  'volume/held-by-old-pod': {
    certainty: 'likely',
    waits: '`grace` while an old pod of this workload holds it, else the deadline',
    sign: 'A `Multi-Attach` or `Waiting for detach` error, or a ReadWriteOncePod claim in use',
    fix: '`maxSurge: 0`'
  },
  'volume/mount-failed': {
    certainty: 'possible',
    sign: 'Any other failure to attach or mount',
    fix: "The last good revision's volume, if it changed"
  }
} as const satisfies Causes
