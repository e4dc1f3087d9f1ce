import { type Prose, say } from '../../prose.js'
import type { FailedObject } from './object.js'
import type { CommandFault, Rule } from './rule.js'
import { yamlAdvice } from './yaml-slips.js'

function templateError(title: Prose, advice: Prose, object?: FailedObject): CommandFault {
  return { cause: 'deploy/template-error', title, advice, object }
}

function lineIn(text: string): number | undefined {
  return Number(/yaml: line (\d+)/.exec(text)?.[1]) || undefined
}

const helmTemplate: Rule = ({ text }) => {
  // The last is the innermost, where one template includes another.
  const place = [...text.matchAll(/[\s(]([\w.-]+\/(?:[\w./-]+\/)?templates\/[\w./-]+):(\d+)(?::\d+)?\)?:?/g)].at(-1)
  if (!place) return undefined
  const [whole, file, line] = place
  const rest = text
    .slice(place.index + whole.length)
    .replace(/\s+/g, ' ')
    .trim()
  const [, expression, reason = rest] =
    /^executing "[^"]*" at <(.*?)>: (?:error calling \w+: (?:template: )?)?(.*)/.exec(rest) ?? []
  const object = { kind: '', file, line: Number(line) }
  const where = say`Helm could not render ${`${file}:${line}`}`
  if (reason.startsWith('nil pointer') && expression) {
    const parent = expression.replace(/\.\w+$/, '')
    const advice = say`Set it in the values, or check its spelling. If it is optional, put ${`{{ if ${parent} }}`} around its use.`
    return templateError(say`${where}: ${expression} is not set`, advice, object)
  }
  if (/invalid value; expected|wrong type for value/.test(reason) && expression) {
    const advice = say`Set the value that this line uses, or give it a ${'default'}. If it is a number, pass it through ${'toString'}.`
    return templateError(say`${where}: ${expression} got no value, or one of the wrong type`, advice, object)
  }
  const advice = text.includes('execution error at')
    ? say`The chart itself refuses these values. Set what its message asks for, with ${'--set'} or a values file.`
    : say`Correct that line of the template. ${'helm template'} shows the same error without a cluster.`
  return templateError(say`${where}: ${reason}`, advice, object)
}

const helmYaml: Rule = ({ text }) => {
  const [, file, reason] = /YAML parse error on (\S+): (?:.*yaml: (?:line \d+: )?)?(.*)/.exec(text) ?? []
  if (!file) return undefined
  const advice = yamlAdvice(text)
    ? say`Pass each value that may start with ${'*'}, ${'&'}, ${'!'} or ${'{'} through ${'quote'} in the template.`
    : say`Check ${'indent'}, ${'nindent'} and quotes there. The error's line number counts in the rendered text, which ${'helm template --debug'} prints.`
  return templateError(say`${file} does not render to valid YAML: ${reason}`, advice, {
    kind: '',
    file,
    lineInDocument: lineIn(text)
  })
}

const helmValues: Rule = ({ text }) => {
  if (text.includes("values don't meet the specifications")) {
    const title = say`the values do not fit the chart's schema: ${/^- (.*)/m.exec(text)?.[1]}`
    return templateError(title, say`Correct those values. The chart's ${'values.schema.json'} says what it accepts.`)
  }
  const flag = /failed parsing (--set\S*) data/.exec(text)?.[1]
  if (flag) {
    const advice =
      flag === '--set-json'
        ? say`Write the value as JSON, with a string in double quotes, and put the whole pair in single quotes.`
        : say`A comma starts the next key, so write one in a value as ${'\\,'}. A values file needs no escapes.`
    return templateError(say`Helm could not read a value given with ${flag}`, advice)
  }
  const [, file, reason] = /(?:cannot load|failed to parse) (\S+\.ya?ml): (?:.*yaml: )?(.*)/.exec(text) ?? []
  if (!file) return undefined
  return templateError(
    say`Helm could not read ${file}: ${reason}`,
    yamlAdvice(text) ?? say`Check the indentation, quotes and colons there.`,
    { kind: '', file, lineInDocument: lineIn(text) }
  )
}

const helmDependency: Rule = ({ text }) => {
  const missing = /missing in charts\/ directory: (.*)/.exec(text)?.[1]
  if (!missing) return undefined
  const advice = say`Add ${'--dependency-update'} to the Helm command, or run ${'helm dependency build'} on the chart before it.`
  return templateError(say`the chart's dependency ${missing} has not been downloaded`, advice)
}

const KUSTOMIZE =
  /accumulating (?:resources|components)|invalid Kustomization|unable to find one of 'kustomization|no (?:resource )?matches (?:for (?:Id|Original|Current)|strategic)|failed to find unique target|trouble configuring builtin|loading KV pairs|wrong node kind|\(nil\): yaml: |MalformedYAMLError|may not add resource with an already registered id|(?:add|replace|remove) operation does not apply/
const KUSTOMIZE_REASONS: [RegExp, (found: string) => Prose, Prose][] = [
  [
    /already registered id: ([^\s']+)/,
    (id) => say`${objectOfId(id)} is defined twice`,
    say`List it once. To change an object of a base, list the file under ${'patches'}.`
  ],
  [
    /security; file '(?:[^']*\/)?([^'/]+)' is not in or below/,
    (file) => say`${file} is outside the kustomization's folder`,
    say`Move the file into the folder, or list a folder that has a kustomization of its own.`
  ],
  [
    /unable to find one of .* in directory '(?:[^']*\/)?([^'/]+)'/,
    (folder) => say`the folder ${folder} has no ${'kustomization.yaml'}`,
    say`Check the path. For plain manifests, use ${'-f'} in place of ${'-k'}.`
  ],
  [
    /operation does not apply: doc is missing (?:path|key): "?([^\s":]+)/,
    (path) => say`a patch changes ${path}, which the object does not have`,
    say`Correct the path, or use ${'op: add'} on the first part of it that is missing.`
  ],
  [
    /MalformedYAMLError: .*? in File: ([^\s']+)/,
    (file) => say`${file} is not valid YAML`,
    say`Check its indentation, quotes and colons.`
  ],
  [
    /loading KV pairs.*?([^\s/:']+): no such file or directory/,
    (file) => say`${file} does not exist`,
    say`Correct the path in the kustomization, or write the file in an earlier step. Commit it only if it holds no secret.`
  ],
  [
    /([^\s/:']+): no such file or directory/,
    (file) => say`${file} does not exist`,
    say`Correct the path in the kustomization, or commit the file.`
  ],
  [
    /wrong node kind: expected (Mapping|Sequence)Node/,
    (kind) => say`a field must be ${kind === 'Mapping' ? say`a map` : say`a list`}`,
    say`Check that each patch and replacement has the shape of the object that it changes, and that a space follows each colon.`
  ],
  [
    /unknown field "([^"]+)"/,
    (field) => say`the kustomization has the unknown field ${field}`,
    say`Correct its spelling, or remove it.`
  ],
  [
    /(?:unique target for patch|matches strategic merge patch) "?([^\s":]+)/,
    (target) => say`no resource matches the patch for ${objectOfId(target)}`,
    say`Give the patch the kind, name and namespace of a resource that the kustomization lists.`
  ]
]

/** From `Deployment.v1.apps/web.[noNs]`. */
function objectOfId(id: string): Prose {
  const [, kind, name] = /^(\w+)\.[^/]*\/(.+)\.[^.]+$/.exec(id) ?? []
  return kind ? say`${kind} ${name}` : say`${id}`
}

/** The patch itself is left out of the error. */
const kustomizePatch: Rule = ({ text }) => {
  const reason =
    /(unable to parse SM or JSON patch|must specify a target for (?:JSON )?patch)(?:.*\[path: "([^"]+)")?/.exec(text)
  if (!reason) return undefined
  const patch = reason[2] ? say`the patch ${reason[2]}` : say`a patch`
  const [problem, advice] = reason[0].startsWith('must')
    ? [say`has no target`, say`Give a JSON patch a ${'target'}, with the kind and name of its object.`]
    : [
        say`can't be read`,
        say`A patch is a list of operations, or an object with ${'apiVersion'}, ${'kind'} and ${'metadata.name'}. Check its indentation too, and put quotes around a value that starts with ${'*'}.`
      ]
  return templateError(say`kustomize could not build the manifests: ${patch} ${problem}`, advice)
}

const kustomize: Rule = ({ text }) => {
  if (!KUSTOMIZE.test(text)) return undefined
  for (const [pattern, reason, advice] of KUSTOMIZE_REASONS) {
    const found = pattern.exec(text)?.[1]
    if (!found) continue
    const object = text.includes('MalformedYAMLError')
      ? { kind: '', file: found, lineInDocument: lineIn(text) }
      : undefined
    return templateError(
      say`kustomize could not build the manifests: ${reason(found)}`,
      yamlAdvice(text) ?? advice,
      object
    )
  }
  const last = text.includes('trouble configuring builtin') ? text.split('\n').at(-1)?.trim() : undefined
  const title = say`kustomize could not build the manifests: ${last ?? text.split(': ').slice(-2).join(': ')}`
  return templateError(title, yamlAdvice(text) ?? say`${'kubectl kustomize'} shows the same error without a cluster.`)
}

export const TEMPLATE_ERROR: Rule[] = [helmYaml, helmTemplate, helmValues, helmDependency, kustomizePatch, kustomize]
