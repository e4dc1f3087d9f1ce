import { generateKeyPairSync, sign } from 'node:crypto'
import { text } from 'node:stream/consumers'
import { authority, base64, reply, serve } from './harness.js'

const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 })

export function jwt(claims) {
  const signed = [{ alg: 'RS256' }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.')
  return `${signed}.${sign('sha256', Buffer.from(signed), privateKey).toString('base64url')}`
}

/** An OpenID issuer under the test authority. Each refresh token works once. */
export async function issuer({ secretIn = 'header' } = {}) {
  const issued = []
  const handle = async (response, request) => {
    if (request.path === '/realm/.well-known/openid-configuration') {
      return reply(200, { issuer: url, token_endpoint: `${url}/token` })(response)
    }
    const form = new URLSearchParams(await text(request))
    const isClient = {
      header: request.headers.authorization === `Basic ${base64('deployer:greengage')}`,
      body: form.get('client_id') === 'deployer' && form.get('client_secret') === 'greengage',
      nowhere: form.get('client_id') === 'deployer' && !form.has('client_secret')
    }[secretIn]
    const refuse = (code, error) => reply(code, { error, error_description: `got ${form}` })(response)
    if (!isClient) return refuse(401, 'invalid_client')
    if (form.get('refresh_token') !== `refresh-${issued.length}`) return refuse(400, 'invalid_grant')
    const iat = Math.floor(Date.now() / 1000)
    issued.push(jwt({ iss: url, aud: 'deployer', sub: 'ci', iat, exp: iat + 600, jti: `${issued.length}` }))
    const tokens = { id_token: issued.at(-1), access_token: 'access', refresh_token: `refresh-${issued.length}` }
    reply(200, { token_type: 'Bearer', ...tokens })(response)
  }
  const { server, requests } = await serve([handle])
  const url = `${server}/realm`
  const config = {
    'idp-issuer-url': url,
    'idp-certificate-authority-data': base64(authority.cert),
    'client-id': 'deployer',
    'client-secret': secretIn === 'nowhere' ? undefined : 'greengage',
    'id-token': jwt({ exp: 1 }),
    'refresh-token': 'refresh-0'
  }
  const user = (changes = {}) => ({ 'auth-provider': { name: 'oidc', config: { ...config, ...changes } } })
  return { user, issued, requests }
}
