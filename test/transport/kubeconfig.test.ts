import path from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { base64, failureOf, folderWith, kubeconfig, open } from './harness.js'

const TOKEN = 'quince-marmalade'
const text = kubeconfig({ namespace: 'shop', user: { token: TOKEN } })
const windowsText = `\uFEFF${text.replaceAll('\n', '\r\n')}`
const joined = (folder, ...names) => names.map((name) => path.join(folder, name)).join(path.delimiter)

describe('finding it', () => {
  test.each([
    ['text', text],
    ['text with a BOM and CRLF', windowsText],
    ['text with CR alone', text.replaceAll('\n', '\r')],
    ['text between empty documents', `---\n# staging\n---\n${text}---\n`],
    ['base64', base64(text)],
    ['base64 of UTF-16', base64(Buffer.from(windowsText, 'utf16le'))],
    ['wrapped base64 of a Windows file', `${base64(windowsText).replace(/.{76}/g, '$&\r\n')}\n`]
  ])('reads %s', async (_, given) => {
    const connection = await open({ kubeconfig: given })
    expect(connection).toMatchObject({ context: 'test', namespace: 'shop', server: 'https://api.cluster.test' })
    expect(connection.secrets()).toEqual([TOKEN])
  })

  test('reads a file that Windows PowerShell wrote, in UTF-16', async () => {
    const folder = folderWith({ config: Buffer.from(windowsText, 'utf16le') })
    expect((await open({ kubeconfig: joined(folder, 'config') })).namespace).toBe('shop')
  })

  test('prefers the setting, then KUBECONFIG, then the home file', async () => {
    const HOME = folderWith({
      given: kubeconfig({ name: 'given' }),
      variable: kubeconfig({ name: 'variable' }),
      '.kube/config': kubeconfig({ name: 'home' })
    })
    const env = { HOME, KUBECONFIG: joined(HOME, 'variable') }
    expect((await open({ kubeconfig: '~/given', env })).context).toBe('given')
    expect((await open({ kubeconfig: '', env })).context).toBe('variable')
    expect(await open({ env: { USERPROFILE: HOME } })).toMatchObject({ context: 'home', namespace: 'default' })
  })

  test("falls back neither on localhost nor on a pod's service account", async () => {
    const refusal = await failureOf(open({ env: { HOME: folderWith({}), KUBERNETES_SERVICE_HOST: 'pod.test' } }))
    expect(refusal.id).toBe('access/no-kubeconfig')
    expect(refusal.message).toContain('KUBECONFIG')
  })

  test('names a missing or empty file, and does not go on to the home file', async () => {
    const HOME = folderWith({ '.kube/config': text, empty: '\n' })
    for (const file of ['~/absent', 'deploy/absent.yaml', joined(HOME, 'empty')]) {
      const refusal = await failureOf(open({ env: { HOME, KUBECONFIG: file } }))
      expect(refusal).toMatchObject({ id: 'access/no-kubeconfig', message: expect.stringContaining(file) })
    }
  })

  test('refuses a folder', async () => {
    expect((await failureOf(open({ kubeconfig: folderWith({}) }))).id).toBe('input/invalid')
  })
})

test('in a merge the first file wins, and missing and empty files are skipped', async () => {
  const folder = folderWith({
    empty: '',
    first: kubeconfig({ name: 'a', cluster: { server: 'https://first.test' } }),
    second: kubeconfig({ name: 'a', cluster: { server: 'https://second.test' } }),
    third: kubeconfig({ name: 'b', cluster: { server: 'third.test:6443' } })
  })
  const env = { KUBECONFIG: joined(folder, 'absent', 'empty', 'first', 'second', 'third') }
  expect(await open({ env })).toMatchObject({ context: 'a', server: 'https://first.test' })
  expect(await open({ env, context: 'b' })).toMatchObject({ context: 'b', server: 'https://third.test:6443' })
  expect(await failureOf(open({ env, context: 'c' }))).toMatchObject({
    id: 'input/invalid',
    message: 'The kubeconfig has no context c; it has a, b.'
  })
})

describe('a broken kubeconfig is never quoted', () => {
  test.each([
    ['bad YAML', `${text}  token: [${TOKEN}\n`, /not valid YAML at line \d+/],
    ['lost line breaks', text.replaceAll('\n', ' '), /not valid YAML/],
    ['an unknown alias', `apiVersion: *${TOKEN}`, /not valid YAML/],
    ['a bare token', TOKEN, /not the path of a file/],
    ['base64 twice', base64(base64(text)), /not the path of a file/],
    ['base64 without its start', base64(text).slice(1), /not the path of a file/],
    ['a scrap of base64 that starts like a path', '/Q3xk9Zb/7Hq2LmN8pR4sT6vW/0yA1cE5gI', /not the path of a file/],
    ['a list of the wrong type', `contexts: ${TOKEN}`, /contexts must be a list/],
    ['a token of the wrong type', kubeconfig({ user: { token: [TOKEN] } }), /users\[0\].user.token must be a string/],
    ['a user as a list', kubeconfig({ user: [{ token: TOKEN }] }), /users\[0\].user must be a YAML mapping/],
    ['a token on two lines', kubeconfig({ user: { token: `${TOKEN}\nmore` } }), /one line/],
    ['a bad server', kubeconfig({ cluster: { server: `ftp://${TOKEN}` } }), /server must be an https or http URL/],
    ['a bad proxy', kubeconfig({ cluster: { 'proxy-url': `ftp://me:${TOKEN}@proxy.test` } }), /proxy-url must be/],
    ['a bad authority', kubeconfig({ cluster: { 'certificate-authority-data': TOKEN } }), /authority in PEM/],
    ['a missing authority', kubeconfig({ cluster: { 'certificate-authority': TOKEN } }), /readable file/],
    ['a bad key', kubeconfig({ user: { 'client-key-data': TOKEN } }), /certificate and its key/],
    ['an undefined user', text.replace('user: test', `user: ${TOKEN}`), /name of a user/],
    ['no current context', text.replace('current-context: test\n', ''), /no current context.*it has test/],
    ['a removed provider', kubeconfig({ user: { 'auth-provider': { name: 'gcp' } } }), /gke-gcloud-auth-plugin/]
  ])('%s', async (_, given, expected) => {
    const refusal = await failureOf(open({ kubeconfig: given }))
    expect(refusal).toMatchObject({ id: 'input/invalid', message: expect.stringMatching(expected) })
    const told = `${refusal.stack} ${JSON.stringify(refusal)}`
    expect(told).not.toContain(TOKEN)
    expect(told).not.toContain(given.slice(0, 24))
  })

  test("nor by the parser's warnings", async () => {
    const emitWarning = vi.spyOn(process, 'emitWarning')
    await open({ kubeconfig: text.replace(TOKEN, `!odd ${TOKEN}`) })
    expect(emitWarning).not.toHaveBeenCalled()
  })
})
