import { readFile } from 'node:fs/promises'
import type { OutgoingHttpHeaders } from 'node:http'
import { type Credential, isSendable } from './credentials.js'
import { execPlugin, type PluginContext } from './exec-plugin.js'
import { oidcProvider } from './oidc-provider.js'
import type { Section } from './section.js'

const TOKEN_FILE_LIFETIME_MS = 120_000

/** Picks the way to log in by kubectl's precedence: a credential that is written down keeps a plugin from running. */
export function credentialSource(user: Section, context: PluginContext): () => Promise<Credential> {
  const token = user.text('token')?.trim()
  const tokenFile = user.file('tokenFile')
  const username = user.text('username')
  if (token && !isSendable(token)) throw user.invalid('token', 'one line of ASCII')

  if (tokenFile) return () => readTokenFile(user, tokenFile, token)
  if (token) return async () => ({ token })
  if (username) return async () => ({ basic: `${username}:${user.text('password') ?? ''}` })
  if (user.raw('auth-provider')) return oidcProvider(user.section('auth-provider'), context)
  if (user.raw('exec') && !context.tls.cert) return execPlugin(user.section('exec'), context)
  return async () => ({})
}

async function readTokenFile(user: Section, file: string, inlineToken: string | undefined): Promise<Credential> {
  const token = (await readFile(file, 'utf8').catch(() => '')).trim() || inlineToken
  if (!token || !isSendable(token)) throw user.invalid('tokenFile', 'the path of a readable file that holds a token')
  return { token, expiresAt: Date.now() + TOKEN_FILE_LIFETIME_MS }
}

export function impersonationHeaders(user: Section): OutgoingHttpHeaders {
  const extra = user.section('as-user-extra')
  const headers: [string, string[]][] = [
    ['impersonate-user', [user.text('as') ?? []].flat()],
    ['impersonate-uid', [user.text('as-uid') ?? []].flat()],
    ['impersonate-group', user.texts('as-groups')],
    ...extra.keys().map((key): [string, string[]] => [`impersonate-extra-${encodeURIComponent(key)}`, extra.texts(key)])
  ]
  // Node writes a header as Latin-1, and the server reads it as UTF-8.
  const asBytes = (value: string): string => Buffer.from(value).toString('latin1')
  return Object.fromEntries(
    headers.filter(([, values]) => values.length > 0).map(([name, values]) => [name, values.map(asBytes)])
  )
}
