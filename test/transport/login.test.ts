import { writeFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { createAuthority } from '../support/tls.js'
import {
  authority,
  base64,
  connected,
  failureOf,
  folderWith,
  kubeconfig,
  list,
  open,
  page,
  serve,
  status,
  trust
} from './harness.js'

const listWith = async (settings) => list((await open({ kubeconfig: kubeconfig(settings) })).api)

test('sends the token and whom to impersonate, under the path prefix, and nothing before it is asked to', async () => {
  const { server, requests, sockets } = await serve([page()])
  const user = { token: 'plum\n', as: 'zoë', 'as-groups': ['a', 'b'], 'as-user-extra': { 'x/y': ['z'] } }
  const { api } = await open({ kubeconfig: kubeconfig({ cluster: { server: `${server}/k8s/c-1/`, ...trust }, user }) })
  expect(sockets).toEqual([])
  await list(api)
  expect(requests[0].path).toBe('/k8s/c-1/api/v1/pods')
  expect(requests[0].headersDistinct).toMatchObject({
    authorization: ['Bearer plum'],
    'impersonate-user': [Buffer.from('zoë').toString('latin1')],
    'impersonate-group': ['a', 'b'],
    'impersonate-extra-x%2fy': ['z']
  })
})

test('sends a user name and password', async () => {
  const { api, requests, secrets } = await connected([page()], { user: { username: 'me', password: 'damson' } })
  await list(api)
  expect(requests[0].headers.authorization).toBe(`Basic ${base64('me:damson')}`)
  expect(secrets()).toEqual(['damson', base64('me:damson')])
})

test('resolves files against the kubeconfig that names them, and reads a token file again on 401', async () => {
  const { server, requests } = await serve([page(), status(401, 'Unauthorized'), page()])
  const { cert, key } = await authority.issue('deployer')
  const user = { tokenFile: 'token', 'client-certificate': 'me.crt', 'client-key': 'me.key' }
  const folder = folderWith({
    'a/config': kubeconfig({ cluster: { server, 'certificate-authority': 'ca.crt' }, user }).replace(/^users:.*/ms, ''),
    'a/ca.crt': authority.cert,
    'b/config': kubeconfig({ user }),
    'b/me.crt': cert,
    'b/me.key': key,
    'b/token': 'first\n'
  })
  const files = ['a', 'b'].map((each) => path.join(folder, each, 'config'))
  const { api, secrets } = await open({ kubeconfig: files.join(path.delimiter) })
  await list(api)
  writeFileSync(path.join(folder, 'b/token'), 'second')
  await list(api)
  expect(requests.at(-1)).toMatchObject({ client: 'deployer', headers: { authorization: 'Bearer second' } })
  expect(secrets()).toEqual(['first', 'second'])
})

test('refuses a token file that is missing', async () => {
  const { api } = await connected([page()], { user: { tokenFile: path.join(folderWith({}), 'absent') } })
  expect(await failureOf(list(api))).toMatchObject({ id: 'input/invalid', message: expect.stringMatching(/tokenFile/) })
})

test('sends an OIDC token, and refuses an expired one that cannot be renewed', async () => {
  const jwt = (exp) =>
    ['{}', JSON.stringify({ exp }), 'x'].map((part) => Buffer.from(part).toString('base64url')).join('.')
  const userWith = (token) => ({ 'auth-provider': { name: 'oidc', config: { 'id-token': token } } })
  const { cluster, requests } = await serve([page()])
  await listWith({ cluster, user: userWith(jwt(9e9)) })
  expect(requests[0].headers.authorization).toBe(`Bearer ${jwt(9e9)}`)
  expect((await failureOf(listWith({ cluster, user: userWith(jwt(1)) }))).id).toBe('access/unauthorized')
})

test('checks the certificate against the authority and tls-server-name, in a context without a user', async () => {
  const { server, cluster } = await serve([page()], { tls: await authority.issue('inner.test') })
  const named = { ...cluster, 'tls-server-name': 'inner.test' }
  const stranger = { 'certificate-authority-data': base64((await createAuthority('stranger')).cert) }
  await listWith({ cluster: named })
  await listWith({ cluster: { server, 'insecure-skip-tls-verify': true } })
  for (const [wrong, words] of [
    [cluster, /for another name/],
    [{ ...named, ...stranger }, /does not trust/]
  ]) {
    const error = await failureOf(listWith({ cluster: wrong }))
    expect(error).toMatchObject({ failure: 'misconfigured', message: expect.stringMatching(words) })
    expect(error.message).not.toContain('127.0.0.1')
  }
})

test('trusts an intermediate authority without its root, and not its sibling', async () => {
  const [issuer, sibling] = await Promise.all(['issuer', 'sibling'].map((name) => createAuthority(name, authority)))
  const { server, requests } = await serve([page()], { tls: await issuer.issue('127.0.0.1') })
  const trusting = ({ cert }) => listWith({ cluster: { server, 'certificate-authority-data': base64(cert) } })
  await trusting(issuer)
  expect((await failureOf(trusting(sibling))).failure).toBe('misconfigured')
  expect(requests).toHaveLength(1)
})

test('speaks plain http when told to, and says so when the scheme is wrong', async () => {
  const { server, requests } = await serve([page()], { plain: true })
  await listWith({ cluster: { server }, user: { token: 'plum' } })
  expect(requests[0].headers.authorization).toBe('Bearer plum')
  const error = await failureOf(listWith({ cluster: { server: server.replace('http', 'https') } }))
  expect(error).toMatchObject({ failure: 'misconfigured', message: expect.stringMatching(/may not speak https/) })
})

test('with no authority in the kubeconfig, trusts those of the system and of NODE_EXTRA_CA_CERTS', async () => {
  const { server, requests } = await serve([page()])
  const file = path.join(folderWith({ 'ca.crt': authority.cert }), 'ca.crt')
  const listIn = async (env, cluster = {}) =>
    list((await open({ kubeconfig: kubeconfig({ cluster: { server, ...cluster } }), env })).api)
  await listIn({ SSL_CERT_FILE: file, NODE_EXTRA_CA_CERTS: `${file}.absent` })
  await listIn({ NODE_EXTRA_CA_CERTS: file })
  expect((await failureOf(listIn({}))).message).toContain('NODE_EXTRA_CA_CERTS')
  const stranger = { 'certificate-authority-data': base64((await createAuthority('stranger')).cert) }
  await failureOf(listIn({ SSL_CERT_FILE: file }, stranger))
  expect(requests).toHaveLength(2)
})
