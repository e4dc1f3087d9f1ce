import { readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { authority, connected, failureOf, folderWith, kubeconfig, list, open, page, serve, status } from './harness.js'
import { issuer, jwt } from './issuer.js'

const tokensIn = (requests) => requests.map((each) => each.headers.authorization.replace('Bearer ', ''))

test.each(['header', 'body', 'nowhere'])('renews an expired token once, with the secret in: %s', async (secretIn) => {
  const { user, issued } = await issuer({ secretIn })
  const { api, requests } = await connected([page()], { user: user() })
  await Promise.all([list(api), list(api)])
  expect(issued).toHaveLength(1)
  expect(tokensIn(requests)).toEqual([issued[0], issued[0]])
})

test('renews after each 401 with the rotated refresh token, and hands every token to the redactor', async () => {
  const { user, issued, requests: asked } = await issuer()
  const first = jwt({ exp: 9e9 })
  const refused = status(401, 'Unauthorized')
  const handlers = [page(), refused, page(), refused, page()]
  const { api, requests, secrets } = await connected(handlers, { user: user({ 'id-token': first }) })
  await list(api)
  expect(asked).toEqual([])
  await list(api)
  await list(api)
  expect(tokensIn(requests)).toEqual([first, first, issued[0], issued[0], issued[1]])
  expect(secrets()).toEqual(expect.arrayContaining([first, ...issued, 'refresh-0', 'refresh-2', 'greengage', 'access']))
})

test('saves the rotated refresh token for later steps, and reads the authority from a file', async () => {
  const { user, issued } = await issuer()
  const { cluster } = await serve([page()])
  const byFile = { 'idp-certificate-authority-data': undefined, 'idp-certificate-authority': 'idp.crt' }
  const text = `# staging\n${kubeconfig({ cluster, user: user({ ...byFile, 'id-token': undefined }) })}`
  const file = path.join(folderWith({ config: text, 'idp.crt': authority.cert }), 'config')
  for (let step = 0; step < 2; step++) await list((await open({ kubeconfig: file })).api)
  expect(issued).toHaveLength(2)
  expect(readFileSync(file, 'utf8')).toBe(text.replace('refresh-0', 'refresh-2'))
})

test.each([
  [{ 'refresh-token': 'quince' }, /the issuer answered invalid_grant/],
  [{ 'client-secret': 'quince' }, /the issuer answered invalid_client/],
  [{ 'idp-certificate-authority-data': undefined }, /idp-issuer-url.*does not trust/],
  [{ 'idp-issuer-url': 'quince' }, /must be the https URL/],
  [{ 'client-id': undefined }, /needs refresh-token, client-id/]
])('says why it could not renew, and quotes no reply: %j', async (changes, words) => {
  const { user } = await issuer({ secretIn: 'body' })
  const { api, requests } = await connected([page()], { user: user(changes) })
  const refusal = await failureOf(list(api))
  expect(refusal).toMatchObject({ id: 'access/unauthorized', message: expect.stringMatching(words) })
  expect(`${refusal.stack} ${JSON.stringify(refusal)}`).not.toMatch(/quince|greengage|refresh-0/)
  expect(requests).toEqual([])
})

test('sends no secret to an issuer over plain http', async () => {
  const { server, requests } = await serve([page()], { plain: true })
  const { api } = await connected([page()], { user: (await issuer()).user({ 'idp-issuer-url': server }) })
  expect((await failureOf(list(api))).message).toMatch(/https URL/)
  expect(requests).toEqual([])
})
