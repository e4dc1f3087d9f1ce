import { unescape as percentDecode } from 'node:querystring'
import { isCredentialName, namesABuild } from './names.js'
import { secretOffsets } from './patterns/commands.js'
import { shapedSecrets } from './shapes.js'
import { isGeneratedToken, isPlainlyHarmless, isSecretUnder, looksRandom } from './values.js'

export const SPEC_PATTERNS = {
  /** Hiding these everywhere would garble Kubernetes' messages, and the gaps would give the word away. */
  everydayWord: /^(?:password|secret|token|key|auth|basic|bearer|default|required|optional)$/i,
  standardHeader: /^(?:host|accept.*|user-agent|content-type|connection|cache-control|origin|x-forwarded-.*)$/i,
  commit: /^[\da-f]{40}$/,
  url: /^https?:\/\//,
  label: /^[A-Za-z][a-z]*$/,
  schemeAndToken: /^(\w+) (\S+)$/,
  cookie: /cookie/i
}

interface NamedValue {
  name: string
  value?: string
}

interface HandlerLike {
  exec?: { command?: readonly string[] }
  httpGet?: { path?: string; httpHeaders?: readonly NamedValue[] }
}

export interface ContainerLike {
  env?: readonly (NamedValue & { valueFrom?: { secretKeyRef?: { name?: string } } })[]
  envFrom?: readonly { secretRef?: { name?: string } }[]
  command?: readonly string[]
  args?: readonly string[]
  readinessProbe?: HandlerLike
  livenessProbe?: HandlerLike
  startupProbe?: HandlerLike
  lifecycle?: { postStart?: HandlerLike; preStop?: HandlerLike }
}

export interface SpecLike {
  containers?: readonly ContainerLike[]
  initContainers?: readonly ContainerLike[]
  volumes?: readonly { secret?: { secretName?: string } }[]
  imagePullSecrets?: readonly { name?: string }[]
}

/** The parts of a spec that can hold a credential. Pods of one revision have the same. */
export interface SpecSettings {
  env: NamedValue[]
  headers: NamedValue[]
  commands: string[][]
  secretNames: string[]
}

export function settingsOf(spec: SpecLike): SpecSettings {
  const containers = [...(spec.initContainers ?? []), ...(spec.containers ?? [])]
  const env = containers.flatMap((container) => container.env ?? [])
  const handlers = containers.flatMap(({ readinessProbe, livenessProbe, startupProbe, lifecycle }) =>
    [readinessProbe, livenessProbe, startupProbe, lifecycle?.postStart, lifecycle?.preStop].filter(
      (handler) => !!handler
    )
  )
  return {
    env: env.filter(({ value }) => value),
    headers: handlers.flatMap(({ httpGet }) => httpGet?.httpHeaders ?? []),
    commands: [
      ...containers.map(({ command, args }) => [...(command ?? []), ...(args ?? [])]),
      ...handlers.map(({ exec, httpGet }) => [...(exec?.command ?? []), httpGet?.path ?? ''])
    ],
    secretNames: [
      ...env.map(({ valueFrom }) => valueFrom?.secretKeyRef?.name),
      ...containers.flatMap(({ envFrom }) => envFrom?.map(({ secretRef }) => secretRef?.name)),
      ...(spec.volumes ?? []).map(({ secret }) => secret?.secretName),
      ...(spec.imagePullSecrets ?? []).map(({ name }) => name)
    ].filter((name) => name !== undefined)
  }
}

export function credentialsIn({ env, headers, commands, secretNames }: SpecSettings): string[] {
  return [...env.flatMap(credentialsInVariable), ...headers.flatMap(inHeader), ...commands.flatMap(inCommand)].filter(
    (value) =>
      value.trim().length >= 3 &&
      !isPlainlyHarmless(value) &&
      !SPEC_PATTERNS.everydayWord.test(value) &&
      !secretNames.includes(value)
  )
}

export function credentialsInVariable({ name, value = '' }: NamedValue): string[] {
  const isPublicId = SPEC_PATTERNS.commit.test(value) || (namesABuild(name) && /^[\da-f]+$/.test(value))
  const isToken = value.length >= 20 && looksRandom(value) && !isPublicId
  const whole = isCredentialName(name) || isSecretUnder(name, value) || isToken ? [value] : []
  const urlTokens = SPEC_PATTERNS.url.test(value) && !isPublicId ? value.split(/[/?&=]/).filter(isGeneratedToken) : []
  return [...whole, ...urlTokens, ...embeddedCredentials(value)]
}

function inHeader({ name, value = '' }: NamedValue): string[] {
  const isLabel = SPEC_PATTERNS.label.test(value) && !isCredentialName(name)
  if (SPEC_PATTERNS.standardHeader.test(name) || isLabel) return []
  const [, scheme, token = ''] = SPEC_PATTERNS.schemeAndToken.exec(value) ?? []
  const login = scheme === 'Basic' ? Buffer.from(token, 'base64').toString() : ''
  const cookies = SPEC_PATTERNS.cookie.test(name) ? value.split(';').map((pair) => after('=', pair)) : []
  return [value, isCredentialName(name) ? token : '', after(':', login), ...cookies]
}

function inCommand(args: readonly string[]): string[] {
  const offsets = secretOffsets(args)
  return args.flatMap((arg, index) => [arg.slice(offsets[index] ?? arg.length), ...embeddedCredentials(arg)])
}

/** A password inside a URL reaches the log decoded once a driver has parsed it. */
export function embeddedCredentials(text: string): string[] {
  return shapedSecrets(text).flatMap((span) => [text.slice(...span), percentDecode(text.slice(...span))])
}

function after(separator: string, text: string): string {
  return text.includes(separator) ? text.slice(text.indexOf(separator) + 1) : ''
}
