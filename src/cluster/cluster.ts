import type { Kind, LabelSelector, Objects, Workload, WorkloadKind, WorkloadRef } from '../kube/objects.js'

export interface Filter {
  name?: string
  /** As text where a user typed it. */
  selector?: LabelSelector | string
}

export interface LogRequest {
  namespace: string
  pod: string
  container: string
  previous: boolean
}

/** A live cluster or a recording of one. Calls reject with an ApiError. */
export interface Cluster {
  list<Name extends Kind>(kind: Name, namespace: string, filter?: Filter): Promise<Objects[Name][]>
  log(request: LogRequest): Promise<string>
  watch(kind: WorkloadKind, namespace: string, filter: Filter, onChange: (workload: Workload) => void): void
  patch(workload: WorkloadRef, operations: readonly object[]): Promise<void>
}

export interface Clock {
  /** The cluster's time, in epoch milliseconds. */
  now(): number
  /** Since the step began. */
  elapsed(): number
  /** Resolves early on `wake`. */
  sleep(milliseconds: number, wake: AbortSignal): Promise<void>
}
