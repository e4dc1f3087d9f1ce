// Errors about the keys, literals and env files that a Secret or a ConfigMap is made from. What they quote may be a
// value, and is then hidden, so each rule says what to look for.
import { type Prose, say } from '../../prose.js'
import { HIDDEN } from '../../redact/spans.js'
import { type CommandFault, describe, type Rule } from './rule.js'

/** What is hidden starts with a bracket, and the end of a value with a quote or a dash. */
const startsWithName = (text: string): boolean => /^\w/.test(text)
const isWholeName = (key: string): boolean => startsWithName(key) && !key.includes(HIDDEN)

function refused(text: string, title: Prose, advice: Prose): CommandFault {
  return text.includes('loading KV pairs')
    ? { cause: 'deploy/template-error', title: say`kustomize could not build the manifests: ${title}`, advice }
    : { cause: 'deploy/invalid-manifest', title, advice }
}

const badKey: Rule = ({ text, object }) => {
  const keys = Array.from(
    text.matchAll(/\bdata\[(.{1,300}?)\]: Invalid value|"(.{1,300}?)" is not (?:a )?valid key name/g),
    ([, byServer, byKubectl = '']) => byServer ?? byKubectl
  )
  // The server says the same of a good key whose value it can't read.
  const invalid = keys.filter((each) => /[^\w.-]/.test(each))
  const key = invalid.find((each) => !isWholeName(each)) ?? invalid[0]
  if (!key) return undefined
  const owner = object.kind ? describe(object) : say`a Secret or a ConfigMap`
  const title = startsWithName(key)
    ? say`the key ${key} of ${owner} is not valid`
    : say`a key of ${owner} is not valid, and may be a part of a value`
  const isWhole = isWholeName(key)
  const advice = say`Use only letters, digits, ${'-'}, ${'_'} and ${'.'} in a key.${
    !isWhole &&
    say` Each line of an env file must be ${'KEY=value'}. Give a value of several lines, such as a PEM key, a file of its own, with ${'files'} or ${'--from-file'}.`
  }`
  return { ...refused(text, title, advice), object: { ...object, field: isWhole ? ['data', key] : undefined } }
}

const badLiteral: Rule = ({ text }) => {
  const literal = /invalid literal source (.*), expected key=value/.exec(text)?.[1]
  if (literal === undefined) return undefined
  const subject = startsWithName(literal) ? say`the literal ${literal}` : say`a literal`
  const advice = say`Give each literal a key, then ${'='}, then its value, which may be empty.`
  return refused(text, say`${subject} is not ${'KEY=value'}`, advice)
}

const badEncoding: Rule = ({ text }) => {
  const file = /env (?:source files: \[|file )(.*?)(?:\]: line .* has| contains) invalid utf8 bytes/.exec(text)?.[1]
  return file ? refused(text, say`the env file ${file} is not UTF-8`, say`Save it as UTF-8.`) : undefined
}

export const SECRET_INPUT: Rule[] = [badKey, badLiteral, badEncoding]
