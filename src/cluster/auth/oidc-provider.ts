import type { OutgoingHttpHeaders } from 'node:http'
import type { KubeConfig } from '@kubernetes/client-node'
import { AccessError } from '../../errors.js'
import { say } from '../../prose.js'
import { untilAborted } from '../abort.js'
import type { Credential } from './credentials.js'
import type { PluginContext } from './exec-plugin.js'
import type { Section } from './section.js'

/** The one `auth-provider` that kubectl still has. client-node renews the ID token once it has expired. */
export function oidcProvider(provider: Section, { signal, timeoutMs }: PluginContext): () => Promise<Credential> {
  if (provider.text('name') !== 'oidc') {
    throw provider.invalid('name', 'oidc; for GKE use the exec plugin gke-gcloud-auth-plugin, and for AKS kubelogin')
  }
  const settings = {
    ...(provider.raw('config') as object),
    'idp-certificate-authority': provider.section('config').file('idp-certificate-authority')
  }
  let config: KubeConfig | undefined

  return async () => {
    config ??= await configWith(settings)
    const headers: OutgoingHttpHeaders = {}
    const applied = untilAborted(config.applyToHTTPSOptions({ headers }), AbortSignal.timeout(timeoutMs))
    // The library's errors can quote the provider's reply, tokens and all.
    await untilAborted(applied, signal).catch(() => signal.throwIfAborted())
    if (typeof headers.Authorization === 'string') return { token: headers.Authorization.replace('Bearer ', '') }
    throw new AccessError(
      'access/unauthorized',
      say`The kubeconfig's OIDC ${'id-token'} is missing, malformed or expired, and could not be renewed.`
    )
  }
}

/** Loaded late: it is most of the bundle, and would double every start for the few who log in this way. */
async function configWith(settings: object): Promise<KubeConfig> {
  const client = await import(/* webpackMode: "eager" */ '@kubernetes/client-node')
  const config = new client.KubeConfig()
  config.loadFromClusterAndUser(
    { name: 'cluster', server: '', skipTLSVerify: false },
    { name: 'user', authProvider: { name: 'oidc', config: settings } }
  )
  return config
}
