import { type ConfigChange, type Fault, hasFix } from '../causes/fault.js'
import { type Edit, TEMPLATE_PATH } from '../fix/edit.js'
import { newlyUsedTooEarly, plainAddress } from '../kube/env.js'
import type { Template } from '../kube/objects.js'
import { containersOf } from '../kube/pods.js'
import { type Difference, differences, type FieldPath, sameValue } from '../kube/template.js'
import { uniqueBy } from '../lists.js'
import { isCredentialName, isShowableEnv } from '../redact/names.js'
import { HIDDEN, type Redactor } from '../redact/redactor.js'
import type { TemplateDifference } from './model.js'

const MOST_KEYS = 20

export function describeChanges(
  good: Template,
  current: Template,
  lead: Fault | undefined,
  redactor: Redactor
): TemplateDifference[] {
  const { fields: suspects = [], configChanges = [] } = lead ?? {}
  const printed = lead && hasFix(lead) ? (lead.edits ?? []).filter(({ change }) => change?.type === 'set') : []
  const changes = differences(good, current)
    .filter(({ path }) => path.join('.') !== 'spec.serviceAccount')
    .flatMap((difference): TemplateDifference[] => {
      const { path, before, after } = difference
      const relevant = suspects.some((suspect) => suspect.every((step, index) => step === path[index]))
      const behind = configChanges.filter(({ field }) => sameValue(field, path))
      if (behind.length) return behind.flatMap(keyRows).map((row) => ({ ...row, relevant }))
      const patched = printed.find((edit) => sameValue(edit.path, [...TEMPLATE_PATH, ...path]))
      const shown = (value: unknown): string | undefined =>
        patched && isPrintedBy(patched, value) ? String(value) : show(difference, value, redactor)
      return [
        {
          field: fieldName(path),
          before: shown(before),
          after: shown(after),
          relevant
        }
      ]
    })
  // A template can name one ConfigMap in many places.
  const distinct = uniqueBy(changes, (change) => JSON.stringify(change))
  return [...distinct, ...envOrderChanges(good, current)]
}

/** The patch below the diff prints a variable's wanted value, and with it all of a plain address but the faulty part. */
function isPrintedBy({ path, current, change }: Edit, value: unknown): boolean {
  const [list, name = ''] = path.slice(-3)
  if (list !== 'env' || change?.type !== 'set' || typeof value !== 'string') return false
  return value === change.value || (value === current && Boolean(plainAddress({ name, value })))
}

/** In place of two hashes. Words stand where the values would. */
function keyRows({ name, keys }: ConfigChange): Omit<TemplateDifference, 'relevant'>[] {
  const field = `ConfigMap ${name}`
  if (!keys.length) return [{ field, before: '(old content)', after: '(new content)' }]
  const rows = keys.slice(0, MOST_KEYS).map(({ key, change }) => ({
    field: `${field}, ${key}`,
    before: { added: undefined, removed: '(removed)', changed: '(old value)' }[change],
    after: { added: '(added)', removed: undefined, changed: '(new value)' }[change]
  }))
  return keys.length > MOST_KEYS ? [...rows, { field, after: `(${keys.length - MOST_KEYS} more keys differ)` }] : rows
}

/** The order of `env` counts only where it leaves a `$(NAME)` unfilled. */
function envOrderChanges(good: Template, current: Template): TemplateDifference[] {
  return containersOf(current.spec).flatMap((container) => {
    const earlier = containersOf(good.spec).find(({ name }) => name === container.name)
    const had = (name: string): boolean => earlier?.env?.some((each) => each.name === name) ?? false
    return (earlier ? newlyUsedTooEarly(container, earlier) : [])
      .filter(({ user, used }) => had(user) && had(used))
      .map(({ user, used }) => ({
        field: `${container.name}.env (order)`,
        before: `${used}, ${user}`,
        after: `${user}, ${used}`,
        relevant: true
      }))
  })
}

/** `app.image` for the image of container `app`. */
function fieldName(path: FieldPath): string {
  const inContainer = /^(init)?containers$/i.test(path[1] ?? '') && path.length > 2
  return path.slice(inContainer ? 2 : 1).join('.')
}

function show({ path }: Difference, value: unknown, redactor: Redactor): string | undefined {
  if (value === undefined || value === null) return undefined
  if (Array.isArray(value)) return JSON.stringify(redactor.argv(value.map(String)))
  const text = String(value)
  const [list, name = '', key] = path.slice(-3)
  if (key === 'value' && list === 'env') return isShowableEnv(name, text) ? text : HIDDEN
  if (key === 'value' && list === 'httpHeaders')
    return /^(host|accept|user-agent|x-forwarded-proto)$/i.test(name) ? text : HIDDEN
  // Annotations, labels and a driver's options are free-form, so only the key tells what a value is.
  const freeForm = /^(annotations|labels|options|volumeAttributes)$/.test(path.at(-2) ?? '')
  return freeForm && isCredentialName(path.at(-1) ?? '') ? HIDDEN : text
}
