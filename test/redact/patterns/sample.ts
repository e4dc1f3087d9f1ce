// A sample is a text with «» around all that must be hidden, and the way in which it reaches the redactor.
import { parseManifests } from '../../../src/deploy/release/manifests.js'
import { ManifestFilter } from '../../../src/redact/echoed-manifest.js'
import { HIDDEN, Redactor } from '../../../src/redact/redactor.js'
import { StreamRedactor } from '../../../src/redact/stream.js'

export interface Sample {
  expected: string
  run(): string
}

const unmarked = (marked: string) => marked.replace(/[«»]/g, '')

function sample(marked: string, run: (text: string) => string, cover = HIDDEN): Sample {
  return { expected: marked.replace(/«[^»]*»/g, cover), run: () => run(unmarked(marked)) }
}

function after(teach: (redactor: Redactor) => void, marked: string): Sample {
  return sample(marked, (text) => {
    const redactor = new Redactor()
    teach(redactor)
    return redactor.text(text)
  })
}

export const inText = (marked: string) => after(() => {}, marked)
export const given = (value: string, marked: string) => after((redactor) => redactor.hide([value]), marked)
export const inSecret = (value: string, marked: string) => after((redactor) => redactor.hideSecretData([value]), marked)

export function inSecretKey(key: string, marked: string): Sample {
  const secret = JSON.stringify({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, data: { [key]: '' } })
  return after((redactor) => redactor.hideSecretData(parseManifests(secret).secrets), marked)
}

export const inVariable = (name: string, value: string, marked: string) =>
  after((redactor) => redactor.hideEnvironment({ [name]: value }), marked)

const inContainer = (container: object, marked: string) =>
  after((redactor) => redactor.learn({ containers: [container] }, []), marked)

export const inEnv = (name: string, value: string, marked: string) => inContainer({ env: [{ name, value }] }, marked)

export const inHeader = (name: string, value: string, marked: string) =>
  inContainer({ readinessProbe: { httpGet: { httpHeaders: [{ name, value }] } } }, marked)

export const inArguments = (...args: string[]) =>
  sample(args.join('\0'), (text) => new Redactor().argv(text.split('\0')).join('\0'))

/** An error of kubectl or Helm. */
export const inError = (marked: string, cover = '(left out)') =>
  sample(marked, (text) => new ManifestFilter().write(text), cover)

export const lineByLine = (marked: string) =>
  sample(`${marked}\n`, (text) => {
    const stream = new StreamRedactor(new Redactor())
    const shown = text.split(/(?<=\n)/).map((line) => stream.write(line))
    return shown.join('') + stream.end()
  })
