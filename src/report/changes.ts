import type { Template } from '../kube/objects.js'
import { type Difference, differences, type FieldPath } from '../kube/template.js'
import { isCredentialName, isShowableEnv } from '../redact/names.js'
import { HIDDEN, type Redactor } from '../redact/redactor.js'
import type { Change } from './model.js'

export function describeChanges(
  good: Template,
  current: Template,
  suspects: readonly FieldPath[],
  redactor: Redactor
): Change[] {
  return differences(good, current)
    .filter(({ path }) => path.join('.') !== 'spec.serviceAccount')
    .map((difference) => ({
      field: fieldName(difference.path),
      before: show(difference, difference.before, redactor),
      after: show(difference, difference.after, redactor),
      relevant: suspects.some((suspect) => suspect.every((step, index) => step === difference.path[index]))
    }))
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
