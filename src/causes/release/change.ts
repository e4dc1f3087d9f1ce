import type { ChangeData, Touched } from '../../deploy/release/change.js'
import type { LiveObject } from '../../fix/command.js'
import { Snapshot } from '../../kube/snapshot.js'
import type { Prose } from '../../prose.js'
import type { Fault } from '../fault.js'

export interface ReleaseChange extends Omit<ChangeData, 'before' | 'after'> {
  before: Snapshot
  after: Snapshot
  /** Known only before the merge, as `kind/name/key`: those that a manifest has with no value, which removes them. */
  emptyKeys?: readonly string[]
}

export function changeOf({ before, after, ...rest }: ChangeData & Pick<ReleaseChange, 'emptyKeys'>): ReleaseChange {
  return { ...rest, before: new Snapshot(before), after: new Snapshot(after) }
}

export interface CheckContext extends ReleaseChange {
  /** Undefined for an object that is not part of the release. */
  actionOn(kind: string, name: string): Touched['action'] | undefined
  /** The release creates, changes or deletes an object of one of these kinds. */
  writes(...kinds: string[]): boolean
  /** It writes a custom resource, so what is missing may be on its way. */
  startsOperators: boolean
  /** "deleted", or before the deploy "would delete". */
  deleted: Prose
}

/** What a check finds. Its title has no full stop, and completes "shop is deployed, but …". */
export interface Problem extends Fault {
  /** The object that does not work. */
  subject?: LiveObject
  /** The key of a chart's values that is at fault. */
  valuesKey?: string
  /** It worked before this deploy, and now it can't. */
  broke?: boolean
  /** Before the merge, it may well be fine. It is then no finding, and its title says what was not checked. */
  isUndecided?: boolean
  /** The workloads that it bears on, by name. */
  workloads?: string[]
}

export type ReleaseCheck = (context: CheckContext) => Problem[]

export function isWritten(action: Touched['action'] | undefined): boolean {
  return action === 'created' || action === 'changed'
}
