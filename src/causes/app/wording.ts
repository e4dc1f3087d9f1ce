import type { AppError, Reason } from '../../logs/app-error.js'
import { fromLog, type Prose, say, words } from '../../prose.js'
import { HIDDEN } from '../../redact/spans.js'

interface Wording {
  /** Completes "the app …". */
  problem(subject: Prose): Prose
  /** Stands in for a subject that is unknown, or may not be shown. */
  something: string
  /** The problem without a subject, where `something` reads badly in it. */
  general?: Prose
  /** The subject says all that the error does. */
  subjectIsEnough?: boolean
  advice: Prose | ((subject: Prose) => Prose)
}

const WORDINGS: Record<Exclude<Reason, 'code-error'>, Wording> = {
  'missing-setting': {
    problem: (it) => say`needs ${it}`,
    something: 'a setting',
    general: say`lacks a setting`,
    advice: (it) => say`Set ${it} in the container's ${'env'}, or in the configuration that the app reads.`
  },
  'invalid-setting': {
    problem: (it) => say`has a bad value in ${it}`,
    something: 'its settings',
    advice: say`Correct the value that the error names, and deploy again.`
  },
  'unknown-host': {
    problem: (it) => say`can't resolve ${it}`,
    something: 'a host name',
    subjectIsEnough: true,
    advice: say`Check the name's spelling. A Service in another namespace needs that namespace after its name.`
  },
  'dependency-unreachable': {
    problem: (it) => say`can't reach ${it}`,
    something: 'a server that it needs',
    subjectIsEnough: true,
    advice: say`Check that the address is right, that the server is up, and that no firewall is in between.`
  },
  'auth-refused': {
    problem: () => say`can't log in`,
    something: '',
    advice: say`Check the user name and the password or token that it is given. A value in a Secret may end in a line break.`
  },
  'cloud-credentials': {
    problem: () => say`has no cloud credentials that work`,
    something: '',
    advice: say`Check the cloud identity that is bound to the pod's service account, or the key that the app is given.`
  },
  tls: {
    problem: () => say`has a TLS problem`,
    something: '',
    advice: say`Check the certificate's names and dates, and that the image or a mounted file holds the authority that signed it.`
  },
  'rbac-forbidden': {
    problem: (it) => say`has no access to ${it} in the Kubernetes API`,
    something: 'a resource',
    general: say`lacks access to the Kubernetes API`,
    advice: say`Bind the pod's service account to a Role that allows what the error names.`
  },
  'database-missing': {
    problem: (it) => say`can't find ${it} on its database server`,
    something: 'its database',
    general: say`can't find its database`,
    advice: say`Create the database, or correct its name in the app's settings.`
  },
  migration: {
    problem: () => say`has a problem with its database schema`,
    something: '',
    advice: say`If a migration gave this error, repair it. If the app did, run this version's migrations before its pods start. A rollback does not undo a migration.`
  },
  'missing-module': {
    problem: (it) => say`can't find ${it} in its image`,
    something: 'a package or library',
    advice: (it) => say`Add ${it} to the dependencies that the image's last stage installs or copies, and build again.`
  },
  'version-mismatch': {
    problem: () => say`has versions that don't fit together`,
    something: '',
    advice: say`Build and run with the same versions of the runtime and its libraries.`
  },
  'missing-file': {
    problem: (it) => say`can't find ${it}`,
    something: 'a file',
    advice: say`Add the file to the image, mount it, or correct the path.`
  },
  permission: {
    problem: (it) => say`has no permission to use ${it}`,
    something: 'a path or port',
    general: say`lacks a permission`,
    advice: say`Give the container's user access to it in the image, or use a path or port that this user may use.`
  },
  'read-only-filesystem': {
    problem: (it) => say`can't write to ${it}`,
    something: 'a read-only path',
    general: say`writes to a read-only file system`,
    advice: say`Have the app write to a folder of its own, and mount an ${'emptyDir'} there.`
  },
  'port-in-use': {
    problem: (it) => say`finds ${it} already in use`,
    something: 'its port',
    advice: say`Check that the app starts its server only once, and that no other container of the pod uses that port.`
  },
  'lock-held': {
    problem: (it) => say`can't lock ${it}`,
    something: 'what it needs',
    general: say`can't get a lock`,
    advice: say`Find what holds the lock. If a run that crashed left it behind, release it.`
  },
  'bad-argument': {
    problem: (it) => say`does not accept ${it}`,
    something: 'its arguments',
    advice: say`Correct ${'command'} or ${'args'} to what this version of the program accepts.`
  },
  'runtime-memory': {
    problem: () => say`runs out of heap`,
    something: '',
    advice: say`Raise the runtime's heap size, and the memory limit with it.`
  }
}

type Worded = AppError & { reason: keyof typeof WORDINGS }

export function isWorded(error: AppError): error is Worded {
  return error.reason !== undefined && error.reason !== 'code-error'
}

export function subjectOf({ subject }: AppError): string | undefined {
  return subject?.includes(HIDDEN) ? undefined : subject
}

export function problemOf(error: Worded): Prose {
  const { problem, something, general } = WORDINGS[error.reason]
  const subject = subjectOf(error)
  if (!subject) return general ?? problem(words(something))
  return problem(fromLog(say`${/^\d+$/.test(subject) && say`port `}${subject}`, something))
}

/** Before what the cluster adds. Without a subject, only the error's own words say what it is about. */
export function checkedProblemOf(error: Worded): Prose {
  const isNamed = subjectOf(error) && WORDINGS[error.reason].something
  return isNamed ? problemOf(error) : say`${problemOf(error)}${fromLog(say` (${error.message})`)}`
}

/** Where only the log speaks, the reader gets its own words too. */
export function quotedProblemOf(error: Worded): Prose {
  const subject = subjectOf(error)
  if (subject && WORDINGS[error.reason].subjectIsEnough) return problemOf(error)
  const repeats = subject && error.message.includes(subject)
  return say`${problemOf(repeats ? { ...error, subject: undefined } : error)}${fromLog(say`: ${error.message}`)}`
}

export function adviceOf(error: Worded): Prose {
  const { advice } = WORDINGS[error.reason]
  if (typeof advice !== 'function') return advice
  const subject = subjectOf(error)
  return advice(subject ? fromLog(subject, 'what is missing') : say`what is missing`)
}

/** "`ZeroDivisionError: division by zero` (`billing/tax.py:12`)". */
export function quotedError({ message, frames: [frame] }: AppError): Prose {
  const place =
    frame &&
    `${frame.file
      .replace(/^\/(app\/)?/, '')
      .split('/')
      .slice(-2)
      .join('/')}:${frame.line}`
  return fromLog(say`${message}${place && say` (${place})`}`, 'an error')
}
