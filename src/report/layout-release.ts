import { groupBy, unique } from '../lists.js'
import { count, join, say, words } from '../prose.js'
import type { Block, Detail } from './blocks.js'
import { fixAndEvidence } from './layout-explanation.js'
import { placeBlocks } from './layout-place.js'
import type { Finding, Report } from './model.js'

const MOST_OBJECTS = 20
const LABELS = { created: 'Created:', changed: 'Changed:', deleted: 'Deleted:' } as const

/** What the deploy broke besides its workloads. The headline has the title of the first. */
export function brokenBlocks(findings: readonly Finding[], detail: Detail): Block[] {
  const rest = findings.length - detail.explained
  return [
    ...findings
      .slice(0, detail.explained)
      .flatMap((finding, index): Block[] => [
        ...(index ? [{ type: 'paragraph', label: 'Also:', text: say`${finding.title}.` } satisfies Block] : []),
        ...placeBlocks(finding),
        ...fixAndEvidence(finding, detail)
      ]),
    ...(rest > 0
      ? [{ type: 'paragraph', text: say`${count(rest, 'more fault')}: see the report file.` } satisfies Block]
      : [])
  ]
}

/** What the deploy command created, changed and deleted. */
export function objectBlocks({ deploy }: Report): Block[] {
  const objects = deploy?.objects ?? []
  const byAction = groupBy(objects, ({ action }) => action)
  const hasOneNamespace = unique(objects.flatMap(({ namespace }) => namespace ?? [])).length < 2
  return (['deleted', 'created', 'changed'] as const).flatMap((action): Block[] => {
    const all = byAction.get(action) ?? []
    const names = all
      .slice(0, MOST_OBJECTS)
      .map(
        ({ kind, name, namespace }) =>
          say`${/^\w+$/.test(kind) ? words(kind) : kind} ${hasOneNamespace || !namespace ? name : `${namespace}/${name}`}`
      )
    const more = all.length > MOST_OBJECTS && say` and ${all.length - MOST_OBJECTS} more`
    return all.length ? [{ type: 'paragraph', label: LABELS[action], text: say`${join(names)}${more}.` }] : []
  })
}

/** What a check before the merge leaves open. */
export function checkFooter({ check }: Report): Block[] {
  if (!check) return []
  const { deleted, notChecked } = check
  const more = deleted.length > MOST_OBJECTS && say` and ${deleted.length - MOST_OBJECTS} more`
  const names = say`${join(deleted.slice(0, MOST_OBJECTS))}${more}.`
  return [
    ...(deleted.length ? [{ type: 'paragraph', label: 'It would delete:', text: names } satisfies Block] : []),
    { type: 'paragraph', label: 'Not checked:', text: join(notChecked, ' ') },
    { type: 'paragraph', text: say`Nothing was deployed.` }
  ]
}
