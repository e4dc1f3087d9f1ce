import http from 'node:http'
import https from 'node:https'
import { checkServerIdentity } from 'node:tls'
import { HttpsProxyAgent } from 'https-proxy-agent'
import { SocksProxyAgent } from 'socks-proxy-agent'
import type { TlsOptions } from '../auth/tls-options.js'
import { hostOf } from './address.js'

/** One pool for all requests. client-node's own agents shake hands anew for each. */
export function createAgent(server: URL, tls: TlsOptions, proxy: URL | undefined, signal: AbortSignal): http.Agent {
  const pooling = { keepAlive: true }
  if (!proxy) return server.protocol === 'https:' ? new https.Agent({ ...pooling, ...tls }) : new http.Agent(pooling)

  // Go has a SOCKS proxy resolve the name under either scheme.
  const agent = proxy.protocol.startsWith('socks')
    ? new SocksProxyAgent(proxy.href.replace(/^socks5:/, 'socks5h:'), pooling)
    : new HttpsProxyAgent(proxy, { ...pooling, signal })
  // The constructors' options are for the hop to the proxy; these are for the tunnel. Left alone, both agents
  // would check the certificate of a server given by IP address against the proxy's name.
  const tunnel: https.AgentOptions = {
    ...tls,
    checkServerIdentity: (_, certificate) => checkServerIdentity(tls.servername ?? hostOf(server), certificate)
  }
  Object.assign(agent.options, tunnel)
  return agent
}
