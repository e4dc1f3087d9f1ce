import { type Prose, say } from '../../prose.js'

const SLIPS: readonly [RegExp, Prose][] = [
  [
    /unknown anchor |an alias has no anchor/,
    say`Put quotes around a value that starts with ${'*'}: YAML reads it as an alias. If an alias is meant, define its anchor above it.`
  ],
  [
    /did not find expected alphabetic or numeric character|found undefined tag handle|cannot decode !!/,
    say`Put quotes around a value that starts with ${'*'}, ${'&'} or ${'!'}.`
  ],
  [/invalid map key/, say`Put quotes around a value that starts with ${'{'}, or fill in its ${'{{ … }}'} first.`]
]

/** For an error of Go's YAML parser that tells the slip. The text that it quotes is hidden, so the advice must do. */
export function yamlAdvice(text: string): Prose | undefined {
  return SLIPS.find(([error]) => error.test(text))?.[1]
}
