import { X509Certificate } from 'node:crypto'
import { accessSync, constants, statSync } from 'node:fs'
import type { RequestOptions } from 'node:https'
import { createSecureContext } from 'node:tls'
import { KubeConfig } from '@kubernetes/client-node'
import type { Section } from './section.js'

export type TlsOptions = Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'rejectUnauthorized' | 'servername'>

export async function readTlsOptions(cluster: Section, user: Section | undefined): Promise<TlsOptions> {
  const config = new KubeConfig()
  // There is always a user here, because client-node drops the cluster's TLS settings without one.
  config.loadFromClusterAndUser(
    {
      name: 'cluster',
      server: '',
      caData: cluster.text('certificate-authority-data'),
      caFile: pemFile(cluster, 'certificate-authority'),
      skipTLSVerify: cluster.flag('insecure-skip-tls-verify'),
      tlsServerName: cluster.text('tls-server-name')
    },
    {
      name: 'user',
      certData: user?.text('client-certificate-data'),
      certFile: user && pemFile(user, 'client-certificate'),
      keyData: user?.text('client-key-data'),
      keyFile: user && pemFile(user, 'client-key')
    }
  )
  const options: RequestOptions = {}
  await config.applyToHTTPSOptions(options)
  const { agent, headers, ...tls } = options

  if (tls.ca && !succeeds(() => new X509Certificate(tls.ca as Buffer))) {
    throw cluster.invalid('', 'given a certificate authority in PEM: as a file, or as data in base64')
  }
  if (user && (tls.cert || tls.key) && !isKeyPair(tls)) {
    throw user.invalid('', 'given a client certificate and its key in PEM: as files, or as data in base64')
  }
  return tls
}

export function isKeyPair({ cert, key }: TlsOptions): boolean {
  return Boolean(cert && key) && succeeds(() => createSecureContext({ cert, key }))
}

/** Inline data overrides a file, which client-node has the other way round. */
function pemFile(section: Section, key: string): string | undefined {
  const file = section.text(`${key}-data`) ? undefined : section.file(key)
  if (file && !(succeeds(() => accessSync(file, constants.R_OK)) && statSync(file).isFile())) {
    throw section.invalid(key, `the path of a readable file on this machine, or be replaced by ${key}-data`)
  }
  return file
}

function succeeds(attempt: () => unknown): boolean {
  try {
    attempt()
    return true
  } catch {
    return false
  }
}
