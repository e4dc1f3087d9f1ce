const HEADER_RESOLUTION_MS = 1000

/** The API server's time, carried forward between replies by a clock that nobody can set. */
export class ServerClock {
  private offset: number | undefined

  now(): number {
    return this.offset === undefined ? Date.now() : Math.round(performance.now() + this.offset)
  }

  /** A Date header is rounded down and arrives late, so it is a lower bound, and the highest bound is the best. */
  observe(dateHeader: string | undefined): void {
    const earliest = Date.parse(dateHeader ?? '')
    if (Number.isNaN(earliest)) return
    const estimate = this.now()
    const contradicted =
      estimate < earliest || (this.offset === undefined && estimate > earliest + HEADER_RESOLUTION_MS)
    if (contradicted) this.offset = earliest - performance.now()
    else this.offset ??= estimate - performance.now()
  }
}
