import type { CommandFailure } from '../../deploy/run.js'
import { type Prose, say, words } from '../../prose.js'
import type { Fault } from '../fault.js'
import { SERVED_AS } from './built-in-kinds.js'
import type { FailedObject } from './object.js'

export type CommandFault = Fault & { object?: FailedObject }

/** One error of the command, and what is known around it. */
export interface CommandError {
  text: string
  object: FailedObject
  /** The object's. Empty where that is not certain. */
  namespace: string
  callNamespace: CommandFailure['namespace']
  helm: CommandFailure['helm']
  variable: CommandFailure['variable']
}

export type Rule = (error: CommandError) => CommandFault | undefined

/** Only such a name goes into a printed command: it can't be a flag, a variable or a hidden value. */
export function isName(text: string | undefined): text is string {
  return /^[a-z\d][a-z\d.-]{0,252}$/i.test(text ?? '')
}

/** A built-in kind is a word of the sentence. Any other is foreign text. */
export function kindName(kind: string): Prose {
  return SERVED_AS.has(kind) ? words(kind) : say`${kind}`
}

/** "Deployment web", or the best that is known. */
export function describe({ kind, name, file }: FailedObject): Prose {
  if (kind) return name ? say`${kindName(kind)} ${name}` : say`the ${kindName(kind)}${file && say` in ${file}`}`
  return file ? say`${file}` : say`a manifest`
}

/** "replicas of Deployment web". */
export function describeField(field: string, object: FailedObject): Prose {
  return say`${shortField(field)}${Boolean(object.kind || object.file) && say` of ${describe(object)}`}`
}

/** From `spec.containers[0].image`, `.spec.containers[name="app"].image` or `data[a.b]`. */
export function fieldPath(text: string): string[] {
  const steps = text
    .replace(/\b(labels|annotations|matchLabels)\.(.+)/, '$1[$2]')
    .matchAll(/\[(?:name=)?"?([^\]]*?)"?\]|[^.[]+/g)
  return Array.from(steps, ([whole, inBrackets]) => inBrackets ?? whole)
}

/** Without the part that every field of a pod has, since a headline is short. */
export function shortField(text: string): string {
  return text.replace(/^\.?(?:spec\.(?:jobTemplate\.spec\.)?template\.spec\.(?=.))?/, '')
}
