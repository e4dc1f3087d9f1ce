import type { Answers } from '../../kube/snapshot.js'

/** An object of the release. `kind` is as in its manifest. */
export interface Touched {
  kind: string
  name: string
  action: 'created' | 'changed' | 'unchanged' | 'deleted'
  /** It is a custom resource, whose operator may yet make other objects. */
  custom?: boolean
  /** What its manifest says, where the cluster's number may be an autoscaler's. */
  replicas?: number
  /** Of a Secret whose earlier manifest is known. */
  changedKeys?: readonly string[]
}

/** A key of a chart's values that changes nothing, where `meant` in its place would. */
export interface UnusedValue {
  path: readonly string[]
  meant: string
  /** The objects that `meant` would add, and those that it would change. */
  lacking: readonly { kind: string; name: string }[]
  differing: readonly { kind: string; name: string }[]
  /** The release before had it too, with the same values and to no effect. */
  isOlder?: boolean
}

/** What only the files of a Helm release show. */
export interface ChartFacts {
  unusedValues: readonly UnusedValue[]
  /** Those in `crds/`, with their `definedFields`. */
  definitions: readonly { file: string; name: string; fields: readonly string[] }[]
}

/** What a release does to one namespace. Objects have the API server's defaults. A recording holds this. */
export interface ChangeData {
  namespace: string
  before: Answers
  after: Answers
  touched: readonly Touched[]
  /** When the deploy began. Absent if it has not run, so that `after` is only what would be there, with no status. */
  startedAt?: number
  chart?: ChartFacts
  /** Kinds that could not be read. */
  unread?: readonly { subject: string; reason: string }[]
}
