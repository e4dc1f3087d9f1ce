import {
  type ConfigMapUse,
  configMapUses,
  type DataWrite,
  dataWrites,
  keyChanges,
  wroteData
} from '../../kube/config-maps.js'
import { type ConfigMap, createdAt, type Labels, type Template } from '../../kube/objects.js'
import { containersOf } from '../../kube/pods.js'
import { greatest, unique } from '../../lists.js'
import { join, type Prose, say } from '../../prose.js'
import { SECOND } from '../../time.js'
import type { Evidence } from '../evidence.js'

/** Times are whole seconds, and a node's clock is not the API server's. */
const CLOCK_ALLOWANCE = 1 * SECOND
const MOST_KEYS_NAMED = 5

/** A change to keys of a ConfigMap that a container reads. */
export interface ConfigMapChange {
  name: string
  at: number
  /** Those that changed. Empty where the cluster doesn't show which. */
  keys: string[]
  /** False where the write may have changed only other keys, or metadata. */
  sure: boolean
  /** The write may have changed only labels or annotations. */
  mayBeMetadata: boolean
  /** The write made the ConfigMap anew, perhaps with what it held before. */
  isCreation?: boolean
}

/** `labels` are those of a pod or a template from that time. */
export function changedSince(
  evidence: Evidence,
  use: ConfigMapUse,
  time: number,
  labels: Labels | undefined
): ConfigMapChange | undefined {
  const { name } = use
  const current = evidence.lookUp('ConfigMap')?.find(({ metadata }) => metadata.name === name)
  if (!current) return undefined
  const isRead = (key: string): boolean => !use.keys || use.keys.includes(key)
  const isLater = ({ at }: { at: number }): boolean => at > time + CLOCK_ALLOWANCE
  const { before, commandStartedAt = 0 } = evidence.deploy()
  const earlier = before?.configMaps.find(({ metadata }) => metadata.name === name)
  const changed = earlier
    ? keyChanges(earlier, current)
        .map(({ key }) => key)
        .filter(isRead)
    : []
  const laterWrites = (map: ConfigMap): DataWrite[] =>
    dataWrites(map).filter((write) => isLater(write) && write.keys.some(isRead))
  if (earlier && changed.length) {
    // After a deploy that failed, what this one replaced is not what worked. It may even have put that back.
    const sure = !laterWrites(earlier).length
    // Removing a key can leave no time behind.
    const at = greatest([commandStartedAt, ...dataWrites(current).map((write) => write.at)])
    return isLater({ at }) ? { name, at, keys: sure ? changed : [], sure, mayBeMetadata: false } : undefined
  }
  // Whatever this deploy wrote, it was none of these keys.
  const written = earlier ?? current
  const all = laterWrites(written)
  const ofData = all.filter((write) => wroteData(write, written, labels))
  const writes = ofData.length ? ofData : all
  if (!writes.length) return undefined
  // A manager holds all the keys that it has ever set, so only one that holds a single key tells which changed.
  const areKnown = ofData.length > 0 && writes.every(({ keys }) => keys.length === 1)
  return {
    name,
    at: greatest(writes.map(({ at }) => at)),
    keys: areKnown ? unique(writes.flatMap(({ keys }) => keys)) : [],
    sure: ofData.some(({ keys }) => keys.every(isRead)),
    mayBeMetadata: !ofData.length,
    isCreation: writes.every(({ at }) => at <= createdAt(written) + CLOCK_ALLOWANCE)
  }
}

export function templateUses({ spec }: Template): ConfigMapUse[] {
  return containersOf(spec).flatMap((container) => configMapUses(container, spec))
}

/** One for each ConfigMap's uses together. */
export function mergedUse(uses: readonly [ConfigMapUse, ...ConfigMapUse[]]): ConfigMapUse {
  return {
    ...uses[0],
    keys: uses.every(({ keys }) => keys) ? unique(uses.flatMap(({ keys = [] }) => keys)) : undefined
  }
}

/** "ConfigMap `settings` (key `MODE`)". */
export function describeConfigMap({ name, keys }: Pick<ConfigMapChange, 'name' | 'keys'>): Prose {
  const more = keys.length > MOST_KEYS_NAMED && say` and ${keys.length - MOST_KEYS_NAMED} more`
  const named = say` (${keys.length > 1 ? say`keys` : say`key`} ${join(keys.slice(0, MOST_KEYS_NAMED))}${more})`
  return say`ConfigMap ${name}${keys.length > 0 && named}`
}
