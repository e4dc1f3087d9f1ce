import * as v from 'valibot'

// Each message ends the sentence "… must be". None may quote the value, as the library's own would.
const text = v.nullish(v.string('a string'), '')
const required = v.pipe(text, v.nonEmpty('set'))
const flag = v.nullish(v.boolean('true or false'), false)
const texts = list(v.string('a string'))

type Checked<Output> = v.GenericSchema<unknown, Output>

function list<Item>(item: Checked<Item>): Checked<Item[]> {
  return v.nullish(v.array(item, 'a list'), [])
}

function mapping<Entries extends v.ObjectEntries>(
  entries: Entries
): Checked<v.InferOutput<v.ObjectSchema<Entries, string>>> {
  // The library would take a list for an object.
  const notList = v.custom((value) => !Array.isArray(value), 'a YAML mapping')
  return v.pipe(notList, v.object(entries, 'a YAML mapping'))
}

// An entry's body is checked only once it is chosen, so that another cluster's odd entry does no harm.
const entries = list(v.looseObject({ name: text }, 'a YAML mapping'))
export const fileSchema = mapping({ 'current-context': text, contexts: entries, clusters: entries, users: entries })

export const contextSchema = mapping({ cluster: required, user: text, namespace: text })

export const clusterSchema = mapping({
  ...v.entriesFromList(['certificate-authority', 'certificate-authority-data', 'tls-server-name', 'proxy-url'], text),
  server: required,
  'insecure-skip-tls-verify': flag,
  extensions: list(mapping({ name: text, extension: v.optional(v.unknown()) }))
})

export const execSchema = mapping({
  ...v.entriesFromList(['apiVersion', 'installHint', 'interactiveMode'], text),
  command: text,
  args: texts,
  env: list(mapping({ name: required, value: text })),
  provideClusterInfo: flag
})

export const oidcSchema = mapping({
  ...v.entriesFromList(['id-token', 'refresh-token', 'client-id', 'client-secret', 'idp-issuer-url'], text),
  ...v.entriesFromList(['idp-certificate-authority', 'idp-certificate-authority-data'], text)
})

export const userSchema = mapping({
  ...v.entriesFromList(['token', 'tokenFile', 'username', 'password', 'as', 'as-uid'], text),
  ...v.entriesFromList(['client-certificate', 'client-certificate-data', 'client-key', 'client-key-data'], text),
  'as-groups': texts,
  'as-user-extra': v.nullish(v.record(v.string(), texts, 'a YAML mapping'), {}),
  'auth-provider': v.nullish(mapping({ name: text, config: v.nullish(oidcSchema, {}) })),
  exec: v.nullish(execSchema)
})

export type ExecSettings = v.InferOutput<typeof execSchema>
export type OidcSettings = v.InferOutput<typeof oidcSchema>
