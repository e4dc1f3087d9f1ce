import { isIP } from 'node:net'
import { InputError } from '../../errors.js'
import { say } from '../../prose.js'
import { hostOf, isInRange, isLoopback, portOf } from './address.js'

/** Follows Go's rules, so that whatever lets kubectl through lets us through. */
export function chooseProxy(server: URL, proxyUrl: string | undefined, env: NodeJS.ProcessEnv): URL | undefined {
  if (proxyUrl) return parseProxy(proxyUrl, 'proxy-url')

  const variable = server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY'
  const address = env[variable] || env[variable.toLowerCase()]
  if (!address || isLoopback(hostOf(server))) return undefined
  const exceptions = (env.NO_PROXY || env.no_proxy || '').toLowerCase().split(',')
  return exceptions.some((entry) => exempts(entry.trim(), server)) ? undefined : parseProxy(address, variable)
}

function exempts(entry: string, server: URL): boolean {
  const host = hostOf(server)
  if (entry === '*' || isInRange(host, entry)) return true

  const [, name = entry, port] = /^\[?(.+?)\]?:(\d+)$/.exec(entry) ?? []
  if (!name || (port && port !== portOf(server))) return false
  if (isIP(host)) return isInRange(host, name)
  const domain = name.replace(/^\*\./, '.')
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`)
}

function parseProxy(given: string, setting: string): URL {
  const address = given.includes('://') ? given : `http://${given}`
  if (/^(https?|socks5h?):/i.test(address) && URL.canParse(address)) return new URL(address)
  throw new InputError(
    'input/invalid',
    say`${setting} must be an http, https or socks5 URL; it is not shown, as it may hold a password.`
  )
}
