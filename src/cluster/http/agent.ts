import http from 'node:http'
import https from 'node:https'
import { checkServerIdentity } from 'node:tls'
import { hostOf } from './address.js'

type TlsOptions = Pick<https.AgentOptions, 'rejectUnauthorized' | 'servername'>

/** One pool for all requests. client-node's own agents shake hands anew for each. */
export async function createAgent(
  server: URL,
  tls: TlsOptions,
  proxy: URL | undefined,
  signal: AbortSignal
): Promise<http.Agent> {
  const pooling = { keepAlive: true }
  if (!proxy) return server.protocol === 'https:' ? new https.Agent({ ...pooling, ...tls }) : new http.Agent(pooling)

  // Loaded late, since most runs have no proxy. Go has a SOCKS proxy resolve the name under either scheme.
  const agent = proxy.protocol.startsWith('socks')
    ? new (await import(/* webpackMode: "eager" */ 'socks-proxy-agent')).SocksProxyAgent(
        proxy.href.replace(/^socks5:/, 'socks5h:'),
        pooling
      )
    : new (await import(/* webpackMode: "eager" */ 'https-proxy-agent')).HttpsProxyAgent(proxy, { ...pooling, signal })
  // The constructors' options are for the hop to the proxy; these are for the tunnel. Left alone, both agents
  // would check the certificate of a server given by IP address against the proxy's name.
  const tunnel: https.AgentOptions = {
    ...tls,
    checkServerIdentity: (_, certificate) => checkServerIdentity(tls.servername ?? hostOf(server), certificate)
  }
  Object.assign(agent.options, tunnel)
  return agent
}
