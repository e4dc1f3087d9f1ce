import { readFileSync } from 'node:fs'
import { Ajv } from 'ajv'
import addFormats from 'ajv-formats'

// Made by scripts/extract-github-openapi.js. Ajv allows `nullable` only beside `type`.
const description = JSON.parse(
  readFileSync(new URL('../samples/github-openapi.json', import.meta.url), 'utf8'),
  (_key, value) => (value?.nullable === true && !value.type ? orNull(value) : value)
)

function orNull({ nullable: _, ...schema }) {
  return { anyOf: [schema, { type: 'null' }] }
}

const resolve = (node) =>
  node?.$ref
    ? node.$ref
        .split('/')
        .slice(1)
        .reduce((at, key) => at[key], description)
    : node

/** Adds a blank for every field that the schema requires and `values` lacks. */
export function filled(schemaName: string, values: object) {
  return fill(description.components.schemas[schemaName], values)
}

function fill(reference, value) {
  const schema = resolve(reference)
  if (value === undefined && (schema.nullable || schema.anyOf)) return null
  if (schema.type === 'object' && value !== null) {
    const keys = new Set([...(schema.required ?? []), ...Object.keys(value ?? {})])
    return Object.fromEntries([...keys].map((key) => [key, fill(schema.properties[key], value?.[key])]))
  }
  if (value !== undefined) return value
  const byFormat = { uri: 'https://github.example/', 'date-time': '2026-01-01T00:00:00Z' }
  return (
    schema.enum?.[0] ?? byFormat[schema.format] ?? { string: '', integer: 0, boolean: false, array: [] }[schema.type]
  )
}

const ajv = addFormats(new Ajv({ strict: false })).addSchema(description, 'github')
const validators = new Map()

function violations(where: string, schema, value) {
  if (!validators.has(schema)) {
    validators.set(schema, ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"github#/'))))
  }
  const validate = validators.get(schema)
  return validate(value) ? [] : [`${where}: ${ajv.errorsText(validate.errors)}`]
}

/** How a request to the stand-in and its reply depart from GitHub's description. */
export function departures({ method, path, query, body, status, reply }): string[] {
  const name = `${method} ${path}`
  const [pathValues, operation] =
    Object.entries(description.paths)
      .map(([template, methods]) => [
        path.match(`^${template.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`)?.groups,
        methods[method.toLowerCase()]
      ])
      .find(([values, operation]) => values && operation) ?? []
  if (!operation) return [`${name}: no such operation`]

  const found = Object.entries({ ...pathValues, ...query }).flatMap(([key, value]) => {
    const schema = operation.parameters.map(resolve).find((parameter) => parameter.name === key)?.schema
    if (!schema) return [`${name}: no parameter ${key}`]
    return violations(`${name} ${key}`, schema, schema.type === 'integer' ? Number(value) : value)
  })
  const json = (part) => resolve(part)?.content?.['application/json']?.schema
  if (operation.requestBody) found.push(...violations(`${name} request`, json(operation.requestBody), body))
  if (status < 400 && !operation.responses[status]) found.push(`${name}: no reply ${status}`)
  // The description lists few of the errors that an operation can give; the rest share one shape.
  const schema = json(operation.responses[status]) ?? (status >= 400 && description.components.schemas['basic-error'])
  if (schema && reply !== undefined) found.push(...violations(`${name} reply`, schema, reply))
  return found
}
