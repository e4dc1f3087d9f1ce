import { parseArgs } from 'node:util'
import { nearMisses } from '../lists.js'
import { say } from '../prose.js'
import { Refusal } from '../refusal.js'
import { INPUT_LIST, type Input, type InputValues } from '../settings/inputs.js'
import { invalid } from '../settings/values.js'

const FORMATS = ['text', 'markdown', 'json'] as const

const OWN_FLAGS: [string, Input][] = [
  [
    'output',
    { form: 'FORMAT', short: 'o', default: 'text', description: 'The report on stdout: `text`, `markdown` or `json`' }
  ],
  ['record', { form: 'FILE', description: 'Saves a redacted recording of the run' }],
  ['replay', { form: 'FILE', description: 'Diagnoses a recording, without a cluster' }],
  ['help', { short: 'h', description: 'Shows this text' }],
  ['version', { description: 'Shows the version' }]
]

export const FLAGS: [string, Input][] = [...INPUT_LIST.filter(([, input]) => !input.actionOnly), ...OWN_FLAGS]

export interface Flags {
  inputs: InputValues
  output: (typeof FORMATS)[number]
  record?: string
  replay?: string
  help: boolean
  version: boolean
}

export function readFlags(args: readonly string[]): Flags {
  const options = Object.fromEntries(
    FLAGS.map(([name, { short }]) => [name, { type: 'string' as const, ...(short && { short }) }])
  )
  const { tokens } = parseArgs({ args: withBooleanValues(args), options, strict: false, tokens: true })
  const values: Record<string, string> = {}
  for (const token of tokens) {
    if (token.kind === 'option-terminator') continue
    const name = token.kind === 'positional' ? 'workloads' : token.name
    const flag = FLAGS.find(([each]) => each === name)?.[1]
    if (token.kind === 'option' && !flag) throw unknownFlag(token.rawName)
    const forgotten = token.kind === 'option' && !token.inlineValue && /^-./.test(token.value ?? '--')
    if (token.value === undefined || forgotten)
      throw new Refusal('input/invalid', say`${`--${name}`} needs a value: ${`--${name} ${flag?.form}`}.`)
    // kubectl takes -n=shop too.
    const value =
      token.kind === 'option' && !token.rawName.startsWith('--') ? token.value.replace(/^=/, '') : token.value
    values[name] = flag?.repeatable && name in values ? `${values[name]}\n${value}` : value
  }
  const { output = 'text', record, replay, help, version, ...inputs } = values
  const format = FORMATS.find((each) => each === output.trim().toLowerCase())
  if (!format) throw invalid('--output', output, say`${'text'}, ${'markdown'} or ${'json'}`)
  if (record && replay)
    throw new Refusal('input/invalid', say`${'--record'} needs a cluster, so it can't be used with ${'--replay'}.`)
  return { inputs, output: format, record, replay, help: help === 'true', version: version === 'true' }
}

/** `--rollback`, `--rollback false`, `--rollback=false` and `--no-rollback` all work, and none swallows a workload's name. */
function withBooleanValues(args: readonly string[]): string[] {
  const booleanOf = (arg = ''): string | undefined =>
    FLAGS.find(
      ([name, { form, short }]) => !form && [`--${name}`, `--no-${name}`, short && `-${short}`].includes(arg)
    )?.[0]
  const isValue = (arg = ''): boolean => /^(true|false)$/i.test(arg)
  return args.map((arg, index) => {
    const name = booleanOf(arg)
    return name && !isValue(args[index + 1]) ? `--${name}=${!arg.startsWith('--no-')}` : arg
  })
}

function unknownFlag(flag: string): Refusal {
  const [near] = nearMisses(
    flag,
    FLAGS.map(([name]) => `--${name}`)
  )
  return new Refusal(
    'input/invalid',
    say`${flag} is not a flag. ${near ? say`Did you mean ${near}?` : say`${'--help'} lists them.`}`
  )
}
