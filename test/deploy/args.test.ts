import { split } from 'shlex'
import { expect, test } from 'vitest'
import { readHelmArgs } from '../../src/deploy/helm-args.js'
import { readKubectlArgs } from '../../src/deploy/kubectl-args.js'

test.for(['-n shop', '-nshop', '-n=shop', '--namespace shop', '--namespace=shop', '-n cart -n shop'])(
  'the namespace in %s, before or after the verb',
  (flag) => {
    const expected = { verb: 'apply', cluster: { namespace: 'shop' } }
    expect(readKubectlArgs(split(`${flag} apply -f a.yaml`))).toMatchObject(expected)
    expect(readKubectlArgs(split(`apply -f a.yaml ${flag}`))).toMatchObject(expected)
    expect(readHelmArgs(split(`${flag} upgrade web ./chart`))).toMatchObject({ ...expected, verb: 'upgrade' })
  }
)

test.for([
  ['apply -Rf a,b -f - --server-side', { effect: 'write', files: ['a', 'b', '-'], recursive: true }],
  ['--context eu apply -k overlays/eu', { kustomization: 'overlays/eu', cluster: { context: 'eu' } }],
  ['apply --dry-run -f a', { effect: 'dry-run', files: ['a'] }],
  ['apply --dry-run=server -f a', { effect: 'dry-run' }],
  ['apply --dry-run=none -f a', { effect: 'write' }],
  ['apply view-last-applied deploy/web', { effect: 'read' }],
  ['set image --local -f a app=b -o yaml', { verb: 'set image', effect: 'dry-run' }],
  ['set env deploy/web --list', { effect: 'read' }],
  ['run smoke --rm -it --image curl -- curl web', { effect: 'read' }],
  ['run task --image app -- app -i', { effect: 'write' }],
  ['create token ci', { effect: 'read' }],
  ['rollout undo deploy web', { verb: 'rollout undo', operands: ['deploy', 'web'], effect: 'write' }],
  ['rollout status deploy/web --timeout 5m', { operands: ['deploy/web'], effect: 'wait' }],
  [
    'argo rollouts set image web app=b',
    { verb: 'argo rollouts set image', operands: ['web', 'app=b'], effect: 'write' }
  ],
  ['argo rollouts get rollout web', { effect: 'read' }],
  ['exec web -- kubectl apply -n other', { effect: 'read', cluster: { namespace: undefined } }],
  ['kustomize', { effect: 'render', kustomization: '.' }],
  ['neat get pods', { effect: 'unknown' }]
])('kubectl %s', ([line, expected]) => {
  expect(readKubectlArgs(split(line))).toMatchObject(expected)
})

test.for([
  [
    'upgrade -i --wait shop ./chart -f a,b --values=c',
    { release: 'shop', chart: './chart', valueFiles: ['a', 'b', 'c'] }
  ],
  ['upgrade --timeout 5m --set a=b --atomic shop repo/chart', { release: 'shop', waits: true, effect: 'write' }],
  ['upgrade shop chart --wait=hookOnly', { waits: false }],
  ['upgrade shop chart --dry-run=server', { effect: 'dry-run' }],
  ['install -g chart', { release: undefined, chart: 'chart' }],
  ['delete shop', { verb: 'uninstall', release: 'shop', effect: 'write' }],
  ['secrets upgrade shop chart', { effect: 'unknown' }],
  [
    '--kube-context eu rollback shop 3 -nshop --kubeconfig=k --kube-version 1.30',
    { connection: ['--kube-context', 'eu', '-nshop', '--kubeconfig=k'] }
  ]
])('helm %s', ([line, expected]) => {
  expect(readHelmArgs(split(line))).toMatchObject(expected)
})

test("Helm's flags beat its variables", () => {
  const env = { HELM_NAMESPACE: 'cart', HELM_KUBECONTEXT: 'eu' }
  expect(readHelmArgs(split('upgrade a b -n shop'), env).cluster).toMatchObject({ namespace: 'shop', context: 'eu' })
})

test.for([
  'upgrade --server-side false shop chart',
  'upgrade shop chart --server-side auto',
  'install --server-side shop chart'
])('helm %s has its release and its chart', (line) => {
  expect(readHelmArgs(line.split(' '))).toMatchObject({ release: 'shop', chart: 'chart' })
})
