const NONE: readonly never[] = []

/** Objects in groups. `get` returns the same array until its group changes, so a reader can tell by identity. */
export class Index<Item> {
  private readonly groups = new Map<string, { items: Item[]; copy?: readonly Item[] }>()

  constructor(
    private readonly keyOf: (item: Item) => string | undefined,
    private readonly order?: (one: Item, other: Item) => number
  ) {}

  get(key: string | undefined): readonly Item[] {
    const group = key === undefined ? undefined : this.groups.get(key)
    if (!group) return NONE
    group.copy ??= this.order ? group.items.toSorted(this.order) : [...group.items]
    return group.copy
  }

  /** `previous` is the version that it replaces, whose place it takes. */
  put(item: Item, previous?: Item): void {
    const key = this.keyOf(item)
    const moved = previous !== undefined && this.keyOf(previous) !== key
    if (moved) this.remove(previous)
    if (key === undefined) return
    const group = this.groups.get(key)
    if (!group) {
      this.groups.set(key, { items: [item], copy: undefined })
      return
    }
    const place = previous === undefined || moved ? -1 : group.items.indexOf(previous)
    group.items[place < 0 ? group.items.length : place] = item
    group.copy = undefined
  }

  remove(item: Item): void {
    const key = this.keyOf(item)
    if (key === undefined) return
    const items = this.groups.get(key)?.items.filter((each) => each !== item) ?? []
    if (items.length) this.groups.set(key, { items, copy: undefined })
    else this.groups.delete(key)
  }
}
