import type { WorkloadRef } from '../kube/resources.js'
import type { Prose } from '../prose.js'

export interface Source {
  /** From the working directory, with forward slashes; `-` for standard input. */
  file: string
  line: number
  /** The line of each field, by its path from the object's root. */
  lines: Record<string, number>
  /** For the fields whose line is in another file, such as a kustomize patch. */
  files?: Record<string, string>
}

export interface Target extends WorkloadRef {
  source?: Source
  /** A selector or a release matched it, so it may be left over from an earlier deploy. */
  matched?: boolean
}

/** Something that runs pods and is not followed. It is listed, so that nobody takes it for healthy. */
export interface Skipped {
  kind: string
  name: string
  reason: Prose
}

export interface Targets {
  followed: Target[]
  skipped: Skipped[]
}

export function labelOf({ namespace, name }: WorkloadRef): string {
  return `${namespace}/${name}`
}
