import type { CommandFailure } from '../../deploy/run.js'
import { unique } from '../../lists.js'
import { builtInKind, isClusterWide, isPrintedAs } from './built-in-kinds.js'
import { byObject } from './messages.js'
import type { FailedObject } from './object.js'

/** The ways in which the tools name the object of an error. The first to give a part wins. */
const FORMS = [
  /\(left out: (?<kind>\w+) (?<name>[\w.:-]+)/,
  /(?:object \(?|\()(?<namespace>[a-z\d-]*)\/(?<name>[\w.:-]+);? [\w./-]*, Kind=(?<kind>\w+)/,
  /Kind=(?<kind>\w+)"\nName: "(?<name>[^"]*)", Namespace: "(?<namespace>[^"]*)"/,
  /cannot patch "(?<name>[^"]+)" with kind (?<kind>\w+)/,
  /\b(?<kind>[A-Z]\w+) "(?<name>[^"]+)" in namespace "(?<namespace>[^"]*)" exists/,
  /for name: "(?<name>[^"]*)" namespace: "(?<namespace>[^"]*)"/,
  /no matches for kind "(?<kind>[^"]+)"/,
  /(?:^|\s)(?!The |request )(?<kind>\w+)(?:\.[\w.]+)? "(?<name>[^"]+)" (?:is invalid|is forbidden|already exists)/,
  /cannot be fulfilled on (?<kind>\w+)\S* "(?<name>[^"]+)"/,
  /cannot be handled as a (?<kind>\w+)/,
  /ValidationError\((?<kind>\w+)/,
  /(?:error when \w+|error parsing|error validating|unable to \w+|for:|" from) "?(?<file>[^"\s:]+\.(?:ya?ml|json))\b/,
  /(?:[Hh]ook [\w-]+|(?:parse|execution) error (?:on|at|in)|template:|FAILED:|Error:) \(?(?<file>[\w.-]+\/(?:charts\/[\w./-]+\/)?templates\/[\w./-]+)/
]

export function objectOfError(text: string): { object: FailedObject; namespace?: string } {
  const found = FORMS.map((form) => form.exec(text)?.groups)
  const part = (name: string): string | undefined => found.find((groups) => groups?.[name])?.[name]
  return {
    object: { kind: builtInKind(part('kind') ?? ''), name: part('name'), file: part('file') },
    namespace: part('namespace')
  }
}

/** For an error that does not state it. Empty unless it is certain: a command could hit another object of that name. */
export function namespaceOf({ kind, name }: FailedObject, { namespace, objects }: CommandFailure): string {
  if (!objects) return namespace
  const same = objects.filter((each) => each.name === name && isPrintedAs(each.kind, kind))
  const [only, ...others] = unique(same.map((each) => each.namespace))
  // A kind such as `ClusterClass` has a namespace despite its name, so the object's own comes first.
  return others.length ? '' : (only ?? (isClusterWide(kind) ? namespace : ''))
}

/** The objects that one error names. */
export function refusedObjects(error: string): { kind: string; name: string; namespace?: string }[] {
  return byObject(error).flatMap((part) => {
    const { object, namespace } = objectOfError(part)
    return object.kind && object.name ? [{ kind: object.kind, name: object.name, namespace }] : []
  })
}
