import type { Filter } from '../cluster/cluster.js'
import type { Kind, KubeObject, Objects } from '../kube/objects.js'
import { selects } from '../kube/selector.js'
import type { Frame } from './format.js'

/** The cluster as a recording's frames leave it. */
export class Store {
  readonly objects = new Map<string, KubeObject>()
  readonly reads = new Map<string, NonNullable<Frame['reads']>[string]>()
  readonly logs = new Map<string, string>()

  apply({ put = [], remove = [], reads = {}, logs = {} }: Omit<Frame, 'at'>): void {
    for (const uid of remove) this.objects.delete(uid)
    for (const object of put) this.objects.set(object.metadata.uid, object)
    for (const [key, result] of Object.entries(reads)) this.reads.set(key, result)
    for (const [key, text] of Object.entries(logs)) this.logs.set(key, text)
  }

  /** A selector that a user typed matches nothing here: targets are recorded once resolved. */
  list<Name extends Kind>(kind: Name, namespace: string, { name, selector }: Filter = {}): Objects[Name][] {
    return [...this.objects.values()].filter(
      (object): object is Objects[Name] =>
        object.kind === kind &&
        object.metadata.namespace === namespace &&
        (!name || object.metadata.name === name) &&
        typeof selector !== 'string' &&
        selects(selector ?? {}, object.metadata.labels)
    )
  }
}
