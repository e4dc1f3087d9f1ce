import { inspect } from '../../fix/command.js'
import { type Prose, say } from '../../prose.js'
import { meantField } from './field-names.js'
import type { FailedObject } from './object.js'
import {
  type CommandError,
  type CommandFault,
  describe,
  describeField,
  fieldPath,
  type Rule,
  shortField
} from './rule.js'
import { yamlAdvice } from './yaml-slips.js'

const FIELD = /(?:\.?[\w/-]+(?:\[[^\]\n]*\])?)(?:\.[\w/-]+(?:\[[^\]\n]*\])?)*/.source
/** One fault of the API server's validation. */
export const FIELD_FAULT = new RegExp(
  `(?:is invalid: ?\\[?|\\n\\* |, )(?!patch:)(?<field>${FIELD}): (?<problem>(?:Invalid|Required|Unsupported|Duplicate) value|Forbidden|Not found|Too (?:long|many))(?<detail>.*?)(?=, (?:spec|metadata|data)\\b[^ ]*: | && |\\]?$)`,
  'gm'
)

function invalid(
  { object }: CommandError,
  title: Prose,
  advice: Prose,
  field?: string,
  wrongValue?: FailedObject['wrongValue']
): CommandFault {
  return {
    cause: 'deploy/invalid-manifest',
    title,
    advice,
    object: { ...object, field: field ? fieldPath(field) : undefined, wrongValue }
  }
}

/** The field that was found in the echoed object before that was left out. */
function echoedField(text: string): string | undefined {
  return /\(left out: [^,)]+, at ([^\s)]+)\)/.exec(text)?.[1]
}

const unknownField: Rule = (error) => {
  const { text, object } = error
  // Before Kubernetes 1.25, and in Helm 3 on such clusters, the client checks.
  const byClient = /ValidationError\(\w+\.?([^)]*)\): unknown field "([^"]+)"/.exec(text)
  const field = byClient
    ? byClient.slice(1).filter(Boolean).join('.')
    : (/strict decoding error: .*?unknown field "([^"]+)"/.exec(text) ??
        /\s(\.\S+): field not declared in schema/.exec(text))?.[1]
  if (!field) return undefined
  const path = fieldPath(field)
  const wrong = path.at(-1)
  const { spelling, under } = meantField(object.kind, path)
  const title = say`${describe(object)} has the unknown field ${wrong}${spelling && say`, probably meant as ${spelling}`}`
  const parent = shortField(field).slice(0, -`.${wrong}`.length)
  const unknown = (advice: Prose): CommandFault => invalid(error, title, advice, field, 'unknown-key')
  if (spelling) return unknown(say`Rename ${wrong} to ${spelling}${parent && say` in ${parent}`}.`)
  const inChart = error.helm && say` If the values have it there, correct the template's ${'indent'} or ${'nindent'}.`
  if (under) return unknown(say`${shortField(field)} is in the wrong place. Move it under ${under}.${inChart}`)
  const enclosing = field
    .replace(/\[[^\]]*\]/g, '')
    .replace(/^\./, '')
    .split('.')
    .slice(0, -1)
  const topic = [object.kind, ...enclosing].join('.')
  return {
    ...unknown(
      say`Check the spelling and the indentation of ${shortField(field)}, or remove it. The cluster may also be too old for it.`
    ),
    commands: /^\w+(?:\.\w+)*$/.test(topic)
      ? [inspect(say`Lists the fields that are allowed there.`, ['kubectl', 'explain', topic])]
      : []
  }
}

const WRONG_TYPES = [
  /cannot unmarshal (?<got>\w+).*? into Go struct field \w*\.(?<field>\S+) of type (?<wanted>\S+)/,
  /\s(?<field>\.\S+): expected (?<wanted>\w+)/,
  /ValidationError\(\w+\.(?<field>[^)]+)\): invalid type .*? expected "(?<wanted>\w+)"/,
  /\s(?<field>\S+) in body must be of type (?<wanted>\w+)/,
  /cannot restore (?<wanted>slice|map|struct) from/,
  /cannot convert \w+ to (?<wanted>\w+)|: unrecognized type: (?<other>\w+)/
]

const wrongType: Rule = (error) => {
  const groups = WRONG_TYPES.map((form) => form.exec(error.text)?.groups).find(Boolean)
  if (!groups) return undefined
  const { wanted = groups.other ?? '' } = groups
  const field = echoedField(error.text) ?? groups.field
  // Go names the map or the list, and not the entry in it.
  const isMap =
    wanted === 'string' &&
    /(?:^|\.)(?:labels|annotations|matchLabels|nodeSelector|data|stringData|args|command)$/.test(field ?? '')
  const subject = field
    ? say`${isMap && say`each value in `}${describeField(field, error.object)}`
    : say`a field of ${describe(error.object)}`
  const isNumberOrBoolean = /^(?:u?int|numeric|float|bool)/.test(wanted)
  const [type, advice] =
    wanted === 'string'
      ? [
          say`a string`,
          say`Put the value in quotes: YAML reads ${'8080'} as a number and ${'true'} as a boolean, also in ${'env'}, labels and annotations.${error.helm && say` Where a template prints it with ${'{{ … }}'}, add ${'| quote'} there, since quotes in the values do not reach the manifest.`}`
        ]
      : isNumberOrBoolean
        ? [
            wanted.startsWith('bool') ? say`true or false` : say`a number`,
            say`Write the value without quotes, and check that its variable is filled in.`
          ]
        : /^(?:\[\]|list|array|slice)/.test(wanted)
          ? [say`a list`, say`Start each item with ${'- '}.`]
          : [say`a map`, say`Write it as keys and values, with no ${'- '} before them.`]
  const wrongValue = wanted === 'string' ? 'not-a-string' : isNumberOrBoolean ? 'is-a-string' : undefined
  return invalid(
    error,
    say`${subject} must be ${type}`,
    say`${advice}${!field && say` The error does not name the field.`}`,
    field,
    wrongValue
  )
}

const badQuantity: Rule = (error) => {
  if (!/quantities must match|unable to parse quantity's suffix/.test(error.text)) return undefined
  const field = echoedField(error.text)
  const title = field
    ? say`${describeField(field, error.object)} is not a valid amount`
    : say`${describe(error.object)} has an amount of memory, CPU or storage that is not valid`
  const advice = say`In ${'resources'}, write amounts like ${'512Mi'}, ${'1Gi'} or ${'250m'}: ${'MB'} and ${'GB'} are not units in Kubernetes.`
  return invalid(error, title, advice, field, 'quantity')
}

const notEncoded: Rule = (error) => {
  if (!error.text.includes('illegal base64 data') || error.object.kind !== 'Secret') return undefined
  const field = echoedField(error.text)
  const subject = say`${!field && say`a value in `}${describeField(field ?? 'data', error.object)}`
  return invalid(
    error,
    say`${subject} is not base64`,
    say`Move it to ${'stringData'}, which takes plain text, or encode it.`,
    field
  )
}

const otherNamespace: Rule = (error) => {
  const [, stated, given] =
    /namespace from the provided object "([^"]+)" does not match the namespace "([^"]+)"/.exec(error.text) ?? []
  if (!stated) return undefined
  const advice = say`Remove ${'metadata.namespace'} from the manifest, or make the two agree.`
  return invalid(
    error,
    say`a manifest is for the namespace ${stated}, but the command is for ${given}`,
    advice,
    'metadata.namespace'
  )
}

/** By the field, followed by what is said of it. */
const BAD_VALUE_ADVICE: readonly [RegExp, Prose][] = [
  [/does not match template/, say`Give the pod template every label that ${'spec.selector'} has.`],
  [/RFC 1(?:123|035)/, say`Use only lower-case letters, digits and ${'-'}, with no ${'-'} at either end.`],
  [/^spec\.strategy\.rollingUpdate: may not be/, keptDefault('{maxSurge: 25%, maxUnavailable: 25%}', 'Recreate')],
  [/^spec\.updateStrategy\.rollingUpdate:.* only allowed for/, keptDefault('{partition: 0}', 'OnDelete')]
]

/** A deploy removes only a field that an earlier one has set. */
function keptDefault(settings: string, type: string): Prose {
  return say`Remove ${'rollingUpdate'}. If the manifest has none, it is the server's default, which this deploy keeps. Then deploy once with ${'type: RollingUpdate'} and ${`rollingUpdate: ${settings}`}, and after that with ${type} alone.`
}

const badValue: Rule = (error) => {
  const faults = [...error.text.matchAll(FIELD_FAULT)]
  const [first] = faults
  if (!first?.groups) return undefined
  const { field = '', problem, detail = '' } = first.groups
  const subject = describeField(field, error.object)
  if (problem === 'Required value')
    return invalid(
      error,
      say`${subject} is missing or empty`,
      say`Set it. If it comes from a variable, check that the variable is set.`,
      field
    )
  const volume = problem === 'Not found' && field.includes('volumeMounts') && /"(.*)"/.exec(detail)?.[1]
  if (volume) {
    const title = say`${describe(error.object)} mounts the volume ${volume}, which it does not define`
    return invalid(
      error,
      title,
      say`Add ${volume} to ${'volumes'}, or correct the name in ${shortField(field)}.`,
      field
    )
  }
  if (problem === 'Duplicate value') {
    return invalid(error, say`${subject} repeats an earlier entry`, say`Remove or rename one of the two.`, field)
  }
  // A kind may allow less than a pod does, and says so last.
  const narrowest = faults.findLast(({ groups }) => groups?.field === field)?.groups?.detail ?? detail
  const allowed = /supported values: (.*)/.exec(narrowest)?.[1]
  if (allowed) return invalid(error, say`${subject} is not valid`, say`Use one of ${allowed}.`, field)
  const advice =
    BAD_VALUE_ADVICE.find(([form]) => form.test(`${field}${detail}`))?.[1] ?? say`Correct it as the error says.`
  const reason = /: ((?:must|may|`)[^:(]{1,100})$/.exec(detail)?.[1]
  return invalid(error, say`${subject} is not valid${reason && say`: ${reason}`}`, advice, field)
}

const badYaml: Rule = (error) => {
  const match =
    /error parsing .*?: (?:error converting YAML to JSON: )?(?:(?:yaml|json): )?(?:line (\d+): |offset \d+: )?(.*)/.exec(
      error.text
    )
  if (!match) return undefined
  if (match[2]?.startsWith('invalid map key')) {
    const advice = say`Render the template before this command. If the braces are meant as text, put the value in quotes.`
    return invalid(error, say`${describe(error.object)} has a ${'{{ … }}'} that was not filled in`, advice)
  }
  const check = match[2]?.includes('cannot start any token')
    ? say`Look for a tab, or for an unquoted value that starts with ${'@'} or ${'%'}`
    : say`Check the indentation, quotes, colons and commas`
  return {
    cause: 'deploy/invalid-manifest',
    title: say`${describe(error.object)} is not valid YAML or JSON: ${match[2]}`,
    advice:
      yamlAdvice(error.text) ??
      say`${check}${match[1] && say` near line ${Number(match[1])}. kubectl counts from the ${'---'} before the faulty document, if there is one`}.`,
    object: { ...error.object, lineInDocument: Number(match[1]) || undefined }
  }
}

const incomplete: Rule = (error) => {
  const match =
    /\b(kind|apiVersion) not set|Object '(Kind)' is missing|resource (name) may not be empty|missing required field "(\w+)"/.exec(
      error.text
    )
  const field = match
    ?.slice(1)
    .find(Boolean)
    ?.replace('Kind', 'kind')
    .replace(/^name$/, 'metadata.name')
  if (!field) return undefined
  return invalid(
    error,
    say`${describe(error.object)} has no ${field}`,
    say`Add ${field}. If the file is not a manifest, leave it out of the command.`
  )
}

const undecodable: Rule = (error) => {
  const reason =
    /(?:cannot be handled as a \w+|error validating data|patch: Invalid value: \(left out[^)]*\)|failed to create typed patch object \(.*?\)): (.+)/.exec(
      error.text
    )?.[1]
  if (!reason || /failed to download openapi|[Tt]imeout|deadline exceeded|the server (?:is|was) /.test(reason))
    return undefined
  return invalid(error, say`${describe(error.object)} is not valid: ${reason}`, say`Correct it as the error says.`)
}

export const INVALID_MANIFEST: Rule[] = [
  unknownField,
  badYaml,
  wrongType,
  badQuantity,
  notEncoded,
  otherNamespace,
  badValue,
  incomplete,
  undecodable
]
