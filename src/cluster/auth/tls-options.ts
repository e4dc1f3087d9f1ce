import { X509Certificate } from 'node:crypto'
import { readFileSync } from 'node:fs'
import type { RequestOptions } from 'node:https'
import { createSecureContext, type SecureContextOptions } from 'node:tls'
import type { Section } from './section.js'

export type TlsOptions = Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'rejectUnauthorized' | 'servername'> &
  Pick<SecureContextOptions, 'allowPartialTrustChain'>

export function readTlsOptions(cluster: Section, user: Section | undefined): TlsOptions {
  const stated: TlsOptions = {
    ca: readPem(cluster, 'certificate-authority'),
    // Go trusts the authority that it is given, even one that is not a root.
    allowPartialTrustChain: true,
    cert: user && readPem(user, 'client-certificate'),
    key: user && readPem(user, 'client-key'),
    rejectUnauthorized: !cluster.flag('insecure-skip-tls-verify'),
    servername: cluster.text('tls-server-name')
  }
  // An agent's undefined would override the certificate that a plugin gives a request.
  const tls: TlsOptions = Object.fromEntries(Object.entries(stated).filter(([, value]) => value !== undefined))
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

/** Inline data overrides a file. */
function readPem(section: Section, key: string): Buffer | undefined {
  const data = section.text(`${key}-data`)
  if (data) return Buffer.from(data, 'base64')
  const file = section.file(key)
  try {
    return file ? readFileSync(file) : undefined
  } catch {
    throw section.invalid(key, `the path of a readable file on this machine, or be replaced by ${key}-data`)
  }
}

function succeeds(attempt: () => unknown): boolean {
  try {
    attempt()
    return true
  } catch {
    return false
  }
}
