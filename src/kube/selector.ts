import { unique } from '../lists.js'
import type { LabelSelector, Labels } from './objects.js'

type Requirement = NonNullable<LabelSelector['matchExpressions']>[number]

const MOST_VALUES_IN_A_QUERY = 50

function requirementsOf({ matchLabels = {}, matchExpressions = [] }: LabelSelector): Requirement[] {
  const equalities = Object.entries(matchLabels).map(([key, value]) => ({ key, operator: 'In', values: [value] }))
  return [...equalities, ...matchExpressions]
}

export function selects(selector: LabelSelector, labels: Labels = {}): boolean {
  return requirementsOf(selector).every(({ key, operator, values = [] }) => {
    const value = labels[key]
    if (operator === 'Exists' || operator === 'DoesNotExist') return (value !== undefined) === (operator === 'Exists')
    return (value !== undefined && values.includes(value)) === (operator === 'In')
  })
}

export function selectorText(selector: LabelSelector): string {
  const textOf = ({ key, operator, values = [] }: Requirement): string => {
    if (operator === 'Exists') return key
    if (operator === 'DoesNotExist') return `!${key}`
    if (operator === 'In' && values.length === 1) return `${key}=${values[0]}`
    return `${key} ${operator.toLowerCase()} (${values.join(',')})`
  }
  return requirementsOf(selector).map(textOf).join(',')
}

/** One selector that selects at least what each of these does, so that one request serves them all. */
export function coveringSelector(selectors: readonly LabelSelector[]): LabelSelector {
  const [first = {}] = selectors
  if (selectors.length === 1) return first
  const matchExpressions = Object.keys(first.matchLabels ?? {}).flatMap((key) => {
    const values = unique(selectors.map((selector) => selector.matchLabels?.[key]))
    const usable = values.length <= MOST_VALUES_IN_A_QUERY && values.every((value): value is string => Boolean(value))
    return usable ? [{ key, operator: 'In', values }] : []
  })
  return { matchExpressions }
}
