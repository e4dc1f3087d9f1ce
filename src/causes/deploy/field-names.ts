import { nearMisses } from '../../lists.js'
import { KNOWN_FIELDS } from './known-fields.js'

/** A type's fields, each with its own type where that has fields. */
type Fields = Map<string, string | undefined>

function fieldsOf(type: string | undefined): Fields {
  const described = Object.entries(KNOWN_FIELDS).find(([name]) => name === type)?.[1]
  return new Map(described?.split(' ').map((field) => field.split(':') as [string, string?]) as [string, string][])
}

/** What was probably meant by the last step of `path`: another spelling, or the same field in another place. */
export function meantField(kind: string, path: readonly string[]): { spelling?: string; under?: string } {
  const wrong = path.at(-1) ?? ''
  const trails = (kind ? [kind] : ['Deployment', 'StatefulSet', 'Job', 'CronJob', 'Service', 'Ingress']).map((each) =>
    trailOf(each, path.slice(0, -1))
  )
  for (const trail of trails) {
    const here = trail.at(-1)?.fields
    if (!here || here.has(wrong)) continue
    const [spelling] = nearMisses(wrong, [...here.keys()], wrong.length > 5 ? 2 : 1)
    const below = [...here].find(([, type]) => fieldsOf(type).has(wrong))?.[0]
    const above = trail.findLast(({ fields }) => fields.has(wrong))?.step
    if (spelling || below || above) return spelling ? { spelling } : { under: below ?? above }
  }
  return {}
}

/** The types along a path, or nothing where it leaves those that are known. */
function trailOf(kind: string, path: readonly string[]): { step: string; fields: Fields }[] {
  const trail = [{ step: '', fields: fieldsOf(kind) }]
  let mayBeItem = false
  for (const step of path) {
    const fields = trail.at(-1)?.fields
    if (fields?.get(step)) trail.push({ step, fields: fieldsOf(fields.get(step)) })
    else if (!mayBeItem) return []
    mayBeItem = Boolean(fields?.get(step))
  }
  return trail
}
