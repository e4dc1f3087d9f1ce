import { isDeepStrictEqual } from 'node:util'
import { ApiError } from '../cluster/api.js'
import type { State } from '../engine/state.js'
import { UserError } from '../errors.js'
import type { CustomTarget, CustomTargets, Target, Targets } from '../targets/target.js'
import { SECOND } from '../time.js'

const SEARCH_INTERVAL = 4 * SECOND

/** The custom resources of a run. A controller creates workloads as it goes, so they are looked for again meanwhile. */
export class CustomSearch {
  private searchedAt?: number

  constructor(
    public found?: CustomTargets,
    private readonly search?: () => Promise<Targets>
  ) {}

  get targets(): readonly CustomTarget[] {
    return this.found?.targets ?? []
  }

  get named(): CustomTarget[] {
    return this.targets.filter(({ named }) => named)
  }

  get owned(): Target[] {
    return this.targets.flatMap(({ owned = [] }) => owned)
  }

  /** Says whether anything changed. What it finds only explains, so a search that fails changes nothing. */
  async refresh({ resources, at }: State): Promise<boolean> {
    if (!this.found?.searching && resources.every(({ verdict }) => verdict)) return false
    this.searchedAt ??= at
    if (at - this.searchedAt < SEARCH_INTERVAL) return false
    this.searchedAt = at
    const again = await this.search?.().catch((error: unknown) => {
      if (error instanceof ApiError || error instanceof UserError) return undefined
      throw error
    })
    if (!again || isDeepStrictEqual(again.custom, this.found)) return false
    this.found = again.custom
    return true
  }
}
