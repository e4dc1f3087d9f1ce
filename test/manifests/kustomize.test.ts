import { spawnSync } from 'node:child_process'
import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { readManifests } from '../../src/targets/manifests.js'
import { kubeconfig, serve, status } from '../transport/harness.js'
import { APP, folderWith, named, refusalOf, WEB } from './setup.js'

const hasKubectl = !spawnSync('sh', ['-c', 'command -v kubectl']).status && process.platform !== 'win32'
const PORT = `${APP}/readinessProbe/httpGet/port`
const BASE = { 'k8s/base/web.yaml': WEB, 'k8s/base/kustomization.yaml': 'resources: [web.yaml]\n' }
const overlay = (name, rest = '') => ({ [`k8s/${name}/kustomization.yaml`]: `resources: [../base]\n${rest}` })
const OVERLAYS = { ...BASE, ...overlay('prod', 'namePrefix: prod-'), ...overlay('test', 'namePrefix: test-') }
const SIMPLE = { 'k8s/web.yaml': WEB, 'k8s/kustomization.yaml': 'resources: [web.yaml]\n' }

async function readWith(PATH, patterns, files, options = {}) {
  // Google's kubectl asks the cluster for its version before any command, so it gets one of ours.
  const { cluster } = await serve([status(404, 'no')])
  const HOME = folderWith({ config: kubeconfig({ cluster, user: { token: 'plum' } }) })
  const env = { PATH, HOME, KUBECONFIG: join(HOME, 'config'), INPUT_TOKEN: 'hunter2' }
  const found = await readManifests(patterns, folderWith(files), { env, isOnlySelection: true, ...options })
  return {
    ...found,
    names: found.objects
      .map(({ name }) => name)
      .sort()
      .join(' '),
    warning: found.warnings.join('\n')
  }
}

describe.skipIf(!hasKubectl)('with kubectl', { timeout: 30_000 }, () => {
  const read = (patterns, files) => readWith(process.env.PATH, patterns, files)
  const component = {
    'k8s/cache/kustomization.yaml':
      'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [a.yaml]',
    'k8s/cache/a.yaml': named('cache')
  }
  const app = (name) => ({
    [`k8s/${name}/a.yaml`]: named(name),
    [`k8s/${name}/kustomization.yml`]: 'resources: [a.yaml]\nnameSuffix: -x'
  })

  test.each([
    ['an overlay', ['k8s/prod'], OVERLAYS, 'prod-web'],
    ['its file', ['k8s/prod/kustomization.yaml'], OVERLAYS, 'prod-web'],
    ['two overlays that are both named', ['k8s/prod', 'k8s/test/'], OVERLAYS, 'prod-web test-web'],
    ['the overlay that an exclusion leaves', ['k8s', '!k8s/test'], OVERLAYS, 'prod-web'],
    ['the only overlay, and not its base', ['k8s'], { ...BASE, ...overlay('prod', 'namePrefix: a-') }, 'a-web'],
    [
      'separate apps, and a plain file beside them',
      ['k8s'],
      { ...app('a'), ...app('b'), 'k8s/c.yaml': WEB },
      'a-x b-x web'
    ],
    ['a component', ['k8s'], { ...BASE, ...component, ...overlay('prod', 'components: [../cache]') }, 'cache web'],
    ['the kustomization at the top', ['k8s'], { ...OVERLAYS, 'k8s/Kustomization': 'resources: [test]' }, 'test-web'],
    [
      'all but an excluded file',
      ['k8s/prod', '!**/a.yaml'],
      { ...BASE, ...component, ...overlay('prod', 'components: [../cache]\nnamePrefix: p-') },
      'p-web'
    ],
    ['an unlisted file that is named', ['k8s', 'k8s/a.yaml'], { ...SIMPLE, 'k8s/a.yaml': named('a') }, 'a web'],
    [
      'the files beside one that lists no workload',
      ['k8s'],
      { ...SIMPLE, 'k8s/kustomization.yaml': 'configMapGenerator: [{name: a}]' },
      'web'
    ],
    [
      'a Windows file',
      ['k8s'],
      { ...SIMPLE, 'k8s/kustomization.yaml': '\uFEFFresources:\r\n- web.yaml\r\nnamePrefix: a-\r\n' },
      'a-web'
    ]
  ])('follows %s', async (_, patterns, files, names) => {
    expect(await read(patterns, files)).toMatchObject({ names, warning: '' })
  })

  test('warns of a workload that nothing lists', async () => {
    const files = { ...BASE, ...component, ...overlay('prod'), 'k8s/base/old.yaml': named('old') }
    expect(await read(['k8s'], files)).toMatchObject({
      names: 'web',
      warning: expect.stringContaining('k8s/base/old.yaml, k8s/cache/a.yaml are not followed')
    })
  })

  test('warns of the documents that kustomize drops from a file with CR line ends', async () => {
    const saved = (end) => ({ ...SIMPLE, 'k8s/web.yaml': `${WEB}---\n${named('api')}`.replaceAll('\n', end) })
    expect(await read(['k8s'], saved('\r'))).toMatchObject({
      names: 'web',
      warning: expect.stringContaining('only the first document of k8s/web.yaml')
    })
    expect(await read(['k8s'], saved('\r\n'))).toMatchObject({ names: 'api web', warning: '' })
  })

  test('does not guess between overlays', async () => {
    expect(await refusalOf(read(['k8s'], OVERLAYS))).toMatch(
      /k8s\/prod, k8s\/test start from the same.*name each folder/
    )
    const alike = await read(['k8s'], { ...BASE, ...overlay('prod'), ...overlay('test') })
    expect(alike).toMatchObject({ names: 'web', warning: expect.stringContaining('not known which was applied') })
  })

  test('points at the line that sets each field', async () => {
    const { objects, others } = await read(['k8s/prod'], {
      ...BASE,
      'k8s/prod/port.yaml': `# moved\n${WEB.replace(/ +image.*\n.*\n/, '').replace('8080', '9090')}`,
      'k8s/prod/kustomization.yaml': `resources: [../base]
namePrefix: prod-
namespace: live
images:
  - name: app
    newTag: v2
patches:
  - path: port.yaml
  - target: {name: web}
    patch: '- {op: replace, path: /spec/template/spec/containers/0/args/0, value: run}'
secretGenerator:
  - {name: db, literals: [password=hunter2]}
`
    })
    const [{ source, ...web }] = objects
    const place = (path) => `${source.files[path] ?? source.file}:${source.lines[path]}`
    expect(web).toMatchObject({ name: 'prod-web', namespace: 'live' })
    expect([PORT, `${APP}/image`, `${APP}/args/1`, `${APP}/args/0`].map(place)).toEqual([
      'k8s/prod/port.yaml:14',
      'k8s/prod/kustomization.yaml:6',
      'k8s/base/web.yaml:12',
      'k8s/base/web.yaml:1'
    ])
    expect(others).toMatchObject([{ kind: 'Secret', source: { file: 'k8s/prod/kustomization.yaml', line: 1 } }])
    expect(JSON.stringify(others)).not.toMatch(/password|aHVudGVy/)
  })

  test('tells two uses of one name apart', async () => {
    const { objects } = await read(['k8s'], {
      'k8s/kustomization.yaml': 'resources: [a.yaml, b.yaml]\nnameSuffix: -x',
      'k8s/a.yaml': WEB,
      'k8s/b.yaml': WEB.replace('shop', 'blog')
    })
    expect(objects.map(({ namespace, source }) => `${namespace} ${source.file}`).sort()).toEqual([
      'blog k8s/b.yaml',
      'shop k8s/a.yaml'
    ])
  })

  test.each([
    ['secretGenerator: [{name: db, literals: [hunter2]}]', 'failed.'],
    ['secretGenerator: [{name: db, envs: [absent.env]}]', 'a file that it lists is missing'],
    ['helmCharts: [{name: hunter2}]', 'it needs --enable-helm'],
    ['patches: [{path: ../patch.yaml}]', 'it needs --load-restrictor'],
    ['hunter2: [', 'a file is not valid']
  ])('a failure is a warning, or an error under a prefix, and is never quoted: %s', async (line, fault) => {
    const files = (rest) => ({
      ...SIMPLE,
      'patch.yaml': WEB,
      'k8s/kustomization.yaml': `${rest}resources: [web.yaml]\n${line}`
    })
    const { names, warning } = await read(['k8s'], files(''))
    expect(names).toBe('web')
    expect(warning).toContain(fault)
    expect(warning).not.toContain('hunter2')
    expect(await refusalOf(read(['k8s'], files('namePrefix: a-\n')))).toContain(fault)
  })
})

describe('with neither tool', () => {
  const read = (patterns, files, options?) => readWith(folderWith({}), patterns, files, options)

  test('the files are taken as written, with a warning', async () => {
    expect(await read(['k8s'], SIMPLE)).toMatchObject({
      names: 'web',
      warning: expect.stringMatching(/neither kubectl nor kustomize.*Install one/)
    })
  })

  test('a kustomization that renames is refused, with a way out that works', async () => {
    const files = { ...SIMPLE, 'k8s/kustomization.yaml': 'resources: [web.yaml]\nnamePrefix: a-' }
    const message = await refusalOf(read(['k8s'], files))
    expect(message).toMatch(/neither kubectl.*k8s\/kustomization.yaml sets namePrefix/)
    expect(await read(['k8s', message.match(/!\S+yaml/)[0]], files)).toMatchObject({ names: 'web', warning: '' })
  })

  test('an overlay with no workload of its own is refused, unless another input names one', async () => {
    const files = { ...BASE, ...overlay('prod') }
    expect(await refusalOf(read(['k8s/prod'], files))).toMatch(/neither kubectl.*Install one.*hold no workload/)
    expect((await read(['k8s/prod'], files, { isOnlySelection: false })).warning).toContain('neither kubectl')
  })

  test("Flux's Kustomization is an ordinary object", async () => {
    const flux = 'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: shop}'
    const found = await read(['k8s'], { ...SIMPLE, 'k8s/kustomization.yaml': flux })
    expect(found).toMatchObject({ names: 'web', warning: '', others: [{ name: 'shop' }] })
  })
})

describe.skipIf(process.platform === 'win32')('with a stand-in for the tools', () => {
  function tools(scripts) {
    const folder = folderWith(
      Object.fromEntries(Object.entries(scripts).map(([name, body]) => [name, `#!/bin/sh\n${body}`]))
    )
    for (const name of Object.keys(scripts)) chmodSync(join(folder, name), 0o755)
    return folder
  }
  const hang = `exec '${process.execPath}' -e 'setTimeout(() => {}, 30000)'`

  test("kustomize serves where kubectl fails, and sees none of the action's inputs", async () => {
    const PATH = tools({ kubectl: 'exit 1', kustomize: `echo "${named('$1$INPUT_TOKEN')}"` })
    expect(await readWith(PATH, ['k8s'], SIMPLE)).toMatchObject({ names: 'build', warning: '' })
  })

  test('a hang ends with the time limit, or with the signal', async () => {
    const PATH = tools({ kubectl: hang })
    expect((await readWith(PATH, ['k8s'], SIMPLE, { renderMs: 50 })).warning).toContain('did not finish')
    await expect(readWith(PATH, ['k8s'], SIMPLE, { signal: AbortSignal.timeout(100) })).rejects.toThrow(/abort/)
  })
})
