import { setMaxListeners } from 'node:events'
import type { Connection, ConnectOptions } from './api.js'
import { type Credential, Credentials } from './auth/credentials.js'
import { selectContext } from './auth/kubeconfig.js'
import { findKubeconfigs } from './auth/kubeconfig-sources.js'
import { Secrets } from './auth/secrets.js'
import { readTlsOptions } from './auth/tls-options.js'
import { credentialSource, impersonationHeaders } from './auth/user.js'
import { hostOf, isLoopback } from './http/address.js'
import { createAgent } from './http/agent.js'
import { HttpApi } from './http/http-api.js'
import { chooseProxy } from './http/proxy.js'
import { defaultTiming, type Timing } from './http/timing.js'

/** Reads the kubeconfig, or rejects with a UserError. Sends no request and starts no plugin. */
export async function connect(options: ConnectOptions, timingOverrides: Partial<Timing> = {}): Promise<Connection> {
  const { env } = options
  const timing = { ...defaultTiming, ...timingOverrides }
  const context = selectContext(findKubeconfigs(options.kubeconfig, env), options.context)
  const { cluster, server: url } = context
  const proxy = chooseProxy(url, cluster.text('proxy-url'), env)

  const secrets = new Secrets()
  if (context.user) secrets.addUser(context.user)
  if (proxy) secrets.addUrl(proxy)

  // As with kubectl, no credential crosses a network in the clear.
  const isPrivate = url.protocol === 'https:' || (isLoopback(hostOf(url)) && !proxy)
  const user = isPrivate ? context.user : undefined
  const tls = readTlsOptions(cluster, user)

  const lifetime = new AbortController()
  const { signal } = lifetime
  setMaxListeners(0, signal)
  const source = user && credentialSource(user, { cluster, tls, env, signal, timeoutMs: timing.pluginMs })
  const credentials = new Credentials(async (): Promise<Credential> => {
    const credential = (await source?.()) ?? {}
    secrets.addCredential(credential)
    return credential
  })
  const headers = context.user ? impersonationHeaders(context.user) : {}
  const agent = createAgent(url, tls, proxy, signal)

  const close = (): void => {
    options.signal.removeEventListener('abort', close)
    lifetime.abort(options.signal.reason)
    agent.destroy()
  }
  options.signal.addEventListener('abort', close)
  if (options.signal.aborted) close()

  const server = url.origin + url.pathname.replace(/\/$/, '')
  return {
    api: new HttpApi({ server, agent, headers, credentials, secrets, timing, signal }, close),
    context: context.name,
    server,
    namespace: context.namespace,
    secrets: () => secrets.all()
  }
}
