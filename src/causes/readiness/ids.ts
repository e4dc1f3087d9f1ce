import type { Causes } from '../cause.js'

const CHANGED_PROBE = "`grace` if this revision's change to the probe explains it, else the deadline"

export const READINESS = {
  'readiness/wrong-port': {
    certainty: 'possible',
    waits: `${CHANGED_PROBE}. None for a name that the container lacks`,
    sign: "The probe's port refuses, and the log, the declared ports or the last good revision give another. Or it is a name that the container does not declare",
    fix: 'That port'
  },
  'readiness/wrong-path': {
    certainty: 'possible',
    waits: CHANGED_PROBE,
    sign: 'The probe gets 404',
    fix: "The last good revision's path"
  },
  'readiness/wrong-scheme': {
    certainty: 'possible',
    waits: CHANGED_PROBE,
    sign: 'The probe uses HTTPS on an HTTP port, or the reverse',
    fix: 'The other scheme'
  },
  'readiness/rejected': {
    certainty: 'possible',
    waits: CHANGED_PROBE,
    sign: 'The probe gets 400, 401 or 403',
    fix: "The last good revision's probe, or serve the path without authentication"
  },
  'readiness/timeout': {
    certainty: 'possible',
    waits: CHANGED_PROBE,
    sign: 'No answer within `timeoutSeconds`',
    fix: "The last good revision's time-out, or a longer one as a guess"
  },
  'readiness/loopback-only': {
    certainty: 'possible',
    sign: 'The probe is refused, and the log says that the app listens on that port of 127.0.0.1 only',
    fix: 'Listen on 0.0.0.0'
  },
  'readiness/gate': {
    certainty: 'possible',
    sign: 'The containers are ready and a readiness gate is not',
    fix: 'Look at the controller that owns the gate'
  },
  'readiness/init-blocked': {
    certainty: 'possible',
    sign: 'An init container keeps running',
    fix: 'What its log says that it waits for'
  },
  'readiness/failing': {
    certainty: 'possible',
    waits: CHANGED_PROBE,
    sign: 'The probe fails in any other way',
    fix: "What the log says, or the last good revision's probe if it changed"
  }
} as const satisfies Causes
