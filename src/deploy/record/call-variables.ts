import { namesAnImage } from '../../redact/names.js'
import { flagValues } from '../flags.js'
import type { HelmArgs } from '../helm-args.js'
import type { KubectlArgs } from '../kubectl-args.js'

type Variable = [name: string, value: string]

/** Helm takes several pairs in one flag. A comma before anything else belongs to a list, or to a value. */
const NEXT_PAIR = /(?<!\\),(?=(?:[\w[\]./-]|\\.){1,300}=)/

/** The `name=value` pairs among a call's arguments, named as the job would name a variable. */
export function variablesIn({ verb, flags, operands }: HelmArgs | KubectlArgs): Variable[] {
  const valuesOf = (...names: string[]): string[] => names.flatMap((name) => flagValues(flags, name))
  const pairs = [
    ...valuesOf('set', 'set-string')
      .flatMap((list) => list.split(NEXT_PAIR))
      .flatMap(pairOf)
      .flatMap(([name, value]) => helmItems(value).map((item): Variable => [name, item])),
    ...valuesOf('set-json')
      .flatMap((list) => list.split(NEXT_PAIR))
      .flatMap(pairOf)
      .map(([name, value]): Variable => [name, value.replace(/^"(.*)"$/s, '$1')]),
    ...[...valuesOf('set-literal', 'from-literal', 'env'), ...(verb === 'set env' ? operands : [])].flatMap(pairOf)
  ]
  const byName = new Map(pairs)
  // Charts take env as a list: `env[0].name=DB_PASSWORD,env[0].value=…`.
  const nameOf = (name: string): string => byName.get(name.replace(/\.value$/, '.name')) ?? name
  return pairs.map(([name, value]) => [asVariableName(name.endsWith('.value') ? nameOf(name) : name), value])
}

/** The images that a call's arguments name, and their tags. */
export function imagesNamedIn(args: HelmArgs | KubectlArgs): string[] {
  const pairs = args.verb.endsWith('set image')
    ? args.operands.flatMap(pairOf)
    : variablesIn(args).filter(([name]) => namesAnImage(name))
  return pairs.flatMap(([, image]) => [image, image.slice(image.lastIndexOf(':') + 1)])
}

function pairOf(text: string): Variable[] {
  const at = text.indexOf('=')
  return at > 0 ? [[text.slice(0, at), text.slice(at + 1)]] : []
}

/** `{a,b}` is a list, and a backslash escapes the next character. */
function helmItems(value: string): string[] {
  const items = /^\{(.*)\}$/s.exec(value)?.[1]?.split(/(?<!\\),/) ?? [value]
  return items.map((item) => item.replace(/\\(.)/gs, '$1'))
}

/** `image.pullTag` becomes IMAGE_PULL_TAG. */
function asVariableName(path: string): string {
  return path.replace(/\W+|(?<=[a-z])(?=[A-Z])/g, '_').toUpperCase()
}
